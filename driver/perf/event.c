// SPDX-License-Identifier: GPL-2.0-only
/*
 * An open event's callbacks. The core deletes and adds all of a PMU's events to
 * change one, so del gives up no counter until another event needs it, and the
 * add that usually follows costs nothing. The core calls pmu_enable before it
 * lets go of the context, and that makes the hardware follow.
 */
#include "perf.h"

/* The server whose events this CPU has added or deleted since pmu_enable. */
static DEFINE_PER_CPU(struct uncore_server *, unsettled);
/* An event of the group that the core is adding or reading has failed. */
static DEFINE_PER_CPU(bool, txn_failed);

void uncore_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	__this_cpu_write(txn_failed, false);
}

/* The core takes a group off again, or fails its read with this error. */
int uncore_pmu_commit_txn(struct pmu *pmu)
{
	return __this_cpu_read(txn_failed) ? -EIO : 0;
}

static noinline void release_leaving(struct uncore_server *server)
{
	struct uncore_event *event;

	server->some_leaving = false;
	hlist_for_each_entry(event, &server->pending, pending_node) {
		if (event->active || !event->count.uses)
			continue;
		uncore_count_unuse(&event->count);
		if (!event->count.begun)
			uncore_count_put(&event->count);
	}
}

static inline bool take_counters(struct uncore_event *event)
{
	struct uncore_count *count = &event->count;

	if (uncore_count_use(count))
		return true;
	if (event->server->some_leaving) {
		release_leaving(event->server);
		if (uncore_count_use(count))
			return true;
	}
	return uncore_displace_rivals(event) && uncore_count_use(count);
}

/*
 * After a refusal the core skips all groups that follow. A failed group is
 * therefore let on, and disabled as the failed transaction takes it off again.
 */
static noinline void add_failed(struct uncore_event *event)
{
	perf_core_disable_on_sched_out(perf_core_leader(event->perf));
	__this_cpu_write(txn_failed, true);
}

int uncore_event_add(struct perf_event *perf, int mode)
{
	struct uncore_event *event = perf->pmu_private;
	struct uncore_server *server = event->server;
	unsigned long flags = uncore_lock(server->die);
	bool fits = true;

	__this_cpu_write(unsettled, server);
	if (unlikely(event->on_schedule))
		event->on_schedule(event, true);
	else if (unlikely(event->failed))
		add_failed(event);
	else if (unlikely(server->asleep) ||
		 (unlikely(event->seeks_partner) && !uncore_find_partner(event)))
		fits = false;
	else if (event->count.uses && event->count.begun)
		hlist_del_init(&event->pending_node);
	else if (event->count.uses || take_counters(event))
		uncore_add_pending(event);
	else
		fits = false;
	event->active = fits;

	uncore_unlock(server->die, flags);
	if (unlikely(event->sampled) && fits)
		uncore_tick_hold();
	return fits ? 0 : -EAGAIN;
}

/* Under another PMU's leader the event stays enabled, so that its add can stop that leader. */
static noinline void del_failed(struct uncore_event *event)
{
	if (perf_core_leader(event->perf)->pmu == event->perf->pmu)
		perf_core_disable_on_sched_out(event->perf);
	uncore_queue_failed(event);
}

/* The core learns only now that the event lost its counters. */
static noinline void del_displaced(struct uncore_event *event)
{
	uncore_withhold_time(event, min(ktime_get_mono_fast_ns() - event->displaced_at,
					perf_core_time_unreported(event->perf)));
	event->displaced_at = 0;
	hlist_del_init(&event->work_node);
}

void uncore_event_del(struct perf_event *perf, int mode)
{
	struct uncore_event *event = perf->pmu_private;
	struct uncore_server *server = event->server;
	unsigned long flags = uncore_lock(server->die);

	__this_cpu_write(unsettled, server);
	event->active = false;
	if (event->count.holds) {
		server->some_leaving = true;
		uncore_add_pending(event);
	}
	if (unlikely(event->on_schedule))
		event->on_schedule(event, false);
	else if (unlikely(event->failed))
		del_failed(event);
	else if (unlikely(event->displaced_at))
		del_displaced(event);
	else if (unlikely(server->asleep))
		hlist_del_init(&event->work_node);
	uncore_unlock(server->die, flags);
	if (unlikely(event->sampled))
		uncore_tick_release();
}

static inline void credit(struct uncore_event *event, u64 increase)
{
	local64_add(increase, &event->perf->count);
	event->good_time = perf_core_time_running(event->perf);
}

static inline void begin(struct uncore_event *event, u64 now)
{
	uncore_count_begin(&event->count, now);
	event->good_time = perf_core_time_running(event->perf);
}

