/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the program "stream" on one node, and measures what it causes. */
#ifndef REPORT_WORKLOAD_H
#define REPORT_WORKLOAD_H

#include <gio/gio.h>

#include "meter.h"

#define LINES_IN_MIB	((1 << 20) / 64)

struct workload {
	GSubprocess *process;
	GDataInputStream *answers;
};

/* The size of the buffer, or 0 to leave it to the workload. */
extern int workload_mib;

/* The directory of the installed tests. */
const char *tests_directory(void);

/* Where the workload cannot run, this marks the running check as skipped, and returns false. */
bool workload_start(struct workload *workload, const struct node *node);
/* @order is "read" or "write". Returns the MiB moved, and leaves their lap in @meter. */
double workload_run(struct workload *workload, const char *order, struct meter *meter);
/* The same, with the rates of the moments before subtracted. @noise is what they came to. */
double workload_run_net(struct workload *workload, const char *order, struct meter *meter,
			double *noise);
void workload_stop(struct workload *workload);

#endif
