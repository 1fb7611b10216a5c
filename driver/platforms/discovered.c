// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sapphire Rapids and later, whose discovery table says where the boxes are.
 * The numbers of counters here are those that the catalogue is checked against.
 */
#include "describe.h"

/* How the discovery table numbers the box types. */
enum {
	TYPE_CHA	= 0,
	TYPE_IIO	= 1,
	TYPE_IRP	= 2,
	TYPE_M2PCIE	= 3,
	TYPE_PCU	= 4,
	TYPE_UBOX	= 5,
	TYPE_IMC	= 6,
	TYPE_M2M	= 7,
	TYPE_UPI	= 8,
	TYPE_M3UPI	= 9,
	TYPE_MDF	= 11,
	TYPE_CXLCM	= 12,
	TYPE_CXLDP	= 13,
	TYPE_HBM	= 14,
	TYPE_B2HOT	= 15,
	TYPE_B2CMI	= 16,
	TYPE_B2CXL	= 17,
	TYPE_B2UPI	= 18,
	TYPE_MDF_SBO	= 20,
	TYPE_PCIEX16	= 21,
	TYPE_PCIEX8	= 22,
};

#define PCI_TABLES	.sources = { { .device = 0x09a7 } }

#define UMASK_EXTENSION		BITS(55, 32)
#define PLAIN(type_name, type)	LISTED(type_name, type), .formats = { PLAIN_FORMATS }
#define LONG(type_name, type) \
	LISTED(type_name, type), .formats = { LONG_FORMATS(UMASK_EXTENSION) }

/* The usual box of a channel, link or port, and of an I/O stack. */
#define OPTIONAL(type_name, type)	LONG(type_name, type), .flags = UNCORE_MAY_BE_UNUSED
#define OF_STACK(type_name, type)	LONG(type_name, type), .flags = IN_STACK
#define OF_CXL_PORT(type_name, type) \
	LONG(type_name, type), .flags = UNCORE_MAY_BE_UNUSED | UNCORE_WIDE_CONTROLS

#define CHA_UMASK_EXTENSION	BITS(63, 32)
#define CHA_TID_ENABLE		BIT_ULL(16)
#define CHA_TID			BITS(9, 0)
#define CHA \
	LISTED("cha", TYPE_CHA), .counters = 4, .flags = UNCORE_AS_MANY_ON_ALL_DIES, \
	.formats = { LONG_FORMATS(CHA_UMASK_EXTENSION), CONTROL("tid_en", CHA_TID_ENABLE), \
		     FILTER("filter_tid", CHA_TID) }, \
	.filter_registers = { { LOW_HALF(UNCORE_CONFIG1), .offset = 0xe } }, \
	.filter_rules = { USES(WITH_BIT(CHA_TID_ENABLE), CHA_TID) }, \
	.constraints = { { CODE(0x11), .counters = 0x1 }, { CODE(TOR_OCCUPANCY), .counters = 0x1 } }

#define IMC	LISTED("imc", TYPE_IMC), .counters = 4, .fixed_control = 0x54, .fixed_value = 0x38

#define IIO_FREE_RUNNING \
	FREE_RUNNING("iio_free_running"), .width = 48, .finder = UNCORE_IN_MSRS, \
	.flags = IN_STACK, .table_type = TYPE_IIO, \
	.box_count = { .kind = UNCORE_PER_TABLE_BOX, .fewer = 1 }

/* Some firmware lists these boxes at wrong addresses, so they are looked up by PCI id. */
#define MISLISTED(type_name, type) \
	.name = type_name, .style = UNCORE_STYLE_DISCOVERY, .table_type = type, \
	PCI_COUNTERS(4), .width = 48, .formats = { LONG_FORMATS(UMASK_EXTENSION) }

#define IIO \
	LISTED("iio", TYPE_IIO), .counters = 4, .flags = IN_STACK, .formats = { IIO_FORMATS }, \
	.constraints = { \
		{ CODES(0x02, 2), .counters = 0x3 }, { CODE(0x83), .counters = 0x3 }, \
		{ CODE(0x88), .counters = 0xc }, { CODE(0xc0), .counters = 0xc }, \
		{ CODE(0xc5), .counters = 0xc }, { CODE(0xd5), .counters = 0xc }, \
	}

static BOX_TYPE(iio) = { IIO, .map = UNCORE_MAP_BUS_MSM };

#define PCU	LISTED("pcu", TYPE_PCU), .counters = 4, .formats = { PLAIN_FORMATS, BAND_FORMATS }

/* The table lists no filter registers. PCM gives this one. */
static BOX_TYPE(pcu) = { PCU, BAND_FILTER_AT(0xe) };

