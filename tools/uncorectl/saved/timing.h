/* SPDX-License-Identifier: GPL-2.0-only */
/* How long the counts of perf's output took. */
#ifndef UNCORECTL_TIMING_H
#define UNCORECTL_TIMING_H

#include "cells.h"

/* Bounds on how many boxes and CPUs perf has added into a line. */
struct parts {
	double least;
	double most;
};

/* An event and a place, as the file spells them. */
struct spelling {
	struct cell *cell;	/* NULL for duration_time, and where no formula could name it */
	bool is_duration;
	bool in_ns;		/* A duration has this unit up to perf 6.12, and none after. */
	bool is_tool;		/* perf makes it up, so its running time means nothing. */
	struct parts parts;	/* as its earlier lines have shown; 0 to 0 if there are none */
};

/* A line that has a count. */
struct reading {
	struct spelling *spelling;
	unsigned long line;
	bool after_title;
	bool after_pause;
	double time;		/* NaN without -I */
	double cpus;
	double value;		/* NaN if it was not counted */
	double counted;		/* share of the time */
	double enabled;		/* seconds of all its parts together, or NaN */
	double seconds;		/* the result: seconds of one part, or NaN */
};

/* The lines of one interval, or of a whole run without -I. */
struct interval {
	struct reading *readings;
	size_t nr;
	double time;
	double previous;	/* the time of the one before, or NaN for the first of a run */
	const struct reading *duration;
	double seconds;		/* the result: the length that the file states, or NaN */
};

/* Sets the results from what the file states, and checks nothing. */
void timing_take(struct interval *interval);
/*
 * Takes the seconds from those readings whose running times disagree, and says
 * why in @reason, to be freed. @next follows the first interval of a run, or is NULL.
 */
bool timing_check(struct interval *interval, struct interval *next, char **reason);

#endif
