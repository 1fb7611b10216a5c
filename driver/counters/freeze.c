// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out whether another tool has frozen a box or a whole die, and lifts a
 * die's freeze. Before Sapphire Rapids the global control cannot be read back,
 * so a freeze of the die shows only in a clock that it stops.
 */
#include <linux/delay.h>

#include "internal.h"

/* perf can take this long to start its events on all boxes. */
#define STARTING_NS	(20 * NSEC_PER_MSEC)

/* An MSR takes many uncore cycles to read. A @patient look does not rely on that. */
static bool clock_ticks(struct uncore_box *box, bool patient)
{
	int offset = box->counters[UNCORE_FIXED].value;
	u64 first, second;

	if (uncore_read(&box->io, offset, true, &first))
		return false;
	if (patient)
		udelay(1);
	return !uncore_read(&box->io, offset, true, &second) && first != second;
}

/* The driver stops the clock after an event has used it, and so may another tool. */
static bool clock_starts(struct uncore_box *box)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	/* The write would cover the tracks of whoever stopped it under an event. */
	uncore_for_each_accumulator(box->pmon, box->pmon->running, left, accumulator)
		uncore_accumulator_verify(accumulator);
	return !uncore_write_control(box, UNCORE_FIXED, box->controls->fixed_enable) &&
	       clock_ticks(box, true);
}

/* The clock is left running, since starting it for each run would cost more accesses. */
void uncore_find_clock(struct uncore_counting *counting)
{
	struct uncore_peers *peers;

	uncore_for_each_peers(counting, peers) {
		struct uncore_box *box = peers->pmons[0]->box;

		if (counting->clock || !box->global || box->global->watched ||
		    box->io.space != UNCORE_SPACE_MSR || !(box->counter_mask & BIT(UNCORE_FIXED)))
			continue;
		counting->clock = box;
		if (!clock_starts(box))
			uncore_stop_clock(counting);
	}
}

void uncore_stop_clock(struct uncore_counting *counting)
{
	uncore_write_control(counting->clock, UNCORE_FIXED, 0);
	counting->clock = NULL;
}

static void unfreeze(struct uncore_global *global)
{
	uncore_write(&global->io, 0, false, global->run);
}

/*
 * A clock may stand still for other reasons, such as a package C-state. It proves
 * a freeze only if it ticks again as soon as the freeze is lifted.
 */
static bool lift_freeze(struct uncore_pmon *pmon, struct uncore_fault *fault)
{
	struct uncore_box *clock = pmon->peers->counting->clock;
	struct uncore_global *global = pmon->box->global;

	if (global->watched) {
		fault->written = global->run;
		if (uncore_register_holds(pmon->box, &global->io, 0, false, global->watched, fault))
			return false;
		unfreeze(global);
		return true;
	}

	if (!clock || clock_ticks(clock, false) || clock_starts(clock))
		return false;
	unfreeze(global);
	return clock_ticks(clock, true);
}

static noinline void verify_die_unfrozen(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_fault fault = { .text = "the die was frozen under the driver" };
	struct uncore_global *global = pmon->box->global;
	struct uncore_peers *peers;
	struct uncore_pmon *other;
	unsigned int i;

	global->verified_at = now;
	if (!lift_freeze(pmon, &fault))
		return;
	uncore_for_each_peers(pmon->peers->counting, peers)
		uncore_for_each_pmon(peers, i, other)
			if (other->box->global == global)
				uncore_pmon_fail_frozen(other, fault);
}

/* For a box that is about to be armed. Another tool may have left the die frozen. */
inline void uncore_unfreeze_die(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_counting *counting = pmon->peers->counting;
	struct uncore_global *global = pmon->box->global;
	struct uncore_die *die = counting->die;

	if (!global)
		return;

	if (!counting->globals_written) {
		counting->globals_written = true;
		for (global = die->globals; global < die->globals + die->nr_globals; global++) {
			unfreeze(global);
			global->lifted_at = now;
			global->verified_at = 0;
		}
	} else if (now - global->lifted_at > STARTING_NS) {
		global->lifted_at = now;
		/* Lifting a freeze unseen would hide it from the boxes that count already. */
		if (global->watched || counting->clock)
			verify_die_unfrozen(pmon, now);
		else
			unfreeze(global);
	}
}

/* A look at the box, or at the die, that is no older than @max_age is not repeated. */
inline void uncore_verify_unfrozen(struct uncore_pmon *pmon, u64 now, u64 max_age)
{
	struct uncore_box *box = pmon->box;
	struct uncore_fault fault;

	if (!pmon->armed || (!pmon->unfrozen_unseen && now - pmon->unfrozen_at < max_age))
		return;

	fault.written = box->controls->run;
	if (box->box_control_mask &&
	    !uncore_register_holds(box, &box->io, box->type->desc.box_control, false,
				   box->box_control_mask, &fault)) {
		fault.text = "the box was frozen under the driver";
		uncore_pmon_fail_frozen(pmon, fault);
		return;
	}
	if (box->global && now - box->global->verified_at >= max_age)
		verify_die_unfrozen(pmon, now);

	pmon->unfrozen_at = now;
	pmon->unfrozen_unseen = false;
	pmon->peers->unfrozen_at = now;
}

/* Verifies all that the box's counts depend on. */
noinline void uncore_pmon_verify(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	uncore_for_each_accumulator(pmon, pmon->running, left, accumulator)
		uncore_accumulator_verify(accumulator);
	uncore_verify_unfrozen(pmon, now, UNCORE_MOMENT_NS);
	pmon->trusted_until = now + UNCORE_TRUST_NS;
}
