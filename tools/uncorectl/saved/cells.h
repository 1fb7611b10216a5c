/* SPDX-License-Identifier: GPL-2.0-only */
/* From the counts that a run has, under any spelling, to those that its metrics want. */
#ifndef UNCORECTL_CELLS_H
#define UNCORECTL_CELLS_H

#include "reader.h"

/* What one event counted in one place. */
struct cell {
	struct count count;
	bool fresh;		/* The count is of the sample at hand. */
	bool used;		/* A chosen metric needs it. */
	double scale;		/* that the saved value has had applied, or NaN */
	char place[32];
	struct event event;
	struct meaning meaning;	/* It has no keys where the platform does not tell. */
};

struct cells {
	struct saved *saved;
	GPtrArray *list;
	GHashTable *by_identity;	/* by place, and event in its one form */
	GHashTable *by_kind;		/* an index by name and terms */
	GHashTable *by_meaning;		/* an index by the keys of the meaning */
	GArray *wanted;			/* the event of each slot */
	GArray *feeds;
	GArray *scopes;
	size_t nr_connected;
	bool exact_boxes;		/* The cell of a box never stands for all boxes. */
};

void cells_init(struct cells *cells, struct saved *saved);
void cells_free(struct cells *cells);

/* Finds or adds a cell. Returns NULL for an event that no formula could name. */
struct cell *cells_get(struct cells *cells, const char *place, const char *spelling,
		       const char *unit);
/* Adds @names to the chosen metrics at the first call, and marks the cells that they use. */
bool cells_connect(struct cells *cells, const char *names);
/* Makes the run's sample from the fresh cells, which then are fresh no more. */
void cells_add_up(struct cells *cells, double time, double seconds);

#endif
