// SPDX-License-Identifier: GPL-2.0-only
/* Nehalem and Westmere: one box, whose control is the package's global control. */
#include "describe.h"

#define GLOBAL_CONTROL		0x391
#define MSR(address)		((address) - GLOBAL_CONTROL)

/* Fields of the address and opcode match register, and of the snoop state register. */
#define ADDRESS			BITS(39, 0)
#define ADDRESS_HELD		BITS(39, 3)
#define OPCODE			BITS(47, 40)
#define MATCH			BITS(63, 61)
#define STATES			BITS(3, 0)

#define ADDR_OPCODE_MATCH	0x35
#define GQ_SNOOP		0x0c

#define THE_BOX \
	.json_units = "UNCORE", .style = UNCORE_STYLE_WESTMERE, .boxes = ONE_AT(GLOBAL_CONTROL), \
	MSR_COUNTERS(8), .width = 48, .control = MSR(0x3c0), FIRST_VALUE(MSR(0x3b0)), \
	.fixed_control = MSR(0x395), .fixed_value = MSR(0x394)
#define FORMATS \
	EVENT, UMASK, EDGE, INVERT, CONTROL("cmask", BITS(31, 24)), \
	FILTER("filter_addr", ADDRESS), FILTER("filter_opc", OPCODE), FILTER("filter_match", MATCH)
#define MATCH_REGISTER \
	{ .word = UNCORE_CONFIG1, .bits = ADDRESS_HELD | OPCODE | MATCH, .offset = MSR(0x396) }
#define MATCH_RULES \
	USES(CODE(ADDR_OPCODE_MATCH), ADDRESS | OPCODE), REQUIRES(CODE(ADDR_OPCODE_MATCH), MATCH)

static BOX_TYPE(nhm_uncore) = {
	THE_BOX, .formats = { FORMATS },
	.filter_registers = { MATCH_REGISTER }, .filter_rules = { MATCH_RULES },
};

static BOX_TYPE(wsm_uncore) = {
	THE_BOX, .formats = { FORMATS, FILTER2("filter_state", STATES) },
	.filter_registers = {
		MATCH_REGISTER, { .word = UNCORE_CONFIG2, .bits = STATES, .offset = MSR(0x301) },
	},
	.filter_rules = {
		MATCH_RULES,
		{ WITH_UMASK(GQ_SNOOP, 0x04), .word = UNCORE_CONFIG2, .field = STATES,
		  .fallback = STATES },
		{ WITH_UMASK(GQ_SNOOP, 0x08), .word = UNCORE_CONFIG2, .field = STATES,
		  .fallback = STATES },
	},
};

PLATFORM(nhm) = {
	.title = "Nehalem", .cpus = { { .model = 0x1a }, { .model = 0x1e } },
	.types = { &nhm_uncore },
};

PLATFORM(wsm) = {
	.title = "Westmere-EP", .cpus = { { .model = 0x2c } },
	.types = { &wsm_uncore },
};

/* Its memory controller is another chip, so its catalogue has no DRAM events. */
PLATFORM(clk) = {
	.title = "Clarkdale", .cpus = { { .model = 0x25 } },
	.types = { &wsm_uncore },
};
