// SPDX-License-Identifier: GPL-2.0-only
/* A sample as a table for people. A star marks a value that was multiplexed. */
#include <math.h>

#include "lib/digits.h"
#include "report.h"

#define TIME_WIDTH	10
#define VALUE_WIDTH	13

/* The values of a line are worked out first, so that no warning breaks into it. */
struct cell {
	bool shown;
	struct value value;
};

static void fill_cell(struct cell *cell, struct report *report, struct metric *metric,
		      const struct scope *scope)
{
	cell->shown = is_shown(metric, report->sample, scope);
	if (cell->shown)
		cell->value = report_value(report, metric, scope);
}

/* Lines are put together without printf(), which a long run would spend most of its time in. */
static char *put_padded(char *to, const char *text, int width)
{
	int length = strlen(text), size = MAX(length, ABS(width));

	memset(to, ' ', size);
	memcpy(width < 0 ? to : to + size - length, text, length);
	return to + size;
}

/* Lowers @counted to the share of the time for which the cell was counted. */
static char *put_cell(char *to, const struct cell *cell, int width, double *counted)
{
	bool marked = cell->shown && is_multiplexed(cell->value);
	char text[32];

	*to++ = ' ';
	to = put_padded(to, cell->shown ? value_text(cell->value, text) : "", width);
	*to++ = marked ? '*' : ' ';
	if (marked)
		*counted = fmin(*counted, cell->value.counted);
	return to;
}

static void begin_heading(const struct report *report, const char *word, int width)
{
	if (!isnan(report->sample->time))
		fprintf(report->file, "%*s  ", TIME_WIDTH, *word ? "time" : "");
	fprintf(report->file, "%-*s", width, word);
}

/* Returns room for a line, to be freed, which starts with the time up to @start. */
static char *new_line(const struct report *report, size_t nr_cells, int width, char **start)
{
	char *line = g_malloc((nr_cells + 2) * (MAX(width, DIGITS_SIZE) + 2)), time[DIGITS_SIZE];

	*start = line;
	if (!isnan(report->sample->time)) {
		put_fixed(time, report->sample->time, report->short_samples ? 6 : 3);
		*start = stpcpy(put_padded(line, time, TIME_WIDTH), "  ");
	}
	return line;
}

static void end_line(FILE *file, double counted)
{
	if (counted < 1)
		fprintf(file, "  (* multiplexed: counted %.1f%% of the time)",
			floor(1000 * counted) / 10);
	putc_unlocked('\n', file);
}

static void print_by_columns(struct report *report, const struct sample *sample)
{
	g_autofree struct cell *cells = g_new(struct cell, sample->nr_scopes);
	const struct scope *scope;
	FILE *file = report->file;
	g_autofree char *line = NULL;
	char *start, *to;

	line = new_line(report, sample->nr_scopes, report->name_width, &start);
	if (report->headed_scopes != sample->nr_scopes) {
		begin_heading(report, "metric", report->name_width);
		for_each_scope(scope, sample)
			fprintf(file, " %*s ", VALUE_WIDTH, scope->label);
		fputs(" unit\n", file);
	}
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];
		double counted = 1;

		for (size_t s = 0; s < sample->nr_scopes; s++)
			fill_cell(&cells[s], report, metric, &sample->scopes[s]);
		to = put_padded(start, metric->name, -report->name_width);
		for (size_t s = 0; s < sample->nr_scopes; s++)
			to = put_cell(to, &cells[s], VALUE_WIDTH, &counted);
		*to++ = ' ';
		fwrite_unlocked(line, 1, to - line, file);
		fputs_unlocked(metric->unit, file);
		end_line(file, counted);
	}
}

static int column_width(const struct metric *metric)
{
	return MAX(VALUE_WIDTH, (int)strlen(metric->name));
}

static void print_by_rows(struct report *report, const struct sample *sample)
{
	const struct metrics *metrics = report->metrics;
	g_autofree struct cell *cells = g_new(struct cell, metrics->nr);
	int width = strlen("scope");
	const struct scope *scope;
	FILE *file = report->file;
	g_autofree char *line = NULL;
	char *start, *to;

	for_each_scope(scope, sample)
		width = MAX(width, (int)strlen(scope->label));
	line = new_line(report, metrics->nr, MAX(width, report->name_width), &start);
	if (report->headed_scopes != sample->nr_scopes) {
		begin_heading(report, "scope", width);
		for (size_t m = 0; m < metrics->nr; m++)
			fprintf(file, " %*s ", column_width(metrics->list[m]), metrics->list[m]->name);
		putc('\n', file);
		begin_heading(report, "", width);
		for (size_t m = 0; m < metrics->nr; m++)
			fprintf(file, " %*s ", column_width(metrics->list[m]), metrics->list[m]->unit);
		putc('\n', file);
	}
	for_each_scope(scope, sample) {
		double counted = 1;

		for (size_t m = 0; m < metrics->nr; m++)
			fill_cell(&cells[m], report, metrics->list[m], scope);
		to = put_padded(start, scope->label, -width);
		for (size_t m = 0; m < metrics->nr; m++)
			to = put_cell(to, &cells[m], column_width(metrics->list[m]), &counted);
		fwrite_unlocked(line, 1, to - line, file);
		end_line(file, counted);
	}
}

void table_print(struct report *report, const struct sample *sample)
{
	/* A saved run may bring further metrics after its first sample. */
	for (; report->nr_measured < report->metrics->nr; report->nr_measured++)
		report->name_width =
			MAX(report->name_width,
			    (int)strlen(report->metrics->list[report->nr_measured]->name));
	if (report->driver && !report->headed_scopes)
		fprintf(report->file, "Counted by %s\n", report->driver);
	(report->by_rows ? print_by_rows : print_by_columns)(report, sample);
}
