/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_PLAN_H
#define UNCORECTL_PLAN_H

#include "pmu.h"

#define GROUP_LIMIT	32

/* Events of one PMU that count together. */
struct group {
	struct counter members[GROUP_LIMIT];
	size_t nr_members;
	int slots[GROUP_LIMIT];		/* their places among a scope's counts */
};

struct plan {
	GArray *groups;
	size_t nr_slots;
};

/* Gives each event of the metrics a slot. */
void plan_groups(struct plan *plan, const struct metrics *metrics, const struct pmus *pmus);

/*
 * Replaces shipped metrics in @chosen by other definitions from @all, if those can be told
 * apart at more of @levels, or take counters that are less in demand.
 */
void plan_definitions(struct metrics *chosen, const struct metrics *all, struct pmus *pmus,
		      unsigned int levels);

#endif
