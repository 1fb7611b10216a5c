// SPDX-License-Identifier: GPL-2.0-only
/* Skylake-SP, and Cascade and Cooper Lake, which differ in their events. */
#include "describe.h"

#define STYLE		UNCORE_STYLE_FREEZE

/* Fields of the CHA's two filter registers. */
#define TID		BITS(8, 0)
#define LINK		BITS(12, 9)
#define STATES		BITS(26, 17)
#define REMOTE		BIT_ULL(32)
#define LOCAL		BIT_ULL(33)
#define ALL_OPCODES	BIT_ULL(35)
#define NEAR		BIT_ULL(36)
#define NOT_NEAR	BIT_ULL(37)
#define OPCODE0		BITS(50, 41)
#define OPCODE1		BITS(60, 51)
#define NON_COHERENT	BIT_ULL(62)
#define ISOCHRONOUS	BIT_ULL(63)

#define CAPID6		0x9c
#define CAPID6_CHAS	BITS(27, 0)

#define UPI_UMASK_EXTENSION	(BITS(43, 32) | BITS(55, 45))

#define STACKS(stack0, apart)	SERIES(.first = (stack0), .count = 6, .step = (apart))

/* The TOR counts a request that passes all three tests, so a test left blank lets all pass. */
#define TOR_RULES(code) \
	DEFAULTS(CODE(code), REMOTE | LOCAL, REMOTE | LOCAL), \
	DEFAULTS(CODE(code), NEAR | NOT_NEAR, NEAR | NOT_NEAR), \
	DEFAULTS(CODE(code), ALL_OPCODES | OPCODE0 | OPCODE1, ALL_OPCODES), \
	USES(CODE(code), NON_COHERENT | ISOCHRONOUS)

static BOX_TYPE(skx_cha) = {
	.name = "cha", .style = STYLE, .flags = UNCORE_WATCHES_COUNTER0,
	.boxes = SERIES(.first = 0xe00, .count = 28, .step = 0x10),
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x8),
	.box_count = { .kind = UNCORE_CAPID_BITS, .device = 0x2083, .address = CAPID6,
		       .mask = CAPID6_CHAS },
	.formats = {
		PLAIN_FORMATS, TID_ENABLE,
		FILTER("filter_tid", TID), FILTER("filter_link", LINK),
		FILTER("filter_state", STATES),
		FILTER("filter_rem", REMOTE), FILTER("filter_loc", LOCAL),
		FILTER("filter_all_op", ALL_OPCODES),
		FILTER("filter_nm", NEAR), FILTER("filter_not_nm", NOT_NEAR),
		FILTER("filter_opc0", OPCODE0), FILTER("filter_opc1", OPCODE1),
		FILTER("filter_nc", NON_COHERENT), FILTER("filter_isoc", ISOCHRONOUS),
	},
	.filter_registers = {
		{ LOW_HALF(UNCORE_CONFIG1), .offset = 0x5 },
		{ HIGH_HALF(UNCORE_CONFIG1), .offset = 0x6 },
	},
	.filter_rules = {
		USES(WITH_BIT(TID_ENABLE_BIT), TID), DEFAULTS(CODE(LLC_LOOKUP), STATES, STATES),
		TOR_RULES(TOR_INSERTS), TOR_RULES(TOR_OCCUPANCY),
		USES(CODE(0x38), TID | LINK), USES(CODE(0x3b), TID | LINK),
	},
	.mistakes = skx_cha_mistakes,
};

BOX_TYPE(skx_ubox) = {
	UBOX_AT_0X700, .width = 48, .formats = { EVENT, UMASK, EDGE, INVERT, THRESHOLD(5) },
};

BOX_TYPE(skx_pcu) = {
	.name = "pcu", .style = STYLE, .boxes = ONE_AT(0x710),
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x7),
	.formats = { SKX_PCU_FORMATS }, BAND_FILTER_AT(0x5),
};

static BOX_TYPE(skx_iio) = {
	.name = "iio", .style = STYLE, .flags = IN_STACK, .boxes = STACKS(0xa40, 0x20),
	MSR_COUNTERS(4), .width = 48, .control = 0x8, FIRST_VALUE(0x1),
	.formats = { SKX_IIO_FORMATS }, .map = UNCORE_MAP_BUS_MSR,
	.constraints = {
		{ CODE(0x88), .counters = 0xc }, { CODE(0x95), .counters = 0xc },
		{ CODE(0xc5), .counters = 0xc }, { CODES(0xd4, 2), .counters = 0xc },
	},
};

