// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ends events whose count can no longer be trusted, so that read() returns
 * nothing and perf prints <not counted>. Faults are found under locks where
 * nothing may sleep, wake or print, and a work item does the rest.
 */
#include <linux/irq_work.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>

#include "uncore.h"

static struct irq_work failure_irq_work;

void uncore_failure_notify(void)
{
	irq_work_queue(&failure_irq_work);
}

static void note_fault(struct uncore_box *box, const char *fault)
{
	box->faults++;
	box->unreported_fault = box->unreported_fault ?: fault;
	uncore_failure_notify();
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

/* Another PMU's leader can be freed at any time. */
static bool leader_is_ours(struct perf_event *perf)
{
	bool ours;

	rcu_read_lock();
	ours = READ_ONCE(perf->group_leader)->pmu == perf->pmu;
	rcu_read_unlock();
	return ours;
}

static bool has_failed(struct uncore_event *event)
{
	unsigned long flags = uncore_lock(event->die);
	unsigned int i;

	for (i = 0; event->phase != UNCORE_IDLE && i < event->nr_counters; i++)
		event->failed |= event->counters[i]->failed;
	uncore_unlock(event->die, flags);
	return event->failed;
}

/* The events mutex keeps the event from migrating, so its context stays the same. */
static void retire(struct uncore_event *event)
{
	struct perf_event *perf = event->perf;

	if (READ_ONCE(perf->state) <= PERF_EVENT_STATE_ERROR)
		return;

	if (leader_is_ours(perf)) {
		perf_event_disable(perf);
		mutex_lock(&perf->ctx->mutex);
		uncore_event_switch_state(perf, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
		mutex_unlock(&perf->ctx->mutex);
	} else if (READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE) {
		/* The group is read through its leader. With add refusing, its time stops. */
		perf_event_disable(perf);
		perf_event_enable(perf);
	}
}

/*
 * perf opens a name on each box PMU that has it, and prints the total of those
 * that it can read as if it were whole. So a process's events that differ only
 * in their box are parts of one figure.
 */
static bool same_figure(struct uncore_event *a, struct uncore_event *b)
{
	struct uncore_pmu *of_a = to_uncore_pmu(a->perf->pmu), *of_b = to_uncore_pmu(b->perf->pmu);

	return a->pid == b->pid && of_a != of_b && of_a->type == of_b->type &&
	       of_a->id != UNCORE_ALL_BOXES && of_b->id != UNCORE_ALL_BOXES &&
	       uncore_requests_equal(a->encoding.requests, b->encoding.requests);
}

/* A group counts as one, so it fails as one. */
static bool same_group(struct uncore_event *a, struct uncore_event *b)
{
	return READ_ONCE(a->perf->group_leader) == READ_ONCE(b->perf->group_leader);
}

static void spread_failure(struct uncore_event *event)
{
	struct uncore_event *other;
	struct uncore_die *die;

	event->spread = true;
	uncore_for_each_die(die) {
		uncore_for_each_event(die, other) {
			if (other->failed)
				continue;
			/* perf drops a PMU that fails on any die, but some PMUs lack that die. */
			if (same_group(event, other) ||
			    (same_figure(event, other) &&
			     (die == event->die ||
			      !uncore_pmu_covers(to_uncore_pmu(other->perf->pmu), event->die))))
				WRITE_ONCE(other->failed, true);
		}
	}
	cond_resched();
}

static void retire_failed(void)
{
	struct uncore_event *event;
	struct uncore_die *die;
	bool again;

	do {
		again = false;
		uncore_for_each_die(die) {
			uncore_for_each_event(die, event) {
				if (event->spread || !has_failed(event))
					continue;
				spread_failure(event);
				again = true;
			}
		}
	} while (again);

	uncore_for_each_die(die)
		uncore_for_each_event(die, event)
			if (event->failed && uncore_is_installed(event))
				retire(event);
}

/* Fails the events that @cpu serves, or all of the die's if @cpu is -1. */
void uncore_fail_events(struct uncore_die *die, int cpu, const char *why)
{
	struct uncore_event *event;
	unsigned int nr = 0;

	uncore_for_each_event(die, event) {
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
		char name[40];

		if (!fault)
			continue;
		uncore_box_name(box->type, box->id, name, sizeof(name));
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

/* At high priority it usually comes before the read that follows a stop. */
static void queue_failure_work(struct irq_work *work)
{
	queue_work(system_highpri_wq, &failure_work);
}

/* Sleep may reset the boxes, and nothing polls them meanwhile. */
static int power_changes(struct notifier_block *block, unsigned long action, void *unused)
{
	struct uncore_die *die;

	mutex_lock(&uncore_events_mutex);
	uncore_for_each_die(die)
		uncore_fail_events(die, -1, "the machine was suspended");
	mutex_unlock(&uncore_events_mutex);
	return NOTIFY_OK;
}

static void forget_function(struct uncore_box *box, struct pci_dev *pci)
{
	unsigned long flags;

	if (box->io.pci != pci && box->filter_io.pci != pci)
		return;

	flags = uncore_lock(box->die);
	if (box->running)
		uncore_box_rest(box);
	box->io.removed = true;
	box->filter_io.removed = true;
	if (box->state == UNCORE_BOX_WORKS) {
		box->flaw = "its PCI function was removed";
		box->state = UNCORE_BOX_BROKEN;
		uncore_box_fail(box, box->flaw);
	}
	uncore_unlock(box->die, flags);
}

/* The functions are looked up and not bound, because some belong to other drivers. */
static int pci_changes(struct notifier_block *block, unsigned long action, void *device)
{
	struct uncore_die *die;
	struct uncore_box *box;
	unsigned long key;

	if (action != BUS_NOTIFY_DEL_DEVICE)
		return NOTIFY_DONE;

	uncore_for_each_die(die)
		xa_for_each(&die->boxes, key, box)
			forget_function(box, to_pci_dev((struct device *)device));
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_changes };
static struct notifier_block pci_notifier = { .notifier_call = pci_changes };

int uncore_failure_init(void)
{
	int error;

	init_irq_work(&failure_irq_work, queue_failure_work);
	error = register_pm_notifier(&power_notifier);
	if (error)
		return error;
	error = bus_register_notifier(&pci_bus_type, &pci_notifier);
	if (error)
		unregister_pm_notifier(&power_notifier);
	return error;
}

void uncore_failure_exit(void)
{
	bus_unregister_notifier(&pci_bus_type, &pci_notifier);
	unregister_pm_notifier(&power_notifier);
	irq_work_sync(&failure_irq_work);
	cancel_work_sync(&failure_work);
}
