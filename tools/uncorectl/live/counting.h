/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_COUNTING_H
#define UNCORECTL_COUNTING_H

#include "pmu.h"

#define GROUP_LIMIT	32

/* Events of one PMU that count together. */
struct group {
	struct counter members[GROUP_LIMIT];
	size_t nr_members;
	int slots[GROUP_LIMIT];
};

struct plan {
	struct group *groups;
	size_t nr_groups;
	size_t nr_slots;
};

/* Gives each event of the metrics a slot. */
void plan_groups(struct plan *plan, const struct metrics *metrics, const struct pmus *pmus);

struct counting {
	struct plan plan;
	struct instance *instances;	/* a group on a CPU */
	size_t nr_instances;
	struct sample sample;
	double started;
	bool lacks_die;
	bool failed;			/* a group was refused, or stopped */
	bool quiet;			/* about it */
};

/* Ends the program unless a driver of this package is there, or the user has formulas. */
void counting_needs_driver(const struct pmus *pmus, const struct metrics *metrics);
/* Ends the program if nothing can be counted. */
void counting_start(struct counting *counting, const struct metrics *metrics,
		    const struct pmus *pmus);
/* The driver checks its registers when events stop, so this goes before the last reading. */
void counting_stop(struct counting *counting);
/* Fills the sample with what was counted since the last time. */
void counting_read(struct counting *counting);

double now(void);

#endif
