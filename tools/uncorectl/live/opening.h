/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_OPENING_H
#define UNCORECTL_OPENING_H

#include <linux/perf_event.h>

#include "plan.h"

/* intel_uncore needs two events for one that adds two subchannels. */
#define OPENING_LIMIT	(2 * GROUP_LIMIT)

/* One perf event of an opening. */
struct opened_event {
	u64 config[UNCORE_WORDS];
	int descriptor;
	u64 total;		/* at the last reading */
	u64 delta;		/* since the one before */
};

/* An event's count goes to a member of the group. */
struct booking {
	size_t member;
	size_t event;
	double boxes;		/* how many it adds to the member's, where a formula asks */
};

/* A group of the plan on one PMU of sysfs and one CPU. */
struct opening {
	const struct group *group;
	const struct box *box;
	struct cpu cpu;
	struct place place;	/* the finest that it can be booked to */
	bool further_cluster;	/* of its die, so that the die is not counted twice */
	bool trial;		/* only its failure is booked, since others count its boxes */
	bool brief;		/* a trial that is closed as soon as it has opened */
	bool vacant;		/* the die has no such box, so there is nothing to open */
	GArray *events;
	GArray *bookings;
	bool open;
	u64 enabled;		/* nanoseconds, at the last reading */
	u64 running;

	/* These describe the last interval. */
	enum state state;
	double seconds;
	double counted;
	bool ended;		/* the counts are right up to the moment when it stopped */

	/* These belong to the session. */
	int error;		/* of the last attempt to open it */
	double tried;
	bool wanted;
	struct scope *scopes[3];	/* its box or device, its node and its socket, or NULL */
};

/* What a read of the group's leader gives. */
struct totals {
	u64 nr;
	u64 enabled;
	u64 running;
	u64 values[OPENING_LIMIT];
};

static inline const struct pmu *opening_pmu(const struct opening *opening)
{
	return opening->group->members[0].pmu;
}

struct opening *opening_new(const struct group *group, const struct box *box,
			    const struct cpu *cpu, int node);
/* Adds a member of the group, with @config in place of its own. */
void opening_add(struct opening *opening, size_t member, const u64 config[UNCORE_WORDS],
		 double boxes);
void opening_free(void *opening);

/* Gives the type and config words of an event, for those who open it themselves. */
struct perf_event_attr opening_attr(const struct opening *opening, size_t index);
/* Returns 0 or an error number. The events then wait for opening_enable(). */
int opening_open(struct opening *opening);
void opening_enable(struct opening *opening);
void opening_disable(struct opening *opening);
void opening_close(struct opening *opening);

/* Ends an interval that has lasted at least @seconds. An opening that has stopped is closed. */
void opening_read(struct opening *opening, double seconds);
/* Fails the last interval if the driver has found a fault since it was read. */
void opening_confirm(struct opening *opening);

#endif
