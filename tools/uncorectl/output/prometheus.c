// SPDX-License-Identifier: GPL-2.0-only
/* A sample as gauges for Prometheus, and the file that holds them. */
#include "lib/files.h"
#include "exposition.h"
#include "report.h"

#define TIME_SERIES	"uncore_sample_timestamp_seconds"

/* Each level has names of its own, so that sum() over a series counts nothing twice. */
static void add_metric(GString *page, struct report *report, struct metric *metric)
{
	g_autofree char *stem = exposition_name(metric), *name = NULL;
	g_autoptr(GString) labels = g_string_new(NULL);
	const struct sample *sample = report->sample;
	const char *help = *metric->description ? metric->description : stem, *headed = NULL;
	const struct scope *scope;

	for_each_scope(scope, sample) {
		const char *level = is_total(sample, scope) ? "system" :
							      level_name(scope->place.level);
		struct value value;

		if (!is_shown(metric, sample, scope))
			continue;
		if (g_strcmp0(headed, level)) {
			g_free(name);
			name = g_strdup_printf("uncore_%s_%s", level, stem);
			exposition_heading(page, name, help, false);
			headed = level;
		}
		value = report_value(report, metric, scope);
		if (value.state)
			continue;
		g_string_truncate(labels, 0);
		if (!is_total(sample, scope))
			exposition_place(labels, sample, scope);
		exposition_label(labels, "unit", metric->unit);
		g_string_append_printf(page, "%s{%s} %.12g\n", name, labels->str, value.number);
	}
}

static void add_counted(GString *page, const struct sample *sample, const struct metric *metric)
{
	g_autofree char *stem = exposition_name(metric);
	g_autoptr(GString) labels = g_string_new(NULL);
	const struct scope *scope;

	for_each_scope(scope, sample) {
		struct value value;

		if (!is_shown(metric, sample, scope))
			continue;
		value = metric_evaluate(metric, scope);
		g_string_truncate(labels, 0);
		exposition_label(labels, "metric", stem);
		exposition_label(labels, "scope", scope->label);
		g_string_append_printf(page, COUNTED_SERIES "{%s} %.4g\n", labels->str,
				       value.state > VALUE_UNDEFINED ? 0 : value.counted);
	}
}

void prometheus_print(FILE *file, void *context)
{
	g_autoptr(GString) page = g_string_new(NULL);
	struct report *report = context;

	/* A saved run names neither its driver nor its date. */
	if (report->driver) {
		exposition_driver(page, report->driver);
		exposition_heading(page, TIME_SERIES, "When the sample ended", false);
		g_string_append_printf(page, TIME_SERIES " %.3f\n", g_get_real_time() / 1e6);
	}
	for (size_t m = 0; m < report->metrics->nr; m++)
		add_metric(page, report, report->metrics->list[m]);
	exposition_heading(page, COUNTED_SERIES,
			   "Share of the time for which a metric was counted.", false);
	for (size_t m = 0; m < report->metrics->nr; m++)
		add_counted(page, report->sample, report->metrics->list[m]);
	fputs(page->str, file);
}

void prometheus_remove_file(const struct report *report)
{
	if (report->format == FORMAT_PROMETHEUS && report->path &&
	    g_file_test(report->path, G_FILE_TEST_IS_REGULAR) &&
	    !g_file_test(report->path, G_FILE_TEST_IS_SYMLINK) && remove(report->path))
		warn("cannot remove %s", report->path);
}

void prometheus_replace_file(struct report *report)
{
	g_autofree char *error = try_replace_file(report->path, prometheus_print, report);

	if (error && !report->ongoing)
		errx(EXIT_FAILURE, "%s", error);
	if (error && !report->unwritten) {
		warnx("%s; trying again with each sample", error);
		prometheus_remove_file(report);
	}
	report->unwritten = error;
}

void prometheus_check_names(const struct metrics *metrics)
{
	g_autoptr(GHashTable) taken = text_table_new(NULL);

	for (size_t m = 0; m < metrics->nr; m++) {
		g_autofree char *name = exposition_name(metrics->list[m]);

		exposition_claim(taken, name, metrics->list[m]->name);
	}
}
