// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sapphire Rapids and later, whose discovery table says where the boxes are.
 * The numbers of counters here are those that the catalogue is checked against.
 */
#include "describe.h"

#define LISTED(unit_name, type, nr) \
	.name = unit_name, .style = UNCORE_STYLE_DISCOVERY, .finder = UNCORE_IN_TABLE, \
	.table_type = type, .counters = nr

#define PLAIN(unit_name, type, nr)	LISTED(unit_name, type, nr), .formats = { PLAIN_FORMATS }
#define LONG(unit_name, type, nr) \
	LISTED(unit_name, type, nr), .formats = { LONG_FORMATS(BITS(55, 32)) }

#define CHA \
	LISTED("cha", 0, 4), .flags = UNCORE_AS_MANY_ON_ALL_DIES, \
	.formats = { LONG_FORMATS(BITS(63, 32)), TID_ENABLE(16), \
		     FILTER("filter_tid", BITS(9, 0)) }, \
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 0xe) }, \
	.filter_rules = { USES(WITH_BIT(16), BITS(9, 0)) }, \
	.constraints = { { CODE(0x11), 0x1 }, { CODE(0x36), 0x1 } }

#define IMC	LISTED("imc", 6, 4), .fixed_control = 0x54, .fixed_value = 0x38

#define IIO_FREE_RUNNING \
	FREE_RUNNING("iio_free_running", 48), .finder = UNCORE_IN_MSRS, .table_type = 1, \
	.box_count = { UNCORE_PER_TABLE_BOX, 1 }

/* Some firmware lists these at wrong addresses, so they are looked up by PCI id. */
#define MISLISTED(unit_name, type, id, slot) \
	.name = unit_name, .style = UNCORE_STYLE_DISCOVERY, .table_type = type, \
	.formats = { LONG_FORMATS(BITS(55, 32)) }, \
	.functions = { { id, DEVFN(slot, 1) }, { id, DEVFN((slot) + 1, 1) }, \
		       { id, DEVFN((slot) + 2, 1) }, { id, DEVFN((slot) + 3, 1) } }

static BOX_TYPE(iio) = {
	LISTED("iio", 1, 4), .formats = { IIO_FORMATS },
	.constraints = { { CODES(0x02, 2), 0x3 }, { CODE(0x83), 0x3 }, { CODE(0x88), 0xc },
		    { CODE(0xc0), 0xc }, { CODE(0xc5), 0xc }, { CODE(0xd5), 0xc } },
};

/* The bands have no published register, but PCM sets them with every event. */
static BOX_TYPE(pcu) = {
	LISTED("pcu", 4, 4), .formats = { PLAIN_FORMATS, BAND_FORMATS },
	.filter_rules = { CANNOT_COUNT(CODE(0xb)), CANNOT_COUNT(CODES(0xc, 2)),
			  CANNOT_COUNT(CODE(0xe)) },
};

static BOX_TYPE(ubox) = { PLAIN("ubox", 5, 2) };
static BOX_TYPE(cxldp) = { LONG("cxldp", 13, 4), .flags = UNCORE_WIDE_CONTROLS };

static BOX_TYPE(cxlcm) = {
	LONG("cxlcm", 12, 8), .flags = UNCORE_WIDE_CONTROLS,
	.constraints = { { CODE(0x02), 0x0f }, { CODE(0x05), 0x0f }, { CODES(0x40, 4), 0xf0 },
		    { CODE(0x4b), 0xf0 }, { CODE(0x52), 0xf0 } },
};

/* Some firmware lists more CHAs than there are. */
static BOX_TYPE(spr_cha) = { CHA, .box_count = { UNCORE_MSR_VALUE, .address = 0x2ffe } };
static BOX_TYPE(spr_irp) = { LONG("irp", 2, 2) };

static BOX_TYPE(spr_m2pcie) = {
	LONG("m2pcie", 3, 4), .constraints = { { CODE(0x14), 0x3 }, { CODE(0x2d), 0x3 } },
};

static BOX_TYPE(spr_imc) = {
	IMC, .flags = UNCORE_AS_MANY_ON_ALL_DIES, .formats = { LONG_FORMATS(BITS(55, 32)) },
};

static BOX_TYPE(spr_m2m) = { LONG("m2m", 7, 4) };
static BOX_TYPE(spr_mdf) = { LONG("mdf", 11, 4) };
static BOX_TYPE(spr_hbm) = { LONG("hbm", 14, 4), .json_units = "MCHBM" };

static BOX_TYPE(spr_upi) = {
	MISLISTED("upi", 8, 0x3241, 1), PCI_LAYOUT(4, 48, 0x318, 0x350, 8, 0x320),
	.json_units = "UPI LL", .map = UNCORE_MAP_LINK,
};

