// SPDX-License-Identifier: GPL-2.0-only
/*
 * Corrects the running time of multiplexed sums. A sum's boxes start and stop some
 * time after the core has stamped the change, on average halfway through applying.
 * That lag depends on how many events change, so a start's and a stop's can differ
 * by a few percent of a period, and by the same in every rotation.
 *
 * An event that has never waited for counters is not scaled, and is left alone.
 */
#include <linux/sched/clock.h>

#include "perf.h"

/* The running time must neither pass the enabled time nor fall below what a reader has seen. */
static void correct_period(struct uncore_event *event, u64 halfway)
{
	event->lag -= perf_core_time_since_change(event->perf, halfway);
	uncore_withhold_time(event, clamp_t(s64, event->lag, -uncore_time_waited(event),
					    uncore_time_since_good(event)));
}

/* In place of uncore_apply(), when the lag matters for some pending event. */
void uncore_apply_with_lag(struct uncore_server *server, u64 now)
{
	u64 since_now = ktime_get_mono_fast_ns() - now, start = local_clock(), half;
	struct uncore_event *event;

	uncore_apply(&server->counting, now);
	half = (local_clock() - start) / 2;

	hlist_for_each_entry(event, &server->pending, pending_node) {
		if (!uncore_lag_matters(event))
			continue;
		/* Times need their context's lock, which displacing or a hand-over may not hold. */
		if (event->active && !event->count.uses)
			event->lag -= since_now + half;
		else if (event->perf->cpu != smp_processor_id())
			continue;
		else if (event->active)
			event->lag = perf_core_time_since_change(event->perf, start + half);
		else
			correct_period(event, start + half);
	}
}
