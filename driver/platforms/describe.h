/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The vocabulary of the platform descriptions. Addresses and bit fields are
 * facts from Linux's intel_uncore, Intel's event files, PCM and LIKWID.
 */
#ifndef UNCORE_DESCRIBE_H
#define UNCORE_DESCRIBE_H

#include "uncore_platform.h"

#define BOX_TYPE(symbol)	const struct uncore_type_desc symbol __initconst
#define PLATFORM(name)		UNCORE_DECLARE_PLATFORM(name); \
				const struct uncore_platform name##_platform __initconst

#define BITS(high, low)		GENMASK_ULL(high, low)

/* Evenly spaced addresses, given by .first, .count and .step. */
#define SERIES(...)		{ .run = { { __VA_ARGS__ } } }
#define ONE_AT(address)		SERIES(.first = (address), .count = 1)

/* A box's PCI function, where its id is enough to tell it and where it is not. */
#define PCI_ID(id)		{ .device = (id) }
#define DEVFN(slot, function)	((slot) << 3 | (function))
#define PCI_ID_AT(id, slot, function) \
	{ .device = (id), .devfn = DEVFN(slot, function) }

/* The general counters of a box. FIRST_VALUE() is the offset of counter 0's value. */
#define COUNTERS(nr, value_step) \
	.counters = (nr), .values.run[0].count = (nr), .values.run[0].step = (value_step)
#define FIRST_VALUE(offset)	.values.run[0].first = (offset)
#define MSR_COUNTERS(nr)	.finder = UNCORE_IN_MSRS, COUNTERS(nr, 1), .control_step = 1
#define PCI_COUNTERS(nr)	.finder = UNCORE_IN_PCI, COUNTERS(nr, 8)

/* A box type that the discovery table lists under a number. */
#define LISTED(type_name, type) \
	.name = type_name, .style = UNCORE_STYLE_DISCOVERY, .finder = UNCORE_IN_TABLE, \
	.table_type = type

/* A term in format/: a field of the control register, of config1 or of config2. */
#define CONTROL(term, bits)	{ .name = term, .word = UNCORE_CONFIG, .mask = (bits) }
#define FILTER(term, bits)	{ .name = term, .word = UNCORE_CONFIG1, .mask = (bits) }
#define FILTER2(term, bits)	{ .name = term, .word = UNCORE_CONFIG2, .mask = (bits) }

/* Fields of the control register. */
#define EXTRA_SELECT		UNCORE_EXTRA_SELECT
#define TID_ENABLE_BIT		BIT_ULL(19)	/* up to Ice Lake */
#define OCCUPANCY_INVERT	BIT_ULL(30)
#define OCCUPANCY_EDGE		BIT_ULL(31)

#define EVENT			CONTROL("event", UNCORE_EVENT_CODE)
#define LONG_EVENT		CONTROL("event", UNCORE_EVENT_CODE | EXTRA_SELECT)
#define UMASK			CONTROL("umask", UNCORE_UMASK)
#define LONG_UMASK(upper)	CONTROL("umask", UNCORE_UMASK | (upper))
#define EDGE			CONTROL("edge", BIT_ULL(18))
#define TID_ENABLE		CONTROL("tid_en", TID_ENABLE_BIT)
#define INVERT			CONTROL("inv", BIT_ULL(23))
#define THRESHOLD(width)	CONTROL("thresh", BITS(23 + (width), 24))

#define PLAIN_FORMATS		EVENT, UMASK, EDGE, INVERT, THRESHOLD(8)
#define LONG_FORMATS(upper)	EVENT, LONG_UMASK(upper), EDGE, INVERT, THRESHOLD(8)

/* The events that a filter rule or a constraint is for. */
#define CODE(code)		.mask = UNCORE_EVENT_CODE, .config = (code)
/* @count is a power of two, and @first a multiple of it. */
#define CODES(first, count)	.mask = UNCORE_EVENT_CODE & ~((count) - 1), .config = (first)
#define WITH_UMASK(code, bits) \
	.mask = UNCORE_EVENT_CODE | (bits) << UNCORE_UMASK_SHIFT, \
	.config = (code) | (bits) << UNCORE_UMASK_SHIFT
#define WITH_EXACT_UMASK(code, umask) \
	.mask = UNCORE_EVENT_CODE | UNCORE_UMASK, .config = (code) | (umask) << UNCORE_UMASK_SHIFT
#define WITH_BIT(bit)		.mask = (bit), .config = (bit)
#define WITHOUT_BIT(code, bit)	.mask = UNCORE_EVENT_CODE | (bit), .config = (code)