static BOX_TYPE(spr_m3upi) = {
	MISLISTED("m3upi", 9, 0x3246, 5), PCI_LAYOUT(4, 48, 0xa0, 0xd8, 8, 0xa8),
	.constraints = { { CODES(0x1c, 4), 0x1 }, { CODE(0x40), 0x7 }, { CODES(0x4e, 2), 0x7 },
		    { CODE(0x50), 0x7 } },
};

static BOX_TYPE(spr_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = { { SERIES(0x340e, 16, 0x10), 1 }, { SERIES(0x3800, 16, 0x10), 8, 1 },
		   { SERIES(0x3808, 16, 0x10), 8, 1 } },
};

static BOX_TYPE(spr_imc_free_running) = {
	FREE_RUNNING("imc_free_running", 48), .finder = UNCORE_IN_MC_WINDOW, .table_type = 6,
	.box_count = { UNCORE_PER_TABLE_BOX, 2 },
	.banks = { { SERIES(0x22b0, 1, 0), 1 }, { SERIES(0x2318, 1, 0), 2, 8 } },
};

#define SAPPHIRE_RAPIDS \
	.has_table = true, .ubox = { 0x3250, 0xc0, 0xd4 }, \
	.mc_device = 0x3251, .memory_controllers = 4, .unreachable_units = "M2HBM", \
	.types = { &spr_cha, &iio, &spr_irp, &spr_m2pcie, &pcu, &ubox, &spr_imc, &spr_m2m, \
		   &spr_upi, &spr_m3upi, &spr_mdf, &cxlcm, &cxldp, &spr_hbm, \
		   &spr_iio_free_running, &spr_imc_free_running }

PLATFORM(spr) = { .title = "Sapphire Rapids", .cpus = { { 0x8f } }, SAPPHIRE_RAPIDS };
PLATFORM(emr) = { .title = "Emerald Rapids", .cpus = { { 0xcf } }, SAPPHIRE_RAPIDS };

static BOX_TYPE(gnr_cha) = { CHA };
static BOX_TYPE(gnr_irp) = { LONG("irp", 2, 4) };
static BOX_TYPE(gnr_upi) = { LONG("upi", 8, 4), .json_units = "UPI LL" };
static BOX_TYPE(gnr_b2hot) = { PLAIN("b2hot", 15, 4) };
static BOX_TYPE(gnr_b2cmi) = { LONG("b2cmi", 16, 4) };
static BOX_TYPE(gnr_b2cxl) = { LONG("b2cxl", 17, 4), .flags = UNCORE_WIDE_CONTROLS };
static BOX_TYPE(gnr_b2upi) = { LONG("b2upi", 18, 4) };
static BOX_TYPE(gnr_mdf) = { PLAIN("mdf_sbo", 20, 4), .json_units = "MDF" };
static BOX_TYPE(gnr_pciex16) = { LONG("pciex16", 21, 4) };
static BOX_TYPE(gnr_pciex8) = { LONG("pciex8", 22, 4) };

/* The two DDR5 subchannels of a channel have an event code each. */
static BOX_TYPE(gnr_imc) = {
	IMC, .flags = UNCORE_PAIRS_EVENTS | UNCORE_AS_MANY_ON_ALL_DIES,
	.formats = { LONG_FORMATS(BITS(55, 32)), FILTER2("event2", UNCORE_EVENT2) },
};

static BOX_TYPE(gnr_iio_free_running) = {
	IIO_FREE_RUNNING,
	.banks = { { SERIES(0x290e, 16, 0x10), 1 }, { SERIES(0x360e, 16, 0x80), 8, 0x10 },
		   { SERIES(0x2e0e, 16, 0x80), 8, 0x10 } },
};

#define GRANITE_RAPIDS \
	.has_table = true, .unreachable_units = "CHACMS", \
	.types = { &gnr_cha, &iio, &gnr_irp, &pcu, &ubox, &gnr_imc, &gnr_upi, &cxlcm, &cxldp, \
		   &gnr_b2hot, &gnr_b2cmi, &gnr_b2cxl, &gnr_b2upi, &gnr_mdf, &gnr_pciex16, \
		   &gnr_pciex8, &gnr_iio_free_running }

PLATFORM(gnr) = { .title = "Granite Rapids", .cpus = { { 0xad }, { 0xae } }, GRANITE_RAPIDS };
PLATFORM(srf) = { .title = "Sierra Forest", .cpus = { { 0xaf } }, GRANITE_RAPIDS };
PLATFORM(grr) = { .title = "Grand Ridge", .cpus = { { 0xb6 } }, GRANITE_RAPIDS };
PLATFORM(cwf) = { .title = "Clearwater Forest", .cpus = { { 0xdd } }, GRANITE_RAPIDS };

/* What a box of a type, or a CPU, that is not described here gets: raw encodings. */
const struct uncore_type_desc uncore_unknown_type = { PLAIN("", 0, 0) };
