// SPDX-License-Identifier: GPL-2.0-only
/*
 * Haswell-EP and Broadwell-EP and -DE, whose PCI ids differ in the upper byte.
 * Where sources give a width of 44 or 48 bits, the lesser is right for either.
 */
#include "ring.h"

#define STYLE		UNCORE_STYLE_FREEZE_ENABLE
#define HSX		0x2f00
#define BDX		0x6f00

#define UBOX_THREAD	BIT_ULL(0)
#define UBOX_CORE	BITS(5, 1)
#define UBOX \
	UBOX_AT_0X700, .flags = UNCORE_WRITE_TWICE, \
	.formats = { EVENT, UMASK, EDGE, INVERT, THRESHOLD(5), \
		     FILTER("filter_tid", UBOX_THREAD), FILTER("filter_cid", UBOX_CORE) }, \
	.filter_registers = { { LOW_HALF(UNCORE_CONFIG1), .offset = 0x7 } }, \
	.filter_rules = { USES(UBOX_FILTER_MATCH, UBOX_THREAD | UBOX_CORE), \
			  USES(UBOX_U2C_FILTER_MATCH, UBOX_THREAD | UBOX_CORE) }

#define CBOX_TID	BITS(5, 0)
#define CBOX_LINK	BITS(9, 6)
#define CBOX_STATES	BITS(23, 17)
#define CBOXES(most) \
	CBOX, .style = STYLE, .flags = UNCORE_WATCHES_COUNTER0 | UNCORE_WRITE_TWICE, \
	.boxes = SERIES(.first = 0xe00, .count = (most), .step = 0x10), \
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x8), \
	.mistakes = ivt_cbox_mistakes, \
	.formats = { \
		PLAIN_FORMATS, TID_ENABLE, CBOX_UPPER_FORMATS, FILTER("filter_tid", CBOX_TID), \
		FILTER("filter_link", CBOX_LINK), FILTER("filter_state", CBOX_STATES), \
	}, \
	.filter_registers = { \
		{ LOW_HALF(UNCORE_CONFIG1), .offset = 0x5 }, \
		{ HIGH_HALF(UNCORE_CONFIG1), .offset = 0x6 }, \
	}, \
	.filter_rules = { \
		CBOX_LATER_RULES(CBOX_TID, CBOX_STATES), \
		USES(WITH_EXACT_UMASK(TOR_INSERTS, BY_OPCODE), CBOX_LINK), \
		REQUIRES(WITH_UMASK(0x28, BY_NODE), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x29, BY_NODE), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x2a, BY_NODE), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x32, BY_NODE), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x33, BY_NODE), CBOX_NODE), \
		USES(WITH_UMASK(0x33, 0x80), CBOX_NODE), \
	}

/* The smallest die, whose CAPID4 has a chop of 0, has fewer rings for an SBox to join. */
#define CAPID4		0x94
#define CAPID4_CHOP	BITS(7, 6)
#define SBOXES(ids, on_small_die) \
	.name = "sbox", .json_units = "SBO", .style = STYLE, \
	.flags = UNCORE_WRITE_TWICE | UNCORE_BIT_BY_BIT, \
	.boxes = SERIES(.first = 0x720, .count = 4, .step = 0xa), \
	MSR_COUNTERS(4), .control = 0x1, FIRST_VALUE(0x6), \
	.box_count = { .kind = UNCORE_CAPID_CLEAR, .fewer = (on_small_die), \
		       .device = (ids) + 0xc0, .address = CAPID4, .mask = CAPID4_CHOP }, \
	.formats = { PLAIN_FORMATS, TID_ENABLE }

#define PCU_OCCUPANCY_EVENT	BIT_ULL(7)
#define PCU \
	.name = "pcu", .style = STYLE, .flags = UNCORE_WRITE_TWICE, .boxes = ONE_AT(0x710), \
	MSR_COUNTERS(4), .width = 48, .control = 0x1, FIRST_VALUE(0x7), \
	.formats = { EVENT, INVERT, PCU_FORMATS }, BAND_FILTER_AT(0x5)

#define PCI_BOX		.style = STYLE, .flags = UNCORE_WRITE_TWICE
#define OPTIONAL_BOX	.style = STYLE, .flags = UNCORE_WRITE_TWICE | UNCORE_MAY_BE_UNUSED

#define HA(ids) \
	.name = "ha", OPTIONAL_BOX, CLASSIC_PCI(4), .width = 48, \
	.functions = { PCI_ID((ids) + 0x30), PCI_ID((ids) + 0x38) }, \
	.formats = { PLAIN_FORMATS, HA_FORMATS }, HA_FILTER

#define IMC(ids) \
	PCI_IMC, OPTIONAL_BOX, .box_count = { .kind = UNCORE_THOSE_ANSWERING }, \
	.functions = { PCI_ID((ids) + 0xb0), PCI_ID((ids) + 0xb1), PCI_ID((ids) + 0xb4), \
		       PCI_ID((ids) + 0xb5), PCI_ID((ids) + 0xd0), PCI_ID((ids) + 0xd1), \
		       PCI_ID((ids) + 0xd4), PCI_ID((ids) + 0xd5) }, \
	.formats = { PLAIN_FORMATS }

