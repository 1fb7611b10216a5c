// SPDX-License-Identifier: GPL-2.0-only
/*
 * An open event's callbacks. add and del only record what is wanted. The core
 * calls pmu_enable before it lets go of the context, and that does the work.
 */
#include "perf.h"

DEFINE_PER_CPU(bool, uncore_locking);
/* The events that this CPU has added or deleted since pmu_enable. All are of its own die. */
static DEFINE_PER_CPU(struct hlist_head, pending_events);

enum occasion {
	STARTING,
	SAMPLING,
	STOPPING,
};

/*
 * No count is given out unless its registers were checked lately. Agents read at
 * a steady pace, so the poll can do that just before, and end the event in time.
 * A fault that the read itself finds shows only in the running time.
 */
static __always_inline bool sum_counters(struct uncore_event *event, u64 now,
					 enum occasion occasion, u64 *sum)
{
	bool shows_time = event->perf->attr.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING;
	u64 next_read = now + (now - event->read_at);
	unsigned int i;

	*sum = 0;
	for (i = 0; i < event->nr_counters; i++) {
		struct uncore_counter *counter = event->counters[i];

		if (i < event->nr_summed) {
			uncore_counter_read(counter, now);
			*sum += counter->total;
		}
		if (occasion == STARTING && !shows_time)
			counter->read_blindly = true;
		if (occasion == SAMPLING)
			counter->next_read = next_read;
		if (counter->slot != UNCORE_NOWHERE &&
		    (occasion == STOPPING || unlikely(now > counter->trusted_until)))
			uncore_counter_verify(counter, now);
		if (counter->failed)
			return false;
	}
	return true;
}

/*
 * Only a work item can put a failed event in the error state. Until then its
 * count stands still, so its running time must too: a reader would otherwise
 * take a short count for a whole one.
 */
static void take_back_time(struct uncore_event *event)
{
	event->perf->group_leader->total_time_running = event->good_leader_time;
	event->perf->total_time_running = event->good_time;
}

static __always_inline void update_count(struct uncore_event *event, u64 now,
					 enum occasion occasion)
{
	struct perf_event *perf = event->perf;
	u64 sum;

	if (!event->failed && sum_counters(event, now, occasion, &sum)) {
		local64_add(sum - event->baseline, &perf->count);
		event->baseline = sum;
		event->good_time = perf->total_time_running;
		event->good_leader_time = perf->group_leader->total_time_running;
		return;
	}

	/* Each stop is a chance to end it at once. */
	if (!event->failed || occasion == STOPPING) {
		WRITE_ONCE(event->failed, true);
		uncore_failure_notify(event->die);
	}
	take_back_time(event);
}

static inline void unuse_counters(struct uncore_event *event, unsigned int nr)
{
	while (nr--)
		uncore_counter_unuse(event->counters[nr]);
}

static void put_counters(struct uncore_event *event, unsigned int nr)
{
	while (nr--)
		uncore_counter_put(event->counters[nr]);
}

static bool get_counters(struct uncore_event *event)
{
	const struct uncore_request *request = event->encoding.requests;
	unsigned int i, nr = 0;

	for (; nr < event->nr_counters; request++) {
		for (i = 0; i < event->nr_boxes; i++, nr++) {
			event->counters[nr] = uncore_counter_get(event->boxes[i], request);
			if (!event->counters[nr]) {
				unuse_counters(event, nr);
				put_counters(event, nr);
				return false;
			}
		}
	}
	return true;
}

static bool reuse_counters(struct uncore_event *event)
{
	unsigned int nr;

	for (nr = 0; nr < event->nr_counters; nr++) {
		if (!uncore_counter_use(event->counters[nr])) {
			unuse_counters(event, nr);
			return false;
		}
	}
	return true;
}

static void enter_phase(struct uncore_event *event, enum uncore_phase phase)
{
	event->phase = phase;
	if (hlist_unhashed(&event->pending_node))
		hlist_add_head(&event->pending_node, this_cpu_ptr(&pending_events));
}

