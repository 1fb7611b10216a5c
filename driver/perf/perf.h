/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PMUs and their events, as the perf core sees them.
 *
 * Locks, outermost first: a server's mutex, the core's context mutex, its context
 * lock, and the die's lock. The last is a leaf, since BPF can read an event under
 * any other: nothing under it wakes a task, queues work or sets a timer.
 */
#ifndef UNCORE_PERF_H
#define UNCORE_PERF_H

#include <linux/hashtable.h>
#include <linux/pm_qos.h>
#include <linux/workqueue.h>

#include "core_state.h"
#include "counters/counters.h"
#include "sysfs/sysfs.h"

/* Keeps the CPU that serves a die out of deep idle. idle.c has its mutex. */
struct uncore_idle_limit {
	struct dev_pm_qos_request request;
	unsigned int users;
	unsigned int latency_us;
};

/* The events of one die, which one CPU serves. The die's lock guards all lists. */
struct uncore_server {
	struct uncore_counting counting;
	struct uncore_die *die;

	struct hlist_head pending;	/* events that pmu_enable has to begin or end */
	bool some_leaving;		/* of those, some were deleted and still use counters */
	bool some_displaced;
	bool asleep;			/* no event may count */

	/* Where events wait for the work item. */
	struct hlist_head to_release;	/* failed, and still using counters */
	struct hlist_head to_reschedule;	/* active, and not counting */
	struct hlist_head to_end;	/* failed, and not active */
	bool faults_unreported;
	struct irq_work interrupt;
	struct delayed_work work;
	struct mutex mutex;		/* keeps the work item and a hand-over apart */

	struct uncore_idle_limit idle_limit;
	DECLARE_HASHTABLE(merged, 8);	/* see uncore_merge_key() */
};

struct uncore_event {
	struct uncore_count count;
	struct perf_event *perf;
	struct uncore_server *server;
	struct uncore_pmon *only;	/* the box that it is for, or NULL if it is for several */
	struct hlist_node node;		/* in its PMON's events, or its peers' sums */
	struct hlist_node merged_node;
	struct hlist_node pending_node;
	struct hlist_node work_node;
	struct list_head group;		/* a ring of the group's events that are ours */
	struct uncore_event *next_failed;
	pid_t pid;
	char comm[TASK_COMM_LEN];

	bool active;			/* between add and del */
	bool is_leader;
	bool leads;			/* it is the first of ours in its group */
	bool sampled;			/* its leader is a clock that takes samples */
	bool failed;
	bool merged_failed;		/* all that perf adds to it on this die have failed too */
	bool tells_other_dies;
	bool seeks_partner;		/* it watches counter 0, and its group has no event there */
	bool lost_partner;
	bool watched;			/* it is the partner of such an event */
	bool parked, leader_parked;
	u64 left_at;			/* when it last stopped counting */
	u64 displaced_at;		/* 0 unless it is active without its counters */
	u64 good_time;			/* the running time that goes with its count */
	s64 lag;			/* of its start, less that of its stop: see lag.c */

	/* Only for the driver's own events: called on each add and del. */
	void (*on_schedule)(struct uncore_event *helper, bool added);
};

#define uncore_for_each_member(event, member) \
	for (member = (event); member; \
	     member = member->group.next == &(event)->group ? NULL : list_next_entry(member, group))

/* @i runs one past the last PMON, where it stands for the sums. */
#define uncore_for_each_event_of(peers, i, event) \
	for (i = 0; i <= (peers)->nr_pmons; i++) \
		hlist_for_each_entry(event, i < (peers)->nr_pmons ? &(peers)->pmons[i]->events : \
							    &(peers)->sums, node)

static inline struct uncore_pmu *uncore_pmu_of_event(const struct uncore_event *event)
{
	return to_uncore_pmu(event->perf->pmu);
}

/* Whether the event is for the box, be it counted by this PMU or by another cluster's sum PMU. */
static inline bool uncore_event_is_for(const struct uncore_event *event,
				       const struct uncore_pmon *pmon)
{
	return !event->only || event->only == pmon;
}

/*
 * perf stat opens a name on each numbered PMU that has it, and prints the total
 * of those that it can read as if it were whole. So a process's events that
 * differ only in their PMU's number are parts of one figure.
 */
static inline u32 uncore_merge_key(const struct uncore_event *event)
{
	return event->pid ^ event->count.encoding.requests[0].control << 12;
}

static inline void uncore_add_pending(struct uncore_event *event)
{
	if (hlist_unhashed(&event->pending_node))
		hlist_add_head(&event->pending_node, &event->server->pending);
}

/*
 * The core gives up on a pinned event that is refused, and only the running time can show a
 * gap. A group is read through its leader, and fails with it.
 */
