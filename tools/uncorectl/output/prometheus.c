// SPDX-License-Identifier: GPL-2.0-only
/* A sample in Prometheus's text format. */
#include <ctype.h>

#include "report.h"

static bool is_total(const struct sample *sample, size_t scope)
{
	return scope == sample->nr_scopes - 1;
}

static char *series_name(const struct metric *metric)
{
	char *name = lower_copy(metric->name);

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

/* Totals have names of their own, so that sum() over the sockets counts nothing twice. */
static void print_series(struct report *report, FILE *file, struct metric *metric,
			 const struct sample *sample)
{
	char *name = series_name(metric);

	for (size_t s = 0; s < scopes_of(metric, sample); s++) {
		const char *label = sample->scopes[s].label;
		const char *level = is_total(sample, s) ? "system" : "socket";
		struct value value = report_value(report, metric, &sample->scopes[s]);

		if (!s || is_total(sample, s)) {
			json_t *help = json_string(metric->description);

			fprintf(file, "# HELP uncore_%s_%s ", level, name);
			print_escaped(file, json_string_length(help) ? metric->description : name,
				      "\\");
			fprintf(file, "\n# TYPE uncore_%s_%s gauge\n", level, name);
			json_decref(help);
		}
		if (value.state)
			continue;
		fprintf(file, "uncore_%s_%s{", level, name);
		if (!is_total(sample, s))
			fprintf(file, "socket=\"%s\",", label + (*label == 'S'));
		fputs("unit=\"", file);
		print_escaped(file, metric->unit, "\\\"");
		fprintf(file, "\"} %.12g\n", value.number);
	}
	free(name);
}

void prometheus_print(FILE *file, void *context)
{
	struct report *report = context;
	const struct sample *sample = report->sample;

	for (size_t m = 0; m < report->metrics->nr; m++)
		print_series(report, file, report->metrics->list[m], sample);

	fputs("# HELP uncore_counted_ratio Share of the time for which a metric was counted.\n"
	      "# TYPE uncore_counted_ratio gauge\n", file);
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];
		char *name = series_name(metric);

		for (size_t s = 0; s < scopes_of(metric, sample); s++) {
			struct value value = metric_evaluate(metric, &sample->scopes[s]);

			fprintf(file, "uncore_counted_ratio{metric=\"%s\",scope=\"%s\"} %.4g\n",
				name, sample->scopes[s].label,
				value.state > VALUE_UNDEFINED ? 0 : value.counted);
		}
		free(name);
	}
}

void prometheus_check_names(const struct metrics *metrics)
{
	json_t *taken = need(json_object());

	for (size_t m = 0; m < metrics->nr; m++) {
		char *name = series_name(metrics->list[m]);
		json_t *other = json_object_get(taken, name);

		if (other)
			errx(EXIT_FAILURE, "%s and %s would have the same name in Prometheus",
			     json_string_value(other), metrics->list[m]->name);
		json_object_set_new(taken, name, json_string(metrics->list[m]->name));
		free(name);
	}
	json_decref(taken);
}
