// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event of the driver's own, which counts nothing. Opening a pinned event is
 * the one exported way to have the core reschedule all events of a PMU. While it
 * is open, its add and del show when the core works on that PMU.
 *
 * It holds the module, so none stays open beyond the job that it is for.
 */
#include "perf.h"

/* This is never called. It marks the events that this file opens. */
static void helper_overflow(struct perf_event *perf, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

/* Returns false for a user's event. */
bool uncore_helper_init(struct perf_event *perf)
{
	struct uncore_event *helper = perf->overflow_handler_context;

	if (perf->overflow_handler != helper_overflow)
		return false;
	helper->perf = perf;
	perf->pmu_private = helper;
	return true;
}

static void ignore_scheduling(struct uncore_event *helper, bool added)
{
}

/* @helper is zeroed, but for on_schedule if the caller wants one. */
int uncore_helper_open(struct uncore_event *helper, struct uncore_server *server,
		       struct uncore_pmu *pmu, int cpu)
{
	struct perf_event_attr attr = { .type = pmu->pmu.type, .size = sizeof(attr), .pinned = 1 };

	helper->server = server;
	helper->on_schedule = helper->on_schedule ?: ignore_scheduling;
	return PTR_ERR_OR_ZERO(perf_event_create_kernel_counter(&attr, cpu, NULL, helper_overflow,
								helper));
}

void uncore_helper_close(struct uncore_event *helper)
{
	WRITE_ONCE(helper->on_schedule, ignore_scheduling);
	perf_event_release_kernel(helper->perf);
}
