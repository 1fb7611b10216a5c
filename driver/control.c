// SPDX-License-Identifier: GPL-2.0-only
/* Programs boxes and their counters. All under the die's lock. */
#include "uncore.h"

#define FAULTS		"a register access faulted"

#define WESTMERE_ALL	(GENMASK_ULL(7, 0) | BIT_ULL(32))
#define USUAL_CONTROLS	.fixed_enable = UNCORE_CONTROL_ENABLE, .reset = UNCORE_CONTROL_RESET

static const struct uncore_controls controls_by_style[] = {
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

static int write_box_control(struct uncore_box *box, u64 value)
{
	const struct uncore_type_desc *unit = &box->type->unit;
	u64 unset = unit->flags & UNCORE_BIT_BY_BIT ? value : 0;

	if (!box->controls->has_box_control)
		return 0;
	do {
		unset &= unset - 1;
		if (uncore_write(&box->io, unit->box_control, false, value & ~unset))
			return -EIO;
	} while (unset);
	return 0;
}

static inline int write_control(struct uncore_box *box, int slot, u64 value)
{
	return uncore_write(&box->io, box->slots[slot].control,
			    box->wide_controls && slot != UNCORE_FIXED, value);
}

/*
 * Counters start from an eighth of their range: one that started from zero could
 * be cleared without a trace. Outside the MSRs, zeroing is left to the control.
 */
static inline int write_origin(struct uncore_box *box, int offset)
{
	if (box->io.space == UNCORE_SPACE_MSR)
		return uncore_write(&box->io, offset, false, box->origin);
	return uncore_write(&box->io, offset + 4, false, upper_32_bits(box->origin));
}

/* Where starting is seen to leave a known value, the first reading is saved. */
static bool starts_at_origin(struct uncore_box *box)
{
	int offset = box->slots[0].value;
	u64 value;

	return !uncore_write(&box->io, offset, false, 1) &&
	       !write_control(box, 0, box->controls->reset) && !write_origin(box, offset) &&
	       !uncore_read(&box->io, offset, true, &value) && value == box->origin;
}

/* Returns what is wrong with a box that was just found, or NULL. It is left at rest. */
const char *uncore_box_test(struct uncore_box *box)
{
	const struct uncore_controls *controls = &controls_by_style[box->type->unit.style];
	const char *flaw = NULL;
	const u16 some_event = 1;
	u64 value;

	box->controls = controls;
	if (uncore_read_running(&box->io, box->slots[0].value, 0, &value))
		return "its registers fault";
	if (value == U64_MAX)
		return "its registers read all ones";
	if (uncore_is_free_running(box))
		return NULL;

	if (write_box_control(box, controls->run) || write_control(box, 0, some_event))
		return "its registers fault";
	if (!uncore_box_keeps(box, some_event))
		flaw = "its registers ignore writes";
	write_control(box, 0, 0);
	box->presets = !flaw && starts_at_origin(box);
	write_box_control(box, controls->rest);
	return flaw;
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
	if (write_box_control(box, box->controls->run))
		uncore_box_fail(box, FAULTS);
}

void uncore_box_rest(struct uncore_box *box)
{
	write_box_control(box, box->controls->rest);
	box->armed = false;
}

/* Writes those filter registers that differ in a field that a wanted counter uses. */
void uncore_box_set_filters(struct uncore_box *box)
{
	const struct uncore_type_desc *unit = &box->type->unit;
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

	uncore_for_each(reg, unit->filter_registers, bits) {
		int index = reg - unit->filter_registers;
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

	if (box->type->unit.flags & UNCORE_WRITE_TWICE)
		write_control(box, slot, control & ~UNCORE_CONTROL_ENABLE);
	if ((!uncore_is_free_running(box) &&
	     write_control(box, slot, control | (fixed ? 0 : controls->reset))) ||
	    (box->presets && write_origin(box, counter->registers.value)))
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
		write_control(box, counter->slot, 0);
	counter->slot = UNCORE_NOWHERE;
}
