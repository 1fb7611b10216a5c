// SPDX-License-Identifier: GPL-2.0-only
/* Prints samples. In no format does an absent value look like a number. */
#include <csv.h>
#include <math.h>
#include <sys/param.h>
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

size_t scopes_of(const struct metric *metric, const struct sample *sample)
{
	return sample->nr_scopes - (metric->per_chip && sample->nr_scopes > 1);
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

static void print_table(struct report *report, const struct sample *sample)
{
	bool timed = !isnan(sample->time);
	FILE *file = report->file;
	char text[32];

	if (report->headed_scopes != sample->nr_scopes) {
		fprintf(file, "%s%-*s", timed ? "      time  " : "", report->name_width, "metric");
		for (size_t s = 0; s < sample->nr_scopes; s++)
			fprintf(file, " %13s ", sample->scopes[s].label);
		fputs(" unit\n", file);
	}
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];
		struct value values[sample->nr_scopes];
		size_t nr = scopes_of(metric, sample);
		double counted = 1;

		for (size_t s = 0; s < nr; s++)
			values[s] = report_value(report, metric, &sample->scopes[s]);
		if (timed)
			fprintf(file, "%10.3f  ", sample->time);
		fprintf(file, "%-*s", report->name_width, metric->name);
		for (size_t s = 0; s < sample->nr_scopes; s++) {
			bool marked = s < nr && is_multiplexed(values[s]);

			fprintf(file, " %13s%c", s < nr ? value_text(values[s], text) : "",
				marked ? '*' : ' ');
			if (marked)
				counted = fmin(counted, values[s].counted);
		}
		fprintf(file, " %s", metric->unit);
		if (counted < 1)
			fprintf(file, "  (* multiplexed: counted %.1f%% of the time)",
				floor(1000 * counted) / 10);
		putc('\n', file);
	}
}

static void print_csv_text(FILE *file, const char *text)
{
	/* A spreadsheet would run it. */
	char *guarded = *text && strchr("=+-@", *text) ? text_of("'%s", text) : NULL;

	text = guarded ?: text;
	if (strpbrk(text, ",;\""))
		csv_fwrite(file, text, strlen(text));
	else
		fputs(text, file);
	free(guarded);
}

static void print_csv(FILE *file, double time, const struct scope *scope,
		      const struct metric *metric, struct value value)
{
	if (!isnan(time))
		fprintf(file, "%.6f", time);
	fprintf(file, ",%s,", scope->label);
	print_csv_text(file, metric->name);
	putc(',', file);
	if (!value.state)
		fprintf(file, "%.12g", value.number);
	putc(',', file);
	print_csv_text(file, metric->unit);
	fprintf(file, ",%s,", status_of(value));
	if (!value.state)
		fprintf(file, "%.2f", 100 * value.counted);
	putc('\n', file);
}

static void print_json(FILE *file, double time, const struct scope *scope,
		       const struct metric *metric, struct value value)
{
	json_t *line = json_pack("{s:o?,s:s,s:s,s:o?,s:s,s:s,s:o?}", "time", json_real(time),
				 "scope", scope->label, "metric", metric->name,
				 "value", value.state ? NULL : json_real(value.number),
				 "unit", metric->unit, "status", status_of(value),
				 "counted", value.state ? NULL :
					    json_real(round(10000 * value.counted) / 100));

	json_dumpf(need(line), file, JSON_COMPACT | JSON_REAL_PRECISION(12));
	putc('\n', file);
	json_decref(line);
}

static void print_rows(struct report *report, const struct sample *sample)
{
	bool csv = report->format == FORMAT_CSV;

	if (csv && !report->headed_scopes)
		fputs("time,scope,metric,value,unit,status,counted\n", report->file);
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];

		for (size_t s = 0; s < scopes_of(metric, sample); s++) {
			const struct scope *scope = &sample->scopes[s];

			(csv ? print_csv : print_json)(report->file, sample->time, scope, metric,
						       report_value(report, metric, scope));
		}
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
		replace_file(report->path, prometheus_print, report);
	else if (report->format == FORMAT_PROMETHEUS)
		prometheus_print(report->file, report);
	else if (report->format == FORMAT_TABLE)
		print_table(report, sample);
	else
		print_rows(report, sample);
	report->headed_scopes = sample->nr_scopes;
}

void report_flush(struct report *report)
{
	if (report->file && (fflush(report->file) || ferror(report->file)))
		err(EXIT_FAILURE, "%s", report->path ?: "standard output");
}