/* The banks are the clock, bandwidth and utilisation. */
static BOX_TYPE(skx_iio_free_running) = {
	FREE_RUNNING("iio_free_running"), .width = 36, .finder = UNCORE_IN_MSRS, .flags = IN_STACK,
	.banks = {
		{ .boxes = STACKS(0xa45, 0x20), .count = 1 },
		{ .boxes = STACKS(0xb00, 0x10), .count = 8, .step = 1 },
		{ .boxes = STACKS(0xb08, 0x10), .count = 8, .step = 1 },
	},
};

static BOX_TYPE(skx_irp) = {
	.name = "irp", .style = STYLE, .flags = IN_STACK, .boxes = STACKS(0xa58, 0x20),
	MSR_COUNTERS(2), .width = 48, .control = 0x3, FIRST_VALUE(0x1),
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(skx_imc) = {
	PCI_IMC, .style = STYLE, .flags = UNCORE_MAY_BE_UNUSED, .formats = { PLAIN_FORMATS },
	.functions = { PCI_ID_AT(0x2042, 10, 2), PCI_ID_AT(0x2046, 10, 6),
		       PCI_ID_AT(0x204a, 11, 2), PCI_ID_AT(0x2042, 12, 2),
		       PCI_ID_AT(0x2046, 12, 6), PCI_ID_AT(0x204a, 13, 2) },
};

static BOX_TYPE(skx_m2m) = {
	.name = "m2m", .style = STYLE, .flags = UNCORE_MAY_BE_UNUSED,
	PCI_COUNTERS(4), .width = 48,
	.box_control = 0x258, .control = 0x228, .control_step = 8, FIRST_VALUE(0x200),
	.functions = { PCI_ID_AT(0x2066, 8, 0), PCI_ID_AT(0x2066, 9, 0) },
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(skx_upi) = {
	.name = "upi", .json_units = "UPI LL", .style = STYLE, .flags = UNCORE_MAY_BE_UNUSED,
	PCI_COUNTERS(4), .width = 48,
	.box_control = 0x378, .control = 0x350, .control_step = 8, FIRST_VALUE(0x318),
	.functions = { PCI_ID_AT(0x2058, 14, 0), PCI_ID_AT(0x2058, 15, 0),
		       PCI_ID_AT(0x2058, 16, 0) },
	.formats = { LONG_FORMATS(UPI_UMASK_EXTENSION) }, .map = UNCORE_MAP_LINK,
	.mistakes = skx_upi_mistakes,
};

/* Published lspci listings have the fourth at 22.5, and the in-tree driver at 21.5. */
static BOX_TYPE(skx_m2pcie) = {
	.name = "m2pcie", .style = STYLE, CLASSIC_PCI(4), .width = 48, .formats = { PLAIN_FORMATS },
	.functions = { PCI_ID_AT(0x2088, 21, 1), PCI_ID_AT(0x2088, 22, 1),
		       PCI_ID_AT(0x2088, 23, 1),
		       { .device = 0x2088, .devfn = DEVFN(22, 5), .other_devfn = DEVFN(21, 5) } },
	.flags = IN_STACK,
	.constraints = { { CODE(0x23), .counters = 0x3 } },
};

static BOX_TYPE(skx_m3upi) = {
	.name = "m3upi", .style = STYLE, CLASSIC_PCI(3), .width = 48, .formats = { PLAIN_FORMATS },
	.functions = { PCI_ID_AT(0x204d, 18, 1), PCI_ID_AT(0x204e, 18, 2),
		       PCI_ID_AT(0x204d, 18, 5) },
	.flags = UNCORE_MAY_BE_UNUSED,
};

#define SKYLAKE \
	.ubox = { .device = 0x2014, MESH_NODE_IDS, .on_first_bus = true }, MESH_GLOBAL, \
	.types = { &skx_cha, &skx_iio, &skx_iio_free_running, &skx_irp, &skx_imc, &skx_m2m, \
		   &skx_upi, &skx_m2pcie, &skx_m3upi, &skx_pcu, &skx_ubox }

PLATFORM(skx) = { .title = "Skylake-SP", .cpus = { { .model = 0x55, .steppings = 5 } }, SKYLAKE };

PLATFORM(clx) = {
	.title = "Cascade Lake", SKYLAKE,
	.cpus = {
		{ .model = 0x55, .first_stepping = 5, .steppings = 6 },
		{ .model = 0x55, .first_stepping = 11, .lacks_map = UNCORE_MAP_LINK },
	},
};
