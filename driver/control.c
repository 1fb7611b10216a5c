// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs and reads a box, and doubts what it reads: hardware breaks, and
 * firmware or another tool may use the same registers. All under the die's lock.
 */
#include "uncore.h"

#define READ_TRIES	3
#define CLOCK_SLACK_NS	(10 * NSEC_PER_MSEC)
/* perf stops its events one by one, and a look at the global control serves a run of them. */
#define GLOBAL_CHECK_NS	NSEC_PER_MSEC
#define GLOBAL_FREEZE	BIT_ULL(0)

#define FAULTS		"a register access faulted"

struct style {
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

static const struct style styles[] = {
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

static const struct style *style_of(const struct uncore_box *box)
{
	return &styles[box->type->unit.style];
}

static bool is_free_running(const struct uncore_box *box)
{
	return box->type->unit.banks[0].count;
}

static int write_box_control(struct uncore_box *box, u64 value)
{
	const struct uncore_unit *unit = &box->type->unit;
	u64 unset = unit->flags & UNCORE_BIT_BY_BIT ? value : 0;

	if (!style_of(box)->has_box_control)
		return 0;
	do {
		unset &= unset - 1;
		if (uncore_write(&box->io, unit->box_control, false, value & ~unset))
			return -EIO;
	} while (unset);
	return 0;
}

static int write_control(struct uncore_box *box, int slot, u64 value)
{
	return uncore_write(&box->io, box->slots[slot].control,
			    box->wide_controls && slot != UNCORE_FIXED, value);
}

/* One bad read proves nothing, so it is tallied and tried again. */
static bool holds(struct uncore_box *box, const struct uncore_io *io, int offset, bool wide,
		  u64 mask, u64 expected)
{
	int tries;
	u64 value;

	for (tries = 0; tries < READ_TRIES; tries++) {
		if (!uncore_read(io, offset, wide, &value) && !((value ^ expected) & mask)) {
			box->bad_reads += tries;
			return true;
		}
	}
	return false;
}

/* Bit 17 saves a read at each start, where it is seen to work. */
static bool control_resets_counter(struct uncore_box *box)
{
	int counter = box->slots[0].value;
	const u64 marker = 0x5a;
	u64 before, after;

	return style_of(box)->reset &&
	       !uncore_write(&box->io, counter, false, marker) &&
	       !uncore_read(&box->io, counter, false, &before) && before == marker &&
	       !write_control(box, 0, style_of(box)->reset) &&
	       !uncore_read(&box->io, counter, false, &after) && !after;
}

/* Returns what is wrong with a box that was just found, or NULL. It is left at rest. */
const char *uncore_box_test(struct uncore_box *box)
{
	const struct style *style = style_of(box);
	const char *flaw = NULL;
	const u64 some_event = 1;
	u64 value;

	if (uncore_read_running(&box->io, box->slots[0].value, 0, &value))
		return "its registers fault";
	if (value == U64_MAX)
		return "its registers read all ones";
	if (is_free_running(box))
		return NULL;

	if (write_box_control(box, style->run) || write_control(box, 0, some_event))
		return "its registers fault";
	if (!holds(box, &box->io, box->slots[0].control, false, U16_MAX, some_event))
		flaw = "its registers ignore writes";
	write_control(box, 0, 0);
	box->control_resets = !flaw && control_resets_counter(box);
	write_box_control(box, style->rest);
	return flaw;
}

/* Whoever had the box last may have left it frozen. */
void uncore_box_arm(struct uncore_box *box)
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
	box->armed = true;
	if (write_box_control(box, style_of(box)->run))
		uncore_box_fail(box, FAULTS);
}

void uncore_box_rest(struct uncore_box *box)
{
	write_box_control(box, style_of(box)->rest);
	box->armed = false;
}

static void verify_filters(struct uncore_counter *counter)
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

static u64 control_of(const struct uncore_counter *counter)
{
	const struct style *style = style_of(counter->box);

	if (counter->slot == UNCORE_FIXED)
		return style->fixed_enable;
	return counter->request.control | style->enable;
}

/*
 * A reading can be no more than @most ahead of the last. That leaves out all
 * ones, and a counter that was cleared, since it seems to have gone nearly
 * round. A lower half of all ones passes only if it is read twice.
 */
static bool read_plausible(struct uncore_counter *counter, u64 most, u64 *delta)
{
	struct uncore_box *box = counter->box;
	int tries;
	u64 raw;

	for (tries = 0; tries < READ_TRIES; tries++) {
		if (!uncore_read_running(&box->io, box->slots[counter->slot].value, counter->raw,
					 &raw) && raw != U64_MAX &&
		    (lower_32_bits(raw) != U32_MAX || tries)) {
			*delta = (raw - counter->raw) & box->value_mask;
			if (*delta >> box->rate_shift <= most) {
				counter->raw = raw;
				return true;
			}
		}
		box->bad_reads++;
	}
	return false;
}

void uncore_counter_start(struct uncore_counter *counter, int slot, u64 now)
{
	struct uncore_box *box = counter->box;
	const struct style *style = style_of(box);
	bool resets = box->control_resets && slot != UNCORE_FIXED;
	u64 control, ignored;

	counter->slot = slot;
	counter->raw = 0;
	counter->read_at = now;
	control = control_of(counter);

	if (box->type->unit.flags & UNCORE_WRITE_TWICE)
		write_control(box, slot, control & ~UNCORE_CONTROL_ENABLE);
	if (!is_free_running(box) && write_control(box, slot, control | (resets ? style->reset : 0)))
		uncore_counter_fail(counter, FAULTS);
	else if (!resets && !read_plausible(counter, U64_MAX, &ignored))
		uncore_counter_fail(counter, "a counter faults or reads all ones");
}

/* Most are left to run unread, until the slot is used again or one write clears the box. */
void uncore_counter_stop(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;

	if (!is_free_running(box) && (counter->slot == UNCORE_FIXED || !style_of(box)->rest_clears))
		write_control(box, counter->slot, 0);
	counter->slot = UNCORE_NOWHERE;
}

void uncore_counter_read(struct uncore_counter *counter, u64 now)
{
	struct uncore_box *box = counter->box;
	u64 most = now + CLOCK_SLACK_NS - counter->read_at;
	u64 delta;

	if (counter->failed || counter->slot == UNCORE_NOWHERE)
		return;

	if (most >= box->value_mask >> box->rate_shift) {
		uncore_counter_fail(counter, "a counter went unread for long enough to wrap");
	} else if (!read_plausible(counter, most, &delta)) {
		uncore_counter_fail(counter, "a counter was cleared, faults or reads all ones");
	} else {
		counter->total += delta;
		counter->read_at = now;
	}
}

static void verify_unfrozen(struct uncore_box *box, u64 now)
{
	const struct style *style = style_of(box);
	struct uncore_global *global = box->global;
	struct uncore_box *other;

	if (style->has_box_control &&
	    !holds(box, &box->io, box->type->unit.box_control, false, style->watched, style->run))
		uncore_box_fail(box, "the box was frozen under the driver");

	if (!global || now - global->checked_at < GLOBAL_CHECK_NS)
		return;
	global->checked_at = now;
	if (holds(box, &global->io, 0, false, GLOBAL_FREEZE, 0))
		return;
	global->released = false;
	list_for_each_entry(other, &box->die->polled, poll_node)
		if (other->global == global)
			uncore_box_fail(other, "the die was frozen under the driver");
}

/* Fails the counter unless its registers still say what the driver wrote. */
void uncore_counter_verify(struct uncore_counter *counter, u64 now)
{
	struct uncore_box *box = counter->box;
	bool fixed = counter->slot == UNCORE_FIXED;

	if (counter->failed || counter->slot == UNCORE_NOWHERE || is_free_running(box))
		return;

	if (!holds(box, &box->io, box->slots[counter->slot].control, box->wide_controls && !fixed,
		   fixed ? style_of(box)->fixed_enable : box->control_mask | style_of(box)->enable,
		   control_of(counter)))
		uncore_counter_fail(counter, "a control register changed under the driver");
	if (counter->request.filter_fields[0] | counter->request.filter_fields[1])
		verify_filters(counter);
	if (box->checked_at != now) {
		box->checked_at = now;
		verify_unfrozen(box, now);
	}
}
