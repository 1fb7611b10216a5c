/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_REPORT_H
#define UNCORECTL_REPORT_H

#include "metrics/metric.h"

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_PROMETHEUS };

struct report {
	enum format format;
	const char *path;	/* NULL for standard output */
	const char *driver;	/* that counted, or NULL if that is not known */
	bool by_rows;		/* the table has a row for each scope, and not a column */
	bool ongoing;		/* more samples may follow, so a Prometheus file must be fresh */
	bool unwritten;		/* the last sample could not be written to that file */
	bool short_samples;	/* the table gives times to the microsecond */
	bool incomplete;	/* a metric lacked an event or a constant */

	const struct metrics *metrics;
	const struct sample *sample;
	FILE *file;
	int name_width;
	size_t nr_measured;	/* metrics that @name_width has room for */
	size_t headed_scopes;
	struct rows *rows;
};

/* Ends the program if the output would overwrite @input. */
void report_protect(const struct report *report, FILE *input);
void report_open(struct report *report, const struct metrics *metrics);
void report_sample(struct report *report, const struct sample *sample);
void report_flush(struct report *report);

/* A value for people to read, or why there is none. */
const char *value_text(struct value value, char text[32]);
bool is_multiplexed(struct value value);

/* Explains, once for each metric, an absence that the user can mend. */
struct value report_value(struct report *report, struct metric *metric, const struct scope *scope);
bool is_total(const struct sample *sample, const struct scope *scope);
bool is_shown(const struct metric *metric, const struct sample *sample, const struct scope *scope);

#define for_each_scope(scope, sample) \
	for (scope = (sample)->scopes; scope < (sample)->scopes + (sample)->nr_scopes; scope++)

/* table.c */
void table_print(struct report *report, const struct sample *sample);

/* prometheus.c. The context is a report. */
void prometheus_print(FILE *file, void *context);
void prometheus_replace_file(struct report *report);
/* Takes the file away, so that its last sample does not pass for the present. */
void prometheus_remove_file(const struct report *report);
void prometheus_check_names(const struct metrics *metrics);

#endif
