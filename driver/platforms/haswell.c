// SPDX-License-Identifier: GPL-2.0-only
/*
 * Haswell-EP and Broadwell-EP and -DE, whose PCI ids differ in the upper byte.
 * Where sources give 44 or 48 bits, the lesser is right for either.
 */
#include "ring.h"

#define STYLE	UNCORE_STYLE_FREEZE_ENABLE
#define HSX	0x2f00
#define BDX	0x6f00

#define UBOX(bits) \
	UBOX_AT_0X700(bits), .flags = UNCORE_WRITE_TWICE, \
	.formats = { EVENT, UMASK, EDGE, INVERT, THRESHOLD(28), \
		     FILTER("filter_tid", BIT_ULL(0)), FILTER("filter_cid", BITS(5, 1)) }, \
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 7) }, \
	.filter_rules = { USES(UBOX_FILTER_MATCH, BITS(5, 0)), \
			  USES(UBOX_U2C_FILTER_MATCH, BITS(5, 0)) }

#define CBOXES(most) \
	CBOX(0xe00, most, 0x10, STYLE, UNCORE_WRITE_TWICE), MSR_LAYOUT(4, 48, 1, 8), \
	.formats = { \
		PLAIN_FORMATS, TID_ENABLE(19), CBOX_UPPER_FORMATS, \
		FILTER("filter_tid", BITS(5, 0)), \
		FILTER("filter_link", BITS(9, 6)), FILTER("filter_state", BITS(23, 17)), \
	}, \
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 5), HIGH_HALF(UNCORE_CONFIG1, 6) }, \
	.filter_rules = { \
		CBOX_LATER_RULES(BITS(5, 0), BITS(23, 17)), \
		{ 0xffff, 0x0135, UNCORE_CONFIG1, BITS(9, 6) }, \
		REQUIRES(WITH_UMASK(0x28, 0x40), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x29, 0x40), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x2a, 0x40), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x32, 0x40), CBOX_NODE), \
		REQUIRES(WITH_UMASK(0x33, 0x40), CBOX_NODE), \
		USES(WITH_UMASK(0x33, 0x80), CBOX_NODE), \
	}

/* The smallest die has fewer rings to join. */
#define SBOXES(ids, bits, on_small_die) \
	.name = "sbox", .json_units = "SBO", .style = STYLE, \
	.flags = UNCORE_WRITE_TWICE | UNCORE_BIT_BY_BIT, \
	.boxes = SERIES(0x720, 4, 0xa), MSR_LAYOUT(4, bits, 1, 6), \
	.box_count = { UNCORE_CAPID_CLEAR, on_small_die, (ids) + 0xc0, 0x94, BITS(7, 6) }, \
	.formats = { PLAIN_FORMATS, TID_ENABLE(19) }

#define PCU \
	.name = "pcu", .style = STYLE, .flags = UNCORE_WRITE_TWICE, .boxes = SERIES(0x710, 1, 0), \
	MSR_LAYOUT(4, 48, 1, 7), .formats = { EVENT, INVERT, PCU_FORMATS }, BAND_FILTER(5)

#define PCI_BOX(unit_name, nr, bits) \
	.name = unit_name, .style = STYLE, .flags = UNCORE_WRITE_TWICE, CLASSIC_PCI(nr, bits)

#define HA(ids) \
	PCI_BOX("ha", 4, 48), .functions = { { (ids) + 0x30 }, { (ids) + 0x38 } }, \
	.formats = { PLAIN_FORMATS, HA_FORMATS }, HA_FILTER

#define IMC(ids) \
	PCI_IMC(STYLE), .flags = UNCORE_WRITE_TWICE, .box_count = { UNCORE_THOSE_ANSWERING }, \
	.functions = { { (ids) + 0xb0 }, { (ids) + 0xb1 }, { (ids) + 0xb4 }, { (ids) + 0xb5 }, \
		       { (ids) + 0xd0 }, { (ids) + 0xd1 }, { (ids) + 0xd4 }, { (ids) + 0xd5 } }, \
	.formats = { PLAIN_FORMATS }

#define IRP(ids) \
	PCI_BOX("irp", 4, 48), .functions = { { (ids) + 0x39 } }, .formats = { PLAIN_FORMATS }, \
	.filter_rules = { CANNOT_COUNT(WITH_UMASK(0x16, 0x40)) }