/* No source gives the bands of Grand Ridge and Clearwater Forest. */
static BOX_TYPE(pcu_without_bands) = {
	PCU,
	.filter_rules = {
		CANNOT_COUNT(CODE(FREQ_BAND0_CYCLES)),
		CANNOT_COUNT(CODES(FREQ_BAND0_CYCLES + 1, 2)),
		CANNOT_COUNT(CODE(FREQ_BAND0_CYCLES + 3)),
	},
};

static BOX_TYPE(ubox) = { PLAIN("ubox", TYPE_UBOX), .counters = 2 };

/* The table lists no fixed counters. PCM gives this one, and opens it wherever there is a UBox. */
static BOX_TYPE(spr_ubox) = {
	PLAIN("ubox", TYPE_UBOX), .counters = 2,
	.flags = UNCORE_FIXED_IN_MSRS, .fixed_control = 0xe, .fixed_value = 0xf,
};

static BOX_TYPE(cxldp) = {
	OF_CXL_PORT("cxldp", TYPE_CXLDP), .counters = 4,
};

static BOX_TYPE(cxlcm) = {
	OF_CXL_PORT("cxlcm", TYPE_CXLCM), .counters = 8,
	.constraints = {
		{ CODE(0x02), .counters = 0x0f }, { CODE(0x05), .counters = 0x0f },
		{ CODES(0x40, 4), .counters = 0xf0 }, { CODE(0x4b), .counters = 0xf0 },
		{ CODE(0x52), .counters = 0xf0 },
	},
};

/* Some firmware lists more CHAs than there are. */
#define MSR_UNC_CBO_CONFIG	0x2ffe
static BOX_TYPE(spr_cha) = {
	CHA, .box_count = { .kind = UNCORE_MSR_VALUE, .address = MSR_UNC_CBO_CONFIG,
			    .mask = BITS(63, 0) },
};

static BOX_TYPE(spr_irp) = { OF_STACK("irp", TYPE_IRP), .counters = 2 };

static BOX_TYPE(spr_m2pcie) = {
	OF_STACK("m2pcie", TYPE_M2PCIE), .counters = 4,
	.constraints = { { CODE(0x14), .counters = 0x3 }, { CODE(0x2d), .counters = 0x3 } },
};

static BOX_TYPE(spr_imc) = {
	IMC, .flags = UNCORE_MAY_BE_UNUSED, .formats = { LONG_FORMATS(UMASK_EXTENSION) },
};

static BOX_TYPE(spr_m2m) = { OPTIONAL("m2m", TYPE_M2M), .counters = 4 };
static BOX_TYPE(spr_mdf) = { LONG("mdf", TYPE_MDF), .counters = 4 };
static BOX_TYPE(spr_hbm) = { OPTIONAL("hbm", TYPE_HBM), .counters = 4, .json_units = "MCHBM" };

/*
 * The places of these are known from Intel PCM alone: on the M2M's bus, with the M2M's
 * registers. Their events are their own.
 */
#define BESIDE_M2M(slot, function) \
	{ .device = 0x324a, .devfn = DEVFN(slot, function), .beside = true }
#define FOUR_M2HBM(function) \
	BESIDE_M2M(12, function), BESIDE_M2M(13, function), \
	BESIDE_M2M(14, function), BESIDE_M2M(15, function)

static BOX_TYPE(spr_m2hbm) = {
	.name = "m2hbm", .style = UNCORE_STYLE_DISCOVERY, PCI_COUNTERS(4), .width = 48,
	.flags = UNCORE_NO_TABLE_TYPE | UNCORE_MAY_BE_UNUSED,
	.functions = { FOUR_M2HBM(1), FOUR_M2HBM(2), FOUR_M2HBM(3), FOUR_M2HBM(4) },
	.box_control = 0x438, .control = 0x468, .control_step = 8, FIRST_VALUE(0x440),
	.formats = { LONG_FORMATS(UMASK_EXTENSION) },
};

static BOX_TYPE(spr_upi) = {
	MISLISTED("upi", TYPE_UPI), .json_units = "UPI LL", .map = UNCORE_MAP_LINK,
	.functions = { PCI_ID_AT(0x3241, 1, 1), PCI_ID_AT(0x3241, 2, 1),
		       PCI_ID_AT(0x3241, 3, 1), PCI_ID_AT(0x3241, 4, 1) },
	.box_control = 0x318, .control = 0x350, .control_step = 8, FIRST_VALUE(0x320),
	.flags = UNCORE_MAY_BE_UNUSED,
};

/* The controls are 8 bytes apart for the in-tree driver, and 4 for PCM. */
static BOX_TYPE(spr_m3upi) = {
	MISLISTED("m3upi", TYPE_M3UPI), .flags = UNCORE_MAY_BE_UNUSED | UNCORE_UNSURE_CONTROL_STEP,
	.functions = { PCI_ID_AT(0x3246, 5, 1), PCI_ID_AT(0x3246, 6, 1),
		       PCI_ID_AT(0x3246, 7, 1), PCI_ID_AT(0x3246, 8, 1) },
	.box_control = 0xa0, .control = 0xd8, .control_step = 8, FIRST_VALUE(0xa8),
	.constraints = {
		{ CODES(0x1c, 4), .counters = 0x1 }, { CODE(0x40), .counters = 0x7 },
		{ CODES(0x4e, 2), .counters = 0x7 }, { CODE(0x50), .counters = 0x7 },
	},
};

