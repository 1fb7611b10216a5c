// SPDX-License-Identifier: GPL-2.0-only
/* The client parts and Xeon E from Alder Lake on. Cores of either kind reach all boxes. */
#include "client.h"

/* The places of a platform's global controls. */
enum {
	OF_CORES,		/* governs the CBoxes and what lies beside them */
	OF_SOC,
	OF_MEMORY,
	OF_FABRIC,
};

static BOX_TYPE(adl_cbox) = {
	.name = "cbox", CLIENT_MSRS(2), .width = 44, FIRST_VALUE(0x2), CBOXES_BY_MSR,
	.boxes = SERIES(.first = 0x2000, .count = MOST_CBOXES, .step = 0x8),
	.formats = { THRESHOLD_FORMATS(6) },
};

/* Linux gives the number of these for the largest part, so smaller ones may have fewer. */
#define AT_MOST(nr, address, distance) \
	.boxes = SERIES(.first = (address), .count = (nr), .step = (distance)), \
	.box_count = { .kind = UNCORE_THOSE_ANSWERING }

static BOX_TYPE(adl_arb) = {
	.name = "arb", CLIENT_MSRS(2), .width = 44, FIRST_VALUE(0x2), AT_MOST(2, 0x2fd0, 0x8),
	.formats = { CMASK_FORMATS }, ARB_CONSTRAINTS,
};

static BOX_TYPE(adl_clock) = { CLOCK("clock"), .boxes = ONE_AT(0x2fde), .fixed_value = 0x1 };

#define IN_MEMORY(nr) \
	.style = UNCORE_STYLE_CLIENT_MEMORY, COUNTERS(nr, 8), .control_step = 4, .width = 64

#define IMC_OFFSET		0xd900
static BOX_TYPE(adl_imc) = {
	.name = "imc", CONTROLLERS_AT(IMC_OFFSET), IN_MEMORY(5), .global = OF_MEMORY,
	.box_control = 0xc4, .control = 0xd0, FIRST_VALUE(0xe8),
	.formats = { EVENT, CONTROL("chmask", BITS(11, 8)), EDGE },
};

/* The second controller's global control governs both. */
#define IMC_GLOBAL \
	[OF_MEMORY] = { GLOBAL_FREEZE(MCHBAR, SECOND_CONTROLLER + IMC_OFFSET + 0xc0) }

static BOX_TYPE(imc_free_running) = { IMC_FREE_RUNNING(0xd800) };

PLATFORM(adl) = {
	.title = "Alder and Raptor Lake",
	.cpus = { { .model = 0x97 }, { .model = 0x9a }, { .model = 0xb7 }, { .model = 0xba },
		  { .model = 0xbe }, { .model = 0xbf } },
	.globals = { [OF_CORES] = { GLOBAL_ENABLE(0x2ff0) }, IMC_GLOBAL },
	.types = { &adl_cbox, &adl_arb, &adl_clock, &adl_imc, &imc_free_running },
};

/* From Meteor Lake on, all boxes in MSRs have one layout. */
#define TILED(type_name) \
	.name = type_name, CLIENT_MSRS(2), .width = 48, .control = 0x2, FIRST_VALUE(0x8), \
	.formats = { THRESHOLD_FORMATS(6) }

/* An NCU has a clock, and the global enable of the boxes that follow it. */
#define NCU(type_name)		CLOCK(type_name), .fixed_control = 0x2, .fixed_value = 0x8
#define NCU_ENABLE(address)	{ GLOBAL_ENABLE((address) + 0xe) }

#define MTL_CNCU		0x2400
#define MTL_SNCU		0x2000

static BOX_TYPE(mtl_cbox) = {
	TILED("cbox"), CBOXES_BY_MSR,
	.boxes = SERIES(.first = 0x2440, .count = MOST_CBOXES, .step = 0x10),
};

static BOX_TYPE(mtl_arb) = { TILED("arb"), AT_MOST(2, 0x2410, 0x10) };
static BOX_TYPE(mtl_cncu) = { NCU("cncu"), .boxes = ONE_AT(MTL_CNCU) };
static BOX_TYPE(mtl_sncu) = { NCU("sncu"), .boxes = ONE_AT(MTL_SNCU), .global = OF_SOC };
static BOX_TYPE(mtl_hac_arb) = { TILED("hac_arb"), AT_MOST(2, 0x2010, 0x10), .global = OF_SOC };

static BOX_TYPE(mtl_hac_cbox) = {
	TILED("hac_cbox"), .json_units = "HAC_CBO", AT_MOST(2, 0x2040, 0x10), .global = OF_SOC,
};

#define METEOR_LAKE \
	.globals = { [OF_CORES] = NCU_ENABLE(MTL_CNCU), [OF_SOC] = NCU_ENABLE(MTL_SNCU), \
		     IMC_GLOBAL }, \
	.types = { &mtl_cbox, &mtl_arb, &mtl_hac_cbox, &mtl_hac_arb, &mtl_cncu, &mtl_sncu, \
		   &adl_imc, &imc_free_running }

/* Arrow Lake-U has Meteor Lake's events. */
PLATFORM(mtl) = {
	.title = "Meteor Lake", METEOR_LAKE,
	.cpus = { { .model = 0xaa }, { .model = 0xac }, { .model = 0xb5 } },
};

