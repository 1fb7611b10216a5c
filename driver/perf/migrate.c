// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves a die's events to another CPU, so that users notice nothing but a gap.
 *
 * The core enables the disabled events that it moves, so those are parked. That
 * must happen while the migration holds its mutexes, or a user's call could come
 * in between. A helper event provides the place: being the newest, it is the
 * first that the core removes and the last that it installs.
 *
 * Linux 6.2 to early 6.12 and RHEL 9 and 10 instead move only the oldest pinned
 * and the oldest flexible group in each call. A user's pinned group then goes in
 * the helper's stead. Where there is one, events are parked just before the call,
 * and a second helper on the new CPU sees the group arrive. In the instant between
 * the parking and the call, a read of a disabled event returns nothing, and on
 * those kernels an event that is disabled just then is enabled again.
 */
#include <linux/delay.h>

#include "perf.h"

/* An open takes microseconds, unless it waits for the hotplug lock that the caller holds. */
#define OPEN_WAIT_MS	500

/*
 * Kernels that move one group at a time never move one whose leader is in a cgroup.
 * A call can also be spent on a software event whose siblings have been closed.
 */
#define MOST_IDLE_CALLS	8

struct escort;

struct escort_helper {
	struct uncore_event event;
	struct escort *escort;
};

struct escort {
	struct escort_helper leaving, waiting;
	struct uncore_server *server;
	struct uncore_pmu *pmu;
	struct hlist_head *events;
	int from, to;
	unsigned int nr_to_move;
	bool parks_early;
};

/* The core changes an event's CPU as it installs it, which is after all removals. */
static bool is_to_move(const struct escort *escort, const struct uncore_event *event)
{
	return uncore_pmu_of_event(event) == escort->pmu && event->perf->cpu == escort->from;
}

static bool some_have_moved(const struct escort *escort)
{
	struct uncore_event *event;
	unsigned int nr = 0;

	hlist_for_each_entry(event, escort->events, node)
		nr += is_to_move(escort, event);
	return nr < escort->nr_to_move;
}

static void park(struct escort *escort)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, escort->events, node) {
		if (!is_to_move(escort, event) || !perf_core_is_installed(event->perf))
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

/* A user's call can have a helper added too, and must not undo the early parking. */
static bool may_unpark(const struct escort *escort, const struct uncore_event *helper)
{
	return escort->parks_early ? some_have_moved(escort) : helper == &escort->leaving.event;
}

static void follow_migration(struct uncore_event *helper, bool added)
{
	struct escort *escort = container_of(helper, struct escort_helper, event)->escort;

	if (!added && helper->perf->cpu == escort->from)
		park(escort);
	else if (added && may_unpark(escort, helper))
		unpark(escort);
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

static int open_helper(struct escort *escort, struct escort_helper *helper, int cpu)
{
	helper->escort = escort;
	helper->event.on_schedule = follow_migration;
	return uncore_helper_open(&helper->event, escort->server, escort->pmu, cpu);
}

/* The context's mutex keeps a user's call from being half done when its event is parked. */
static void prepare(struct escort *escort)
{
	struct mutex *mutex = perf_core_context_mutex(escort->leaving.event.perf);
	struct uncore_event *event;
	unsigned long flags;

	mutex_lock(mutex);
	flags = uncore_lock(escort->server->die);
	hlist_for_each_entry(event, escort->events, node) {
		if (!is_to_move(escort, event))
			continue;
		escort->nr_to_move++;
		escort->parks_early |= event->count.rank == UNCORE_RANK_PINNED;
	}
	if (escort->parks_early)
		park(escort);
	uncore_unlock(escort->server->die, flags);
	mutex_unlock(mutex);
}

/* Returns whether any event moved. */
static bool migrate_pmu(struct escort *escort)
{
	unsigned long flags;
	bool moved;

	if (open_helper(escort, &escort->waiting, escort->to))
		return false;
	if (!open_helper(escort, &escort->leaving, escort->from)) {
		prepare(escort);
		perf_pmu_migrate_context(&escort->pmu->pmu, escort->from, escort->to);
		uncore_helper_close(&escort->leaving.event);
	}
	uncore_helper_close(&escort->waiting.event);

	flags = uncore_lock(escort->server->die);
	unpark(escort);
	moved = some_have_moved(escort);
	uncore_unlock(escort->server->die, flags);
	return moved;
}

/* An open that chose the old CPU just before the hand-over is given time to finish. */
static void migrate_list(struct uncore_server *server, struct hlist_head *events, int from, int to,
			 unsigned long deadline)
{
	unsigned int idle = 0;

	while (idle < MOST_IDLE_CALLS) {
		struct escort escort = {
			.server = server,
			.events = events,
			.from = from,
			.to = to,
		};

		while (pmu_on(server, events, from, false) && time_before(jiffies, deadline))
			usleep_range(100, 200);
		escort.pmu = pmu_on(server, events, from, true);
		if (!escort.pmu)
			break;
		idle = migrate_pmu(&escort) ? 0 : idle + 1;
	}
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
