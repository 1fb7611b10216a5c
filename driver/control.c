// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs and reads a box, and doubts what it reads: hardware breaks, and
 * firmware or another tool may use the same registers. All under the die's lock.
 */
#include "uncore.h"

#define READ_TRIES	3
#define CLOCK_SLACK_NS	(10 * NSEC_PER_MSEC)
/* perf stops its events one by one, and one look for a freeze serves a run of them. */
#define FREEZE_CHECK_NS	NSEC_PER_MSEC
/* While events take turns, the box has other stops to come. */
#define TURN_CHECK_NS	(20 * NSEC_PER_MSEC)
#define GLOBAL_FREEZE	BIT_ULL(0)

#define FAULTS		"a register access faulted"

struct uncore_controls {
	bool has_box_control;
	u64 run;		/* the box control while it counts */
	u64 watched;		/* those of its bits that could stop it */
	u64 rest;		/* the box control when nothing counts */
	bool rest_clears;	/* and whether that clears the general controls */
	u64 enable;
	u64 fixed_enable;
	u64 reset;
};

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

static bool is_free_running(const struct uncore_box *box)
{
	return box->type->unit.banks[0].count;
}

static int write_box_control(struct uncore_box *box, u64 value)
{
	const struct uncore_unit *unit = &box->type->unit;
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

/* One bad read proves nothing, so it is tallied and tried again. */
static noinline bool holds_after_all(struct uncore_box *box, const struct uncore_io *io,
				     int offset, bool wide, u64 mask, u64 expected)
{
	int tries;
	u64 value;

	for (tries = 1; tries < READ_TRIES; tries++) {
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

/*
 * Counters start from half their range: one that started from zero could be
 * cleared without a trace. Outside the MSRs, zeroing is left to the control.
 */
static inline int write_midpoint(struct uncore_box *box, int offset)
{
	if (box->io.space == UNCORE_SPACE_MSR)
		return uncore_write(&box->io, offset, false, box->midpoint);
	return uncore_write(&box->io, offset + 4, false, upper_32_bits(box->midpoint));
}

/* Where starting is seen to leave a known value, the first reading is saved. */
static bool starts_at_midpoint(struct uncore_box *box)
{
	int offset = box->slots[0].value;
	u64 value;

	return !uncore_write(&box->io, offset, false, 1) &&
	       !write_control(box, 0, box->controls->reset) && !write_midpoint(box, offset) &&
	       !uncore_read(&box->io, offset, true, &value) && value == box->midpoint;
}

/* Returns what is wrong with a box that was just found, or NULL. It is left at rest. */
const char *uncore_box_test(struct uncore_box *box)
{
	const struct uncore_controls *controls = &controls_by_style[box->type->unit.style];
	const char *flaw = NULL;
	const u64 some_event = 1;
	u64 value;

	box->controls = controls;
	if (uncore_read_running(&box->io, box->slots[0].value, 0, &value))
		return "its registers fault";
	if (value == U64_MAX)
		return "its registers read all ones";
	if (is_free_running(box))
		return NULL;

	if (write_box_control(box, controls->run) || write_control(box, 0, some_event))
		return "its registers fault";
	if (!holds(box, &box->io, box->slots[0].control, false, U16_MAX, some_event))
		flaw = "its registers ignore writes";
	write_control(box, 0, 0);
	box->presets = !flaw && starts_at_midpoint(box);
	write_box_control(box, controls->rest);
	return flaw;
}

/* Whoever had the box last may have left it frozen. */
void uncore_box_arm(struct uncore_box *box, u64 now)
{
	struct uncore_global *global = box->global;
	u64 value;

	if (global && !global->released) {
		if (!uncore_read(&global->io, 0, false, &value) && value & GLOBAL_FREEZE)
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

static noinline void verify_filters(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;
	const struct uncore_filter_register *reg;

	uncore_for_each(reg, box->type->unit.filter_registers, bits) {
		int word = reg->word - UNCORE_CONFIG1;
		u64 fields = counter->request.filter_fields[word] & reg->bits;

		if (fields && !holds(box, &box->filter_io, reg->offset, false, fields >> reg->shift,
				     counter->request.filter[word] >> reg->shift)) {
			box->filters_known = 0;
			uncore_counter_fail(counter, "a filter register changed under the driver");
		}
	}
}

/* Writes those filter registers that differ in a field that a wanted counter uses. */
void uncore_box_set_filters(struct uncore_box *box)
{
	const struct uncore_unit *unit = &box->type->unit;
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
			verify_filters(counter);
		if (uncore_write(&box->filter_io, reg->offset, false, value >> reg->shift))
			uncore_box_fail(box, FAULTS);
		box->filters[index] = value;
		box->filters_known |= BIT(index);
	}
}

/*
 * A counter cannot get further than its top rate takes it. That leaves out one
 * that was cleared, since it seems to have gone nearly round.
 */
static inline bool advance(struct uncore_counter *counter, u64 raw, u64 now)
{
	struct uncore_box *box = counter->box;
	u64 delta = (raw - counter->raw) & box->value_mask;

	if (delta >> box->rate_shift > now + CLOCK_SLACK_NS - counter->read_at)
		return false;
	counter->total += delta;
	counter->raw = raw;
	counter->read_at = now;
	return true;
}

/* A lower half of all ones is believed only from a second try. */
static inline bool read_raw(struct uncore_counter *counter, bool again, u64 *raw)
{
	const struct uncore_io *io = &counter->box->io;

	return !uncore_read_running(io, counter->registers.value, counter->raw, raw) &&
	       (lower_32_bits(*raw) != U32_MAX || (again && *raw != U64_MAX));
}

static noinline void read_baseline(struct uncore_counter *counter)
{
	int tries;
	u64 raw;

	for (tries = 0; tries < READ_TRIES; tries++, counter->box->bad_reads++) {
		if (read_raw(counter, tries, &raw)) {
			counter->raw = raw;
			return;
		}
	}
	uncore_counter_fail(counter, "a counter faults or reads all ones");
}

__always_inline void uncore_counter_start(struct uncore_counter *counter, u64 now)
{
	struct uncore_box *box = counter->box;
	const struct uncore_controls *controls = box->controls;
	int slot = counter->next_slot;
	bool fixed = slot == UNCORE_FIXED;

	counter->slot = slot;
	counter->registers = box->slots[slot];
	counter->control = fixed ? controls->fixed_enable :
				   counter->request.control | controls->enable;
	counter->raw = box->midpoint;
	counter->read_at = now;

	if (box->type->unit.flags & UNCORE_WRITE_TWICE)
		write_control(box, slot, counter->control & ~UNCORE_CONTROL_ENABLE);
	if ((!is_free_running(box) &&
	     write_control(box, slot, counter->control | (fixed ? 0 : controls->reset))) ||
	    (box->presets && write_midpoint(box, counter->registers.value)))
		uncore_counter_fail(counter, FAULTS);
	else if (!box->presets || fixed)
		read_baseline(counter);
}

/* Most are left to run unread, until the slot is used again or one write clears the box. */
__always_inline void uncore_counter_stop(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;

	if ((counter->slot == UNCORE_FIXED || !box->controls->rest_clears) && !is_free_running(box))
		write_control(box, counter->slot, 0);
	counter->slot = UNCORE_NOWHERE;
}

static noinline void read_again(struct uncore_counter *counter, u64 now)
{
	int tries;
	u64 raw;

	for (tries = 1; tries < READ_TRIES; tries++) {
		counter->box->bad_reads++;
		if (read_raw(counter, true, &raw) && advance(counter, raw, now))
			return;
	}
	uncore_counter_fail(counter, "a counter was cleared, faults or reads all ones");
}

__always_inline void uncore_counter_read(struct uncore_counter *counter, u64 now)
{
	u64 raw;

	if (unlikely(counter->failed || counter->slot == UNCORE_NOWHERE))
		return;

	if (unlikely((s64)(now - counter->read_at) >= counter->box->wrap_ns))
		uncore_counter_fail(counter, "a counter went unread for long enough to wrap");
	else if (unlikely(!read_raw(counter, false, &raw) || !advance(counter, raw, now)))
		read_again(counter, now);
}

/* Events that left the box since it was last seen to run were not checked as they went. */
static noinline void fail_frozen(struct uncore_box *box, const char *fault)
{
	struct uncore_event *event;

	uncore_box_fail(box, fault);
	list_for_each_entry(event, &box->die->events, node)
		if (event->left_at > box->seen_running_at && uncore_event_covers(event, box))
			event->failed = true;
	uncore_failure_notify(box->die);
}

static bool die_is_frozen(struct uncore_box *box, u64 now)
{
	struct uncore_global *global = box->global;

	if (!global || now - global->checked_at < FREEZE_CHECK_NS)
		return false;
	global->checked_at = now;
	return !holds(box, &global->io, 0, false, GLOBAL_FREEZE, 0);
}

static inline void verify_unfrozen(struct uncore_box *box, u64 now)
{
	const struct uncore_controls *controls = box->controls;
	bool turning = box->wanted & ~box->running;
	struct uncore_box *other;

	if (now - box->checked_at < (turning ? TURN_CHECK_NS : FREEZE_CHECK_NS))
		return;
	box->checked_at = now;

	if (controls->has_box_control && !holds(box, &box->io, box->type->unit.box_control, false,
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

	if (counter->failed || counter->slot == UNCORE_NOWHERE || is_free_running(box))
		return;

	if (!holds(box, &box->io, counter->registers.control, box->wide_controls && !fixed,
		   fixed ? box->controls->fixed_enable : box->control_mask | box->controls->enable,
		   counter->control))
		uncore_counter_fail(counter, "a control register changed under the driver");
	if (uncore_uses_filters(&counter->request))
		verify_filters(counter);
	verify_unfrozen(box, now);
}
