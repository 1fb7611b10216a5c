// SPDX-License-Identifier: GPL-2.0-only
/*
 * Diamond Rapids. Each block of cores is a die, with a discovery table behind an MSR.
 * The package's memory and I/O hubs have their tables in PCI functions.
 */
#include "describe.h"

/* How the discovery tables number the box types. */
enum {
	TYPE_PCU	= 4,
	TYPE_UBOX	= 5,
	TYPE_IMC	= 6,
	TYPE_MSE	= 19,
	TYPE_SCA	= 23,
	TYPE_CXLCM	= 24,
	TYPE_HAMVF	= 30,
	TYPE_CBO	= 31,
	TYPE_SANTA	= 32,
	TYPE_CNCU	= 33,
	TYPE_SNCU	= 34,
	TYPE_ULA	= 35,
	TYPE_DDA	= 36,
	TYPE_SB2UCIE	= 37,
	TYPE_SBO	= 38,
	TYPE_UBR	= 43,
	TYPE_PCIE4	= 45,
	TYPE_CRS	= 46,
	TYPE_CPC	= 47,
	TYPE_ITC	= 48,
	TYPE_OTC	= 49,
	TYPE_CMS	= 50,
	TYPE_PCIE6	= 51,
};

/*
 * The in-tree driver takes controls in memory to be 4 bytes apart, although many have
 * terms above bit 31. So each box is tried.
 */
#define BOX(type_name, type, nr, more_flags) \
	LISTED(type_name, type), .counters = (nr), \
	.flags = UNCORE_UNSURE_CONTROL_STEP | (more_flags)
#define PLAIN(type_name, type)	BOX(type_name, type, 4, 0), .formats = { PLAIN_FORMATS }
#define LONG(type_name, type, more_flags) \
	BOX(type_name, type, 4, more_flags), .formats = { LONG_FORMATS(BITS(63, 32)) }

static BOX_TYPE(pcu) = { PLAIN("pcu", TYPE_PCU) };
static BOX_TYPE(ubox) = { PLAIN("ubox", TYPE_UBOX) };
static BOX_TYPE(santa) = { PLAIN("santa", TYPE_SANTA) };
static BOX_TYPE(cncu) = { PLAIN("cncu", TYPE_CNCU) };
static BOX_TYPE(sncu) = { PLAIN("sncu", TYPE_SNCU) };
static BOX_TYPE(crs) = { PLAIN("crs", TYPE_CRS) };
static BOX_TYPE(cms) = { PLAIN("cms", TYPE_CMS) };

static BOX_TYPE(sca) = { LONG("sca", TYPE_SCA, 0) };
static BOX_TYPE(dda) = { LONG("dda", TYPE_DDA, 0) };
static BOX_TYPE(cpc) = { LONG("cpc", TYPE_CPC, 0) };
static BOX_TYPE(hamvf) = { LONG("hamvf", TYPE_HAMVF, UNCORE_MAY_BE_UNUSED) };
static BOX_TYPE(ula) = { LONG("ula", TYPE_ULA, UNCORE_MAY_BE_UNUSED) };
static BOX_TYPE(ubr) = { LONG("ubr", TYPE_UBR, UNCORE_MAY_BE_UNUSED) };
static BOX_TYPE(itc) = { LONG("itc", TYPE_ITC, IN_STACK) };
static BOX_TYPE(otc) = { LONG("otc", TYPE_OTC, IN_STACK) };

static BOX_TYPE(cbo) = {
	LONG("cbo", TYPE_CBO, 0),
	.constraints = {
		{ CODE(0x11), .counters = 0x1 }, { CODE(0x19), .counters = 0x1 },
		{ CODE(0x1a), .counters = 0x1 }, { CODE(0x1f), .counters = 0x1 },
		{ CODE(0x21), .counters = 0x1 }, { CODE(0x25), .counters = 0x1 },
		{ CODE(TOR_OCCUPANCY), .counters = 0x1 },
	},
};

static BOX_TYPE(sbo) = {
	LONG("sbo", TYPE_SBO, 0),
	.constraints = { { CODE(0x1f), .counters = 0x1 }, { CODE(0x25), .counters = 0x1 } },
};

