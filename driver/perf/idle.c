// SPDX-License-Identifier: GPL-2.0-only
/*
 * On some parts a deep package C-state clears the global enable, and the boxes
 * count nothing from then on. While such boxes have events, the CPU that serves
 * the die keeps to shallower states, and with it the package.
 */
#include <linux/cpu.h>

#include "perf.h"

/* This is a leaf, so that an event's destroy callback may take it. */
static DEFINE_MUTEX(idle_mutex);

static int place_request(struct uncore_server *server)
{
	struct uncore_idle_limit *limit = &server->idle_limit;
	int cpu = READ_ONCE(server->die->cpu);

	if (dev_pm_qos_request_active(&limit->request))
		dev_pm_qos_remove_request(&limit->request);
	if (!limit->users || cpu < 0)
		return 0;
	return min(dev_pm_qos_add_request(get_cpu_device(cpu), &limit->request,
					  DEV_PM_QOS_RESUME_LATENCY, limit->latency_us), 0);
}

static struct uncore_global *forgetful_global(const struct uncore_event *event)
{
	struct uncore_global *global = event->count.peers->pmons[0]->box->global;

	return global && global->idle_latency_us ? global : NULL;
}

/* The CPU sees the limit when it is woken to start the event. */
int uncore_idle_limit_get(struct uncore_event *event)
{
	struct uncore_idle_limit *limit = &event->server->idle_limit;
	struct uncore_global *global = forgetful_global(event);
	unsigned long flags;
	int error = 0;

	if (!global)
		return 0;

	mutex_lock(&idle_mutex);
	if (!limit->users++) {
		limit->latency_us = global->idle_latency_us;
		error = place_request(event->server);
		limit->users = !error;

		/* However recently the enable was written, the package may have slept since. */
		flags = uncore_lock(event->server->die);
		global->lifted_at = 0;
		uncore_unlock(event->server->die, flags);
	}
	mutex_unlock(&idle_mutex);
	return error;
}

void uncore_idle_limit_put(struct uncore_event *event)
{
	if (!forgetful_global(event))
		return;

	mutex_lock(&idle_mutex);
	if (!--event->server->idle_limit.users)
		place_request(event->server);
	mutex_unlock(&idle_mutex);
}

/* If this fails and the enable is lost, verification ends the events. */
void uncore_idle_limit_move(struct uncore_server *server)
{
	mutex_lock(&idle_mutex);
	place_request(server);
	mutex_unlock(&idle_mutex);
}