#define LINKS(ids) \
	QPI(STYLE), .flags = UNCORE_WRITE_TWICE, .formats = { QPI_FORMATS, INVERT }, \
	.functions = { { (ids) + 0x32, 0, (ids) + 0x86 }, { (ids) + 0x33, 0, (ids) + 0x96 }, \
		       { (ids) + 0x3a, 0, (ids) + 0x46 } }

#define R2PCIE(ids) \
	PCI_BOX("r2pcie", 4, 48), .functions = { { (ids) + 0x34 } }, .formats = { PLAIN_FORMATS }

#define R3QPI(ids) \
	PCI_BOX("r3qpi", 3, 44), .formats = { PLAIN_FORMATS }, \
	.functions = { { (ids) + 0x36 }, { (ids) + 0x37 }, { (ids) + 0x3e } }

static BOX_TYPE(hsx_cbox) = {
	CBOXES(18),
	.constraints = { { CODE(0x01), 0x1 }, { CODE(0x09), 0x1 }, { CODE(0x38), 0x3 },
		    { CODE(0x3b), 0x1 }, { CODE(0x3e), 0x1 } },
};

static BOX_TYPE(hsx_ubox) = { UBOX(44) };
static BOX_TYPE(hsx_sbox) = { SBOXES(HSX, 44, 2) };
static BOX_TYPE(hsx_pcu) = { PCU };
static BOX_TYPE(hsx_ha) = { HA(HSX) };
static BOX_TYPE(hsx_imc) = { IMC(HSX) };
static BOX_TYPE(hsx_irp) = { IRP(HSX) };
static BOX_TYPE(hsx_qpi) = { LINKS(HSX) };

static BOX_TYPE(hsx_r2pcie) = {
	R2PCIE(HSX),
	.constraints = { { CODE(0x24), 0x1 }, { CODE(0x27), 0x1 }, { CODE(0x29), 0x3 },
		    { CODE(0x2b), 0x3 }, { CODES(0x34, 2), 0x3 } },
};

static BOX_TYPE(hsx_r3qpi) = {
	R3QPI(HSX),
	.constraints = { { CODE(0x01), 0x3 }, { CODE(0x12), 0x3 }, { CODES(0x20, 32), 0x3 } },
};

PLATFORM(hsx) = {
	.title = "Haswell-EP", .cpus = { { 0x3f } }, .ubox = RING_UBOX(HSX + 0x1e),
	.types = { &hsx_cbox, &hsx_sbox, &hsx_ha, &hsx_imc, &hsx_irp, &hsx_qpi, &hsx_r2pcie,
		   &hsx_r3qpi, &hsx_pcu, &hsx_ubox },
};

static BOX_TYPE(bdx_cbox) = { CBOXES(24), .constraints = { { CODE(0x3e), 0x1 } } };
static BOX_TYPE(bdx_ubox) = { UBOX(48) };
static BOX_TYPE(bdx_sbox) = { SBOXES(BDX, 48, 0) };
static BOX_TYPE(bdx_pcu) = { PCU, .constraints = { { WITH_BIT(7), 0xe } } };
static BOX_TYPE(bdx_ha) = { HA(BDX) };
static BOX_TYPE(bdx_imc) = { IMC(BDX) };
static BOX_TYPE(bdx_irp) = { IRP(BDX) };
static BOX_TYPE(bdx_qpi) = { LINKS(BDX) };
static BOX_TYPE(bdx_r2pcie) = { R2PCIE(BDX) };
static BOX_TYPE(bdx_r3qpi) = { R3QPI(BDX), .constraints = { { CODES(0x20, 32), 0x3 } } };

PLATFORM(bdx) = {
	.title = "Broadwell-EP", .cpus = { { 0x4f } }, .ubox = RING_UBOX(BDX + 0x1e),
	.types = { &bdx_cbox, &bdx_sbox, &bdx_ha, &bdx_imc, &bdx_irp, &bdx_qpi, &bdx_r2pcie,
		   &bdx_r3qpi, &bdx_pcu, &bdx_ubox },
};

PLATFORM(bdxde) = {
	.title = "Broadwell-DE", .cpus = { { 0x56 } }, .ubox = RING_UBOX(BDX + 0x1e),
	.types = { &bdx_cbox, &bdx_ha, &bdx_imc, &bdx_irp, &bdx_r2pcie, &bdx_pcu, &bdx_ubox },
};
