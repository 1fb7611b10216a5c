// SPDX-License-Identifier: GPL-2.0-only
/* A sample in Prometheus's text format. */
#include <ctype.h>

#include "lib/files.h"
#include "report.h"

char *prometheus_name(const struct metric *metric)
{
	char *name = g_ascii_strdown(metric->name, -1);

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return name;
}

/* Control characters went when the text was loaded. */
static void print_escaped(FILE *file, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			putc('\\', file);
		putc(*text, file);
	}
}

static void print_labels(FILE *file, const struct scope *scope)
{
	const struct place *place = &scope->place;

	if (place->level == LEVEL_SOCKET) {
		fprintf(file, "socket=\"%s\",", scope->label + (*scope->label == 'S'));
		return;
	}
	fprintf(file, "socket=\"%d\",", place->socket);
	if (place->level == LEVEL_NODE) {
		fprintf(file, "node=\"%d\",", place->node);
	} else if (place->level != LEVEL_DEVICE) {
		fprintf(file, "die=\"%d\",%s=\"%d\",", place->die, level_name(place->level),
			place->box);
	} else {
		fputs("device=\"", file);
		print_escaped(file, scope->label, "\\\"");
		fputs("\",", file);
	}
}

/* Each level has names of its own, so that sum() over a series counts nothing twice. */
static void print_series(struct report *report, FILE *file, struct metric *metric,
			 const struct sample *sample)
{
	g_autofree char *name = prometheus_name(metric);
	const char *headed = NULL;
	const struct scope *scope;

	for_each_scope(scope, sample) {
		const char *level = is_total(sample, scope) ? "system" :
							      level_name(scope->place.level);
		struct value value;

		if (!is_shown(metric, sample, scope))
			continue;
		if (g_strcmp0(headed, level)) {
			fprintf(file, "# HELP uncore_%s_%s ", level, name);
			print_escaped(file, *metric->description ? metric->description : name, "\\");
			fprintf(file, "\n# TYPE uncore_%s_%s gauge\n", level, name);
			headed = level;
		}
		value = report_value(report, metric, scope);
		if (value.state)
			continue;
		fprintf(file, "uncore_%s_%s{", level, name);
		if (!is_total(sample, scope))
			print_labels(file, scope);
		fputs("unit=\"", file);
		print_escaped(file, metric->unit, "\\\"");
		fprintf(file, "\"} %.12g\n", value.number);
	}
}

void prometheus_print(FILE *file, void *context)
{
	struct report *report = context;
	const struct sample *sample = report->sample;
	const struct scope *scope;

	/* A saved run names neither its driver nor its date. */
	if (report->driver) {
		fprintf(file, "# HELP uncore_driver_info The driver that counted.\n"
			"# TYPE uncore_driver_info gauge\nuncore_driver_info{driver=\"%s\"} 1\n",
			report->driver);
		fprintf(file, "# HELP uncore_sample_timestamp_seconds When the sample ended.\n"
			"# TYPE uncore_sample_timestamp_seconds gauge\n"
			"uncore_sample_timestamp_seconds %.3f\n", g_get_real_time() / 1e6);
	}
	for (size_t m = 0; m < report->metrics->nr; m++)
		print_series(report, file, report->metrics->list[m], sample);

	fputs("# HELP uncore_counted_ratio Share of the time for which a metric was counted.\n"
	      "# TYPE uncore_counted_ratio gauge\n", file);
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];
		g_autofree char *name = prometheus_name(metric);

		for_each_scope(scope, sample) {
			struct value value = metric_evaluate(metric, scope);

			if (!is_shown(metric, sample, scope))
				continue;
			fprintf(file, "uncore_counted_ratio{metric=\"%s\",scope=\"", name);
			print_escaped(file, scope->label, "\\\"");
			fprintf(file, "\"} %.4g\n", value.state > VALUE_UNDEFINED ? 0 : value.counted);
		}
	}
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
	g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t m = 0; m < metrics->nr; m++) {
		char *name = prometheus_name(metrics->list[m]);
		const char *other = g_hash_table_lookup(taken, name);

		if (other)
			errx(EXIT_FAILURE, "%s and %s would have the same name in Prometheus",
			     other, metrics->list[m]->name);
		g_hash_table_insert(taken, name, metrics->list[m]->name);
	}
}
