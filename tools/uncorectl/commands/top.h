/* SPDX-License-Identifier: GPL-2.0-only */
/* top.c counts, top_lines.c turns a sample into lines, and top_screen.c draws those. */
#ifndef UNCORECTL_TOP_H
#define UNCORECTL_TOP_H

#include "counting.h"

#define HISTORY_LENGTH	64

/* The summary, or what is unfolded in its place. */
enum view {
	VIEW_SUMMARY, VIEW_CHANNELS, VIEW_SUBCHANNELS, VIEW_NODES, VIEW_CACHE, VIEW_LINKS,
	VIEW_DEVICES, VIEWS
};

/* The first letter of each is its key. */
extern const char *const view_names[VIEWS];

/* A line's value for a socket, or for the system. */
struct top_cell {
	bool shown;
	struct value value;
	double first;		/* the part that is reads, or inbound data */
	double full;		/* what a full bar stands for, or 0 for no bar */
	const double *history;	/* the oldest first, with NaN for no value; or NULL */
};

struct line {
	char label[96];
	bool heading;
	struct top_cell *cells;	/* for each socket, and then the system */
};

struct top {
	struct pmus pmus;
	const struct metrics *all;
	struct metrics chosen;
	struct session session;
	enum view view;
	unsigned int views;	/* those that have something to show here */
	double started;

	GArray *channels;	/* the places of those whose clocks tick */
	double channel_peak;	/* in MB/s, or 0 if it is not known */
	GHashTable *tracks;	/* what is remembered of a row or a scope, by name */

	GArray *lines;
	GArray *sockets;	/* their numbers */
	int first_line;
	int first_socket;
};

/* top_lines.c. view_metrics() adds what a view counts to @chosen, and returns its levels. */
unsigned int view_metrics(struct top *top, enum view view, struct metrics *chosen);
bool view_exists(struct top *top, enum view view);
/* Without @sampled, the lines have labels alone. */
void lines_make(struct top *top, bool sampled);
void lines_forget_highest(struct top *top);

/* top_screen.c */
void screen_open(void);
void screen_draw(struct top *top);

#endif
