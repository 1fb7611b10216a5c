/* SPDX-License-Identifier: GPL-2.0-only */
/* What the ring-bus servers, Sandy Bridge-EP to Broadwell-EP, have in common. */
#ifndef UNCORE_RING_H
#define UNCORE_RING_H

#include "describe.h"

/* Where the UBox function has CPUNODEID and GIDNIDMAP. */
#define RING_NODE_IDS		.node_id = 0x40, .node_map = 0x54

/* The global control from Ivy Bridge on, whose freeze does not read back. */
#define RING_UNFREEZE_ALL	BIT_ULL(29)
#define RING_GLOBAL_AT(msr)	.globals = { { .address = (msr), .run = RING_UNFREEZE_ALL } }

#define CBOX \
	.name = "cbox", .json_units = "CBO", .box_count = { .kind = UNCORE_ONE_PER_CORE }

#define LLC_VICTIMS		0x37
/* Umask bits that make a CBox event depend on a filter. */
#define BY_OPCODE		0x01
#define BY_NODE			0x40

/* The rules go by umask bit, so that a combination of umasks keeps its filters. */
#define CBOX_RULES(tid, state, node, opcode) \
	USES(WITH_BIT(TID_ENABLE_BIT), tid), \
	DEFAULTS(CODE(LLC_LOOKUP), state, state), \
	REQUIRES(WITH_UMASK(LLC_LOOKUP, BY_NODE), node), \
	REQUIRES(WITH_UMASK(TOR_INSERTS, BY_NODE), node), \
	REQUIRES(WITH_UMASK(TOR_OCCUPANCY, BY_NODE), node), \
	REQUIRES(WITH_UMASK(LLC_VICTIMS, BY_NODE), node), \
	REQUIRES(WITH_UMASK(TOR_INSERTS, BY_OPCODE), opcode), \
	REQUIRES(WITH_UMASK(TOR_OCCUPANCY, BY_OPCODE), opcode)

/* From Ivy Bridge on, a second register holds the node and the opcode. */
#define CBOX_NODE		BITS(47, 32)
#define CBOX_OPCODE		BITS(60, 52)
#define CBOX_C6			BIT_ULL(61)
#define CBOX_NON_COHERENT	BIT_ULL(62)
#define CBOX_ISOCHRONOUS	BIT_ULL(63)
#define CBOX_REQUEST_KIND	(CBOX_C6 | CBOX_NON_COHERENT | CBOX_ISOCHRONOUS)
#define CBOX_UPPER_FORMATS \
	FILTER("filter_nid", CBOX_NODE), FILTER("filter_opc", CBOX_OPCODE), \
	FILTER("filter_c6", CBOX_C6), FILTER("filter_nc", CBOX_NON_COHERENT), \
	FILTER("filter_isoc", CBOX_ISOCHRONOUS)
#define CBOX_LATER_RULES(tid, state) \
	CBOX_RULES(tid, state, CBOX_NODE, CBOX_OPCODE), \
	USES(WITH_UMASK(TOR_INSERTS, BY_OPCODE), CBOX_REQUEST_KIND), \
	USES(WITH_UMASK(TOR_OCCUPANCY, BY_OPCODE), CBOX_REQUEST_KIND)

#define PCU_FORMATS \
	CONTROL("occ_sel", BITS(15, 14)), EDGE, THRESHOLD(5), \
	CONTROL("occ_invert", OCCUPANCY_INVERT), CONTROL("occ_edge", OCCUPANCY_EDGE), BAND_FORMATS

/* The home agent matches a physical address by cache line, so no register holds bits 5 to 0. */
#define ADDR_OPC_MATCH		0x20
#define HA_ADDRESS		BITS(45, 0)
#define HA_OPCODE		BITS(5, 0)
#define HA_FORMATS		FILTER("filter_addr", HA_ADDRESS), FILTER2("filter_opc", HA_OPCODE)
#define HA_FILTER \
	.filter_registers = { \
		{ .word = UNCORE_CONFIG1, .bits = BITS(31, 6), .offset = 0x40 }, \
		{ .word = UNCORE_CONFIG1, .bits = BITS(45, 32), .shift = 32, .offset = 0x44 }, \
		{ .word = UNCORE_CONFIG2, .bits = HA_OPCODE, .offset = 0x48 }, \
	}, \
	.filter_rules = { \
		REQUIRES(WITH_UMASK(ADDR_OPC_MATCH, 0x01), HA_ADDRESS), \
		USES2(WITH_UMASK(ADDR_OPC_MATCH, 0x02), HA_OPCODE), \
		USES2(WITH_UMASK(ADDR_OPC_MATCH, 0x04), HA_OPCODE), \
		USES2(WITH_UMASK(ADDR_OPC_MATCH, 0x08), HA_OPCODE), \
		USES2(WITH_UMASK(ADDR_OPC_MATCH, 0x10), HA_OPCODE), \
	}

/* A link matches packets against config1, in the bits that config2 selects. */
#define CTO_COUNT		0x38
#define QPI_PACKET		BITS(63, 0)
#define QPI_FIELD(suffix, bits)	FILTER("match" suffix, bits), FILTER2("mask" suffix, bits)
#define QPI_FORMATS \
	LONG_EVENT, UMASK, EDGE, THRESHOLD(8), \
	QPI_FIELD("0", BITS(31, 0)), QPI_FIELD("1", BITS(63, 32)), \
	QPI_FIELD("_rds", BITS(51, 48)), QPI_FIELD("_rnid30", BITS(35, 32)), \
	QPI_FIELD("_rnid4", BIT_ULL(31)), QPI_FIELD("_dnid", BITS(17, 13)), \
	QPI_FIELD("_mc", BITS(12, 9)), QPI_FIELD("_opc", BITS(8, 5)), QPI_FIELD("_vnw", BITS(4, 3))
#define QPI \
	.name = "qpi", .json_units = "QPI LL", CLASSIC_PCI(4), .width = 48, \
	.filter_registers = { \
		{ LOW_HALF(UNCORE_CONFIG1), .offset = 0x228 }, \
		{ HIGH_HALF(UNCORE_CONFIG1), .offset = 0x22c }, \
		{ LOW_HALF(UNCORE_CONFIG2), .offset = 0x238 }, \
		{ HIGH_HALF(UNCORE_CONFIG2), .offset = 0x23c }, \
	}, \
	.filter_rules = { USES(CODE(CTO_COUNT), QPI_PACKET), USES2(CODE(CTO_COUNT), QPI_PACKET) }

#define UBOX_FILTER_MATCH	WITH_UMASK(0x41, 0x01)
#define UBOX_U2C_FILTER_MATCH	WITH_UMASK(0x41, 0x04)

#endif
