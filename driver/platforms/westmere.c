// SPDX-License-Identifier: GPL-2.0-only
/* Westmere-EP: one box, whose control is the package's global control. */
#include "describe.h"

#define ADDRESS		BITS(39, 0)
#define OPCODE		BITS(47, 40)
#define MATCH		BITS(63, 61)
#define STATES		BITS(3, 0)

static BOX_TYPE(wsm_uncore) = {
	.json_units = "UNCORE", .style = UNCORE_STYLE_WESTMERE,
	.boxes = SERIES(0x391, 1, 0), MSR_LAYOUT(8, 48, 0x3c0 - 0x391, 0x3b0 - 0x391),
	.fixed_control = 0x395 - 0x391, .fixed_value = 0x394 - 0x391,
	.formats = {
		EVENT, UMASK, EDGE, INVERT, CONTROL("cmask", BITS(31, 24)),
		FILTER("filter_addr", ADDRESS), FILTER("filter_opc", OPCODE),
		FILTER("filter_match", MATCH), FILTER2("filter_state", STATES),
	},
	.filter_registers = {
		{ UNCORE_CONFIG1, 0, BITS(47, 3) | MATCH, 0x396 - 0x391 },
		{ UNCORE_CONFIG2, 0, STATES, 0x301 - 0x391 },
	},
	.filter_rules = {
		USES(CODE(0x35), ADDRESS | OPCODE), REQUIRES(CODE(0x35), MATCH),
		{ WITH_UMASK(0x0c, 0x04), UNCORE_CONFIG2, STATES, .fallback = STATES },
		{ WITH_UMASK(0x0c, 0x08), UNCORE_CONFIG2, STATES, .fallback = STATES },
	},
};

PLATFORM(wsm) = {
	.title = "Westmere-EP", .cpus = { { 0x2c } },
	.types = { &wsm_uncore },
};
