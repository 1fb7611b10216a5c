/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_COMMANDS_H
#define UNCORECTL_COMMANDS_H

#include "output/report.h"

struct options {
	struct metrics metrics;		/* those of --formulas, then the shipped ones */
	char *names;			/* of -M, or NULL */
	GPtrArray *events;		/* the arguments of -e, or NULL */
	unsigned int levels;		/* of --per-node and its like */
	const char *platform;
	struct report report;
	long interval;			/* in milliseconds, or 0 */
	s64 interval_ns;		/* the same for record, which takes finer ones */
	long samples;			/* or 0 for no limit */
	bool summary;
	const char *window;		/* of --time, or NULL */
	double window_start;		/* in seconds */
	double window_end;
	const char *listen;		/* or NULL for the default */
	GPtrArray *event_files;		/* or NULL */
	bool names_only;
	char **arguments;
};

/* Each returns the exit status. */
int run_status(struct options *options);
int run_list(struct options *options);
int run_stat(struct options *options);
int run_top(struct options *options);
int run_export(struct options *options);
int run_record(struct options *options);
int run_eval(struct options *options);
int run_plot(struct options *options);

#endif