/* The threshold overlaps "inv", as it does in the in-tree driver. */
static BOX_TYPE(imc) = {
	BOX("imc", TYPE_IMC, 8, UNCORE_MAY_BE_UNUSED), .fixed_control = 0x10, .fixed_value = 0x18,
	.formats = { EVENT, UMASK, EDGE, INVERT, CONTROL("thresh", BITS(32, 23)) },
};

static BOX_TYPE(cxlcm) = {
	BOX("cxlcm", TYPE_CXLCM, 8, UNCORE_MAY_BE_UNUSED),
	.formats = { EVENT, UMASK, EDGE, CONTROL("inv", BIT_ULL(21)),
		     CONTROL("thresh", BITS(31, 23)), CONTROL("port_en", BITS(35, 32)) },
	.constraints = {
		{ CODE(0x01), .counters = 0x0f }, { CODES(0x02, 2), .counters = 0x0f },
		{ CODES(0x04, 4), .counters = 0x0f }, { CODES(0x08, 8), .counters = 0x0f },
		{ CODES(0x10, 16), .counters = 0x0f }, { CODES(0x20, 4), .counters = 0x0f },
		{ CODE(0x24), .counters = 0x0f },
		{ CODE(0x41), .counters = 0xf0 }, { CODES(0x50, 8), .counters = 0xf0 },
		{ CODES(0x58, 4), .counters = 0xf0 }, { CODES(0x5c, 2), .counters = 0xf0 },
		{ CODE(0x5e), .counters = 0xf0 }, { CODES(0x60, 2), .counters = 0xf0 },
	},
};

#define PCIE(type_name, type) \
	BOX(type_name, type, 4, IN_STACK), \
	.formats = { PLAIN_FORMATS, CONTROL("thresh_ext", BITS(35, 32)), \
		     CONTROL("rs3_sel", BIT_ULL(36)), CONTROL("rx_sel", BIT_ULL(37)), \
		     CONTROL("tx_sel", BIT_ULL(38)), CONTROL("iep_sel", BIT_ULL(39)), \
		     CONTROL("vc_sel", BITS(47, 40)), CONTROL("port_sel", BITS(55, 48)) }

static BOX_TYPE(pcie4) = { PCIE("pcie4", TYPE_PCIE4) };
static BOX_TYPE(pcie6) = { PCIE("pcie6", TYPE_PCIE6) };

#define IN_EACH_STACK(offset)	.boxes = SERIES(.first = (offset), .count = 4)

/*
 * The only known address is that of the first hub's four I/O stacks. The banks are
 * inbound data, inbound bandwidth, outbound bandwidth and the clock.
 */
static BOX_TYPE(iio_free_running) = {
	FREE_RUNNING("iio_free_running"), .width = 48, .flags = IN_STACK,
	.finder = UNCORE_IN_FIXED_WINDOW, .window = 0x1ffff6ae7000,
	.boxes = { .run = { { .first = 0, .count = 2, .step = 0x8000 },
			    { .first = 0x18000, .count = 2, .step = 0x8000 } } },
	.table_type = TYPE_ITC, .box_count = { .kind = UNCORE_PER_TABLE_BOX, .fewer = 1 },
	.banks = {
		{ IN_EACH_STACK(0x4d40), .count = 8, .step = 8 },
		{ IN_EACH_STACK(0x6b00), .count = 8, .step = 8 },
		{ IN_EACH_STACK(0x6b60), .count = 8, .step = 8 },
		{ IN_EACH_STACK(0x6bb0), .count = 1 },
	},
};

PLATFORM(dmr) = {
	.title = "Diamond Rapids", .cpus = { { .family = 19, .model = 0x01 } },
	.sources = {
		{ .device = 0x09a1, .per_package = true, .broken_type = TYPE_MSE },
		{ .msr = 0x710, .broken_type = TYPE_SB2UCIE },
	},
	.types = { &cbo, &sbo, &santa, &cncu, &sncu, &ula, &dda, &pcu, &ubox, &imc, &hamvf, &sca,
		   &ubr, &cxlcm, &crs, &cpc, &cms, &itc, &otc, &pcie4, &pcie6, &iio_free_running },
};
