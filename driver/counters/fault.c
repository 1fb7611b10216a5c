// SPDX-License-Identifier: GPL-2.0-only
/* Records faults. They are found where nothing may sleep or print, so perf/ acts on them. */
#include "internal.h"

/* Whatever harmed one box has probably reached its peers, so none of them is trusted. */
static void distrust_peers(struct uncore_peers *peers)
{
	struct uncore_pmon *pmon;
	unsigned int i;

	peers->trusted_until = 0;
	uncore_for_each_pmon(peers, i, pmon)
		pmon->trusted_until = 0;
}

static void note_fault(struct uncore_pmon *pmon, struct uncore_fault fault)
{
	struct uncore_counting *counting = pmon->peers->counting;

	if (!pmon->unreported.text)
		pmon->unreported = fault;
	if (!pmon->faulted) {
		pmon->faulted = true;
		pmon->next_faulted = counting->faulted;
		counting->faulted = pmon;
		distrust_peers(pmon->peers);
	}
}

noinline void uncore_accumulator_fail(struct uncore_accumulator *accumulator,
				      struct uncore_fault fault)
{
	if (accumulator->failed)
		return;
	accumulator->failed = true;
	accumulator->box->faults++;
	note_fault(accumulator->pmon, fault);
}

static void fail_all(struct uncore_pmon *pmon, struct uncore_fault fault)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	uncore_for_each_accumulator(pmon, pmon->held, left, accumulator)
		uncore_accumulator_fail(accumulator, fault);
	pmon->armed = false;
}

noinline void uncore_pmon_fail(struct uncore_pmon *pmon, const char *text)
{
	fail_all(pmon, (struct uncore_fault){ .text = text });
}

/* A freeze also harms the counts that have ended since the box was last seen to run. */
noinline void uncore_pmon_fail_frozen(struct uncore_pmon *pmon, struct uncore_fault fault)
{
	if (!pmon->armed)
		return;
	fail_all(pmon, fault);
	pmon->frozen_after = pmon->unfrozen_at;
	note_fault(pmon, fault);
}
