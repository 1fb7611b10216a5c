// SPDX-License-Identifier: GPL-2.0-only
/* Programs boxes and their counters. All under the die's lock. */
#include "counters.h"

#define FAULTS		"a register access faulted"

#define WESTMERE_ALL	(GENMASK_ULL(7, 0) | BIT_ULL(32))
#define USUAL_CONTROLS	.fixed_enable = UNCORE_CONTROL_ENABLE, .reset = UNCORE_CONTROL_RESET

const struct uncore_controls uncore_controls_by_style[] = {
	[UNCORE_STYLE_NONE] = { .enable = UNCORE_CONTROL_ENABLE, USUAL_CONTROLS },
	[UNCORE_STYLE_WESTMERE] = {
		.has_box_control = true, .run = WESTMERE_ALL, .watched = WESTMERE_ALL,
		.enable = UNCORE_CONTROL_ENABLE, .fixed_enable = BIT(0),
	},
	[UNCORE_STYLE_FREEZE_ENABLE] = {
		.has_box_control = true, .run = BIT(16), .watched = BIT(8),
		.rest = BIT(16) | BIT(1) | BIT(0), .rest_clears = true,
		.enable = UNCORE_CONTROL_ENABLE, USUAL_CONTROLS,
	},
	[UNCORE_STYLE_FREEZE] = {
		.has_box_control = true, .watched = BIT(8),
		.rest = BIT(1) | BIT(0), .rest_clears = true,
		.enable = UNCORE_CONTROL_ENABLE, USUAL_CONTROLS,
	},
	[UNCORE_STYLE_DISCOVERY] = {
		.has_box_control = true, .watched = BIT(0),
		.rest = BIT(9) | BIT(8), .rest_clears = true, USUAL_CONTROLS,
	},
};

int uncore_write_box_control(struct uncore_box *box, u64 value)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	u64 unset = desc->flags & UNCORE_BIT_BY_BIT ? value : 0;

	if (!box->controls->has_box_control)
		return 0;
	do {
		unset &= unset - 1;
		if (uncore_write(&box->io, desc->box_control, false, value & ~unset))
			return -EIO;
	} while (unset);
	return 0;
}

/* Whoever had the box last may have left it frozen. */
void uncore_box_arm(struct uncore_box *box, u64 now)
{
	struct uncore_global *global = box->global;
	u64 value;

	if (global && !global->released) {
		if (!uncore_read(&global->io, 0, false, &value) && value & UNCORE_GLOBAL_FREEZE)
			uncore_write(&global->io, 0, false, 0);
		global->released = true;
		global->checked_at = 0;
	}

	box->filters_known = 0;
	box->checked_at = 0;
	box->seen_running_at = now;
	box->armed = true;
	if (uncore_write_box_control(box, box->controls->run))
		uncore_box_fail(box, FAULTS);
}

void uncore_box_rest(struct uncore_box *box)
{
	uncore_write_box_control(box, box->controls->rest);
	box->armed = false;
}

/* Writes those filter registers that differ in a field that a wanted counter uses. */
void uncore_box_set_filters(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	const struct uncore_filter_register *reg;
	u64 values[2] = {}, fields[2] = {}, left;
	struct uncore_counter *counter;
	int word;

	uncore_for_each_counter(box, box->wanted, left, counter) {
		for (word = 0; word < ARRAY_SIZE(values); word++) {
			values[word] |= counter->request.filter[word];
			fields[word] |= counter->request.filter_fields[word];
		}
	}

	uncore_for_each(reg, desc->filter_registers, bits) {
		int index = reg - desc->filter_registers;
		u64 used = fields[reg->word - UNCORE_CONFIG1] & reg->bits;
		u64 value = values[reg->word - UNCORE_CONFIG1] & reg->bits;

		if (!used ||
		    (box->filters_known & BIT(index) && !((box->filters[index] ^ value) & used)))
			continue;

		/* The write would cover the tracks of anyone who changed the register. */
		uncore_for_each_counter(box, box->running, left, counter)
			uncore_counter_verify_filters(counter);
		if (uncore_write(&box->filter_io, reg->offset, false, value >> reg->shift))
			uncore_box_fail(box, FAULTS);
		box->filters[index] = value;
		box->filters_known |= BIT(index);
	}
}

__always_inline void uncore_counter_start(struct uncore_counter *counter, u64 now)
{
	struct uncore_box *box = counter->box;
	const struct uncore_controls *controls = box->controls;
	int slot = counter->next_slot;
	bool fixed = slot == UNCORE_FIXED;
	u64 control = uncore_control_of(counter, fixed);

	counter->slot = slot;
	counter->registers = box->slots[slot];
	counter->raw = box->origin;
	counter->read_at = now;
	counter->trusted_until = now + UNCORE_TRUST_NS;
	counter->next_read = now;

	if (box->type->desc.flags & UNCORE_WRITE_TWICE)
		uncore_write_control(box, slot, control & ~UNCORE_CONTROL_ENABLE);
	if ((!uncore_is_free_running(box) &&
	     uncore_write_control(box, slot, control | (fixed ? 0 : controls->reset))) ||
	    (box->presets && uncore_write_origin(box, counter->registers.value)))
		uncore_counter_fail(counter, FAULTS);
	else if (!box->presets || fixed)
		uncore_counter_read_baseline(counter);
}

/* Most are left to run unread, until the slot is used again or one write clears the box. */
__always_inline void uncore_counter_stop(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;

	if ((counter->slot == UNCORE_FIXED || !box->controls->rest_clears) &&
	    !uncore_is_free_running(box))
		uncore_write_control(box, counter->slot, 0);
	counter->slot = UNCORE_NOWHERE;
}
