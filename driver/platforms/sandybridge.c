// SPDX-License-Identifier: GPL-2.0-only
/* Sandy Bridge-EP, and Ivy Bridge-EP, which keeps its addresses and mostly has no invert bit. */
#include "ring.h"

#define SNB		UNCORE_STYLE_FREEZE_ENABLE
#define IVT		UNCORE_STYLE_FREEZE

#define UBOX \
	.name = "ubox", .boxes = ONE_AT(0xc00), \
	MSR_COUNTERS(2), .width = 44, .control = 0x10, FIRST_VALUE(0x16), \
	.fixed_control = 0x08, .fixed_value = 0x09, \
	.filter_rules = { CANNOT_COUNT(UBOX_FILTER_MATCH), CANNOT_COUNT(UBOX_U2C_FILTER_MATCH) }

#define PCU \
	.name = "pcu", .boxes = ONE_AT(0xc24), \
	MSR_COUNTERS(4), .width = 48, .control = 0x0c, FIRST_VALUE(0x12), BAND_FILTER_AT(0x10)

#define CBOXES(most) \
	CBOX, .flags = UNCORE_WATCHES_COUNTER0, \
	.boxes = SERIES(.first = 0xd04, .count = (most), .step = 0x20), \
	MSR_COUNTERS(4), .width = 44, .control = 0x0c, FIRST_VALUE(0x12), \
	.constraints = { \
		{ CODE(0x01), .counters = 0x1 }, { CODE(0x09), .counters = 0x3 }, \
		{ CODE(0x21), .counters = 0x3 }, { CODE(0x23), .counters = 0x3 }, \
		{ CODE(0x38), .counters = 0x3 }, { CODE(0x3b), .counters = 0x1 }, \
	}

#define HA	.name = "ha", .flags = UNCORE_MAY_BE_UNUSED, CLASSIC_PCI(4), .width = 48, HA_FILTER
#define IMC	PCI_IMC, .flags = UNCORE_MAY_BE_UNUSED
#define LINK	QPI, .flags = UNCORE_MAY_BE_UNUSED

#define R2PCIE \
	.name = "r2pcie", CLASSIC_PCI(4), .width = 44, \
	.constraints = { { CODE(0x11), .counters = 0x3 }, { CODE(0x24), .counters = 0x3 } }

#define R3QPI \
	.name = "r3qpi", .flags = UNCORE_MAY_BE_UNUSED, CLASSIC_PCI(3), .width = 44, \
	.constraints = { { CODES(0x20, 32), .counters = 0x3 } }

/* Fields of the CBox's first filter register. */
#define CBOX_TID	BITS(4, 0)
#define SNB_CBOX_NODE	BITS(17, 10)
#define SNB_CBOX_STATES	BITS(22, 18)
#define SNB_CBOX_OPCODE	BITS(31, 23)
#define IVT_CBOX_LINK	BITS(8, 5)
#define IVT_CBOX_STATES	BITS(22, 17)

static BOX_TYPE(snbep_ubox) = {
	UBOX, .formats = { LONG_EVENT, UMASK, EDGE, INVERT, THRESHOLD(5) },
	.mistakes = snbep_ubox_mistakes,
};

static BOX_TYPE(snbep_pcu) = {
	PCU, .style = SNB, .formats = { LONG_EVENT, INVERT, PCU_FORMATS },
	.mistakes = snbep_pcu_mistakes,
};

static BOX_TYPE(snbep_cbox) = {
	CBOXES(8), .style = SNB,
	.formats = {
		PLAIN_FORMATS, TID_ENABLE,
		FILTER("filter_tid", CBOX_TID), FILTER("filter_nid", SNB_CBOX_NODE),
		FILTER("filter_state", SNB_CBOX_STATES), FILTER("filter_opc", SNB_CBOX_OPCODE),
	},
	.filter_registers = { { LOW_HALF(UNCORE_CONFIG1), .offset = 0x10 } },
	.filter_rules = { CBOX_RULES(CBOX_TID, SNB_CBOX_STATES, SNB_CBOX_NODE, SNB_CBOX_OPCODE) },
};

static BOX_TYPE(snbep_ha) = {
	HA, .style = SNB, .functions = { PCI_ID(0x3c46) }, .formats = { PLAIN_FORMATS, HA_FORMATS },
};

static BOX_TYPE(snbep_imc) = {
	IMC, .style = SNB, .formats = { PLAIN_FORMATS },
	.functions = { PCI_ID(0x3cb0), PCI_ID(0x3cb1), PCI_ID(0x3cb4), PCI_ID(0x3cb5) },
};

static BOX_TYPE(snbep_qpi) = {
	LINK, .style = SNB, .formats = { QPI_FORMATS, INVERT },
	.functions = { { .device = 0x3c41, .filter_device = 0x3c86 },
		       { .device = 0x3c42, .filter_device = 0x3c96 } },
	.mistakes = snbep_qpi_mistakes,
};

