// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP and -D, and Snow Ridge, which has the same boxes at other addresses. */
#include "describe.h"

#define STYLE			UNCORE_STYLE_FREEZE

#define CHA_UMASK_EXTENSION	BITS(57, 32)
#define M2M_UMASK_EXTENSION	BITS(39, 32)
#define UPI_UMASK_EXTENSION	BITS(55, 32)
#define CHA_TID			BITS(8, 0)

/* CAPID6 and CAPID7 together have a bit for each CHA. */
#define CAPID6			0x9c
#define CAPID6_AND_7_CHAS	BITS(63, 0)

#define CHA \
	.name = "cha", .style = STYLE, .flags = UNCORE_WATCHES_COUNTER0, \
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x8), \
	.formats = { LONG_FORMATS(CHA_UMASK_EXTENSION), TID_ENABLE, \
		     FILTER("filter_tid", CHA_TID) }, \
	.filter_registers = { { LOW_HALF(UNCORE_CONFIG1), .offset = 0x5 } }, \
	.filter_rules = { USES(WITH_BIT(TID_ENABLE_BIT), CHA_TID) }

#define IIO \
	.name = "iio", .style = STYLE, .formats = { IIO_FORMATS }, .map = UNCORE_MAP_BUS_SAD, \
	MSR_COUNTERS(4), .width = 48, .control = 0x8, FIRST_VALUE(0x1), .flags = IN_STACK

#define IRP \
	.name = "irp", .style = STYLE, MSR_COUNTERS(2), .width = 48, .formats = { PLAIN_FORMATS }, \
	.flags = IN_STACK, .filter_rules = { CANNOT_COUNT(WITH_UMASK(0x11, 0x40)) }

#define M2PCIE \
	.name = "m2pcie", .style = STYLE, .flags = IN_STACK, MSR_COUNTERS(4), .width = 48, \
	.formats = { PLAIN_FORMATS }

#define M2M \
	.name = "m2m", .style = STYLE, PCI_COUNTERS(4), .width = 48, \
	.box_control = 0x438, .control = 0x468, .control_step = 8, FIRST_VALUE(0x440), \
	.formats = { LONG_FORMATS(M2M_UMASK_EXTENSION) }, .flags = UNCORE_MAY_BE_UNUSED

#define IMC(channels) \
	.name = "imc", .style = STYLE, .finder = UNCORE_IN_MC_WINDOW, \
	.flags = UNCORE_MAY_BE_UNUSED, \
	.boxes = SERIES(.first = 0x22800, .count = (channels), .step = 0x4000), \
	COUNTERS(4, 8), .width = 48, .control = 0x40, .control_step = 4, FIRST_VALUE(0x08), \
	.fixed_control = 0x54, .fixed_value = 0x38, .formats = { PLAIN_FORMATS }

#define IIO_FREE_RUNNING \
	FREE_RUNNING("iio_free_running"), .width = 48, .finder = UNCORE_IN_MSRS, .flags = IN_STACK
#define IMC_FREE_RUNNING \
	FREE_RUNNING("imc_free_running"), .width = 48, .finder = UNCORE_IN_MC_WINDOW, \
	.flags = UNCORE_MAY_BE_UNUSED

#define DRAM_CLOCK_BANK		{ .boxes = ONE_AT(0x22b0), .count = 1 }
#define DRAM_BANK		{ .boxes = ONE_AT(0x2290), .count = 2, .step = 8 }
#define PMEM_BANK		{ .boxes = ONE_AT(0x22a0), .count = 2, .step = 8 }

/* Ice Lake's six I/O stacks lie in two runs of three. */
#define STACKS(stack0, stack3, apart) \
	{ .run = { { .first = (stack0), .count = 3, .step = (apart) }, \
		   { .first = (stack3), .count = 3, .step = (apart) } } }

static BOX_TYPE(icx_cha) = {
	CHA,
	.boxes.run = {
		{ .first = 0xe00, .count = 18, .step = 0xe },
		{ .first = 0xf0a, .count = 16, .step = 0xe },
		{ .first = 0xb60, .count = 6, .step = 0xe },
	},
	.box_count = { .kind = UNCORE_CAPID_BITS, .device = 0x345b, .address = CAPID6,
		       .mask = CAPID6_AND_7_CHAS },
};

static BOX_TYPE(icx_iio) = {
	IIO, .boxes = STACKS(0xa50, 0xae0, 0x20), .box_of_stack = { 5, 0, 1, 2, 3, 4 },
};

static BOX_TYPE(icx_irp) = {
	IRP, .boxes = STACKS(0xa4a, 0xada, 0x20), .control = 0x3, FIRST_VALUE(0x1),
};

static BOX_TYPE(icx_m2pcie) = {
	M2PCIE, .boxes = STACKS(0xa40, 0xad0, 0x20), .control = 0x6, FIRST_VALUE(0x1),
};

/* The banks are the clock and inbound bandwidth. */
static BOX_TYPE(icx_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = {
		{ .boxes = STACKS(0xa55, 0xae5, 0x20), .count = 1 },
		{ .boxes = STACKS(0xaa0, 0xb30, 0x10), .count = 8, .step = 1 },
	},
};

/* A controller has room for three channels, and most parts fit two. */
static BOX_TYPE(icx_imc) = { IMC(3), .box_count = { .kind = UNCORE_THOSE_ANSWERING } };