static inline bool uncore_can_pause(const struct uncore_event *event)
{
	return event->count.rank != UNCORE_RANK_PINNED &&
	       (event->perf->attr.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING ||
		(event->count.read_can_fail && !event->is_leader));
}

/* In place of a CPU: the events that count, and cannot be paused. */
#define UNCORE_CANNOT_PAUSE	(-1)

/* A group under another PMU's leader is read, and samples, through that leader. */
static inline void uncore_withhold_time(struct uncore_event *event, s64 ns)
{
	struct perf_event *leader = perf_core_leader(event->perf);

	perf_core_withhold_time(event->perf, ns);
	if (event->leads && leader->pmu != event->perf->pmu)
		perf_core_withhold_time(leader, ns);
}

/* This is 0 for BPF, which reads without the context's lock and without updating the times. */
static inline u64 uncore_time_since_good(const struct uncore_event *event)
{
	return perf_core_time_running(event->perf) - event->good_time;
}

static inline u64 uncore_time_waited(const struct uncore_event *event)
{
	return perf_core_time_enabled(event->perf) - perf_core_time_running(event->perf);
}

/* Whether the event is a sum that begins or ends now, and is scaled by its running time. */
static inline bool uncore_lag_matters(const struct uncore_event *event)
{
	return !event->only && event->count.uses != event->count.begun && !event->failed &&
	       (event->count.uses != event->active ||
		(uncore_time_waited(event) && !perf_core_is_in_cgroup(event->perf)));
}

/* hotplug.c */
extern struct uncore_server *uncore_servers;	/* by the id of the die */
int uncore_dies_create(void);
void uncore_dies_free(void);

/* notifiers.c */
int uncore_notifiers_register(void);
void uncore_notifiers_unregister(void);

/* idle.c, where the caller may sleep */
int uncore_idle_limit_get(struct uncore_event *event);
void uncore_idle_limit_put(struct uncore_event *event);
void uncore_idle_limit_move(struct uncore_server *server);

/* sleep.c */
void uncore_sleep(struct uncore_server *server);
void uncore_wake(struct uncore_server *server);

/* pmu.c */
int uncore_pmus_register(const struct uncore_catalogue *catalogue);
void uncore_pmus_update(void);
void uncore_pmus_unregister(void);

/* holders.c */
extern const struct attribute_group uncore_holders_group;

/* open.c and group.c */
int uncore_event_init(struct perf_event *perf);
int uncore_validate_group(struct uncore_event *event, struct uncore_event **member);

/* event.c */
int uncore_event_add(struct perf_event *perf, int flags);
void uncore_event_del(struct perf_event *perf, int flags);
void uncore_event_read(struct perf_event *perf);
void uncore_pmu_enable(struct pmu *pmu);
void uncore_pmu_start_txn(struct pmu *pmu, unsigned int flags);
int uncore_pmu_commit_txn(struct pmu *pmu);

/* lag.c, multiplex.c and watch.c, under the die's lock */
void uncore_apply_with_lag(struct uncore_server *server, u64 now);
void uncore_displace(struct uncore_event *event);
bool uncore_displace_rivals(struct uncore_event *event);
void uncore_restore_displaced(struct uncore_server *server);
bool uncore_find_partner(struct uncore_event *watcher);
void uncore_displace_watchers(struct uncore_event *partner);

/* failure.c: the first three under the die's lock */
void uncore_handle_faults(struct uncore_counting *counting);
void uncore_queue_failed(struct uncore_event *event);
void uncore_queue_event(struct uncore_event *event, struct hlist_head *list);
unsigned int uncore_fail_events(struct uncore_server *server, int cpu);
void uncore_fail_merged_elsewhere(const struct uncore_event *copy, struct uncore_pmu *pmu);
void uncore_fail_merged_with(struct uncore_pmu *pmu, const struct uncore_encoding *encoding);

/* partial.c */
int uncore_check_whole(struct perf_event *perf);
void uncore_withhold_rest(struct perf_event *perf, const struct uncore_encoding *encoding);

/* work.c */
void uncore_work_init(struct uncore_server *server);
void uncore_work_stop(struct uncore_server *server);
void uncore_do_work(struct uncore_server *server);
void uncore_end_events(struct uncore_server *server, int cpu, const char *why);

/* tick.c. Holds are taken and released on the event's CPU, with interrupts off. */
void uncore_tick_init(void);
void uncore_tick_stop(void);
void uncore_tick_hold(void);
void uncore_tick_release(void);

/* helper.c */
bool uncore_helper_init(struct perf_event *perf);
int uncore_helper_open(struct uncore_event *helper, struct uncore_server *server,
		       struct uncore_pmu *pmu, int cpu);
void uncore_helper_close(struct uncore_event *helper);

/* migrate.c */
void uncore_migrate_events(struct uncore_server *server, int from, int to);

#endif
