/* SPDX-License-Identifier: GPL-2.0-only */
/* What the readers of each kind of saved run have in common. */
#ifndef UNCORECTL_READER_H
#define UNCORECTL_READER_H

#include "saved.h"

#define SCOPE_LIMIT	4096
#define CELL_LIMIT	262144
#define MAX_COMPLAINTS	10

struct reader {
	/* Returns the reader's state if a run of its kind starts with @line, or else NULL. */
	void *(*open)(struct saved *saved, const char *line);
	bool (*next)(struct saved *saved);
	void (*close)(struct saved *saved);
};

extern const struct reader perf_log_reader, recording_reader, stat_file_reader;

/* Reports the current line. The run goes on. */
void saved_bad_line(struct saved *saved, const char *problem, const char *text);
/* Reports why the run cannot be read any further, and returns false. */
bool saved_fail(struct saved *saved, const char *format, ...) __printf(2, 3);
/* Returns a scope of which only the label is known. */
struct scope saved_scope(const char *label);

#endif