#define IRP(ids) \
	.name = "irp", OPTIONAL_BOX, CLASSIC_PCI(4), .width = 48, \
	.functions = { PCI_ID((ids) + 0x39) }, .formats = { PLAIN_FORMATS }, \
	.filter_rules = { CANNOT_COUNT(WITH_UMASK(0x16, 0x40)) }

#define LINKS(ids) \
	QPI, OPTIONAL_BOX, .formats = { QPI_FORMATS, INVERT }, .mistakes = ivt_qpi_mistakes, \
	.functions = { { .device = (ids) + 0x32, .filter_device = (ids) + 0x86 }, \
		       { .device = (ids) + 0x33, .filter_device = (ids) + 0x96 }, \
		       { .device = (ids) + 0x3a, .filter_device = (ids) + 0x46 } }

#define R2PCIE(ids) \
	.name = "r2pcie", PCI_BOX, CLASSIC_PCI(4), .width = 48, \
	.functions = { PCI_ID((ids) + 0x34) }, .formats = { PLAIN_FORMATS }

#define R3QPI(ids) \
	.name = "r3qpi", OPTIONAL_BOX, CLASSIC_PCI(3), .width = 44, \
	.formats = { PLAIN_FORMATS }, \
	.functions = { PCI_ID((ids) + 0x36), PCI_ID((ids) + 0x37), PCI_ID((ids) + 0x3e) }

static BOX_TYPE(hsx_cbox) = {
	CBOXES(18),
	.constraints = {
		{ CODE(0x01), .counters = 0x1 }, { CODE(0x09), .counters = 0x1 },
		{ CODE(0x38), .counters = 0x3 }, { CODE(0x3b), .counters = 0x1 },
		{ CODE(0x3e), .counters = 0x1 },
	},
};

static BOX_TYPE(hsx_ubox) = { UBOX, .width = 44 };
static BOX_TYPE(hsx_sbox) = { SBOXES(HSX, 2), .width = 44 };
static BOX_TYPE(hsx_pcu) = { PCU };
static BOX_TYPE(hsx_ha) = { HA(HSX) };
static BOX_TYPE(hsx_imc) = { IMC(HSX), .mistakes = hsx_imc_mistakes };
static BOX_TYPE(hsx_irp) = { IRP(HSX) };
static BOX_TYPE(hsx_qpi) = { LINKS(HSX) };

static BOX_TYPE(hsx_r2pcie) = {
	R2PCIE(HSX),
	.constraints = {
		{ CODE(0x24), .counters = 0x1 }, { CODE(0x27), .counters = 0x1 },
		{ CODE(0x29), .counters = 0x3 }, { CODE(0x2b), .counters = 0x3 },
		{ CODES(0x34, 2), .counters = 0x3 },
	},
};

static BOX_TYPE(hsx_r3qpi) = {
	R3QPI(HSX),
	.constraints = {
		{ CODE(0x01), .counters = 0x3 }, { CODE(0x12), .counters = 0x3 },
		{ CODES(0x20, 32), .counters = 0x3 },
	},
};

PLATFORM(hsx) = {
	.title = "Haswell-EP", .cpus = { { .model = 0x3f } },
	.ubox = { .device = HSX + 0x1e, RING_NODE_IDS }, RING_GLOBAL_AT(0x700),
	.types = { &hsx_cbox, &hsx_sbox, &hsx_ha, &hsx_imc, &hsx_irp, &hsx_qpi, &hsx_r2pcie,
		   &hsx_r3qpi, &hsx_pcu, &hsx_ubox },
};

static BOX_TYPE(bdx_cbox) = { CBOXES(24), .constraints = { { CODE(0x3e), .counters = 0x1 } } };
static BOX_TYPE(bdx_ubox) = { UBOX, .width = 48 };
static BOX_TYPE(bdx_sbox) = { SBOXES(BDX, 0), .width = 48 };
static BOX_TYPE(bdx_ha) = { HA(BDX) };
static BOX_TYPE(bdx_imc) = { IMC(BDX) };
static BOX_TYPE(bdx_irp) = { IRP(BDX) };
static BOX_TYPE(bdx_qpi) = { LINKS(BDX) };
static BOX_TYPE(bdx_r2pcie) = { R2PCIE(BDX) };

static BOX_TYPE(bdx_pcu) = {
	PCU, .constraints = { { WITH_BIT(PCU_OCCUPANCY_EVENT), .counters = 0xe } },
};

static BOX_TYPE(bdx_r3qpi) = {
	R3QPI(BDX), .constraints = { { CODES(0x20, 32), .counters = 0x3 } },
};

PLATFORM(bdx) = {
	.title = "Broadwell-EP", .cpus = { { .model = 0x4f } },
	.ubox = { .device = BDX + 0x1e, RING_NODE_IDS }, RING_GLOBAL_AT(0x700),
	.types = { &bdx_cbox, &bdx_sbox, &bdx_ha, &bdx_imc, &bdx_irp, &bdx_qpi, &bdx_r2pcie,
		   &bdx_r3qpi, &bdx_pcu, &bdx_ubox },
};

PLATFORM(bdxde) = {
	.title = "Broadwell-DE", .cpus = { { .model = 0x56 } },
	.ubox = { .device = BDX + 0x1e, RING_NODE_IDS }, RING_GLOBAL_AT(0x700),
	.types = { &bdx_cbox, &bdx_ha, &bdx_imc, &bdx_irp, &bdx_r2pcie, &bdx_pcu, &bdx_ubox },
};
