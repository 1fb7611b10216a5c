/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saved runs, as samples of metrics. A run is the output of perf stat -x or -j,
 * the CSV or JSON of uncorectl stat, or a recording. Readers hold two samples at most.
 */
#ifndef UNCORECTL_SAVED_H
#define UNCORECTL_SAVED_H

#include "lib/lines.h"
#include "metrics/metric.h"

#define MEANING_KEY_SIZE	112

/* What an event counts on a platform, however it is spelt. */
struct meaning {
	/* Each key names a box type and an encoding. The event is the sum of them all. */
	char keys[2][MEANING_KEY_SIZE];
	unsigned int nr_keys;
	double scale;
	char unit[32];
	bool unfiltered;	/* It has no meaning, since it gives a filter that has no effect. */
};

/* The caller's catalogues. The readers know no platform themselves. */
struct platforms {
	/* Makes a recording's platform the one in use, if there is a catalogue for it. */
	void (*use)(const char *name);
	/* Returns false if no platform is in use, or if it lacks the event. */
	bool (*resolve)(const struct event *event, struct meaning *meaning);
};

/* The caller fills in the first five fields, and zeroes the others. */
struct saved {
	struct lines lines;
	const struct metrics *known;
	const char *names;		/* of -M, or NULL */
	const char *platform;		/* or NULL */
	struct platforms platforms;

	struct metrics chosen;		/* These two are valid once a sample has been read. */
	struct sample sample;
	bool incomplete;		/* Something is absent, and a message has said why. */

	const struct reader *reader;
	void *state;
	unsigned long nr_bad_lines;
};

/* Returns false at the end, and after a message if the run cannot be read any further. */
bool saved_next(struct saved *saved);
/* Returns whether the whole run was read and understood. */
bool saved_close(struct saved *saved);

#endif
