// SPDX-License-Identifier: GPL-2.0-only
/* The control bits of each generation of boxes. */
#include "controls.h"

/* MSR_UNCORE_PERF_GLOBAL_CTRL, and the control of the fixed counter */
#define WESTMERE_ENABLE_GENERAL	GENMASK_ULL(7, 0)
#define WESTMERE_ENABLE_FIXED	BIT_ULL(32)
#define WESTMERE_FIXED_ENABLE	BIT_ULL(0)

/* The box control, from Sandy Bridge to Ice Lake */
#define BOX_RESET_CONTROLS	BIT_ULL(0)
#define BOX_RESET_COUNTERS	BIT_ULL(1)
#define BOX_FREEZE		BIT_ULL(8)
#define BOX_FREEZE_ENABLE	BIT_ULL(16)

/* The unit control of a box in the discovery table, or in a client part's memory */
#define UNIT_FREEZE		BIT_ULL(0)
#define UNIT_RESET_CONTROLS	BIT_ULL(8)
#define UNIT_RESET_COUNTERS	BIT_ULL(9)

const struct uncore_controls uncore_controls_by_style[] = {
	[UNCORE_STYLE_NONE] = {
		.enable = UNCORE_CONTROL_ENABLE,
		.fixed_enable = UNCORE_CONTROL_ENABLE,
		.reset = UNCORE_CONTROL_RESET,
	},
	[UNCORE_STYLE_WESTMERE] = {
		.has_box_control = true,
		.run = WESTMERE_ENABLE_GENERAL | WESTMERE_ENABLE_FIXED,
		.watched = WESTMERE_ENABLE_GENERAL | WESTMERE_ENABLE_FIXED,
		.enable = UNCORE_CONTROL_ENABLE,
		.fixed_enable = WESTMERE_FIXED_ENABLE,
	},
	[UNCORE_STYLE_FREEZE_ENABLE] = {
		.has_box_control = true,
		.run = BOX_FREEZE_ENABLE,
		.watched = BOX_FREEZE,
		.rest = BOX_FREEZE_ENABLE | BOX_RESET_COUNTERS | BOX_RESET_CONTROLS,
		.rest_clears = true,
		.enable = UNCORE_CONTROL_ENABLE,
		.fixed_enable = UNCORE_CONTROL_ENABLE,
		.reset = UNCORE_CONTROL_RESET,
	},
	[UNCORE_STYLE_FREEZE] = {
		.has_box_control = true,
		.watched = BOX_FREEZE,
		.rest = BOX_RESET_COUNTERS | BOX_RESET_CONTROLS,
		.rest_clears = true,
		.enable = UNCORE_CONTROL_ENABLE,
		.fixed_enable = UNCORE_CONTROL_ENABLE,
		.reset = UNCORE_CONTROL_RESET,
	},
	[UNCORE_STYLE_DISCOVERY] = {
		.has_box_control = true,
		.watched = UNIT_FREEZE,
		.rest = UNIT_RESET_COUNTERS | UNIT_RESET_CONTROLS,
		.rest_clears = true,
		.fixed_enable = UNCORE_CONTROL_ENABLE,
		.reset = UNCORE_CONTROL_RESET,
	},
	[UNCORE_STYLE_CLIENT] = {
		.enable = UNCORE_CONTROL_ENABLE,
		.fixed_enable = UNCORE_CONTROL_ENABLE,
	},
	[UNCORE_STYLE_CLIENT_MEMORY] = {
		.has_box_control = true,
		.watched = UNIT_FREEZE,
	},
};

static noinline int write_bit_by_bit(struct uncore_box *box, u64 value)
{
	u64 unset = value;

	do {
		unset &= unset - 1;
		if (uncore_write(&box->io, box->type->desc.box_control, false, value & ~unset))
			return -EIO;
	} while (unset);
	return 0;
}

__always_inline int uncore_write_box_control(struct uncore_box *box, u64 value)
{
	const struct uncore_type_desc *desc = &box->type->desc;

	if (!box->controls->has_box_control)
		return 0;
	if (unlikely(desc->flags & UNCORE_BIT_BY_BIT))
		return write_bit_by_bit(box, value);
	return uncore_write(&box->io, desc->box_control, false, value);
}
