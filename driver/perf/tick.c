// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the scheduler's tick going on a CPU where a clock samples our events.
 *
 * The core throttles an event after some hundred samples without a tick, and lets
 * it go on at the next. An idle CPU may have no tick for seconds, and the CPU that
 * serves a die may well be idle while the die is busy.
 */
#include <linux/timer.h>

#include "perf.h"

static DEFINE_PER_CPU(struct timer_list, timers);
static DEFINE_PER_CPU(unsigned int, holds);

/* A timer that is due keeps the tick from stopping. Hotplug may have moved it to another CPU. */
static void stay_due(struct timer_list *timer)
{
	if (timer == this_cpu_ptr(&timers) && this_cpu_read(holds))
		mod_timer(timer, jiffies);
}

void uncore_tick_hold(void)
{
	this_cpu_inc(holds);
	stay_due(this_cpu_ptr(&timers));
}

void uncore_tick_release(void)
{
	this_cpu_dec(holds);
}

void uncore_tick_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		timer_setup(per_cpu_ptr(&timers, cpu), stay_due, TIMER_PINNED);
}

/* For when no event is open any more. */
void uncore_tick_stop(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		timer_delete_sync(per_cpu_ptr(&timers, cpu));
}
