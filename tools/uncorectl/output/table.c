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

static struct cell cell_at(struct report *report, struct metric *metric, const struct scope *scope)
{
	if (!is_shown(metric, report->sample, scope))
		return (struct cell){};
	return (struct cell){ true, report_value(report, metric, scope) };
}

/* Does what "%*s" does, which a long run would spend most of its time in. */
static void print_padded(FILE *file, const char *text, int width)
{
	int length = strlen(text);

	for (int i = length; i < width; i++)
		putc_unlocked(' ', file);
	fwrite_unlocked(text, 1, length, file);
	for (int i = length; i < -width; i++)
		putc_unlocked(' ', file);
}

/* Returns the share of the time for which the cell was counted. */
static double print_cell(FILE *file, const struct cell *cell, int width)
{
	bool marked = cell->shown && is_multiplexed(cell->value);
	char text[32];

	putc_unlocked(' ', file);
	print_padded(file, cell->shown ? value_text(cell->value, text) : "", width);
	putc_unlocked(marked ? '*' : ' ', file);
	return marked ? cell->value.counted : 1;
}

static void begin_heading(const struct report *report, const char *word, int width)
{
	if (!isnan(report->sample->time))
		fprintf(report->file, "%*s  ", TIME_WIDTH, *word ? "time" : "");
	fprintf(report->file, "%-*s", width, word);
}

static void begin_line(const struct report *report, const char *label, int width)
{
	char time[DIGITS_SIZE];

	if (!isnan(report->sample->time)) {
		put_fixed(time, report->sample->time, report->short_samples ? 6 : 3);
		print_padded(report->file, time, TIME_WIDTH);
		fputs_unlocked("  ", report->file);
	}
	print_padded(report->file, label, -width);
}

static void end_line(FILE *file, double counted)
{
	if (counted < 1)
		fprintf(file, "  (* multiplexed: counted %.1f%% of the time)",
			floor(1000 * counted) / 10);
	putc('\n', file);
}

static void print_by_columns(struct report *report, const struct sample *sample)
{
	g_autofree struct cell *cells = g_new(struct cell, sample->nr_scopes);
	const struct scope *scope;
	FILE *file = report->file;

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
			cells[s] = cell_at(report, metric, &sample->scopes[s]);
		begin_line(report, metric->name, report->name_width);
		for (size_t s = 0; s < sample->nr_scopes; s++)
			counted = fmin(counted, print_cell(file, &cells[s], VALUE_WIDTH));
		putc_unlocked(' ', file);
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

	for_each_scope(scope, sample)
		width = MAX(width, (int)strlen(scope->label));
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
			cells[m] = cell_at(report, metrics->list[m], scope);
		begin_line(report, scope->label, width);
		for (size_t m = 0; m < metrics->nr; m++)
			counted = fmin(counted, print_cell(file, &cells[m],
							   column_width(metrics->list[m])));
		end_line(file, counted);
	}
}

void table_print(struct report *report, const struct sample *sample)
{
	if (report->driver && !report->headed_scopes)
		fprintf(report->file, "Counted by %s\n", report->driver);
	(report->by_rows ? print_by_rows : print_by_columns)(report, sample);
}
