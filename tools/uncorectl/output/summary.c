// SPDX-License-Identifier: GPL-2.0-only
/*
 * The mean, median, 99th percentile and peak of each metric in each scope. Past the first
 * few thousand, values are counted in narrow classes, so that memory stops growing.
 */
#include <float.h>
#include <math.h>

#include "rows.h"
#include "series.h"
#include "summary.h"

#define EXACT_VALUES	4096
/* Values in a class differ by less than one part in 2^10. */
#define CLASS_BITS	10

enum figure { MEAN, MEDIAN, P99, PEAK, FIGURES };

static const char *const figure_names[FIGURES] = { "mean", "median", "p99", "peak" };

struct class {
	double value;		/* the first that fell into it */
	u64 nr;
};

struct statistics {
	GHashTable *by_bits;	/* the place of each class, plus one */
	GArray *classes;
	u64 nr_values;
	u64 nr_gaps;
	double sum;
	double weighted_sum;
	double seconds;		/* NaN if the length of a sample is not known */
	double peak;
	double figures[FIGURES];
};

struct summary {
	struct report *report;
	struct series_list series;
};

struct summary *summary_new(struct report *report)
{
	struct summary *summary = g_new(struct summary, 1);

	summary->report = report;
	series_init(&summary->series);
	return summary;
}

static void count_value(struct statistics *statistics, double value)
{
	union { double number; u64 bits; } same = { value };
	void *key = GSIZE_TO_POINTER(same.bits >> (DBL_MANT_DIG - 1 - CLASS_BITS));
	size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(statistics->by_bits, key));

	if (!place) {
		g_array_append_vals(statistics->classes, &(struct class){ value }, 1);
		place = statistics->classes->len;
		if (place > EXACT_VALUES)
			g_hash_table_insert(statistics->by_bits, key, GSIZE_TO_POINTER(place));
	}
	g_array_index(statistics->classes, struct class, place - 1).nr++;
}

static void add_value(void *context, struct series *series, const struct scope *scope,
		      struct value value)
{
	struct statistics *statistics = series->data;

	(void)context;
	if (!statistics) {
		statistics = g_new0(struct statistics, 1);
		statistics->by_bits = g_hash_table_new(NULL, NULL);
		statistics->classes = g_array_new(false, false, sizeof(struct class));
		statistics->peak = -INFINITY;
		series->data = statistics;
	}
	if (value.state) {
		statistics->nr_gaps++;
		return;
	}
	statistics->nr_values++;
	statistics->sum += value.number;
	statistics->weighted_sum += value.number * scope->seconds;
	statistics->seconds += scope->seconds;
	statistics->peak = MAX(statistics->peak, value.number);
	count_value(statistics, value.number);
}

void summary_add(struct summary *summary, const struct sample *sample)
{
	series_visit(&summary->series, summary->report, sample, add_value, NULL);
}

static int compare_classes(const void *left, const void *right)
{
	double a = ((const struct class *)left)->value, b = ((const struct class *)right)->value;

	return (a > b) - (a < b);
}

/* The least value that @percent of the samples do not exceed. */
static double percentile(const struct statistics *statistics, unsigned int percent)
{
	const struct class *class = (void *)statistics->classes->data;

	for (u64 seen = class->nr; 100 * seen < percent * statistics->nr_values; seen += class->nr)
		class++;
	return class->value;
}

static void work_out(struct statistics *statistics)
{
	if (!statistics->nr_values)
		return;
	g_array_sort(statistics->classes, compare_classes);
	statistics->figures[MEAN] = statistics->seconds > 0 ?
				    statistics->weighted_sum / statistics->seconds :
				    statistics->sum / statistics->nr_values;
	statistics->figures[MEDIAN] = percentile(statistics, 50);
	statistics->figures[P99] = percentile(statistics, 99);
	statistics->figures[PEAK] = statistics->peak;
}

static void print_table(const struct summary *summary)
{
	int name_width = strlen("metric"), label_width = strlen("scope");
	FILE *file = summary->report->file;
	const struct series *series;
	char text[32];

	for_each_item(series, summary->series.all) {
		name_width = MAX(name_width, (int)strlen(series->metric->name));
		label_width = MAX(label_width, (int)strlen(series->label));
	}
	fprintf(file, "%-*s  %-*s", name_width, "metric", label_width, "scope");
	for (int figure = 0; figure < FIGURES; figure++)
		fprintf(file, " %10s", figure_names[figure]);
	fprintf(file, " %8s %6s  unit\n", "samples", "gaps");

	for_each_item(series, summary->series.all) {
		const struct statistics *statistics = series->data;

		fprintf(file, "%-*s  %-*s", name_width, series->metric->name, label_width,
			series->label);
		for (int figure = 0; figure < FIGURES; figure++)
			fprintf(file, " %10s", !statistics->nr_values ? "-" :
				value_text((struct value){ statistics->figures[figure] }, text));
		fprintf(file, " %8llu %6llu  %s\n", statistics->nr_values, statistics->nr_gaps,
			series->metric->unit);
	}
}

static void print_csv(FILE *file, const struct series *series)
{
	g_autofree char *label = csv_text(series->label), *name = csv_text(series->metric->name);
	g_autofree char *unit = csv_text(series->metric->unit);
	const struct statistics *statistics = series->data;

	fprintf(file, "%s,%s,", label, name);
	for (int figure = 0; figure < FIGURES; figure++) {
		if (statistics->nr_values)
			fprintf(file, "%.12g", statistics->figures[figure]);
		putc(',', file);
	}
	fprintf(file, "%s,%llu,%llu\n", unit, statistics->nr_values, statistics->nr_gaps);
}

static void print_json(FILE *file, const struct series *series)
{
	json_t *line = json_pack("{s:s,s:s}", "scope", series->label,
				 "metric", series->metric->name);
	const struct statistics *statistics = series->data;

	for (int figure = 0; figure < FIGURES; figure++)
		json_object_set_new(line, figure_names[figure], statistics->nr_values ?
				    json_real(statistics->figures[figure]) : json_null());
	json_object_set_new(line, "unit", json_string(series->metric->unit));
	json_object_set_new(line, "samples", json_integer(statistics->nr_values));
	json_object_set_new(line, "gaps", json_integer(statistics->nr_gaps));
	json_dumpf(line, file, JSON_COMPACT | JSON_REAL_PRECISION(12));
	putc('\n', file);
	json_decref(line);
}

static void free_statistics(void *data)
{
	struct statistics *statistics = data;

	g_hash_table_unref(statistics->by_bits);
	g_array_unref(statistics->classes);
	g_free(statistics);
}

void summary_finish(struct summary *summary)
{
	const struct report *report = summary->report;
	const struct series *series;

	for_each_item(series, summary->series.all)
		work_out(series->data);
	if (report->format == FORMAT_CSV)
		fputs("scope,metric,mean,median,p99,peak,unit,samples,gaps\n", report->file);
	if (report->format == FORMAT_TABLE)
		print_table(summary);
	else
		for_each_item(series, summary->series.all)
			(report->format == FORMAT_CSV ? print_csv : print_json)(report->file,
										series);
	series_clear(&summary->series, free_statistics);
	g_free(summary);
}
