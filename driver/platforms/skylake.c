// SPDX-License-Identifier: GPL-2.0-only
/* Skylake-SP, and Cascade and Cooper Lake, which differ in their events. */
#include "describe.h"

#define STYLE		UNCORE_STYLE_FREEZE

#define TID		BITS(8, 0)
#define LINK		BITS(12, 9)
#define STATES		BITS(26, 17)
#define REMOTE		BIT_ULL(32)
#define LOCAL		BIT_ULL(33)
#define ALL_OPCODES	BIT_ULL(35)
#define NEAR		BIT_ULL(36)
#define NOT_NEAR	BIT_ULL(37)

/*
 * A request is counted if it passes all three tests, so one left blank lets all pass.
 * Some metrics in perf put these fields in the lower half, and would then count all too.
 */
#define TOR_RULES(code) \
	{ 0xff | BIT_ULL(19), code, UNCORE_CONFIG1, TID, UNCORE_FILTER_MISPLACED }, \
	DEFAULTS(CODE(code), REMOTE | LOCAL, REMOTE | LOCAL), \
	DEFAULTS(CODE(code), NEAR | NOT_NEAR, NEAR | NOT_NEAR), \
	DEFAULTS(CODE(code), ALL_OPCODES | BITS(60, 41), ALL_OPCODES), \
	USES(CODE(code), BITS(63, 62))

static BOX_TYPE(skx_cha) = {
	.name = "cha", .style = STYLE, .flags = UNCORE_WATCHES_COUNTER0,
	.boxes = SERIES(0xe00, 28, 0x10), MSR_LAYOUT(4, 48, 1, 8),
	.box_count = { UNCORE_CAPID_BITS, 0, 0x2083, 0x9c, BITS(27, 0) },
	.formats = {
		PLAIN_FORMATS, TID_ENABLE(19),
		FILTER("filter_tid", TID), FILTER("filter_link", LINK),
		FILTER("filter_state", STATES),
		FILTER("filter_rem", REMOTE), FILTER("filter_loc", LOCAL),
		FILTER("filter_all_op", ALL_OPCODES),
		FILTER("filter_nm", NEAR), FILTER("filter_not_nm", NOT_NEAR),
		FILTER("filter_opc0", BITS(50, 41)), FILTER("filter_opc1", BITS(60, 51)),
		FILTER("filter_nc", BIT_ULL(62)), FILTER("filter_isoc", BIT_ULL(63)),
	},
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 5), HIGH_HALF(UNCORE_CONFIG1, 6) },
	.filter_rules = {
		USES(WITH_BIT(19), TID), DEFAULTS(CODE(0x34), STATES, STATES),
		TOR_RULES(0x35), TOR_RULES(0x36),
		USES(CODE(0x38), TID | LINK), USES(CODE(0x3b), TID | LINK),
	},
};

BOX_TYPE(skx_ubox) = { UBOX_AT_0X700(48), .formats = { EVENT, UMASK, EDGE, INVERT, THRESHOLD(28) } };

BOX_TYPE(skx_pcu) = {
	.name = "pcu", .style = STYLE, .boxes = SERIES(0x710, 1, 0), MSR_LAYOUT(4, 48, 1, 7),
	.formats = { SKX_PCU_FORMATS }, BAND_FILTER(5),
};

static BOX_TYPE(skx_iio) = {
	.name = "iio", .style = STYLE, .boxes = SERIES(0xa40, 6, 0x20), MSR_LAYOUT(4, 48, 8, 1),
	.formats = { SKX_IIO_FORMATS }, .map = UNCORE_MAP_BUS_MSR,
	.constraints = { { CODE(0x88), 0xc }, { CODE(0x95), 0xc }, { CODE(0xc5), 0xc },
		    { CODES(0xd4, 2), 0xc } },
};

static BOX_TYPE(skx_iio_free_running) = {
	FREE_RUNNING("iio_free_running", 36), .finder = UNCORE_IN_MSRS,
	.banks = { { SERIES(0xa45, 6, 0x20), 1 }, { SERIES(0xb00, 6, 0x10), 8, 1 },
		   { SERIES(0xb08, 6, 0x10), 8, 1 } },
};

static BOX_TYPE(skx_irp) = {
	.name = "irp", .style = STYLE, .boxes = SERIES(0xa58, 6, 0x20), MSR_LAYOUT(2, 48, 3, 1),
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(skx_imc) = {
	PCI_IMC(STYLE), .formats = { PLAIN_FORMATS },
	.functions = { { 0x2042, DEVFN(10, 2) }, { 0x2046, DEVFN(10, 6) }, { 0x204a, DEVFN(11, 2) },
		       { 0x2042, DEVFN(12, 2) }, { 0x2046, DEVFN(12, 6) },
		       { 0x204a, DEVFN(13, 2) } },
};

static BOX_TYPE(skx_m2m) = {
	.name = "m2m", .style = STYLE, PCI_LAYOUT(4, 48, 0x258, 0x228, 8, 0x200),
	.functions = { { 0x2066, DEVFN(8, 0) }, { 0x2066, DEVFN(9, 0) } },
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(skx_upi) = {
	.name = "upi", .json_units = "UPI LL", .style = STYLE,
	PCI_LAYOUT(4, 48, 0x378, 0x350, 8, 0x318),
	.functions = { { 0x2058, DEVFN(14, 0) }, { 0x2058, DEVFN(15, 0) },
		       { 0x2058, DEVFN(16, 0) } },
	.formats = { LONG_FORMATS(BITS(43, 32) | BITS(55, 45)) }, .map = UNCORE_MAP_LINK,
};

static BOX_TYPE(skx_m2pcie) = {
	.name = "m2pcie", .style = STYLE, CLASSIC_PCI(4, 48), .formats = { PLAIN_FORMATS },
	.functions = { { 0x2088, DEVFN(21, 1) }, { 0x2088, DEVFN(22, 1) },
		       { 0x2088, DEVFN(23, 1) }, { 0x2088, DEVFN(21, 5) } },
	.constraints = { { CODE(0x23), 0x3 } },
};

static BOX_TYPE(skx_m3upi) = {
	.name = "m3upi", .style = STYLE, CLASSIC_PCI(3, 48), .formats = { PLAIN_FORMATS },
	.functions = { { 0x204d, DEVFN(18, 1) }, { 0x204e, DEVFN(18, 2) },
		       { 0x204d, DEVFN(18, 5) } },
};

#define SKYLAKE \
	.ubox = { 0x2014, 0xc0, 0xd4, .on_first_bus = true }, \
	.types = { &skx_cha, &skx_iio, &skx_iio_free_running, &skx_irp, &skx_imc, &skx_m2m, \
		   &skx_upi, &skx_m2pcie, &skx_m3upi, &skx_pcu, &skx_ubox }

PLATFORM(skx) = { .title = "Skylake-SP", .cpus = { { 0x55, 0, 5 } }, SKYLAKE };

PLATFORM(clx) = {
	.title = "Cascade Lake", SKYLAKE,
	.cpus = { { 0x55, 5, 6 }, { 0x55, 11, .lacks_map = UNCORE_MAP_LINK } },
};
