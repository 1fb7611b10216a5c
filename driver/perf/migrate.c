// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves a die's events to another CPU, so that users notice nothing but a gap.
 *
 * The core enables the disabled events that it moves, so those are parked. That
 * must happen while the migration holds its mutexes, or a user's call could come
 * in between. A helper event provides the place: being the newest, it is the
 * first that the core removes and the last that it installs.
 */
#include <linux/delay.h>

#include "perf.h"

/* An open takes microseconds, unless it waits for the hotplug lock that the caller holds. */
#define OPEN_WAIT_MS	500

struct escort {
	struct uncore_event helper;
	struct uncore_pmu *pmu;
	struct hlist_head *events;
	int from;
	u64 began_at;
};

/*
 * Linux 6.2 to 6.12 in its early releases remove pinned groups in their order,
 * and so before the helper. Of those, the enabled have just stopped counting.
 */
static bool was_disabled(const struct escort *escort, const struct uncore_event *event)
{
	return perf_core_is_installed(event->perf) ||
	       (event->leads && event->count.rank == UNCORE_RANK_PINNED &&
		!perf_core_is_detached(event->perf) && event->left_at < escort->began_at);
}

static void park(struct escort *escort)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, escort->events, node) {
		if (uncore_pmu_of_event(event) != escort->pmu || event->perf->cpu != escort->from ||
		    !was_disabled(escort, event))
			continue;
		event->parked |= perf_core_park(event->perf);
		event->leader_parked |= perf_core_park(perf_core_leader(event->perf));
	}
}

static void unpark(struct escort *escort)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, escort->events, node) {
		if (!perf_core_is_installed(event->perf) ||
		    !perf_core_is_installed(perf_core_leader(event->perf)))
			continue;
		if (event->parked && !event->failed)
			perf_core_unpark(event->perf);
		if (event->leader_parked && !event->failed)
			perf_core_unpark(perf_core_leader(event->perf));
		event->parked = false;
		event->leader_parked = false;
	}
}

static void follow_migration(struct uncore_event *helper, bool added)
{
	struct escort *escort = container_of(helper, struct escort, helper);

	if (added)
		unpark(escort);
	else
		park(escort);
}

/* The PMU of some event on @cpu that is in its context, or else of one that is being opened. */
static struct uncore_pmu *pmu_on(struct uncore_server *server, struct hlist_head *events, int cpu,
				 bool installed)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_pmu *pmu = NULL;
	struct uncore_event *event;

	hlist_for_each_entry(event, events, node) {
		if (event->perf->cpu == cpu && !event->failed &&
		    !perf_core_is_closing(event->perf) &&
		    perf_core_is_installed(event->perf) == installed) {
			pmu = uncore_pmu_of_event(event);
			break;
		}
	}
	uncore_unlock(server->die, flags);
	return pmu;
}

static bool migrate_pmu(struct uncore_server *server, struct hlist_head *events, int from, int to)
{
	struct escort escort = {
		.helper.on_schedule = follow_migration,
		.pmu = pmu_on(server, events, from, true),
		.events = events,
		.from = from,
		.began_at = ktime_get_mono_fast_ns(),
	};
	unsigned long flags;

	if (!escort.pmu || uncore_helper_open(&escort.helper, server, escort.pmu, from))
		return false;
	perf_pmu_migrate_context(&escort.pmu->pmu, from, to);
	uncore_helper_close(&escort.helper);

	flags = uncore_lock(server->die);
	unpark(&escort);
	uncore_unlock(server->die, flags);
	return true;
}

/* An open that chose the old CPU just before the hand-over is given time to finish. */
static void migrate_list(struct uncore_server *server, struct hlist_head *events, int from, int to,
			 unsigned long deadline)
{
	do {
		while (pmu_on(server, events, from, false) && time_before(jiffies, deadline))
			usleep_range(100, 200);
	} while (migrate_pmu(server, events, from, to));
}

/* New events go to @to already. Any that cannot be moved stay on @from. */
void uncore_migrate_events(struct uncore_server *server, int from, int to)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(OPEN_WAIT_MS);
	struct uncore_peers *peers;
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_peers(&server->counting, peers) {
		migrate_list(server, &peers->sums, from, to, deadline);
		uncore_for_each_pmon(peers, i, pmon)
			migrate_list(server, &pmon->events, from, to, deadline);
	}
}
