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

/* Between two states in which the core leaves an event alone. */
bool uncore_event_switch_state(struct perf_event *perf, enum perf_event_state from,
			       enum perf_event_state to)
{
	bool switched;

	lockdep_assert_held(&uncore_events_mutex);
	mutex_lock(&perf->ctx->mutex);
	switched = perf->state == from;
	if (switched)
		WRITE_ONCE(perf->state, to);
	mutex_unlock(&perf->ctx->mutex);
	return switched;
}

/* NULL if the leader is another PMU's. That one can be freed at any time. */
static struct uncore_event *leader_of(struct uncore_event *event)
{
	struct uncore_event *ours = NULL;
	struct perf_event *leader;

	rcu_read_lock();
	leader = READ_ONCE(event->perf->group_leader);
	if (leader->pmu == event->perf->pmu)
		ours = leader->pmu_private;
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

static void retire(struct uncore_event *event)
{
	struct perf_event *perf = event->perf;

	if (leader_of(event)) {
		perf_event_disable(perf);
		uncore_event_switch_state(perf, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
	} else if (READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE) {
		/* The group is read through its leader. With add refusing, its time stops. */
		perf_event_disable(perf);
		perf_event_enable(perf);
	}
}

/* A group counts as one, so it fails as one. */
static void retire_failed(struct uncore_die *die)
{
	struct uncore_event *event, *leader;

	uncore_for_each_event(die, event) {
		leader = uncore_is_installed(event) && has_failed(event) ? leader_of(event) : NULL;
		if (leader)
			WRITE_ONCE(leader->failed, true);
	}

	uncore_for_each_event(die, event) {
		if (!uncore_is_installed(event))
			continue;
		leader = leader_of(event);
		if (leader && leader->failed)
			WRITE_ONCE(event->failed, true);
		if (event->failed)
			retire(event);
	}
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
	retire_failed(die);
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
	uncore_for_each_die(die)
		retire_failed(die);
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
