// SPDX-License-Identifier: GPL-2.0-only
/* Sandy Bridge-EP, and Ivy Bridge-EP, which keeps its addresses and has no invert bit. */
#include "ring.h"

#define SNB	UNCORE_STYLE_FREEZE_ENABLE
#define IVT	UNCORE_STYLE_FREEZE

#define UBOX \
	.name = "ubox", .boxes = SERIES(0xc00, 1, 0), MSR_LAYOUT(2, 44, 0x10, 0x16), \
	.fixed_control = 0x08, .fixed_value = 0x09, \
	.filter_rules = { CANNOT_COUNT(UBOX_FILTER_MATCH), CANNOT_COUNT(UBOX_U2C_FILTER_MATCH) }

#define PCU(control_style) \
	.name = "pcu", .style = control_style, .boxes = SERIES(0xc24, 1, 0), \
	MSR_LAYOUT(4, 48, 0x0c, 0x12), BAND_FILTER(0x10)

#define CBOX_LAYOUT \
	MSR_LAYOUT(4, 44, 0x0c, 0x12), \
	.constraints = { { CODE(0x01), 0x1 }, { CODE(0x09), 0x3 }, { CODE(0x21), 0x3 }, \
		    { CODE(0x23), 0x3 }, { CODE(0x38), 0x3 }, { CODE(0x3b), 0x1 } }

#define R2PCIE_ERRATA	.constraints = { { CODE(0x11), 0x3 }, { CODE(0x24), 0x3 } }
#define R3QPI_ERRATA	.constraints = { { CODES(0x20, 32), 0x3 } }

static BOX_TYPE(snbep_ubox) = { UBOX, .formats = { LONG_EVENT, UMASK, EDGE, INVERT, THRESHOLD(28) } };
static BOX_TYPE(snbep_pcu) = { PCU(SNB), .formats = { LONG_EVENT, INVERT, PCU_FORMATS } };

static BOX_TYPE(snbep_cbox) = {
	CBOX(0xd04, 8, 0x20, SNB, 0), CBOX_LAYOUT,
	.formats = {
		PLAIN_FORMATS, TID_ENABLE(19),
		FILTER("filter_tid", BITS(4, 0)), FILTER("filter_nid", BITS(17, 10)),
		FILTER("filter_state", BITS(22, 18)), FILTER("filter_opc", BITS(31, 23)),
	},
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 0x10) },
	.filter_rules = { CBOX_RULES(BITS(4, 0), BITS(22, 18), BITS(17, 10), BITS(31, 23)) },
};

static BOX_TYPE(snbep_ha) = {
	.name = "ha", .style = SNB, CLASSIC_PCI(4, 48), .functions = { { 0x3c46 } },
	.formats = { PLAIN_FORMATS, HA_FORMATS }, HA_FILTER,
};

static BOX_TYPE(snbep_imc) = {
	PCI_IMC(SNB), .functions = { { 0x3cb0 }, { 0x3cb1 }, { 0x3cb4 }, { 0x3cb5 } },
	.formats = { PLAIN_FORMATS },
};

static BOX_TYPE(snbep_qpi) = {
	QPI(SNB), .functions = { { 0x3c41, 0, 0x3c86 }, { 0x3c42, 0, 0x3c96 } },
	.formats = { QPI_FORMATS, INVERT },
};

static BOX_TYPE(snbep_r2pcie) = {
	.name = "r2pcie", .style = SNB, CLASSIC_PCI(4, 44), .functions = { { 0x3c43 } },
	.formats = { PLAIN_FORMATS }, R2PCIE_ERRATA,
};

static BOX_TYPE(snbep_r3qpi) = {
	.name = "r3qpi", .style = SNB, CLASSIC_PCI(3, 44), .functions = { { 0x3c44 }, { 0x3c45 } },
	.formats = { PLAIN_FORMATS }, R3QPI_ERRATA,
};