int uncore_event_add(struct perf_event *perf, int mode)
{
	struct uncore_event *event = perf->pmu_private;
	unsigned long flags = uncore_lock(event->die);
	int error = 0;

	if (event->failed) {
		/* It was enabled again. Under another PMU's leader, it can only be refused. */
		if (perf->group_leader->pmu == perf->pmu)
			uncore_failure_notify(event->die);
		take_back_time(event);
		error = -EIO;
	} else if (event->phase == UNCORE_LEAVING && reuse_counters(event)) {
		enter_phase(event, UNCORE_COUNTING);
	} else if (event->phase == UNCORE_IDLE && get_counters(event)) {
		enter_phase(event, UNCORE_ENTERING);
	} else {
		error = -EAGAIN;
	}

	uncore_unlock(event->die, flags);
	return error;
}

void uncore_event_del(struct perf_event *perf, int mode)
{
	struct uncore_event *event = perf->pmu_private;
	unsigned long flags = uncore_lock(event->die);

	unuse_counters(event, event->nr_counters);
	if (event->phase == UNCORE_ENTERING) {
		put_counters(event, event->nr_counters);
		enter_phase(event, UNCORE_IDLE);
	} else {
		enter_phase(event, UNCORE_LEAVING);
	}
	uncore_unlock(event->die, flags);
}

/* A counter that fails here stays failed, and the next update sees that. */
static void enter(struct uncore_event *event, u64 now)
{
	sum_counters(event, now, STARTING, &event->baseline);
	event->read_at = now;
	event->phase = UNCORE_COUNTING;
}

static void leave(struct uncore_event *event, u64 now)
{
	update_count(event, now, STOPPING);
	put_counters(event, event->nr_counters);
	event->left_at = now;
	event->phase = UNCORE_IDLE;
}

/*
 * The core ends one turn and begins the next at the same instant. Each box
 * therefore stops and starts its counters in one go: with all boxes stopped
 * first, a sum would miss a part of every turn that its running time includes.
 */
void uncore_pmu_enable(struct pmu *pmu)
{
	struct hlist_head *pending = this_cpu_ptr(&pending_events);
	struct uncore_event *event;
	struct hlist_node *next;
	struct uncore_die *die;
	unsigned long flags;
	unsigned int i;
	u64 now;

	if (hlist_empty(pending))
		return;

	die = hlist_entry(pending->first, struct uncore_event, pending_node)->die;
	flags = uncore_lock(die);
	now = ktime_get_mono_fast_ns();

	hlist_for_each_entry(event, pending, pending_node)
		if (event->phase == UNCORE_ENTERING)
			enter(event, now);

	hlist_for_each_entry(event, pending, pending_node)
		for (i = 0; i < event->nr_boxes; i++)
			if (event->boxes[i]->wanted != event->boxes[i]->running)
				uncore_box_apply(event->boxes[i], now);

	hlist_for_each_entry_safe(event, next, pending, pending_node) {
		if (event->phase == UNCORE_LEAVING)
			leave(event, now);
		hlist_del_init(&event->pending_node);
	}
	uncore_unlock(die, flags);
}

static void sample(struct uncore_event *event)
{
	u64 now = ktime_get_mono_fast_ns();

	if (event->phase != UNCORE_COUNTING)
		return;
	update_count(event, now, SAMPLING);
	event->read_at = now;
}

/* BPF can call this from an NMI, or from inside the driver. It gets the last count then. */
void uncore_event_read(struct perf_event *perf)
{
	struct uncore_event *event = perf->pmu_private;
	struct uncore_die *die = event->die;
	unsigned long flags;

	if (this_cpu_read(uncore_locking))
		return;

	if (!in_nmi()) {
		flags = uncore_lock(die);
		sample(event);
		uncore_unlock(die, flags);
	} else if (!event->boxes[0]->type->uses_pci && raw_spin_trylock(&die->lock)) {
		sample(event);
		raw_spin_unlock(&die->lock);
	}
}