PLATFORM(arl) = {
	.title = "Arrow Lake", .cpus = { { .model = 0xc5 }, { .model = 0xc6 } }, METEOR_LAKE,
};

static BOX_TYPE(lnl_cbox) = { TILED("cbox"), AT_MOST(4, 0x2440, 0x10) };

/* Intel publishes a clock. The parts before and after have it here, beside the same enable. */
static BOX_TYPE(lnl_cncu) = { NCU("cncu"), AT_MOST(1, MTL_CNCU, 0) };

#define IN_FABRIC(type_name, nr) \
	.name = type_name, IN_WINDOW(SAFBAR), IN_MEMORY(nr), .global = OF_FABRIC, \
	.formats = { THRESHOLD_FORMATS(8) }

static BOX_TYPE(lnl_hbo) = {
	IN_FABRIC("hbo", 4), .box_control = 0x548, .control = 0x550, FIRST_VALUE(0x570),
	.boxes = { .run = { { .first = 0xe54000, .count = 1 },
			    { .first = 0xe53000, .count = 1 } } },
};

/* Linux has a second counter, whose value would lie on the control of the first. */
#define LNL_SNCU		0xe4b000
static BOX_TYPE(lnl_sncu) = {
	IN_FABRIC("sncu", 1), .box_control = 0x380, .control = 0x398, FIRST_VALUE(0x390),
	.boxes = ONE_AT(LNL_SNCU),
};

PLATFORM(lnl) = {
	.title = "Lunar Lake", .cpus = { { .model = 0xbd } },
	.globals = {
		[OF_CORES] = NCU_ENABLE(MTL_CNCU), IMC_GLOBAL,
		[OF_FABRIC] = { GLOBAL_FREEZE(SAFBAR, LNL_SNCU + 0x700) },
	},
	.types = { &lnl_cbox, &mtl_arb, &lnl_cncu, &lnl_hbo, &lnl_sncu, &adl_imc,
		   &imc_free_running },
};

/* From Panther Lake on, a discovery table lists the boxes in memory. */
enum {
	TYPE_IMC	= 6,
	TYPE_SNCU	= 34,
	TYPE_HBO	= 41,
};

#define LISTED_IN_MEMORY(type_name, type) \
	LISTED(type_name, type), .formats = { PLAIN_FORMATS }

static BOX_TYPE(ptl_imc) = {
	LISTED_IN_MEMORY("imc", TYPE_IMC), .counters = 5, .flags = UNCORE_MAY_BE_UNUSED,
};

static BOX_TYPE(ptl_hbo) = { LISTED_IN_MEMORY("hbo", TYPE_HBO), .counters = 4 };

static BOX_TYPE(ptl_sncu) = {
	LISTED_IN_MEMORY("sncu", TYPE_SNCU), .counters = 2, .own_global = 0x380,
};

#define PTL_SECOND_CNCU		0x2540

static BOX_TYPE(ptl_cbox) = { TILED("cbox"), AT_MOST(6, 0x2440, 0x10) };
static BOX_TYPE(ptl_santa) = { TILED("santa"), AT_MOST(2, 0x2410, 0x10) };

static BOX_TYPE(ptl_cncu) = {
	NCU("cncu"), AT_MOST(2, MTL_CNCU, PTL_SECOND_CNCU - MTL_CNCU),
	.flags = UNCORE_GLOBAL_FOR_EACH_BOX,
};

static BOX_TYPE(ptl_ia_core_bridge) = {
	TILED("ia_core_bridge"), AT_MOST(1, 0x2020, 0), .global = OF_SOC,
};

PLATFORM(ptl) = {
	.title = "Panther Lake", .cpus = { { .model = 0xcc }, { .model = 0xd5 } },
	.sources = { { .msr = 0x201e, .memory_only = true } },
	.globals = { [OF_CORES] = NCU_ENABLE(MTL_CNCU), [OF_SOC] = NCU_ENABLE(PTL_SECOND_CNCU) },
	.types = { &ptl_cbox, &ptl_santa, &ptl_ia_core_bridge, &ptl_cncu, &ptl_imc, &ptl_sncu,
		   &ptl_hbo, &imc_free_running },
};

#define NVL_CNCU		0x2020

static BOX_TYPE(nvl_cbox) = { TILED("cbox"), AT_MOST(12, 0x2100, 0x10) };
static BOX_TYPE(nvl_santa) = { TILED("santa"), AT_MOST(2, 0x2040, 0x10) };
static BOX_TYPE(nvl_cncu) = { NCU("cncu"), .boxes = ONE_AT(NVL_CNCU) };

PLATFORM(nvl) = {
	.title = "Nova Lake",
	.cpus = { { .family = 18, .model = 0x01 }, { .family = 18, .model = 0x03 } },
	.sources = { { .msr = 0x711, .memory_only = true } },
	.globals = { [OF_CORES] = NCU_ENABLE(NVL_CNCU) },
	.types = { &nvl_cbox, &nvl_santa, &nvl_cncu, &ptl_imc, &ptl_sncu, &ptl_hbo,
		   &imc_free_running },
};
