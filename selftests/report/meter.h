/* SPDX-License-Identifier: GPL-2.0-only */
/* Events that count side by side, and are read in laps. */
#ifndef REPORT_METER_H
#define REPORT_METER_H

#include "boxes.h"

struct gauge {
	const struct box_type *type;
	struct box box;
	struct event event;
	int fd;				/* a negative errno if the event did not open */
	struct reading last;
	u64 faults;			/* the box's tally when the event was opened */
	bool ended;			/* by the driver */
	/* In the last lap. @ns is 0 if the event never had a counter. */
	double count, ns;
};

struct meter {
	struct gauge *gauges;
	size_t nr_gauges;
};

#define for_each_gauge(gauge, meter)	for_each_in(gauge, (meter)->gauges, (meter)->nr_gauges)

/* These pass over a box that does not work, and an event that does not exist. */
void meter_add(struct meter *meter, const struct box_type *type, const struct box *box,
	       const struct event *event);
void meter_add_type(struct meter *meter, const struct box_type *type, const struct event *event);

void meter_lap(struct meter *meter);
/* Fails the running check, once for each type, if events did not open or were ended. */
bool meter_verify(struct meter *meter);
void meter_clear(struct meter *meter);

/* Counts in a nanosecond. */
static inline double gauge_rate(const struct gauge *gauge)
{
	return gauge->ns ? gauge->count / gauge->ns : 0;
}

#endif
