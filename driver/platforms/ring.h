/* SPDX-License-Identifier: GPL-2.0-only */
/* What the ring-bus servers, Sandy Bridge-EP to Broadwell-EP, have in common. */
#ifndef UNCORE_RING_H
#define UNCORE_RING_H

#include "describe.h"

#define RING_UBOX(id)		{ id, 0x40, 0x54 }

#define CBOX(first, most, step, control_style, quirks) \
	.name = "cbox", .json_units = "CBO", .style = control_style, \
	.flags = UNCORE_WATCHES_COUNTER0 | (quirks), \
	.boxes = SERIES(first, most, step), .box_count = { UNCORE_ONE_PER_CORE }

/* Rules go by umask bit, so that a combination of umasks keeps its filters. */
#define CBOX_RULES(tid, state, node, opcode) \
	USES(WITH_BIT(19), tid), \
	DEFAULTS(CODE(0x34), state, state), \
	REQUIRES(WITH_UMASK(0x34, 0x40), node), REQUIRES(WITH_UMASK(0x35, 0x40), node), \
	REQUIRES(WITH_UMASK(0x36, 0x40), node), REQUIRES(WITH_UMASK(0x37, 0x40), node), \
	REQUIRES(WITH_UMASK(0x35, 0x01), opcode), REQUIRES(WITH_UMASK(0x36, 0x01), opcode)

/* From Ivy Bridge on, a second register holds the node and the opcode. */
#define CBOX_NODE		BITS(47, 32)
#define CBOX_OPCODE		BITS(60, 52)
#define CBOX_UPPER_FORMATS \
	FILTER("filter_nid", CBOX_NODE), FILTER("filter_opc", CBOX_OPCODE), \
	FILTER("filter_c6", BIT_ULL(61)), FILTER("filter_nc", BIT_ULL(62)), \
	FILTER("filter_isoc", BIT_ULL(63))
#define CBOX_LATER_RULES(tid, state) \
	CBOX_RULES(tid, state, CBOX_NODE, CBOX_OPCODE), \
	USES(WITH_UMASK(0x35, 0x01), BITS(63, 61)), USES(WITH_UMASK(0x36, 0x01), BITS(63, 61))

#define PCU_FORMATS \
	CONTROL("occ_sel", BITS(15, 14)), EDGE, THRESHOLD(28), \
	CONTROL("occ_invert", BIT_ULL(30)), CONTROL("occ_edge", BIT_ULL(31)), BAND_FORMATS

/* filter_addr is a physical address, matched by cache line. */
#define HA_FORMATS \
	FILTER("filter_addr", BITS(45, 0)), FILTER2("filter_opc", BITS(5, 0))
#define HA_FILTER \
	.filter_registers = { \
		{ UNCORE_CONFIG1, 0, BITS(31, 6), 0x40 }, \
		{ UNCORE_CONFIG1, 32, BITS(45, 32), 0x44 }, \
		{ UNCORE_CONFIG2, 0, BITS(5, 0), 0x48 }, \
	}, \
	.filter_rules = { \
		REQUIRES(WITH_UMASK(0x20, 0x01), BITS(45, 0)), \
		USES2(WITH_UMASK(0x20, 0x02), BITS(5, 0)), \
		USES2(WITH_UMASK(0x20, 0x04), BITS(5, 0)), \
		USES2(WITH_UMASK(0x20, 0x08), BITS(5, 0)), \
		USES2(WITH_UMASK(0x20, 0x10), BITS(5, 0)), \
	}

#define QPI_FIELD(suffix, mask)	FILTER("match" suffix, mask), FILTER2("mask" suffix, mask)
#define QPI_FORMATS \
	LONG_EVENT, UMASK, EDGE, THRESHOLD(31), \
	QPI_FIELD("0", BITS(31, 0)), QPI_FIELD("1", BITS(63, 32)), \
	QPI_FIELD("_rds", BITS(51, 48)), QPI_FIELD("_rnid30", BITS(35, 32)), \
	QPI_FIELD("_rnid4", BIT_ULL(31)), QPI_FIELD("_dnid", BITS(17, 13)), \
	QPI_FIELD("_mc", BITS(12, 9)), QPI_FIELD("_opc", BITS(8, 5)), QPI_FIELD("_vnw", BITS(4, 3))
#define QPI(control_style) \
	.name = "qpi", .json_units = "QPI LL", .style = control_style, CLASSIC_PCI(4, 48), \
	.filter_registers = { \
		LOW_HALF(UNCORE_CONFIG1, 0x228), HIGH_HALF(UNCORE_CONFIG1, 0x22c), \
		LOW_HALF(UNCORE_CONFIG2, 0x238), HIGH_HALF(UNCORE_CONFIG2, 0x23c), \
	}, \
	.filter_rules = { USES(CODE(0x38), BITS(63, 0)), USES2(CODE(0x38), BITS(63, 0)) }

#define UBOX_FILTER_MATCH	WITH_UMASK(0x41, 0x01)
#define UBOX_U2C_FILTER_MATCH	WITH_UMASK(0x41, 0x04)

#endif
