/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs and their events, as the perf core sees them. */
#ifndef UNCORE_PERF_H
#define UNCORE_PERF_H

#include "sysfs/sysfs.h"

enum uncore_phase {
	UNCORE_IDLE,
	UNCORE_ENTERING,
	UNCORE_COUNTING,
	UNCORE_LEAVING,
};

struct uncore_event {
	struct perf_event *perf;
	struct uncore_die *die;
	struct list_head node;
	struct hlist_node pending_node;
	pid_t pid;
	char comm[TASK_COMM_LEN];

	struct uncore_encoding encoding;
	enum uncore_phase phase;
	bool failed;
	bool spread, spread_to_dies;	/* its failure has reached the events that go with it */
	bool parked;			/* disabled, and on its way to another CPU */
	u64 baseline;			/* the sum of its counters when it was last updated */
	u64 read_at;			/* when a user last read it */
	u64 left_at;			/* when it last stopped counting */
	u64 good_time, good_leader_time;	/* the running times that went with that */

	/* Request after request, each on all boxes. Only the first nr_summed are added up. */
	struct uncore_counter **counters;
	unsigned int nr_counters;
	unsigned int nr_summed;
	unsigned int nr_boxes;
	struct uncore_box *boxes[];
};

/*
 * No event is freed while this is held, so a die's list can be walked in
 * sleeping context. Opening may hold a context mutex and cannot take it: it
 * appends under the die's lock alone.
 */
extern struct mutex uncore_events_mutex;

#define uncore_for_each_event(die, event) \
	list_for_each_entry_rcu(event, &(die)->events, node, lockdep_is_held(&uncore_events_mutex))

static inline bool uncore_event_covers(const struct uncore_event *event,
				       const struct uncore_box *box)
{
	return event->nr_boxes == 1 ? event->boxes[0] == box :
				      event->boxes[0]->type == box->type && event->die == box->die;
}

/* An event that is still being opened has no context yet. */
static inline bool uncore_is_installed(const struct uncore_event *event)
{
	return READ_ONCE(event->perf->attach_state) & PERF_ATTACH_CONTEXT;
}

/* open.c, group.c and event.c */
int uncore_event_init(struct perf_event *perf);
int uncore_validate_group(struct uncore_event *event);
int uncore_event_add(struct perf_event *perf, int flags);
void uncore_event_del(struct perf_event *perf, int flags);
void uncore_event_read(struct perf_event *perf);
void uncore_pmu_enable(struct pmu *pmu);

/* failure.c */
void uncore_failure_prepare(struct uncore_die *die);
void uncore_failure_notify(struct uncore_die *die);
void uncore_fail_events(struct uncore_die *die, int cpu, const char *why);
bool uncore_event_switch_state(struct perf_event *perf, enum perf_event_state from,
			       enum perf_event_state to);
void uncore_failure_flush(void);

/* notifiers.c */
int uncore_notifiers_register(void);
void uncore_notifiers_unregister(void);

/* hotplug.c */
int uncore_dies_create(void);
void uncore_dies_free(void);

/* pmu.c */
int uncore_pmus_register(const struct uncore_catalogue *catalogue);
void uncore_pmus_update(void);
void uncore_pmus_unregister(void);

/* holders.c */
extern const struct attribute_group uncore_holders_group;

#endif