static void leave(struct uncore_event *event, u64 now)
{
	struct uncore_count *count = &event->count;
	u64 increase;

	if (count->begun && !event->failed && uncore_count_end(count, now, &increase))
		credit(event, increase);
	/* A fault is traced to the events that hold the failed accumulator. */
	if (unlikely(event->server->counting.faulted))
		uncore_handle_faults(&event->server->counting);
	uncore_count_put(count);
	event->left_at = now;

	if (unlikely(event->active) && !event->failed) {
		event->displaced_at = now - event->lag;
		uncore_queue_event(event, &event->server->to_reschedule);
	}
	event->lag = 0;
}

static inline void settle(struct uncore_server *server)
{
	u64 now = ktime_get_mono_fast_ns();
	struct uncore_event *event;
	bool multiplexed = false;
	struct hlist_node *next;

	server->some_leaving = false;
	hlist_for_each_entry(event, &server->pending, pending_node) {
		if (event->active || !event->count.uses)
			continue;
		uncore_count_unuse(&event->count);
		if (unlikely(event->watched))
			uncore_displace_watchers(event);
	}
	if (unlikely(server->some_displaced))
		uncore_restore_displaced(server);

	hlist_for_each_entry(event, &server->pending, pending_node) {
		if (event->count.uses != event->count.begun)
			uncore_count_want_reading(&event->count);
		multiplexed |= uncore_lag_matters(event);
	}

	if (multiplexed)
		uncore_apply_with_lag(server, now);
	else
		uncore_apply(&server->counting, now);

	hlist_for_each_entry_safe(event, next, &server->pending, pending_node) {
		if (event->count.uses && !event->count.begun)
			begin(event, now);
		else if (event->count.holds && !event->count.uses)
			leave(event, now);
		INIT_HLIST_NODE(&event->pending_node);
	}
	INIT_HLIST_HEAD(&server->pending);

	if (unlikely(server->counting.faulted))
		uncore_handle_faults(&server->counting);
}

void uncore_pmu_enable(struct pmu *pmu)
{
	struct uncore_server *server = __this_cpu_read(unsettled);
	unsigned long flags;
	bool poll_moved;

	if (!server)
		return;
	__this_cpu_write(unsettled, NULL);

	flags = uncore_lock(server->die);
	if (!hlist_empty(&server->pending) || server->counting.changed)
		settle(server);
	poll_moved = server->counting.poll_moved;
	server->counting.poll_moved = false;
	uncore_unlock(server->die, flags);

	if (poll_moved)
		uncore_poll_set_timer(&server->counting);
}

/* A displaced event is active for the core until the work item has run. */
static noinline void sample_displaced(struct uncore_event *event)
{
	u64 now = ktime_get_mono_fast_ns();

	uncore_withhold_time(event,
			     min(now - event->displaced_at, uncore_time_since_good(event)));
	event->displaced_at = now;
	event->good_time = perf_core_time_running(event->perf);
}

/*
 * Only a read of a group can fail once it has come this far. Any other returns
 * the last good count, so it gets the running time that went with that.
 */
static noinline void sample_failed(struct uncore_event *event)
{
	uncore_withhold_time(event, uncore_time_since_good(event));
	__this_cpu_write(txn_failed, true);
}

static __always_inline void sample(struct uncore_event *event)
{
	struct uncore_counting *counting = &event->server->counting;
	u64 increase;

	if (likely(!event->failed && event->count.begun) &&
	    uncore_count_sample(&event->count, ktime_get_mono_fast_ns(), &increase))
		credit(event, increase);
	if (unlikely(counting->faulted))
		uncore_handle_faults(counting);
	if (unlikely(event->failed) && event->active)
		sample_failed(event);
	else if (unlikely(event->displaced_at))
		sample_displaced(event);
}

/* BPF can call this from an NMI, or from inside the driver. It gets the last count then. */
void uncore_event_read(struct perf_event *perf)
{
	struct uncore_event *event = perf->pmu_private;
	struct uncore_die *die = event->server->die;
	unsigned long flags;

	if (this_cpu_read(uncore_locking))
		return;

	if (!in_nmi()) {
		flags = uncore_lock(die);
		sample(event);
		uncore_unlock(die, flags);
	} else if (!uncore_pmu_of_event(event)->type->uses_pci && raw_spin_trylock(&die->lock)) {
		__this_cpu_write(uncore_locking, true);
		sample(event);
		__this_cpu_write(uncore_locking, false);
		raw_spin_unlock(&die->lock);
	}
}
