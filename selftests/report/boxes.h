/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes that the loaded driver shows, and events to count on them. */
#ifndef REPORT_BOXES_H
#define REPORT_BOXES_H

#include "machine.h"
#include "pmu.h"

enum blind { BLIND_CONTROL, BLIND_BOX, BLIND_FIXED, BLIND_FILTER, NR_BLIND };

/* A PMU on one die. */
struct box {
	char pmu[64];
	char alias[64];
	int number, die, cpu;
	bool in_tree;
	/* The rest is from the PMU's file "traits", which only a working box of ours has. */
	bool works, presets;
	u64 top_rate, blind[NR_BLIND];
};

struct event {
	char name[128];			/* empty if there is no such event */
	struct perf_event_attr attr;
};

struct box_type {
	char name[64];
	char names_from[80];		/* the PMU that lists all its events */
	bool free_running;
	struct box *boxes;
	size_t nr_boxes;
	struct event clock;		/* on a general counter, if any has one */
};

struct boxes {
	struct box_type *types;
	size_t nr_types;
};

#define for_each_type(type, all)	for_each_in(type, (all)->types, (all)->nr_types)
#define for_each_box(box, type)		for_each_in(box, (type)->boxes, (type)->nr_boxes)

struct boxes survey_boxes(bool in_tree);

/* What follows "dieN " in a file of the box's PMU, or NULL. It lasts until pmu_text() is called. */
char *box_line(const struct box *box, const char *file);
u64 box_term(const struct box *box, const char *file, const char *term);

/* The type's events that match a pattern of glob() and need nothing from the user. */
GArray *events_like(const struct box_type *type, const char *pattern);
struct event event_like(const struct box_type *type, const char *pattern);
struct event raw_event(u64 config);
bool is_fixed(const struct event *event);

#endif
