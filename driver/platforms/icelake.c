// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP and -D, and Snow Ridge, which has the same boxes at other addresses. */
#include "describe.h"

#define STYLE	UNCORE_STYLE_FREEZE

#define CHA \
	.name = "cha", .style = STYLE, .flags = UNCORE_WATCHES_COUNTER0, MSR_LAYOUT(4, 48, 1, 8), \
	.formats = { LONG_FORMATS(BITS(57, 32)), TID_ENABLE(19), \
		     FILTER("filter_tid", BITS(8, 0)) }, \
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 5) }, \
	.filter_rules = { USES(WITH_BIT(19), BITS(8, 0)) }

#define IIO \
	.name = "iio", .style = STYLE, MSR_LAYOUT(4, 48, 8, 1), .formats = { IIO_FORMATS }, \
	.map = UNCORE_MAP_BUS_SAD

#define IRP \
	.name = "irp", .style = STYLE, .formats = { PLAIN_FORMATS }, \
	.filter_rules = { CANNOT_COUNT(WITH_UMASK(0x11, 0x40)) }

#define M2M \
	.name = "m2m", .style = STYLE, PCI_LAYOUT(4, 48, 0x438, 0x468, 8, 0x440), \
	.formats = { LONG_FORMATS(BITS(39, 32)) }

#define IMC(channels) \
	.name = "imc", .style = STYLE, .finder = UNCORE_IN_MC_WINDOW, \
	.boxes = SERIES(0x22800, channels, 0x4000), .counters = 4, .width = 48, \
	.control = 0x40, .control_step = 4, .values = SERIES(0x08, 4, 8), \
	.fixed_control = 0x54, .fixed_value = 0x38, .formats = { PLAIN_FORMATS }

#define DRAM_BANKS	{ SERIES(0x22b0, 1, 0), 1 }, { SERIES(0x2290, 1, 0), 2, 8 }

#define STACKS(first)	{ { { first, 3, 0x20 }, { (first) + 0x90, 3, 0x20 } } }

static BOX_TYPE(icx_cha) = {
	CHA, .boxes = { { { 0xe00, 18, 0xe }, { 0xf0a, 16, 0xe }, { 0xb60, 6, 0xe } } },
	.box_count = { UNCORE_CAPID_BITS, 0, 0x345b, 0x9c, BITS(63, 0) },
};

static BOX_TYPE(icx_iio) = { IIO, .boxes = STACKS(0xa50), .box_of_stack = { 5, 0, 1, 2, 3, 4 } };
static BOX_TYPE(icx_irp) = { IRP, .boxes = STACKS(0xa4a), MSR_LAYOUT(2, 48, 3, 1) };

