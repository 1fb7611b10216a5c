// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads back what the driver wrote: hardware breaks, and firmware or another
 * tool may use the same registers. All under the die's lock.
 */
#include "perf/perf.h"

/* perf stops its events one by one, and one look for a freeze serves a run of them. */
#define FREEZE_CHECK_NS	NSEC_PER_MSEC
/* While events take turns, the box has other stops to come. */
#define TURN_CHECK_NS	(20 * NSEC_PER_MSEC)

/* One bad read proves nothing, so it is tallied and tried again. */
static noinline bool holds_after_all(struct uncore_box *box, const struct uncore_io *io,
				     int offset, bool wide, u64 mask, u64 expected)
{
	int tries;
	u64 value;

	for (tries = 1; tries < UNCORE_READ_TRIES; tries++) {
		if (!uncore_read(io, offset, wide, &value) && !((value ^ expected) & mask)) {
			box->bad_reads += tries;
			return true;
		}
	}
	return false;
}

static inline bool holds(struct uncore_box *box, const struct uncore_io *io, int offset, bool wide,
			 u64 mask, u64 expected)
{
	u64 value;

	return likely(!uncore_read(io, offset, wide, &value) && !((value ^ expected) & mask)) ||
	       holds_after_all(box, io, offset, wide, mask, expected);
}

noinline void uncore_counter_verify_filters(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;
	const struct uncore_filter_register *reg;

	uncore_for_each(reg, box->type->desc.filter_registers, bits) {
		int word = reg->word - UNCORE_CONFIG1;
		u64 fields = counter->request.filter_fields[word] & reg->bits;

		if (fields && !holds(box, &box->filter_io, reg->offset, false, fields >> reg->shift,
				     counter->request.filter[word] >> reg->shift)) {
			box->filters_known = 0;
			uncore_counter_fail(counter, "a filter register changed under the driver");
		}
	}
}

/* Whether the first counter's control has kept @value. */
bool uncore_box_keeps(struct uncore_box *box, u16 value)
{
	return holds(box, &box->io, box->slots[0].control, false, U16_MAX, value);
}

/* Events that left the box since it was last seen to run were not checked as they went. */
static noinline void fail_frozen(struct uncore_box *box, const char *fault)
{
	struct uncore_event *event;

	uncore_box_fail(box, fault);
	list_for_each_entry(event, &box->die->events, node)
		if (event->left_at > box->seen_running_at && uncore_event_covers(event, box))
			WRITE_ONCE(event->failed, true);
	uncore_failure_notify(box->die);
}

static bool die_is_frozen(struct uncore_box *box, u64 now)
{
	struct uncore_global *global = box->global;

	if (!global || now - global->checked_at < FREEZE_CHECK_NS)
		return false;
	global->checked_at = now;
	return !holds(box, &global->io, 0, false, UNCORE_GLOBAL_FREEZE, 0);
}

static inline void verify_unfrozen(struct uncore_box *box, u64 now)
{
	const struct uncore_controls *controls = box->controls;
	bool turning = box->wanted & ~box->running;
	struct uncore_box *other;

	if (now - box->checked_at < (turning ? TURN_CHECK_NS : FREEZE_CHECK_NS))
		return;
	box->checked_at = now;

	if (controls->has_box_control && !holds(box, &box->io, box->type->desc.box_control, false,
						controls->watched, controls->run)) {
		fail_frozen(box, "the box was frozen under the driver");
	} else if (die_is_frozen(box, now)) {
		box->global->released = false;
		list_for_each_entry(other, &box->die->polled, poll_node)
			if (other->global == box->global)
				fail_frozen(other, "the die was frozen under the driver");
	} else {
		box->seen_running_at = now;
	}
}

/* Fails the counter unless its registers still say what the driver wrote. */
void uncore_counter_verify(struct uncore_counter *counter, u64 now)
{
	struct uncore_box *box = counter->box;
	bool fixed = counter->slot == UNCORE_FIXED;

	counter->trusted_until = now + UNCORE_TRUST_NS;
	if (counter->failed || counter->slot == UNCORE_NOWHERE || uncore_is_free_running(box))
		return;

	if (!holds(box, &box->io, counter->registers.control, box->wide_controls && !fixed,
		   fixed ? box->controls->fixed_enable : box->control_mask | box->controls->enable,
		   uncore_control_of(counter, fixed)))
		uncore_counter_fail(counter, "a control register changed under the driver");
	if (uncore_uses_filters(&counter->request))
		uncore_counter_verify_filters(counter);
	verify_unfrozen(box, now);
}
