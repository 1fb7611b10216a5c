// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ends events whose count can no longer be trusted, so that read() returns
 * nothing and perf prints <not counted>. Faults are found under locks where
 * nothing may sleep, wake or print. An interrupt then ends the events that are
 * stopped, and a work item stops the others.
 */
#include <linux/workqueue.h>

#include "perf.h"

void uncore_failure_notify(struct uncore_die *die)
{
	irq_work_queue(&die->failure_work);
}

static void note_fault(struct uncore_box *box, const char *fault)
{
	box->faults++;
	box->unreported_fault = box->unreported_fault ?: fault;
	uncore_failure_notify(box->die);
}

void uncore_counter_fail(struct uncore_counter *counter, const char *fault)
{
	if (!counter->failed)
		note_fault(counter->box, fault);
	counter->failed = true;
}

void uncore_box_fail(struct uncore_box *box, const char *fault)
{
	struct uncore_counter *counter;
	u64 left;

	uncore_for_each_counter(box, box->held, left, counter)
		uncore_counter_fail(counter, fault);
	box->armed = false;
}

/* Between two states in which the core leaves an event alone. A user may be enabling it. */
bool uncore_event_switch_state(struct perf_event *perf, enum perf_event_state from,
			       enum perf_event_state to)
{
	return cmpxchg(&perf->state, from, to) == from;
}

/*
 * NULL if the leader is another PMU's, since that one can be freed at any time.
 * Up to 6.1, an event that has left its group still points at the old leader.
 */
static struct uncore_event *leader_of(struct uncore_event *event)
{
	struct perf_event *perf = event->perf, *leader = perf;
	struct uncore_event *ours;

	rcu_read_lock();
	if (READ_ONCE(perf->attach_state) & PERF_ATTACH_GROUP)
		leader = READ_ONCE(perf->group_leader);
	ours = leader->pmu == perf->pmu ? leader->pmu_private : NULL;
	rcu_read_unlock();
	return ours;
}

static struct uncore_pmu *pmu_of(const struct uncore_event *event)
{
	return to_uncore_pmu(event->perf->pmu);
}

/*
 * perf opens a name on each box PMU that has it, and prints the total of those
 * that it can read as if it were whole. So a process's events that differ only
 * in their box are parts of one figure.
 */
static bool same_figure(const struct uncore_event *a, const struct uncore_event *b)
{
	return a->pid == b->pid &&
	       uncore_requests_equal(a->encoding.requests, b->encoding.requests) &&
	       pmu_of(a)->type == pmu_of(b)->type &&
	       pmu_of(a)->id != UNCORE_ALL_BOXES && pmu_of(b)->id != UNCORE_ALL_BOXES;
}

static void fail_figure(struct uncore_event *event)
{
	struct uncore_event *other;

	event->spread = true;
	list_for_each_entry(other, &event->die->events, node) {
		if (same_figure(event, other)) {
			WRITE_ONCE(other->failed, true);
			other->spread = true;
		}
	}
}

