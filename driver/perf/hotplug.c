// SPDX-License-Identifier: GPL-2.0-only
/* One CPU serves each die. A die's boxes are found when its first CPU comes online. */
#include <linux/cpuhotplug.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>

#include "perf.h"

static bool is_isolated(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_DOMAIN) || !housekeeping_cpu(cpu, HK_TYPE_TIMER);
}

/*
 * The core enables each disabled event that it migrates, but leaves the error
 * state be. Users wait for the context's mutex while it works, and could meet a
 * parked event only just before and after, so nothing may sleep there.
 */
static void migrate_pmu(struct uncore_die *die, struct perf_event *first, int to)
{
	struct perf_event_context *context = first->ctx;
	struct pmu *pmu = first->pmu;
	struct uncore_event *event;
	int from = first->cpu;

	mutex_lock(&context->mutex);
	uncore_for_each_event(die, event)
		if (event->perf->pmu == pmu && event->perf->cpu == from &&
		    uncore_is_installed(event))
			event->parked = uncore_event_switch_state(event->perf, PERF_EVENT_STATE_OFF,
								  PERF_EVENT_STATE_ERROR);
	mutex_unlock(&context->mutex);

	perf_pmu_migrate_context(pmu, from, to);

	uncore_for_each_event(die, event) {
		if (event->parked)
			uncore_event_switch_state(event->perf, PERF_EVENT_STATE_ERROR,
						  PERF_EVENT_STATE_OFF);
		event->parked = false;
	}
}

/* @to is -1 if the die has no other CPU. */
static void hand_over(struct uncore_die *die, int to)
{
	struct uncore_event *event;
	int from = die->cpu;
	unsigned long flags;

	mutex_lock(&uncore_events_mutex);
	flags = uncore_lock(die);
	die->cpu = to;
	uncore_unlock(die, flags);

	if (from >= 0) {
		uncore_for_each_event(die, event)
			if (to >= 0 && event->perf->cpu == from && uncore_is_installed(event))
				migrate_pmu(die, event->perf, to);
		/* The core would leave these frozen, looking as if they had counted all along. */
		uncore_fail_events(die, from, "the CPU that served it went away");
		uncore_poll_move(die);
	}
	mutex_unlock(&uncore_events_mutex);
}

static int uncore_cpu_online(unsigned int cpu)
{
	struct uncore_die *die = uncore_die_of(cpu);
	bool first = die && !die->probed;
	int error;

	if (!die || (die->cpu >= 0 && (is_isolated(cpu) || !is_isolated(die->cpu))))
		return 0;
	hand_over(die, cpu);
	if (!first)
		return 0;

	error = uncore_probe_die(die);
	if (error)
		die->cause = UNCORE_CAUSE_NO_MEMORY;
	/* Pairs with the acquire in uncore_event_init(). */
	smp_store_release(&die->probed, true);
	uncore_pmus_update();

	/* That fails the load, but is no reason to keep a CPU offline. */
	return uncore_machine.surveyed ? 0 : error;
}

static int uncore_cpu_offline(unsigned int cpu)
{
	struct uncore_die *die = uncore_die_of(cpu);
	int other, successor = -1;

	if (!die || die->cpu != cpu)
		return 0;

	for_each_online_cpu(other)
		if (other != cpu && uncore_die_of(other) == die &&
		    (successor < 0 || (is_isolated(successor) && !is_isolated(other))))
			successor = other;
	hand_over(die, successor);
	return 0;
}

static void free_dies(void)
{
	struct uncore_die *die;
	struct uncore_box *box;
	unsigned long key;

	uncore_failure_flush();
	uncore_for_each_die(die) {
		hrtimer_cancel(&die->timer);
		xa_for_each(&die->boxes, key, box)
			uncore_box_discard(box);
		xa_destroy(&die->boxes);
	}
	xa_destroy(&uncore_machine.listed);
	kvfree(uncore_machine.dies);
}

/* Returns -EBUSY, with no register touched, while intel_uncore holds the hotplug state. */
int uncore_dies_create(void)
{
	unsigned int nr_dies = topology_max_packages() * topology_max_dies_per_package();
	struct uncore_die *die;
	int error;

	uncore_machine.dies = kvcalloc(nr_dies, sizeof(*die), GFP_KERNEL);
	if (!uncore_machine.dies)
		return -ENOMEM;
	uncore_machine.nr_dies = nr_dies;
	xa_init(&uncore_machine.listed);

	uncore_for_each_die(die) {
		raw_spin_lock_init(&die->lock);
		die->id = die - uncore_machine.dies;
		die->cpu = -1;
		xa_init(&die->boxes);
		INIT_LIST_HEAD(&die->events);
		uncore_poll_init(die);
		uncore_failure_prepare(die);
	}

	error = cpuhp_setup_state(CPUHP_AP_PERF_X86_UNCORE_ONLINE, "perf/uncore_pmu:online",
				  uncore_cpu_online, uncore_cpu_offline);
	if (error)
		free_dies();
	return error;
}

void uncore_dies_free(void)
{
	cpuhp_remove_state_nocalls(CPUHP_AP_PERF_X86_UNCORE_ONLINE);
	free_dies();
}
