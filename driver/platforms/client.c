// SPDX-License-Identifier: GPL-2.0-only
/* The client parts and Xeon E, from Sandy Bridge to Tiger Lake and Rocket Lake. */
#include "client.h"

#define FIRST_CBOX		0x700
#define CLOCK_CONTROL		0x394
#define CLOCK_VALUE		0x395

#define CBOX \
	.name = "cbox", .json_units = "CBO", CLIENT_MSRS(2), .width = 44, \
	.formats = { CMASK_FORMATS }

#define CBOX_WITH_CLOCK \
	CBOX, FIRST_VALUE(0x6), .box_count = { .kind = UNCORE_ONE_PER_CORE }, \
	.flags = UNCORE_FIXED_IN_FIRST_BOX, \
	.fixed_control = CLOCK_CONTROL - FIRST_CBOX, .fixed_value = CLOCK_VALUE - FIRST_CBOX

static BOX_TYPE(snb_cbox) = {
	CBOX_WITH_CLOCK, .boxes = SERIES(.first = FIRST_CBOX, .count = 4, .step = 0x10),
};

/* No source gives the registers of Comet Lake's ninth and tenth. */
static BOX_TYPE(skl_cbox) = {
	CBOX_WITH_CLOCK,
	.boxes = { .run = { { .first = FIRST_CBOX, .count = 7, .step = 0x10 },
			    { .first = 0xf70, .count = 1 } } },
};

static BOX_TYPE(icl_cbox) = {
	CBOX, FIRST_VALUE(0x2), CBOXES_BY_MSR,
	.boxes = SERIES(.first = FIRST_CBOX, .count = MOST_CBOXES, .step = 0x8),
};

#define ARB	.name = "arb", .width = 44, .control = 0x2, .formats = { CMASK_FORMATS }

static BOX_TYPE(snb_arb) = { ARB, CLIENT_MSRS(2), .boxes = ONE_AT(0x3b0), ARB_CONSTRAINTS };

/* Software cannot use Ice Lake's first counter, so the box begins at the second. */
static BOX_TYPE(icl_arb) = { ARB, CLIENT_MSRS(1), .boxes = ONE_AT(0x3b1) };

static BOX_TYPE(icl_clock) = {
	CLOCK("clock"), .boxes = ONE_AT(CLOCK_CONTROL), .fixed_value = CLOCK_VALUE - CLOCK_CONTROL,
};

/*
 * The banks are reads and writes, and the requests of graphics, cores and I/O. Two lines
 * in a nanosecond are 128 GB/s, which is twice what the memory of these parts can carry.
 */
static BOX_TYPE(snb_imc) = {
	.name = "imc", .formats = { EVENT }, .flags = UNCORE_FREE_RUNNING_BY_CODE,
	IN_WINDOW(MCHBAR), .boxes = ONE_AT(0x5000), .width = 32, .rate_shift = 1,
	.banks = {
		{ .boxes = ONE_AT(0x50), .count = 2, .step = 4 },
		{ .boxes = ONE_AT(0x40), .count = 3, .step = 4 },
	},
};

static BOX_TYPE(tgl_imc_free_running) = { IMC_FREE_RUNNING(0x5000) };

/*
 * Package C7 can clear the global enable on these parts. One core in a shallower
 * state prevents that, and Linux's intel_idle gives C7 an exit latency of 87 us or more.
 */
#define SHALLOWER_THAN_C7	80
#define FORGETFUL_ENABLE(msr) \
	.globals = { { GLOBAL_ENABLE(msr), .idle_latency_us = SHALLOWER_THAN_C7 } }

#define SANDY_BRIDGE	FORGETFUL_ENABLE(0x391), .types = { &snb_cbox, &snb_arb, &snb_imc }

PLATFORM(snb) = { .title = "Sandy Bridge", .cpus = { { .model = 0x2a } }, SANDY_BRIDGE };
PLATFORM(ivb) = { .title = "Ivy Bridge", .cpus = { { .model = 0x3a } }, SANDY_BRIDGE };

PLATFORM(hsw) = {
	.title = "Haswell", SANDY_BRIDGE,
	.cpus = { { .model = 0x3c }, { .model = 0x45 }, { .model = 0x46 } },
};

PLATFORM(bdw) = {
	.title = "Broadwell", .cpus = { { .model = 0x3d }, { .model = 0x47 } }, SANDY_BRIDGE,
};

PLATFORM(skl) = {
	.title = "Skylake to Comet Lake",
	.cpus = { { .model = 0x4e }, { .model = 0x5e }, { .model = 0x8e }, { .model = 0x9e },
		  { .model = 0xa5 }, { .model = 0xa6 } },
	FORGETFUL_ENABLE(0xe01), .types = { &skl_cbox, &snb_arb, &snb_imc },
};

/* Its global enable has no effect (Intel's erratum ICL068). */
PLATFORM(icl) = {
	.title = "Ice Lake", .cpus = { { .model = 0x7d }, { .model = 0x7e }, { .model = 0x9d } },
	.types = { &icl_cbox, &icl_arb, &icl_clock, &snb_imc },
};

PLATFORM(rkl) = {
	.title = "Rocket Lake", .cpus = { { .model = 0xa7 } },
	.globals = { { GLOBAL_ENABLE(0xe01) } },
	.types = { &icl_cbox, &snb_arb, &icl_clock, &snb_imc },
};

PLATFORM(tgl) = {
	.title = "Tiger Lake",
	.cpus = { { .model = 0x8c }, { .model = 0x8d, .window_offset = 0x8800 } },
	.globals = { { GLOBAL_ENABLE(0xe01) } },
	.types = { &icl_cbox, &snb_arb, &icl_clock, &tgl_imc_free_running },
};
