// SPDX-License-Identifier: GPL-2.0-only
/* Tries the registers of a box that was just found. */
#include "probe.h"

/* Where starting is seen to leave a known value, the first reading is saved. */
static bool starts_at_origin(struct uncore_box *box)
{
	int offset = box->counters[0].value;
	u64 value;

	return !uncore_write(&box->io, offset, false, 1) &&
	       !uncore_write_control(box, 0, box->controls->reset) && !uncore_write_origin(box, offset) &&
	       !uncore_read(&box->io, offset, true, &value) && value == box->origin;
}

/* Returns what is wrong with a box that was just found, or NULL. It is left at rest. */
enum uncore_cause uncore_box_test(struct uncore_box *box)
{
	const struct uncore_controls *controls = &uncore_controls_by_style[box->type->desc.style];
	enum uncore_cause cause = UNCORE_NO_CAUSE;
	const u16 some_event = 1;
	u64 value;

	box->controls = controls;
	box->control_mask |= controls->enable;
	box->fixed_mask = controls->fixed_enable;
	box->box_control_mask = controls->watched;
	if (uncore_read_running(&box->io, box->counters[0].value, 0, &value))
		return UNCORE_CAUSE_NO_REGISTERS;
	if (value == U64_MAX)
		return UNCORE_CAUSE_ALL_ONES;
	if (uncore_is_free_running(box))
		return UNCORE_NO_CAUSE;

	if (uncore_write_box_control(box, controls->run) || uncore_write_control(box, 0, some_event))
		return UNCORE_CAUSE_WRITES_FAULT;
	if (uncore_read(&box->io, box->counters[0].control, false, &value) ||
	    (u16)value != some_event)
		cause = UNCORE_CAUSE_IGNORES_WRITES;
	uncore_write_control(box, 0, 0);
	box->presets = !cause && starts_at_origin(box);
	uncore_write_box_control(box, controls->rest);
	return cause;
}