static BOX_TYPE(icx_m2pcie) = {
	.name = "m2pcie", .style = STYLE, .boxes = STACKS(0xa40), MSR_LAYOUT(4, 48, 6, 1),
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(icx_iio_free_running) = {
	FREE_RUNNING("iio_free_running", 48), .finder = UNCORE_IN_MSRS,
	.banks = { { STACKS(0xa55), 1 }, { { { { 0xaa0, 3, 0x10 }, { 0xb30, 3, 0x10 } } }, 8, 1 } },
};

/* A controller has room for three channels, and most parts fit two. */
static BOX_TYPE(icx_imc) = { IMC(3), .box_count = { UNCORE_THOSE_ANSWERING } };

static BOX_TYPE(icx_imc_free_running) = {
	FREE_RUNNING("imc_free_running", 48), .finder = UNCORE_IN_MC_WINDOW,
	.banks = { DRAM_BANKS, { SERIES(0x22a0, 1, 0), 2, 8 } },
};

static BOX_TYPE(icx_m2m) = {
	M2M, .functions = { { 0x344a, DEVFN(12, 0) }, { 0x344a, DEVFN(13, 0) },
			    { 0x344a, DEVFN(14, 0) }, { 0x344a, DEVFN(15, 0) } },
};

static BOX_TYPE(icx_upi) = {
	.name = "upi", .json_units = "UPI LL", .style = STYLE,
	PCI_LAYOUT(4, 48, 0x318, 0x350, 8, 0x320),
	.functions = { { 0x3441, DEVFN(2, 1) }, { 0x3441, DEVFN(3, 1) }, { 0x3441, DEVFN(4, 1) } },
	.formats = { LONG_FORMATS(BITS(55, 32)) }, .map = UNCORE_MAP_LINK,
};

static BOX_TYPE(icx_m3upi) = {
	.name = "m3upi", .style = STYLE, PCI_LAYOUT(4, 48, 0xa0, 0xd8, 4, 0xa8),
	.functions = { { 0x3446, DEVFN(5, 1) }, { 0x3446, DEVFN(6, 1) }, { 0x3446, DEVFN(7, 1) } },
	.formats = { PLAIN_FORMATS },
};

PLATFORM(icx) = {
	.title = "Ice Lake", .cpus = { { 0x6a }, { 0x6c, .lacks_map = UNCORE_MAP_BUS_SAD } },
	.ubox = { 0x3450, 0xc0, 0xd4 }, .mc_device = 0x3451, .memory_controllers = 4,
	.types = { &icx_cha, &icx_iio, &icx_iio_free_running, &icx_irp, &icx_m2pcie, &icx_imc,
		   &icx_imc_free_running, &icx_m2m, &icx_upi, &icx_m3upi, &skx_pcu, &skx_ubox },
};

static BOX_TYPE(snr_cha) = {
	CHA, .boxes = SERIES(0x1c00, 6, 0x10), .box_count = { UNCORE_THOSE_ANSWERING },
};

static BOX_TYPE(snr_iio) = { IIO, .boxes = SERIES(0x1e00, 5, 0x10), .box_of_stack = { 1, 4, 3, 2, 0 } };
static BOX_TYPE(snr_irp) = { IRP, .boxes = SERIES(0x1ea0, 5, 0x10), MSR_LAYOUT(2, 48, 8, 1) };
static BOX_TYPE(snr_imc) = { IMC(2) };
static BOX_TYPE(snr_m2m) = { M2M, .functions = { { 0x344a, DEVFN(12, 0) } } };

static BOX_TYPE(snr_m2pcie) = {
	.name = "m2pcie", .style = STYLE, .boxes = SERIES(0x1e50, 5, 0x10), MSR_LAYOUT(4, 48, 8, 1),
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(snr_iio_free_running) = {
	FREE_RUNNING("iio_free_running", 48), .finder = UNCORE_IN_MSRS,
	.banks = { { SERIES(0x1eac, 5, 0x10), 1 }, { SERIES(0x1f00, 5, 0x10), 8, 1 } },
};

static BOX_TYPE(snr_imc_free_running) = {
	FREE_RUNNING("imc_free_running", 48), .finder = UNCORE_IN_MC_WINDOW,
	.banks = { DRAM_BANKS },
};

static BOX_TYPE(snr_pcie3) = {
	.name = "pcie3", .style = STYLE, PCI_LAYOUT(4, 48, 0x4e0, 0x508, 8, 0x4e8),
	.functions = { { 0x334a, DEVFN(4, 0) } }, .formats = { SKX_IIO_FORMATS },
};

static BOX_TYPE(snr_pcu) = {
	.name = "pcu", .style = STYLE, .boxes = SERIES(0x1ef0, 1, 0), MSR_LAYOUT(4, 48, 1, 8),
	.formats = { SKX_PCU_FORMATS }, BAND_FILTER(0xc),
};

static BOX_TYPE(snr_ubox) = {
	.name = "ubox", .boxes = SERIES(0x1f90, 1, 0), MSR_LAYOUT(2, 48, 1, 8),
	.fixed_control = 3, .fixed_value = 4, .formats = { PLAIN_FORMATS },
};

PLATFORM(snr) = {
	.title = "Snow Ridge", .cpus = { { 0x86 } },
	.ubox = { 0x3460, 0xc0, 0xd4 }, .mc_device = 0x3451, .memory_controllers = 1,
	.types = { &snr_cha, &snr_iio, &snr_iio_free_running, &snr_irp, &snr_m2pcie, &snr_imc,
		   &snr_imc_free_running, &snr_m2m, &snr_pcie3, &snr_pcu, &snr_ubox },
};
