// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multiplexes box events with sums. The core rotates the events of one PMU, and
 * offers the refused ones again at each tick, but it does not know that two PMUs
 * share hardware counters.
 *
 * An event that only other PMUs keep out may displace their events. A pinned one
 * always may. Otherwise the two kinds are favoured in alternate periods. The
 * displaced stop counting at once, and work.c then has the core reschedule them.
 * All under the die's lock.
 */
#include <linux/hash.h>

#include "lib/fit.h"
#include "perf.h"

/* Periods vary in length. A fixed one could meet the same events of a rotation every time. */
#define LEAST_PERIOD_NS		(2 * TICK_NSEC)
#define PERIOD_SPREAD_BITS	2

static unsigned int rivals_among(const unsigned int users_of[UNCORE_RANKS], enum uncore_rank rank)
{
	return (rank != UNCORE_RANK_BOX ? users_of[UNCORE_RANK_BOX] : 0) +
	       (rank != UNCORE_RANK_SUM ? users_of[UNCORE_RANK_SUM] : 0);
}

/* Whether the event's group would fit on the box if its rivals left. */
static bool fits_without_rivals(struct uncore_event *event, struct uncore_pmon *pmon)
{
	struct uncore_fit fit = { .desc = &pmon->peers->type->desc };
	struct uncore_accumulator *accumulator;
	struct uncore_event *member;
	u64 left;

	fit.counters = pmon->box->counter_mask;
	uncore_for_each_accumulator(pmon, pmon->wanted, left, accumulator)
		if (accumulator->users > rivals_among(accumulator->users_of, event->count.rank) &&
		    !uncore_fit_add_request(&fit, &accumulator->request, NULL))
			return false;
	uncore_for_each_member(event, member)
		if (uncore_count_covers(&member->count, pmon) &&
		    !uncore_fit_add(&fit, &member->count.encoding, NULL))
			return false;
	return true;
}

/* A group counts as a whole or not at all. */
void uncore_displace(struct uncore_event *event)
{
	struct uncore_event *member;

	uncore_for_each_member(event, member) {
		if (!member->count.uses)
			continue;
		uncore_count_unuse(&member->count);
		uncore_add_pending(member);
	}
	event->server->some_displaced = true;
}

static bool overlap(const struct uncore_count *a, const struct uncore_count *b)
{
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_pmon(a, i, pmon)
		if (uncore_count_covers(b, pmon))
			return true;
	return false;
}

static void displace_from(struct hlist_head *events, const struct uncore_count *claimant)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, events, node)
		if (event->count.uses && event->count.rank != claimant->rank &&
		    event->count.rank != UNCORE_RANK_PINNED && overlap(&event->count, claimant))
			uncore_displace(event);
}

/* For an event that does not fit. Returns whether that may have changed. */
bool uncore_displace_rivals(struct uncore_event *event)
{
	struct uncore_count *count = &event->count;
	struct uncore_peers *peers = count->peers;
	bool favoured = count->rank == UNCORE_RANK_PINNED || count->rank == peers->favoured;
	struct uncore_pmon *pmon;
	unsigned int i;
	u64 now;

	if (!rivals_among(peers->users_of, count->rank))
		return false;
	now = ktime_get_mono_fast_ns();
	if (!favoured && now < peers->favoured_until)
		return false;
	uncore_for_each_pmon(count, i, pmon)
		if (!fits_without_rivals(event, pmon))
			return false;

	/* A kind that stays favoured for long, with nobody waiting, begins a new period too. */
	if (count->rank != UNCORE_RANK_PINNED &&
	    (!favoured || now > peers->favoured_until + 2 * LEAST_PERIOD_NS)) {
		peers->favoured = count->rank;
		peers->favoured_until = now + LEAST_PERIOD_NS +
					hash_64(now, PERIOD_SPREAD_BITS) * TICK_NSEC;
	}

	displace_from(&peers->sums, count);
	uncore_for_each_pmon(count, i, pmon)
		displace_from(&pmon->events, count);
	return true;
}

static bool awaits_restoring(const struct uncore_event *event)
{
	return event->active && event->count.holds && !event->count.uses && !event->failed;
}

/* A watcher may have lost its partner, which only its next add can tell. */
static bool restore_group(struct uncore_event *event)
{
	struct uncore_event *member;

	uncore_for_each_member(event, member)
		if (member->active && (!awaits_restoring(member) || member->lost_partner ||
				       !uncore_count_use(&member->count)))
			return false;
	return true;
}

/* Gives the displaced their counters back where there is room after all, so they never stop. */
void uncore_restore_displaced(struct uncore_server *server)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, &server->pending, pending_node)
		if (awaits_restoring(event) && !restore_group(event))
			uncore_displace(event);
	server->some_displaced = false;
}