/* A group counts as one, so it fails as one. Returns whether others may have to follow. */
static bool spread_failure(struct uncore_event *event)
{
	struct uncore_event *leader = leader_of(event) ?: event;
	bool failed = event->failed || leader->failed;
	unsigned int i;

	for (i = 0; !failed && event->phase != UNCORE_IDLE && i < event->nr_counters; i++)
		failed = event->counters[i]->failed;
	if (!failed)
		return false;

	WRITE_ONCE(event->failed, true);
	uncore_event_switch_state(event->perf, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
	if (event->spread && leader->failed)
		return false;
	WRITE_ONCE(leader->failed, true);
	if (!event->spread)
		fail_figure(event);
	return true;
}

/* Ends those that are disabled. It cannot sleep, and so has to leave the rest. */
static void spread_failures(struct uncore_die *die)
{
	unsigned long flags = uncore_lock(die);
	struct uncore_event *event;
	bool again;

	do {
		again = false;
		list_for_each_entry(event, &die->events, node)
			again |= spread_failure(event);
	} while (again);
	uncore_unlock(die, flags);
}

/* perf drops a PMU that fails on any die, but a PMU may lack the die of the fault. */
static void fail_on_other_dies(struct uncore_event *event)
{
	struct uncore_type *type = pmu_of(event)->type;
	struct uncore_event *other;
	struct uncore_die *die;

	event->spread_to_dies = true;
	if (uncore_list_boxes(event->die, type, UNCORE_ALL_BOXES, NULL) == type->nr_ids)
		return;
	uncore_for_each_die(die)
		uncore_for_each_event(die, other)
			if (same_figure(event, other) &&
			    !uncore_pmu_covers(pmu_of(other), event->die))
				WRITE_ONCE(other->failed, true);
	cond_resched();
}

/* The events mutex keeps the event from migrating, so its context stays the same. */
static void retire(struct uncore_event *event)
{
	struct perf_event *perf = event->perf;

	if (READ_ONCE(perf->state) <= PERF_EVENT_STATE_ERROR)
		return;

	if (leader_of(event)) {
		perf_event_disable(perf);
		uncore_event_switch_state(perf, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
	} else if (READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE) {
		/* The group is read through its leader. With add refusing, its time stops. */
		perf_event_disable(perf);
		perf_event_enable(perf);
	}
}

static void retire_failed(void)
{
	struct uncore_event *event;
	struct uncore_die *die;

	uncore_for_each_die(die) {
		spread_failures(die);
		uncore_for_each_event(die, event)
			if (event->failed && !event->spread_to_dies)
				fail_on_other_dies(event);
	}

	uncore_for_each_die(die) {
		spread_failures(die);
		uncore_for_each_event(die, event)
			if (event->failed && uncore_is_installed(event))
				retire(event);
	}
}

/* Fails the events that @cpu serves, or all of the die's if @cpu is -1. */
void uncore_fail_events(struct uncore_die *die, int cpu, const char *why)
{
	struct uncore_event *event;
	unsigned int nr = 0;

	uncore_for_each_event(die, event) {
		/* One that is being closed stayed behind, and must not take others with it. */
		if (READ_ONCE(event->perf->state) < PERF_EVENT_STATE_ERROR)
			continue;
		if (!event->failed && (cpu < 0 || event->perf->cpu == cpu)) {
			WRITE_ONCE(event->failed, true);
			nr++;
		}
	}
	if (nr)
		uncore_report_fault("die %u: %s; events ended: %u", die->id, why, nr);
	retire_failed();
}

static void report_faults(struct uncore_die *die)
{
	struct uncore_box *box;
	unsigned long key;

	xa_for_each(&die->boxes, key, box) {
		const char *fault = xchg(&box->unreported_fault, NULL);
		char name[UNCORE_NAME_SIZE];

		if (!fault)
			continue;
		uncore_box_name(box->type, box->id, name);
		uncore_report_fault("%s die %u: %s; its events are ended", name, die->id, fault);
	}
}

static void handle_failures(struct work_struct *work)
{
	struct uncore_die *die;

	mutex_lock(&uncore_events_mutex);
	retire_failed();
	uncore_for_each_die(die)
		if (READ_ONCE(die->probed))
			report_faults(die);
	mutex_unlock(&uncore_events_mutex);
}

static DECLARE_WORK(failure_work, handle_failures);

/* This comes before the call that stopped an event returns, and so before the last read. */
static void failure_interrupt(struct irq_work *work)
{
	spread_failures(container_of(work, struct uncore_die, failure_work));
	queue_work(system_highpri_wq, &failure_work);
}

void uncore_failure_prepare(struct uncore_die *die)
{
#ifdef IRQ_WORK_INIT_HARD
	die->failure_work = IRQ_WORK_INIT_HARD(failure_interrupt);
#else
	init_irq_work(&die->failure_work, failure_interrupt);
#endif
}

/* For when nothing can fail any more. */
void uncore_failure_flush(void)
{
	struct uncore_die *die;

	uncore_for_each_die(die)
		irq_work_sync(&die->failure_work);
	cancel_work_sync(&failure_work);
}
