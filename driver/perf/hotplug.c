// SPDX-License-Identifier: GPL-2.0-only
/* One CPU serves each die. A die's boxes are found when its first CPU comes online. */
#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#include "perf.h"

struct uncore_server *uncore_servers;

static enum cpuhp_state hotplug_state;

/* @other may be -1. */
static bool serves_better(unsigned int cpu, int other)
{
	return other < 0 || (uncore_cpu_is_isolated(other) && !uncore_cpu_is_isolated(cpu));
}

/* @to is -1 if the die has no other CPU. */
static void hand_over(struct uncore_die *die, int to)
{
	struct uncore_server *server = &uncore_servers[die->id];
	int from = die->cpu;
	unsigned long flags;

	mutex_lock(&server->mutex);
	flags = uncore_lock(die);
	die->cpu = to;
	uncore_unlock(die, flags);

	uncore_idle_limit_move(server);
	if (from >= 0) {
		if (to >= 0)
			uncore_migrate_events(server, from, to);
		/* The core would leave these frozen, looking as if they had counted all along. */
		uncore_end_events(server, from, "the CPU that served it went away");
		uncore_poll_move(&server->counting);
	}
	mutex_unlock(&server->mutex);
}

static int uncore_cpu_online(unsigned int cpu)
{
	struct uncore_die *die = uncore_die_of(cpu);
	bool first = die && !die->probed;
	int error;

	uncore_clusters_add_cpu(cpu);
	if (!die || !serves_better(cpu, die->cpu))
		return 0;
	hand_over(die, cpu);
	if (!first)
		return 0;

	error = uncore_probe_die(die) ?:
		uncore_counting_add_boxes(&uncore_servers[die->id].counting);
	if (error)
		die->cause = UNCORE_CAUSE_NO_MEMORY;
	uncore_clusters_add_die(die);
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
		if (other != cpu && uncore_die_of(other) == die && serves_better(other, successor))
			successor = other;
	hand_over(die, successor);
	return 0;
}

static void free_dies(void)
{
	struct uncore_die *die;
	struct uncore_box *box;
	unsigned long key;

	uncore_for_each_die(die)
		uncore_work_stop(&uncore_servers[die->id]);
	uncore_for_each_die(die) {
		uncore_counting_free(&uncore_servers[die->id].counting);
		xa_for_each(&die->boxes, key, box)
			uncore_box_discard(box);
		xa_destroy(&die->boxes);
		uncore_globals_free(die);
	}
	xa_destroy(&uncore_machine.listed);
	kvfree(uncore_machine.dies);
	kvfree(uncore_servers);
}

static void init_server(struct uncore_server *server, struct uncore_die *die)
{
	server->die = die;
	uncore_counting_init(&server->counting, die, uncore_handle_faults);
	uncore_work_init(server);
}

/*
 * intel_uncore holds its hotplug state while it runs, even if it is built in. On
 * a kernel without that state, nothing tells whether a built-in one runs.
 */
static int claim_hotplug_state(void)
{
	int result;

#ifdef HAVE_UNCORE_HOTPLUG_STATE
	hotplug_state = CPUHP_AP_PERF_X86_UNCORE_ONLINE;
#else
	if (IS_BUILTIN(CONFIG_PERF_EVENTS_INTEL_UNCORE))
		return -EBUSY;
	hotplug_state = CPUHP_AP_ONLINE_DYN;
#endif
	result = cpuhp_setup_state(hotplug_state, "perf/uncore_pmu:online", uncore_cpu_online,
				   uncore_cpu_offline);
	if (result > 0)
		hotplug_state = result;
	return min(result, 0);
}

/* Returns -EBUSY, with no register touched, while a built-in intel_uncore owns the boxes. */
int uncore_dies_create(void)
{
	unsigned int nr_dies = topology_max_packages() * topology_max_dies_per_package();
	struct uncore_die *die;
	int error;

	uncore_machine.dies = kvcalloc(nr_dies, sizeof(*die), GFP_KERNEL);
	uncore_servers = kvcalloc(nr_dies, sizeof(*uncore_servers), GFP_KERNEL);
	if (!uncore_machine.dies || !uncore_servers) {
		kvfree(uncore_machine.dies);
		kvfree(uncore_servers);
		return -ENOMEM;
	}
	uncore_machine.nr_dies = nr_dies;
	xa_init(&uncore_machine.listed);

	uncore_for_each_die(die) {
		raw_spin_lock_init(&die->lock);
		die->id = die - uncore_machine.dies;
		die->cpu = -1;
		xa_init(&die->boxes);
		init_server(&uncore_servers[die->id], die);
	}

	error = claim_hotplug_state();
	if (error)
		free_dies();
	return error;
}

void uncore_dies_free(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_dies();
}
