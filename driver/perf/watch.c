// SPDX-License-Identifier: GPL-2.0-only
/*
 * COUNTER0_OCCUPANCY counts what the event on counter 0 sees. Outside a group,
 * such a watcher runs only while its process has an event of counter 0 enabled
 * on the same boxes. It holds that partner's accumulator too, so that nothing
 * else can get counter 0. All under the die's lock.
 */
#include "perf.h"

static bool can_partner(const struct uncore_event *watcher, const struct uncore_event *other)
{
	struct uncore_pmon *pmon;
	unsigned int i;

	if (other->pid != watcher->pid || other->failed ||
	    other->count.encoding.requests[0].counters != BIT(0) ||
	    !perf_core_is_enabled(other->perf) ||
	    !perf_core_is_enabled(perf_core_leader(other->perf)))
		return false;
	uncore_for_each_pmon(&watcher->count, i, pmon)
		if (!uncore_count_covers(&other->count, pmon))
			return false;
	return true;
}

/* Lists begin with the newest event. The last partner before the watcher wins, as in a group. */
static struct uncore_event *partner_in(struct hlist_head *events, struct uncore_event *watcher)
{
	struct uncore_event *other, *partner = NULL;
	bool older = false;

	hlist_for_each_entry(other, events, node) {
		if (other == watcher) {
			older = true;
		} else if (can_partner(watcher, other)) {
			partner = other;
			if (older)
				break;
		}
	}
	return partner;
}

bool uncore_find_partner(struct uncore_event *watcher)
{
	struct uncore_count *count = &watcher->count;
	struct uncore_request *watched = &count->encoding.requests[1];
	struct uncore_event *partner;

	partner = partner_in(&count->pmons[0]->events, watcher) ?:
		  partner_in(&count->peers->sums, watcher);
	/* A watcher lets go of its old partner's accumulator before it takes another's. */
	if (!partner ||
	    (count->holds && !uncore_requests_equal(watched, partner->count.encoding.requests)))
		return false;

	*watched = partner->count.encoding.requests[0];
	count->encoding.nr_requests = 2;
	count->nr_accumulators = 2 * count->nr_pmons;
	watcher->lost_partner = false;
	partner->watched = true;
	return true;
}

static void displace_watchers_in(struct hlist_head *events, struct uncore_event *partner)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, events, node) {
		if (event->seeks_partner && event->pid == partner->pid && event->active &&
		    event->count.uses) {
			event->lost_partner = true;
			uncore_displace(event);
		}
	}
}

/* The partner stops counting. The next add of each watcher finds out whether it was disabled. */
void uncore_displace_watchers(struct uncore_event *partner)
{
	struct uncore_pmon *pmon;
	unsigned int i;

	partner->watched = false;
	displace_watchers_in(&partner->count.peers->sums, partner);
	uncore_for_each_pmon(&partner->count, i, pmon)
		displace_watchers_in(&pmon->events, partner);
}
