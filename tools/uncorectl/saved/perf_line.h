/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_PERF_LINE_H
#define UNCORECTL_PERF_LINE_H

#include "lib/json.h"
#include "metrics/row.h"
#include "shape.h"

#define PLACE_SIZE	24
#define MOST_PERCENT	100.5

/* The numbers of a line, in the order in which perf prints them. */
enum perf_number { PERF_TIME, PERF_VALUE, PERF_RUNNING, PERF_PERCENT, PERF_NUMBERS };

/* A line of perf stat -x or -j. Its texts last until the next line is parsed. */
struct perf_line {
	double numbers[PERF_NUMBERS];	/* The time is NaN without -I, the value if not counted. */
	size_t offsets[PERF_NUMBERS];	/* where they stand in the line, or 0 */
	char place[PLACE_SIZE];		/* "S0", "S0-D1", "CPU3", "N0", or empty */
	double cpus;			/* that were added up: one a die, for a single box */
	const char *event;
	const char *unit;
	const char *problem;		/* of a bad line, which is about @culprit */
	const char *culprit;
};

enum perf_line_kind { PERF_COUNT, PERF_TITLE, PERF_PAUSE, PERF_OTHER, PERF_BAD };

/* A parser starts zeroed. */
struct perf_parser {
	struct row row;
	char separator;
	json_t *object;
	json_error_t error;
};

enum perf_line_kind perf_parse(struct perf_parser *parser, const char *text,
			       struct perf_line *line);
void perf_parser_free(struct perf_parser *parser);

#endif
