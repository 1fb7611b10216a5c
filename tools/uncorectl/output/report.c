// SPDX-License-Identifier: GPL-2.0-only
/* Prints samples. In no format does an absent value look like a number. */
#include <math.h>
#include <sys/stat.h>

#include "lib/digits.h"
#include "lib/files.h"
#include "rows.h"

bool is_multiplexed(struct value value)
{
	return !value.state && value.counted < 0.99995;
}

const char *value_text(struct value value, char text[32])
{
	double size = fabs(value.number);

	if (value.state)
		snprintf(text, 32, "<%s>", state_name(value.state));
	else if ((size && size < 1) || size >= 1e15)
		put_general(text, value.number, 3);
	else
		put_fixed(text, value.number, size < 1e9 ? 2 : 0);
	return text;
}

bool is_total(const struct sample *sample, const struct scope *scope)
{
	return scope == &sample->scopes[sample->nr_scopes - 1];
}

bool is_shown(const struct metric *metric, const struct sample *sample, const struct scope *scope)
{
	if (metric->per_chip && sample->nr_scopes > 1 && is_total(sample, scope))
		return false;
	return scope_has(scope, metric);
}

struct value report_value(struct report *report, struct metric *metric, const struct scope *scope)
{
	struct value value = metric_evaluate(metric, scope);

	if (value.state < VALUE_SCALED || metric->explained)
		return value;
	if (value.state == VALUE_SCALED)
		warnx("%s: perf scaled %s, and the count is needed: give --platform", metric->name,
		      value.cause);
	else if (value.state == VALUE_NO_EVENT)
		warnx("%s: %s has no count of %s", metric->name, scope->label, value.cause);
	else if (!strcmp(value.cause, "source_count"))
		warnx("%s: the number of boxes is not known: record with --no-merge", metric->name);
	else
		warnx("%s: %s is not known: give --set %s=VALUE", metric->name, value.cause,
		      value.cause);
	metric->explained = true;
	report->incomplete = true;
	return value;
}

void report_protect(const struct report *report, FILE *input)
{
	struct stat in, out;

	if (report->path && !stat(report->path, &out) && !fstat(fileno(input), &in) &&
	    S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		errx(EXIT_USAGE, "%s is both an input and the output", report->path);
}

void report_open(struct report *report, const struct metrics *metrics)
{
	report->metrics = metrics;
	report->name_width = strlen("metric");

	if (report->format == FORMAT_PROMETHEUS) {
		prometheus_check_names(metrics);
		if (report->path) {
			replace_file(report->path, NULL, NULL);
			return;
		}
	}
	report->file = report->path ? fopen(report->path, "we") : stdout;
	if (!report->file)
		err(EXIT_FAILURE, "%s", report->path);
}

void report_sample(struct report *report, const struct sample *sample)
{
	report->sample = sample;
	if (!report->file)
		prometheus_replace_file(report);
	else if (report->format == FORMAT_PROMETHEUS)
		prometheus_print(report->file, report);
	else if (report->format == FORMAT_TABLE)
		table_print(report, sample);
	else
		rows_print(report, sample);
	report->headed_scopes = sample->nr_scopes;
}

void report_flush(struct report *report)
{
	if (report->file && (fflush(report->file) || ferror(report->file)))
		err(EXIT_FAILURE, "%s", report->path ?: "standard output");
}