/* Filter rules. */
#define USES(events, bits)	{ events, .word = UNCORE_CONFIG1, .field = (bits) }
#define USES2(events, bits)	{ events, .word = UNCORE_CONFIG2, .field = (bits) }
#define REQUIRES(events, bits) \
	{ events, .word = UNCORE_CONFIG1, .field = (bits), .need = UNCORE_FILTER_REQUIRED }
#define DEFAULTS(events, bits, value) \
	{ events, .word = UNCORE_CONFIG1, .field = (bits), .fallback = (value) }
#define CANNOT_COUNT(events)	{ events, .word = UNCORE_CONFIG1, .need = UNCORE_FILTER_UNKNOWN }

/* A 32-bit filter register that holds half of config1 or config2. */
#define LOW_HALF(of)		.word = (of), .bits = BITS(31, 0)
#define HIGH_HALF(of)		.word = (of), .bits = BITS(63, 32), .shift = 32

/* The flags of the boxes that belong to an I/O stack. */
#define IN_STACK		(UNCORE_MAY_BE_UNUSED | UNCORE_MAY_READ_ZERO)

/* Event codes that the CBox and the CHA share. */
#define LLC_LOOKUP		0x34
#define TOR_INSERTS		0x35
#define TOR_OCCUPANCY		0x36

/* Where most PCI boxes up to Skylake have their registers. */
#define CLASSIC_PCI(nr) \
	PCI_COUNTERS(nr), .box_control = 0xf4, .control = 0xd8, .control_step = 4, FIRST_VALUE(0xa0)

#define PCI_IMC \
	.name = "imc", CLASSIC_PCI(4), .width = 48, .fixed_control = 0xf0, .fixed_value = 0xd0

#define FREE_RUNNING(type_name)	.name = type_name, .formats = { EVENT, UMASK }

/* The PCU compares the frequency with one of four bands. */
#define FREQ_BAND0_CYCLES	0x0b
#define BAND(band)		BITS(8 * (band) + 7, 8 * (band))
#define BAND_FORMATS \
	FILTER("filter_band0", BAND(0)), FILTER("filter_band1", BAND(1)), \
	FILTER("filter_band2", BAND(2)), FILTER("filter_band3", BAND(3))
#define BAND_RULE(band)	USES(WITHOUT_BIT(FREQ_BAND0_CYCLES + (band), EXTRA_SELECT), BAND(band))
#define BAND_FILTER_AT(at) \
	.filter_registers = { { LOW_HALF(UNCORE_CONFIG1), .offset = (at) } }, \
	.filter_rules = { BAND_RULE(0), BAND_RULE(1), BAND_RULE(2), BAND_RULE(3) }

/* The UBox from Haswell to Ice Lake. */
#define UBOX_AT_0X700 \
	.name = "ubox", .boxes = ONE_AT(0x700), MSR_COUNTERS(2), .control = 0x5, FIRST_VALUE(0x9), \
	.fixed_control = 0x3, .fixed_value = 0x4

/* Where the UBox function has CPUNODEID and GIDNIDMAP, from Skylake on. */
#define MESH_NODE_IDS		.node_id = 0xc0, .node_map = 0xd4

/* The global control of Skylake and Ice Lake, whose freeze does not read back. */
#define MESH_UNFREEZE_ALL	BIT_ULL(61)
#define MESH_GLOBAL		.globals = { { .address = 0x700, .run = MESH_UNFREEZE_ALL } }

/* The IIO's terms on Skylake, and from Snow Ridge on. */
#define SKX_IIO_FORMATS \
	EVENT, UMASK, EDGE, INVERT, THRESHOLD(12), \
	CONTROL("ch_mask", BITS(43, 36)), CONTROL("fc_mask", BITS(46, 44))
#define IIO_FORMATS \
	EVENT, UMASK, EDGE, INVERT, THRESHOLD(12), \
	CONTROL("ch_mask", BITS(47, 36)), CONTROL("fc_mask", BITS(50, 48))

#define SKX_PCU_FORMATS \
	PLAIN_FORMATS, CONTROL("occ_invert", OCCUPANCY_INVERT), \
	CONTROL("occ_edge_det", OCCUPANCY_EDGE), BAND_FORMATS

extern const struct uncore_mistake snbep_qpi_mistakes[], snbep_pcu_mistakes[],
	snbep_ubox_mistakes[], ivt_qpi_mistakes[], ivt_pcu_mistakes[], ivt_cbox_mistakes[],
	hsx_imc_mistakes[], skx_cha_mistakes[], skx_upi_mistakes[];

/* Box types that a later family inherits. */
extern const struct uncore_type_desc skx_ubox, skx_pcu;

#endif
