// SPDX-License-Identifier: GPL-2.0-only
/*
 * What cannot be done under the die's lock: having the core take failed and
 * displaced events off their PMU, ending the failed, and reporting faults.
 *
 * An event can be closed at any time, and its destroy callback must not wait for
 * a mutex, since munmap() can call it under the mmap lock. So nothing here uses
 * an event after it has slept.
 */
#include "perf.h"

/* So many events are ended before the call that stopped them returns. */
#define ENDED_IN_INTERRUPT	256

static struct uncore_event *first_of(struct hlist_head *list)
{
	return hlist_entry_safe(list->first, struct uncore_event, work_node);
}

/* Each of these steps deals with one event, and returns false if none was waiting. */
static bool end_one(struct uncore_server *server)
{
	struct uncore_event *event, copy;
	struct uncore_pmu *pmu = NULL;
	struct perf_event *perf = NULL;
	unsigned long flags;

	rcu_read_lock();
	flags = uncore_lock(server->die);
	event = first_of(&server->to_end);
	if (event) {
		hlist_del_init(&event->work_node);
		perf = event->perf;
		if (event->tells_other_dies) {
			event->tells_other_dies = false;
			copy = *event;
			pmu = uncore_pmu_of_event(event);
		}
	}
	uncore_unlock(server->die, flags);

	if (perf)
		perf_core_end(perf);
	rcu_read_unlock();
	if (pmu)
		uncore_fail_merged_elsewhere(&copy, pmu);
	return perf;
}

/* This leaves the core's pass over all events, with interrupts off, little to do for each. */
static bool release_one(struct uncore_server *server)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_event *event = first_of(&server->to_release);

	if (event) {
		if (event->count.uses) {
			uncore_count_unuse(&event->count);
			uncore_count_put(&event->count);
		}
		uncore_queue_failed(event);
	}
	uncore_unlock(server->die, flags);
	return event;
}

/* The del of each event of that PMU takes it off the list. */
static bool reschedule_one(struct uncore_server *server)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_event *event = first_of(&server->to_reschedule), helper = {};
	struct uncore_pmu *pmu = NULL;
	int cpu;

	if (event) {
		pmu = uncore_pmu_of_event(event);
		cpu = event->perf->cpu;
	}
	uncore_unlock(server->die, flags);
	if (!pmu)
		return false;

	if (uncore_helper_open(&helper, server, pmu, cpu)) {
		queue_delayed_work(system_highpri_wq, &server->work, 1);
		return false;
	}
	uncore_helper_close(&helper);
	return true;
}

static void report_fault(struct uncore_server *server, struct uncore_pmon *pmon)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_fault fault = pmon->unreported;
	char name[UNCORE_NAME_SIZE], values[64] = "";

	pmon->unreported.text = NULL;
	uncore_unlock(server->die, flags);
	if (!fault.text)
		return;

	uncore_box_name(pmon->box->type, pmon->box->id, name);
	if (fault.has_values)
		snprintf(values, sizeof(values), " (wrote %#llx, read %#llx)", fault.written,
			 fault.read);
	uncore_report_fault("%s die %u: %s%s; its events are ended", name, server->die->id,
			    fault.text, values);
}

void uncore_do_work(struct uncore_server *server)
{
	struct uncore_peers *peers;
	struct uncore_pmon *pmon;
	unsigned int i;

	lockdep_assert_held(&server->mutex);
	while (release_one(server) || reschedule_one(server) || end_one(server))
		cond_resched();

	if (xchg(&server->faults_unreported, false))
		uncore_for_each_peers(&server->counting, peers)
			uncore_for_each_pmon(peers, i, pmon)
				report_fault(server, pmon);
}

static void run_work(struct work_struct *work)
{
	struct uncore_server *server = container_of(work, struct uncore_server, work.work);

	mutex_lock(&server->mutex);
	uncore_do_work(server);
	mutex_unlock(&server->mutex);
}

static void run_interrupt(struct irq_work *interrupt)
{
	struct uncore_server *server = container_of(interrupt, struct uncore_server, interrupt);
	int ended = 0;

	while (ended++ < ENDED_IN_INTERRUPT && end_one(server))
		;
	queue_delayed_work(system_highpri_wq, &server->work, 0);
}

/* Ends the events on @cpu, or UNCORE_CANNOT_PAUSE. The caller holds the server's mutex. */
void uncore_end_events(struct uncore_server *server, int cpu, const char *why)
{
	unsigned int nr = uncore_fail_events(server, cpu);

	if (nr)
		uncore_report_fault("die %u: %s; events ended: %u", server->die->id, why, nr);
	uncore_do_work(server);
}

void uncore_work_init(struct uncore_server *server)
{
	mutex_init(&server->mutex);
	INIT_DELAYED_WORK(&server->work, run_work);
	uncore_init_hard_irq_work(&server->interrupt, run_interrupt);
}

/* For when no event is open any more. */
void uncore_work_stop(struct uncore_server *server)
{
	irq_work_sync(&server->interrupt);
	cancel_delayed_work_sync(&server->work);
}
