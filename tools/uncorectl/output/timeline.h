/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The course of a value, thinned as it grows. Each slice of the samples keeps its
 * first, last, lowest and highest, and whether a gap lies between them.
 */
#ifndef UNCORECTL_TIMELINE_H
#define UNCORECTL_TIMELINE_H

#include "lib/text.h"

/* A sample, which has its value from @start to @end. */
struct step {
	double start;
	double end;
	double value;
	u64 piece;		/* Steps of different pieces have a gap between them. */
};

struct timeline {
	GArray *slices;
	u64 per_slice;
	u64 in_last;		/* samples in the last slice */
	u64 piece;
};

struct timeline *timeline_new(void);
void timeline_free(void *timeline);
/* Times ascend. A sample that does not begin where the last one ended follows a gap. */
void timeline_add(struct timeline *timeline, double start, double end, double value);
void timeline_add_gap(struct timeline *timeline);
/* Returns the steps that were kept, in order. */
GArray *timeline_steps(const struct timeline *timeline);

#endif