/* The banks are the clock, inbound bandwidth and outbound bandwidth. */
static BOX_TYPE(spr_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = {
		{ .boxes = SERIES(.first = 0x340e, .count = 16, .step = 0x10), .count = 1 },
		{ .boxes = SERIES(.first = 0x3800, .count = 16, .step = 0x10),
		  .count = 8, .step = 1 },
		{ .boxes = SERIES(.first = 0x3808, .count = 16, .step = 0x10),
		  .count = 8, .step = 1 },
	},
};

/* The banks are the clock and the cycles of the read and write queues. */
static BOX_TYPE(spr_imc_free_running) = {
	FREE_RUNNING("imc_free_running"), .width = 48, .finder = UNCORE_IN_MC_WINDOW,
	.table_type = TYPE_IMC, .box_count = { .kind = UNCORE_PER_TABLE_BOX, .fewer = 2 },
	.flags = UNCORE_MAY_BE_UNUSED,
	.banks = {
		{ .boxes = ONE_AT(0x22b0), .count = 1 },
		{ .boxes = ONE_AT(0x2318), .count = 2, .step = 8 },
	},
};

#define SAPPHIRE_RAPIDS \
	PCI_TABLES, .ubox = { .device = 0x3250, MESH_NODE_IDS }, \
	.mc_device = 0x3251, .memory_controllers = 4, \
	.types = { &spr_cha, &iio, &spr_irp, &spr_m2pcie, &pcu, &spr_ubox, &spr_imc, &spr_m2m, \
		   &spr_upi, &spr_m3upi, &spr_mdf, &cxlcm, &cxldp, &spr_hbm, &spr_m2hbm, \
		   &spr_iio_free_running, &spr_imc_free_running }

/* Which box counts which I/O stack is known from Intel PCM's pcm-iio alone. */
#define CHOP_MCC		1
#define CHOP_XCC		3
#define SPR_STACK(bus, number)	{ .place = (bus), .box = 0x3000 + 0x10 * (number) }

/* PCM marks places 0 and 4 of the smaller die as assumptions, so they are left out. */
PLATFORM(spr) = {
	.title = "Sapphire Rapids", .cpus = { { .model = 0x8f } }, SAPPHIRE_RAPIDS,
	.stack_layouts = {
		{ .chop = CHOP_XCC, .stacks = {
			SPR_STACK(0, 1), SPR_STACK(1, 2), SPR_STACK(2, 4), SPR_STACK(3, 6),
			SPR_STACK(4, 7), SPR_STACK(5, 9),
			SPR_STACK(8, 0), SPR_STACK(9, 3), SPR_STACK(10, 5), SPR_STACK(11, 8),
		} },
		{ .chop = CHOP_MCC, .stacks = {
			SPR_STACK(1, 1), SPR_STACK(2, 2), SPR_STACK(3, 10), SPR_STACK(5, 5),
			SPR_STACK(8, 3),
		} },
	},
};

/* PCM has no layout of its own for the smaller die. */
PLATFORM(emr) = {
	.title = "Emerald Rapids", .cpus = { { .model = 0xcf } }, SAPPHIRE_RAPIDS,
	.stack_layouts = {
		{ .chop = CHOP_XCC, .stacks = {
			SPR_STACK(0, 7), SPR_STACK(1, 1), SPR_STACK(2, 2), SPR_STACK(3, 3),
			SPR_STACK(4, 8), SPR_STACK(5, 6),
			SPR_STACK(8, 0), SPR_STACK(9, 4), SPR_STACK(10, 5), SPR_STACK(11, 9),
		} },
	},
};

#define MSR_PMON_NUMBER_CBOS	0x3fed
static BOX_TYPE(gnr_cha) = {
	CHA, .box_count = { .kind = UNCORE_MSR_AT_LEAST, .address = MSR_PMON_NUMBER_CBOS,
			    .mask = BITS(8, 0) },
};

