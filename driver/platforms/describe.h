/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The vocabulary of the platform descriptions. Addresses and bit fields are
 * facts from Linux's intel_uncore, Intel's event files, PCM and LIKWID.
 */
#ifndef UNCORE_DESCRIBE_H
#define UNCORE_DESCRIBE_H

#include "uncore_platform.h"

#define BOX_TYPE(symbol)		const struct uncore_type_desc symbol __initconst
#define PLATFORM(name)		UNCORE_DECLARE_PLATFORM(name); \
				const struct uncore_platform name##_platform __initconst

#define BITS(high, low)		GENMASK_ULL(high, low)
#define SERIES(first, count, step)	{ { { first, count, step } } }
#define DEVFN(slot, function)	((slot) << 3 | (function))

#define CONTROL(name, mask)	{ name, UNCORE_CONFIG, mask }
#define FILTER(name, mask)	{ name, UNCORE_CONFIG1, mask }
#define FILTER2(name, mask)	{ name, UNCORE_CONFIG2, mask }

#define EXTRA_SELECT		BIT_ULL(21)
#define EVENT			CONTROL("event", BITS(7, 0))
#define LONG_EVENT		CONTROL("event", BITS(7, 0) | EXTRA_SELECT)
#define UMASK			CONTROL("umask", BITS(15, 8))
#define LONG_UMASK(upper)	CONTROL("umask", BITS(15, 8) | (upper))
#define EDGE			CONTROL("edge", BIT_ULL(18))
#define INVERT			CONTROL("inv", BIT_ULL(23))
#define THRESHOLD(high)		CONTROL("thresh", BITS(high, 24))
#define TID_ENABLE(bit)		CONTROL("tid_en", BIT_ULL(bit))

#define PLAIN_FORMATS		EVENT, UMASK, EDGE, INVERT, THRESHOLD(31)
#define LONG_FORMATS(upper)	EVENT, LONG_UMASK(upper), EDGE, INVERT, THRESHOLD(31)

/* Which events a filter rule or an erratum is for. */
#define CODE(code)		0xff, (code)
#define CODES(first, count)	(0x100 - (count)), (first)
#define WITH_UMASK(code, bits)	(0xff | (bits) << 8), ((code) | (bits) << 8)
#define WITH_BIT(bit)		BIT_ULL(bit), BIT_ULL(bit)

#define USES(events, field)	{ events, UNCORE_CONFIG1, field }
#define USES2(events, field)	{ events, UNCORE_CONFIG2, field }
#define REQUIRES(events, field)	{ events, UNCORE_CONFIG1, field, UNCORE_FILTER_REQUIRED }
#define DEFAULTS(events, field, value) \
	{ events, UNCORE_CONFIG1, field, UNCORE_FILTER_OPTIONAL, value }
#define CANNOT_COUNT(events)	{ events, UNCORE_CONFIG1, 0, UNCORE_FILTER_UNKNOWN }

/* Half of config1 or config2 in a 32-bit register. */
#define LOW_HALF(word, offset)	{ word, 0, BITS(31, 0), offset }
#define HIGH_HALF(word, offset)	{ word, 32, BITS(63, 32), offset }

#define MSR_LAYOUT(nr, bits, first_control, first_value) \
	.finder = UNCORE_IN_MSRS, .counters = nr, .width = bits, \
	.control = first_control, .control_step = 1, .values = SERIES(first_value, nr, 1)

#define PCI_LAYOUT(nr, bits, box, first_control, step, first_value) \
	.finder = UNCORE_IN_PCI, .counters = nr, .width = bits, .box_control = box, \
	.control = first_control, .control_step = step, .values = SERIES(first_value, nr, 8)

/* Where most PCI boxes up to Skylake have their registers. */
#define CLASSIC_PCI(nr, bits)	PCI_LAYOUT(nr, bits, 0xf4, 0xd8, 4, 0xa0)

#define PCI_IMC(control_style) \
	.name = "imc", .style = control_style, CLASSIC_PCI(4, 48), \
	.fixed_control = 0xf0, .fixed_value = 0xd0

#define FREE_RUNNING(unit_name, bits) \
	.name = unit_name, .width = bits, .formats = { EVENT, UMASK }

/* The PCU compares the frequency with one of four bands. */
#define BAND(band)		BITS(8 * (band) + 7, 8 * (band))
#define BAND_FORMATS \
	FILTER("filter_band0", BAND(0)), FILTER("filter_band1", BAND(1)), \
	FILTER("filter_band2", BAND(2)), FILTER("filter_band3", BAND(3))
#define BAND_RULE(band)		{ 0xff | EXTRA_SELECT, 0xb + (band), UNCORE_CONFIG1, BAND(band) }
#define BAND_FILTER(offset) \
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, offset) }, \
	.filter_rules = { BAND_RULE(0), BAND_RULE(1), BAND_RULE(2), BAND_RULE(3) }

/* From Haswell to Ice Lake. */
#define UBOX_AT_0X700(bits) \
	.name = "ubox", .boxes = SERIES(0x700, 1, 0), MSR_LAYOUT(2, bits, 5, 9), \
	.fixed_control = 3, .fixed_value = 4

/* From Snow Ridge on. */
#define IIO_FORMATS \
	EVENT, UMASK, EDGE, INVERT, THRESHOLD(35), \
	CONTROL("ch_mask", BITS(47, 36)), CONTROL("fc_mask", BITS(50, 48))

/* Units that a later family inherits. */
extern const struct uncore_type_desc skx_ubox, skx_pcu;

#define SKX_IIO_FORMATS \
	EVENT, UMASK, EDGE, INVERT, THRESHOLD(35), \
	CONTROL("ch_mask", BITS(43, 36)), CONTROL("fc_mask", BITS(46, 44))

#define SKX_PCU_FORMATS \
	PLAIN_FORMATS, CONTROL("occ_invert", BIT_ULL(30)), CONTROL("occ_edge_det", BIT_ULL(31)), \
	BAND_FORMATS

#endif