PLATFORM(snbep) = {
	.title = "Sandy Bridge-EP", .cpus = { { 0x2d } }, .ubox = RING_UBOX(0x3ce0),
	.unreachable_units = "IRP",
	.types = { &snbep_cbox, &snbep_ha, &snbep_imc, &snbep_qpi, &snbep_r2pcie, &snbep_r3qpi,
		   &snbep_pcu, &snbep_ubox },
};

#define IVT_FORMATS	EVENT, UMASK, EDGE, THRESHOLD(31)

static BOX_TYPE(ivt_ubox) = { UBOX, .formats = { EVENT, UMASK, EDGE, THRESHOLD(28) } };
static BOX_TYPE(ivt_pcu) = { PCU(IVT), .formats = { LONG_EVENT, PCU_FORMATS } };

static BOX_TYPE(ivt_cbox) = {
	CBOX(0xd04, 15, 0x20, IVT, 0), CBOX_LAYOUT,
	.formats = {
		IVT_FORMATS, TID_ENABLE(19), CBOX_UPPER_FORMATS, FILTER("filter_tid", BITS(4, 0)),
		FILTER("filter_link", BITS(8, 5)), FILTER("filter_state", BITS(22, 17)),
	},
	.filter_registers = { LOW_HALF(UNCORE_CONFIG1, 0x10), HIGH_HALF(UNCORE_CONFIG1, 0x16) },
	.filter_rules = {
		CBOX_LATER_RULES(BITS(4, 0), BITS(22, 17)),
		USES(WITH_UMASK(0x31, 0x10), BITS(8, 5)),
	},
};

static BOX_TYPE(ivt_ha) = {
	.name = "ha", .style = IVT, CLASSIC_PCI(4, 48), .functions = { { 0x0e30 }, { 0x0e38 } },
	.formats = { IVT_FORMATS, HA_FORMATS }, HA_FILTER,
};

static BOX_TYPE(ivt_imc) = {
	PCI_IMC(IVT), .formats = { IVT_FORMATS },
	.functions = { { 0x0eb4 }, { 0x0eb5 }, { 0x0eb0 }, { 0x0eb1 },
		       { 0x0ef4 }, { 0x0ef5 }, { 0x0ef0 }, { 0x0ef1 } },
};

/* Sources give 44 or 48 bits, and the lesser is right for either. For 44, it counts fast. */
static BOX_TYPE(ivt_irp) = {
	.name = "irp", .style = IVT, .finder = UNCORE_IN_PCI, .functions = { { 0x0e39 } },
	.counters = 4, .width = 44, .rate_shift = 10,
	.box_control = 0xf4, .control = 0xd8, .control_step = 4,
	.values = { { { 0xa0, 1 }, { 0xb0, 3, 8 } } },
	.formats = { IVT_FORMATS }, .filter_rules = { CANNOT_COUNT(WITH_UMASK(0x15, 0x08)) },
};

static BOX_TYPE(ivt_qpi) = {
	QPI(IVT),
	.functions = { { 0x0e32, 0, 0x0e86 }, { 0x0e33, 0, 0x0e96 }, { 0x0e3a, 0, 0x0e46 } },
	.formats = { QPI_FORMATS },
};

static BOX_TYPE(ivt_r2pcie) = {
	.name = "r2pcie", .style = IVT, CLASSIC_PCI(4, 44), .functions = { { 0x0e34 } },
	.formats = { IVT_FORMATS }, R2PCIE_ERRATA,
};

static BOX_TYPE(ivt_r3qpi) = {
	.name = "r3qpi", .style = IVT, CLASSIC_PCI(3, 44),
	.functions = { { 0x0e36 }, { 0x0e37 }, { 0x0e3e } }, .formats = { IVT_FORMATS },
	R3QPI_ERRATA,
};

PLATFORM(ivt) = {
	.title = "Ivy Bridge-EP", .cpus = { { 0x3e } }, .ubox = RING_UBOX(0x0e1e),
	.types = { &ivt_cbox, &ivt_ha, &ivt_imc, &ivt_irp, &ivt_qpi, &ivt_r2pcie, &ivt_r3qpi,
		   &ivt_pcu, &ivt_ubox },
};
