// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf 7.3 skips a box whose event does not open, whatever the error, and prints
 * the total of the other boxes as if it were whole. So once perf stat has met a
 * broken box, it gets no figure from the other box PMUs of that type either.
 * Other programs see each error themselves, and keep the boxes that work.
 */
#include <linux/hash.h>

#include "perf.h"

/* perf opens all of its events within this time. */
#define OPENING_TIME	(10 * HZ)
#define REFUSED_BITS	6

/* The processes that have met a broken box, by a hash of their key. */
static struct refused {
	u64 key;
	unsigned long at;
} refused[BIT(REFUSED_BITS)];

/* Only perf stat asks for an identifier in the samples of an event that takes none. */
static bool is_part_of_a_total(struct perf_event *perf)
{
	return perf->attr.sample_type == PERF_SAMPLE_IDENTIFIER &&
	       to_uncore_pmu(perf->pmu)->id != UNCORE_ALL_BOXES;
}

static u64 key_of(struct perf_event *perf)
{
	return (u64)to_uncore_pmu(perf->pmu)->type->index << 32 | task_tgid_nr(current);
}

int uncore_check_whole(struct perf_event *perf)
{
	const struct refused *entry;

	if (!is_part_of_a_total(perf))
		return 0;
	entry = &refused[hash_64(key_of(perf), REFUSED_BITS)];
	if (READ_ONCE(entry->key) != key_of(perf) || jiffies - READ_ONCE(entry->at) > OPENING_TIME)
		return 0;
	return uncore_refuse(perf, -EIO, "perf would add it up without a box that is broken");
}

/* For an event that was refused with EIO. */
void uncore_withhold_rest(struct perf_event *perf, const struct uncore_encoding *encoding)
{
	struct refused *entry = &refused[hash_64(key_of(perf), REFUSED_BITS)];

	if (!is_part_of_a_total(perf))
		return;
	WRITE_ONCE(entry->at, jiffies);
	WRITE_ONCE(entry->key, key_of(perf));
	uncore_fail_merged_with(to_uncore_pmu(perf->pmu), encoding);
}
