/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_EVENT_H
#define UNCORECTL_EVENT_H

#include "lib/text.h"

#define EVERY_BOX	(-1)
#define NO_CHIP		(-1)
#define NO_CLUSTER	(-1)

/* An event in a form that is the same however perf or Intel spell it. All is lower case. */
struct event {
	char pmu[48];		/* "cha" for uncore_cha_3 and uncore_sum_cha; empty for any */
	char name[128];		/* without ".sum"; empty for a raw encoding */
	char terms[192];	/* sorted, as in "filter_opc=0x182,thresh=0x1" */
	int box;
	int cluster;		/* of a sum PMU that covers part of a socket */
	int chip;
	bool one_unit;		/* the mean of the dies' first boxes, where others are added */
};

#define EVENT_TEXT	(sizeof(struct event) + 32)

/* Returns NULL, or what is wrong with @text. */
const char *event_parse(struct event *event, const char *text);
void event_set_pmu(struct event *event, const char *pmu);
/* Cuts a ".sum" off @name. */
char *without_sum(char *name);

/* In perf's syntax, and equal for equal events. The cluster and the chip are left out. */
char *event_format(const struct event *event, char text[EVENT_TEXT]);

#endif
