/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every use that uncore_pmu and ibs_nb make of the perf core's private state.
 * The core has no interface with which a PMU can end an event, say that it did
 * not count for a while, or keep it disabled through a migration.
 *
 * The compiler does not notice when the meaning of a field changes, so each
 * function says what it assumes. That was checked against the source of Linux
 * 5.10, 5.15, 6.1, 6.12 and 7.3, of Ubuntu's 6.8.0-31, and of AlmaLinux 8.10
 * (4.18.0-553.66.1), 9.6 (5.14.0-570.32.1) and 10.0 (6.12.0-55.24.1).
 */
#ifndef UNCORE_CORE_STATE_H
#define UNCORE_CORE_STATE_H

#include <linux/perf_event.h>

#ifdef HAVE_PERF_TIME_CTX
#define perf_core_time(event)	((event)->ctx->time.time)
#define perf_core_stamp(event)	((event)->ctx->time.stamp)
#else
#define perf_core_time(event)	((event)->ctx->time)
#define perf_core_stamp(event)	((event)->ctx->timestamp)
#endif

/* An event that is being opened, moved or closed is not in a context. */
static inline bool perf_core_is_installed(const struct perf_event *event)
{
	return READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT;
}

/*
 * A CPU that goes offline detaches its groups for good. A sibling that joins such
 * a leader corrupts the core's lists. Up to 6.1, a detached sibling still points
 * at its old leader, which may have been freed.
 */
static inline bool perf_core_is_detached(const struct perf_event *event)
{
	return !(READ_ONCE(event->attach_state) & PERF_ATTACH_GROUP);
}

/* Under the context's lock, or with interrupts off while the event is active. */
static inline struct perf_event *perf_core_leader(struct perf_event *event)
{
	return perf_core_is_detached(event) ? event : READ_ONCE(event->group_leader);
}

static inline bool perf_core_is_active(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

static inline bool perf_core_is_enabled(const struct perf_event *event)
{
	return READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE;
}

static inline bool perf_core_is_disabled(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_OFF;
}

static inline bool perf_core_is_closing(const struct perf_event *event)
{
	return READ_ONCE(event->state) < PERF_EVENT_STATE_ERROR;
}

static inline bool perf_core_is_in_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

/* The core updates these two before a read and when the event's state changes. */
static inline u64 perf_core_time_running(const struct perf_event *event)
{
	return event->total_time_running;
}

static inline u64 perf_core_time_enabled(const struct perf_event *event)
{
	return event->total_time_enabled;
}

/* In del: the time that the core is about to add, and that no reader has seen. */
static inline u64 perf_core_time_unreported(const struct perf_event *event)
{
	return perf_core_is_in_cgroup(event) ? 0 : perf_core_time(event) - event->tstamp;
}

/*
 * In pmu_enable, for an event of no cgroup that was just added or deleted: how long before
 * @clock the core's times say that this happened. Its stamps come from local_clock().
 */
static inline u64 perf_core_time_since_change(const struct perf_event *event, u64 clock)
{
	return perf_core_time_unreported(event) + max_t(s64, clock - perf_core_stamp(event), 0);
}

/*
 * Takes time in which an active event did not count out of its running time.
 * A negative @ns gives time. For del, read and pmu_enable, which the core calls
 * under the context's lock. BPF reads without that lock, and may withhold time
 * only on the event's own CPU.
 */
static inline void perf_core_withhold_time(struct perf_event *event, s64 ns)
{
	if (ns)
		event->total_time_running -= ns;
}

/*
 * Makes read() fail at once, whatever state the event is in. It needs no lock:
 * read() compares its buffer with read_size before it does anything else, and
 * the core writes that field only when the event's group changes.
 */
static inline void perf_core_refuse_reads(struct perf_event *event)
{
	WRITE_ONCE(event->read_size, U16_MAX);
}

/*
 * Has the core disable an active event as it schedules the event out. For add and
 * del alone, where event_sched_out() follows under the same hold of the lock and
 * takes the request. The field is a CPU number in 5.10 and RHEL 8, and a flag in
 * the others. Any positive value means the same in both.
 */
static inline void perf_core_disable_on_sched_out(struct perf_event *event)
{
	event->pending_disable = 1;
}

/* A user's read or ioctl holds this throughout. For an event that nobody else can move. */
static inline struct mutex *perf_core_context_mutex(struct perf_event *event)
{
	return &event->ctx->mutex;
}

/* Migration changes the state without the context's lock. */
static inline bool perf_core_change_state(struct perf_event *event, enum perf_event_state from,
					  enum perf_event_state to)
{
	return cmpxchg(&event->state, from, to) == from;
}

/*
 * The error state must not be set on an active event. For an enabled event of a
 * cgroup, the core would also have to update its count of those. The capability
 * keeps a leader from being enabled again.
 */
static inline void perf_core_end_locked(struct perf_event *event)
{
	perf_core_refuse_reads(event);
	event->event_caps |= PERF_EV_CAP_SIBLING;
	if (!perf_core_change_state(event, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR) &&
	    !perf_core_is_in_cgroup(event))
		perf_core_change_state(event, PERF_EVENT_STATE_INACTIVE, PERF_EVENT_STATE_ERROR);
}

/*
 * Ends an event that is not active, and its group's leader: read() returns
 * nothing from now on, and perf prints <not counted>. The core frees events
 * after an RCU grace period, so a read-side section is enough to call this.
 */
static inline void perf_core_end(struct perf_event *event)
{
	struct perf_event_context *ctx = READ_ONCE(event->ctx);
	unsigned long flags;

	if (!ctx)
		return;
	raw_spin_lock_irqsave(&ctx->lock, flags);
	if (event->ctx == ctx && !perf_core_is_closing(event)) {
		if (perf_core_is_installed(event) || perf_core_is_disabled(event))
			perf_core_end_locked(event);
		if (perf_core_is_installed(event))
			perf_core_end_locked(perf_core_leader(event));
	}
	raw_spin_unlock_irqrestore(&ctx->lock, flags);
}

/*
 * perf_pmu_migrate_context() enables each disabled event that it moves, but
 * leaves the error state alone. No user sees an event that is parked only within
 * the migration, which holds both contexts' mutexes.
 */
static inline bool perf_core_park(struct perf_event *event)
{
	return perf_core_change_state(event, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
}

static inline void perf_core_unpark(struct perf_event *event)
{
	perf_core_change_state(event, PERF_EVENT_STATE_ERROR, PERF_EVENT_STATE_OFF);
}

/*
 * For an overflow handler. hw.interrupts counts the samples since the last tick,
 * and is all ones when the core is about to hold the event back until the next.
 */
static inline bool perf_core_is_first_of_tick(const struct perf_event *event)
{
	return event->hw.interrupts == 1;
}

static inline bool perf_core_is_throttling(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/* For an overflow handler too, where perf_event_period() cannot be called since it sleeps. */
static inline void perf_core_double_period(struct perf_event *event, u64 limit)
{
	if (event->hw.sample_period < limit)
		event->hw.sample_period *= 2;
}

#endif
