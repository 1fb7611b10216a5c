/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_SAVED_H
#define UNCORECTL_SAVED_H

#include <jansson.h>

#include "metrics/row.h"

/* A line of perf stat -x or -j. The texts last until the next is read. */
struct reading {
	double time;		/* NaN without -I */
	char place[32];		/* "S0", "S0-D1", "CPU3", "N0", or empty */
	const char *event;
	const char *unit;
	double cpus;		/* that were added up: one a die, for a single box */
	double value;		/* NaN if it was not counted */
	double counted;		/* share of the time */
	double seconds;		/* enabled, on all its CPUs and boxes together */
};

enum saved_line { SAVED_END, SAVED_READING, SAVED_NEW_RUN, SAVED_OTHER, SAVED_BAD };

/* Starts zeroed, but for @lines. */
struct saved {
	struct lines lines;
	struct row row;
	char separator;
	json_t *object;
	unsigned long nr_bad;
};

/* Passes over other text, and reports bad lines: it returns neither. */
enum saved_line saved_next(struct saved *saved, struct reading *reading);
void saved_free(struct saved *saved);

#endif