static BOX_TYPE(gnr_irp) = { OF_STACK("irp", TYPE_IRP), .counters = 4 };
static BOX_TYPE(gnr_upi) = { OPTIONAL("upi", TYPE_UPI), .counters = 4, .json_units = "UPI LL" };
static BOX_TYPE(gnr_b2hot) = { PLAIN("b2hot", TYPE_B2HOT), .counters = 4, .flags = IN_STACK };
static BOX_TYPE(gnr_b2cmi) = { OPTIONAL("b2cmi", TYPE_B2CMI), .counters = 4 };
static BOX_TYPE(gnr_b2upi) = { OPTIONAL("b2upi", TYPE_B2UPI), .counters = 4 };
static BOX_TYPE(gnr_mdf) = { PLAIN("mdf_sbo", TYPE_MDF_SBO), .counters = 4, .json_units = "MDF" };
static BOX_TYPE(gnr_pciex16) = { OF_STACK("pciex16", TYPE_PCIEX16), .counters = 4 };
static BOX_TYPE(gnr_pciex8) = { OF_STACK("pciex8", TYPE_PCIEX8), .counters = 4 };

static BOX_TYPE(gnr_b2cxl) = {
	OF_CXL_PORT("b2cxl", TYPE_B2CXL), .counters = 4,
};

/* The two DDR5 subchannels of a channel have an event code each. */
static BOX_TYPE(gnr_imc) = {
	IMC, .flags = UNCORE_PAIRS_EVENTS | UNCORE_MAY_BE_UNUSED,
	.formats = { LONG_FORMATS(UMASK_EXTENSION), FILTER2("event2", UNCORE_EVENT2) },
};

/* The banks are the clock, inbound bandwidth and outbound bandwidth. */
static BOX_TYPE(gnr_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = {
		{ .boxes = SERIES(.first = 0x290e, .count = 16, .step = 0x10), .count = 1 },
		{ .boxes = SERIES(.first = 0x360e, .count = 16, .step = 0x80),
		  .count = 8, .step = 0x10 },
		{ .boxes = SERIES(.first = 0x2e0e, .count = 16, .step = 0x80),
		  .count = 8, .step = 0x10 },
	},
};

static BOX_TYPE(grr_iio) = { IIO, .map = UNCORE_MAP_BUS_SAD, .box_of_stack = { 2, 1, 0 } };

#define GRANITE_TYPES(its_iio, its_pcu) \
	PCI_TABLES, .unreachable_units = "CHACMS", \
	.types = { &gnr_cha, &(its_iio), &gnr_irp, &(its_pcu), &ubox, &gnr_imc, &gnr_upi, \
		   &cxlcm, &cxldp, &gnr_b2hot, &gnr_b2cmi, &gnr_b2cxl, &gnr_b2upi, &gnr_mdf, \
		   &gnr_pciex16, &gnr_pciex8, &gnr_iio_free_running }

/*
 * Granite Rapids, Sierra Forest and Clearwater Forest have the same I/O tiles. Places 26 and
 * 29 are left out: each has one of two boxes, and no known register says which.
 */
#define GNR_STACK(bus, number)	{ .place = (bus), .box = 0x2900 + 0x10 * (number) }
#define GRANITE_RAPIDS(its_pcu) \
	GRANITE_TYPES(iio, its_pcu), \
	.stack_layouts = { { .stacks = { \
		GNR_STACK(0, 0), GNR_STACK(1, 2), GNR_STACK(2, 3), GNR_STACK(3, 4), \
		GNR_STACK(4, 5), GNR_STACK(5, 7), GNR_STACK(28, 8), \
		GNR_STACK(8, 1), GNR_STACK(12, 6), GNR_STACK(16, 9), GNR_STACK(20, 14), \
	} } }

/* The clusters are those that perf assumes, in tools/perf/arch/x86/util/pmu.c of Linux 7.3. */
PLATFORM(gnr) = {
	.title = "Granite Rapids", GRANITE_RAPIDS(pcu),
	.cpus = { { .model = 0xad }, { .model = 0xae, .lacks_map = UNCORE_MAP_BUS_MSM } },
	.cluster_maps = {
		{ .clusters = 2, .type = "cha", .map = UNCORE_CLUSTERS_EVEN },
		{ .clusters = 2, .type = "imc", .map = "11001100" },
		{ .clusters = 3, .type = "cha", .map = UNCORE_CLUSTERS_EVEN },
		{ .clusters = 3, .type = "imc", .map = "110022110022" },
	},
};

PLATFORM(srf) = { .title = "Sierra Forest", .cpus = { { .model = 0xaf } }, GRANITE_RAPIDS(pcu) };

PLATFORM(grr) = {
	.title = "Grand Ridge", .cpus = { { .model = 0xb6 } },
	GRANITE_TYPES(grr_iio, pcu_without_bands),
};

PLATFORM(cwf) = {
	.title = "Clearwater Forest", .cpus = { { .model = 0xdd } },
	GRANITE_RAPIDS(pcu_without_bands),
};

/* A listed box whose type or CPU is not described here takes raw encodings. */
const struct uncore_type_desc uncore_unknown_type = {
	PLAIN("", 0), .flags = UNCORE_MAY_BE_UNUSED | UNCORE_UNSURE_CONTROL_STEP,
};