static BOX_TYPE(snbep_r2pcie) = {
	R2PCIE, .style = SNB, .functions = { PCI_ID(0x3c43) }, .formats = { PLAIN_FORMATS },
};

static BOX_TYPE(snbep_r3qpi) = {
	R3QPI, .style = SNB, .functions = { PCI_ID(0x3c44), PCI_ID(0x3c45) },
	.formats = { PLAIN_FORMATS },
};

PLATFORM(snbep) = {
	.title = "Sandy Bridge-EP", .cpus = { { .model = 0x2d } },
	.ubox = { .device = 0x3ce0, RING_NODE_IDS }, .unreachable_units = "IRP",
	.types = { &snbep_cbox, &snbep_ha, &snbep_imc, &snbep_qpi, &snbep_r2pcie, &snbep_r3qpi,
		   &snbep_pcu, &snbep_ubox },
};

#define IVT_FORMATS	EVENT, UMASK, EDGE, THRESHOLD(8)

static BOX_TYPE(ivt_ubox) = { UBOX, .formats = { EVENT, UMASK, EDGE, THRESHOLD(5) } };

static BOX_TYPE(ivt_pcu) = {
	PCU, .style = IVT, .formats = { LONG_EVENT, PCU_FORMATS },
	.mistakes = ivt_pcu_mistakes,
};

static BOX_TYPE(ivt_cbox) = {
	CBOXES(15), .style = IVT,
	.formats = {
		IVT_FORMATS, TID_ENABLE, CBOX_UPPER_FORMATS, FILTER("filter_tid", CBOX_TID),
		FILTER("filter_link", IVT_CBOX_LINK), FILTER("filter_state", IVT_CBOX_STATES),
	},
	.filter_registers = {
		{ LOW_HALF(UNCORE_CONFIG1), .offset = 0x10 },
		{ HIGH_HALF(UNCORE_CONFIG1), .offset = 0x16 },
	},
	.filter_rules = {
		CBOX_LATER_RULES(CBOX_TID, IVT_CBOX_STATES),
		USES(WITH_UMASK(0x31, 0x10), IVT_CBOX_LINK),
	},
	.mistakes = ivt_cbox_mistakes,
};

static BOX_TYPE(ivt_ha) = {
	HA, .style = IVT, .functions = { PCI_ID(0x0e30), PCI_ID(0x0e38) },
	.formats = { IVT_FORMATS, HA_FORMATS },
};

/* Linux drops the invert bit here too, but Intel's PCM relies on it. */
static BOX_TYPE(ivt_imc) = {
	IMC, .style = IVT, .formats = { IVT_FORMATS, INVERT },
	.functions = { PCI_ID(0x0eb4), PCI_ID(0x0eb5), PCI_ID(0x0eb0), PCI_ID(0x0eb1),
		       PCI_ID(0x0ef4), PCI_ID(0x0ef5), PCI_ID(0x0ef0), PCI_ID(0x0ef1) },
};

/*
 * Sources give the IRP a width of 44 or 48 bits, and the lesser is right for
 * either. It counts faster than is usual for that width.
 */
static BOX_TYPE(ivt_irp) = {
	.name = "irp", .style = IVT, .finder = UNCORE_IN_PCI, .functions = { PCI_ID(0x0e39) },
	.counters = 4, .width = 44, .rate_shift = 10, .flags = UNCORE_MAY_BE_UNUSED,
	.box_control = 0xf4, .control = 0xd8, .control_step = 4,
	.values.run = { { .first = 0xa0, .count = 1 }, { .first = 0xb0, .count = 3, .step = 8 } },
	.formats = { IVT_FORMATS }, .filter_rules = { CANNOT_COUNT(WITH_UMASK(0x15, 0x08)) },
};

static BOX_TYPE(ivt_qpi) = {
	LINK, .style = IVT, .formats = { QPI_FORMATS },
	.functions = { { .device = 0x0e32, .filter_device = 0x0e86 },
		       { .device = 0x0e33, .filter_device = 0x0e96 },
		       { .device = 0x0e3a, .filter_device = 0x0e46 } },
	.mistakes = ivt_qpi_mistakes,
};

static BOX_TYPE(ivt_r2pcie) = {
	R2PCIE, .style = IVT, .functions = { PCI_ID(0x0e34) }, .formats = { IVT_FORMATS },
};

static BOX_TYPE(ivt_r3qpi) = {
	R3QPI, .style = IVT, .functions = { PCI_ID(0x0e36), PCI_ID(0x0e37), PCI_ID(0x0e3e) },
	.formats = { IVT_FORMATS },
};

PLATFORM(ivt) = {
	.title = "Ivy Bridge-EP", .cpus = { { .model = 0x3e } },
	.ubox = { .device = 0x0e1e, RING_NODE_IDS }, RING_GLOBAL_AT(0xc00),
	.types = { &ivt_cbox, &ivt_ha, &ivt_imc, &ivt_irp, &ivt_qpi, &ivt_r2pcie, &ivt_r3qpi,
		   &ivt_pcu, &ivt_ubox },
};
