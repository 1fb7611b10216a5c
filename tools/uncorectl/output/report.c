// SPDX-License-Identifier: GPL-2.0-only
/* Prints samples. In no format does an absent value look like a number. */
#include <csv.h>
#include <math.h>
#include <sys/stat.h>

#include "lib/files.h"
#include "report.h"

static const char *const state_names[] = {
	[VALUE_OK] = "ok",
	[VALUE_UNDEFINED] = "undefined",
	[VALUE_NOT_COUNTED] = "not counted",
	[VALUE_FAILED] = "failed",
	[VALUE_SCALED] = "missing",
	[VALUE_NO_CONSTANT] = "missing",
	[VALUE_NO_EVENT] = "missing",
};

bool is_multiplexed(struct value value)
{
	return !value.state && value.counted < 0.99995;
}

static const char *status_of(struct value value)
{
	return is_multiplexed(value) ? "multiplexed" : state_names[value.state];
}

const char *value_text(struct value value, char text[32])
{
	double size = fabs(value.number);

	if (value.state)
		snprintf(text, 32, "<%s>", state_names[value.state]);
	else if ((size && size < 1) || size >= 1e15)
		snprintf(text, 32, "%.3g", value.number);
	else
		snprintf(text, 32, "%.*f", size < 1e9 ? 2 : 0, value.number);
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

static void print_csv_text(FILE *file, const char *text)
{
	/* A spreadsheet would run it, also after blanks. */
	char first = text[strspn(text, " \t")];
	g_autofree char *guarded = first && strchr("=+-@", first) ? g_strconcat("'", text, NULL) :
								    NULL;

	text = guarded ?: text;
	if (strpbrk(text, ",;\""))
		csv_fwrite(file, text, strlen(text));
	else
		fputs(text, file);
}

static void print_csv(const struct report *report, double time, const struct scope *scope,
		      const struct metric *metric, struct value value)
{
	FILE *file = report->file;

	if (!isnan(time))
		fprintf(file, "%.6f", time);
	putc(',', file);
	print_csv_text(file, scope->label);
	putc(',', file);
	print_csv_text(file, metric->name);
	putc(',', file);
	if (!value.state)
		fprintf(file, "%.12g", value.number);
	putc(',', file);
	print_csv_text(file, metric->unit);
	fprintf(file, ",%s,", status_of(value));
	if (!value.state)
		fprintf(file, "%.2f", 100 * value.counted);
	if (report->driver) {
		putc(',', file);
		print_csv_text(file, report->driver);
	}
	putc('\n', file);
}

static void print_json(const struct report *report, double time, const struct scope *scope,
		       const struct metric *metric, struct value value)
{
	json_t *line = json_pack("{s:o?,s:s,s:s,s:o?,s:s,s:s,s:o?,s:s*}",
				 "time", json_real(time), "scope", scope->label,
				 "metric", metric->name,
				 "value", value.state ? NULL : json_real(value.number),
				 "unit", metric->unit, "status", status_of(value),
				 "counted", value.state ? NULL :
					    json_real(round(10000 * value.counted) / 100),
				 "driver", report->driver);

	json_dumpf(line, report->file, JSON_COMPACT | JSON_REAL_PRECISION(12));
	putc('\n', report->file);
	json_decref(line);
}

static void print_rows(struct report *report, const struct sample *sample)
{
	bool csv = report->format == FORMAT_CSV;
	const struct scope *scope;

	if (csv && !report->headed_scopes)
		fprintf(report->file, "time,scope,metric,value,unit,status,counted%s\n",
			report->driver ? ",driver" : "");
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];

		for_each_scope(scope, sample)
			if (is_shown(metric, sample, scope))
				(csv ? print_csv : print_json)(report, sample->time, scope, metric,
							       report_value(report, metric, scope));
	}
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
	for (size_t m = 0; m < metrics->nr; m++)
		report->name_width = MAX(report->name_width, (int)strlen(metrics->list[m]->name));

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
		print_rows(report, sample);
	report->headed_scopes = sample->nr_scopes;
}

void report_flush(struct report *report)
{
	if (report->file && (fflush(report->file) || ferror(report->file)))
		err(EXIT_FAILURE, "%s", report->path ?: "standard output");
}