static BOX_TYPE(icx_imc_free_running) = {
	IMC_FREE_RUNNING, .banks = { DRAM_CLOCK_BANK, DRAM_BANK, PMEM_BANK },
};

static BOX_TYPE(icx_m2m) = {
	M2M,
	.functions = { PCI_ID_AT(0x344a, 12, 0), PCI_ID_AT(0x344a, 13, 0),
		       PCI_ID_AT(0x344a, 14, 0), PCI_ID_AT(0x344a, 15, 0) },
};

static BOX_TYPE(icx_upi) = {
	.name = "upi", .json_units = "UPI LL", .style = STYLE, PCI_COUNTERS(4), .width = 48,
	.box_control = 0x318, .control = 0x350, .control_step = 8, FIRST_VALUE(0x320),
	.functions = { PCI_ID_AT(0x3441, 2, 1), PCI_ID_AT(0x3441, 3, 1), PCI_ID_AT(0x3441, 4, 1) },
	.formats = { LONG_FORMATS(UPI_UMASK_EXTENSION) }, .map = UNCORE_MAP_LINK,
	.flags = UNCORE_MAY_BE_UNUSED,
};

static BOX_TYPE(icx_m3upi) = {
	.name = "m3upi", .style = STYLE, PCI_COUNTERS(4), .width = 48,
	.box_control = 0xa0, .control = 0xd8, .control_step = 4, FIRST_VALUE(0xa8),
	.functions = { PCI_ID_AT(0x3446, 5, 1), PCI_ID_AT(0x3446, 6, 1), PCI_ID_AT(0x3446, 7, 1) },
	.formats = { PLAIN_FORMATS }, .flags = UNCORE_MAY_BE_UNUSED,
};

PLATFORM(icx) = {
	.title = "Ice Lake",
	.cpus = { { .model = 0x6a }, { .model = 0x6c, .lacks_map = UNCORE_MAP_BUS_SAD } },
	/* The function with CAPID6 is on the bus after the UBox's. */
	.ubox = { .device = 0x3450, MESH_NODE_IDS, .buses_beyond = 1 }, MESH_GLOBAL,
	.mc_device = 0x3451, .memory_controllers = 4,
	.types = { &icx_cha, &icx_iio, &icx_iio_free_running, &icx_irp, &icx_m2pcie, &icx_imc,
		   &icx_imc_free_running, &icx_m2m, &icx_upi, &icx_m3upi, &skx_pcu, &skx_ubox },
};

#define SNR_STACKS(stack0)	SERIES(.first = (stack0), .count = 5, .step = 0x10)

static BOX_TYPE(snr_cha) = {
	CHA, .boxes = SERIES(.first = 0x1c00, .count = 6, .step = 0x10),
	.box_count = { .kind = UNCORE_THOSE_ANSWERING },
};

static BOX_TYPE(snr_iio) = { IIO, .boxes = SNR_STACKS(0x1e00), .box_of_stack = { 1, 4, 3, 2, 0 } };
static BOX_TYPE(snr_irp) = { IRP, .boxes = SNR_STACKS(0x1ea0), .control = 0x8, FIRST_VALUE(0x1) };
static BOX_TYPE(snr_imc) = { IMC(2) };
static BOX_TYPE(snr_m2m) = { M2M, .functions = { PCI_ID_AT(0x344a, 12, 0) } };

static BOX_TYPE(snr_m2pcie) = {
	M2PCIE, .boxes = SNR_STACKS(0x1e50), .control = 0x8, FIRST_VALUE(0x1),
};

/* The banks are the clock and inbound bandwidth. */
static BOX_TYPE(snr_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = {
		{ .boxes = SNR_STACKS(0x1eac), .count = 1 },
		{ .boxes = SNR_STACKS(0x1f00), .count = 8, .step = 1 },
	},
};

static BOX_TYPE(snr_imc_free_running) = {
	IMC_FREE_RUNNING, .banks = { DRAM_CLOCK_BANK, DRAM_BANK },
};

static BOX_TYPE(snr_pcie3) = {
	.name = "pcie3", .style = STYLE, PCI_COUNTERS(4), .width = 48,
	.box_control = 0x4e0, .control = 0x508, .control_step = 8, FIRST_VALUE(0x4e8),
	.functions = { PCI_ID_AT(0x334a, 4, 0) }, .formats = { SKX_IIO_FORMATS }, .flags = IN_STACK,
};

static BOX_TYPE(snr_pcu) = {
	.name = "pcu", .style = STYLE, .boxes = ONE_AT(0x1ef0),
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x8),
	.formats = { SKX_PCU_FORMATS }, BAND_FILTER_AT(0xc),
};

static BOX_TYPE(snr_ubox) = {
	.name = "ubox", .boxes = ONE_AT(0x1f90),
	MSR_COUNTERS(2), .width = 48, .control = 0x1, FIRST_VALUE(0x8),
	.fixed_control = 0x3, .fixed_value = 0x4, .formats = { PLAIN_FORMATS },
};

PLATFORM(snr) = {
	.title = "Snow Ridge", .cpus = { { .model = 0x86 } },
	.ubox = { .device = 0x3460, MESH_NODE_IDS }, .mc_device = 0x3451, .memory_controllers = 1,
	.types = { &snr_cha, &snr_iio, &snr_iio_free_running, &snr_irp, &snr_m2pcie, &snr_imc,
		   &snr_imc_free_running, &snr_m2m, &snr_pcie3, &snr_pcu, &snr_ubox },
};
