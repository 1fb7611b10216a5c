// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl eval: prints the samples of a saved run, or their summary. */
#include "input.h"
#include "output/summary.h"

static bool has_parts_of_sockets(const struct sample *sample)
{
	const struct scope *scope;

	for_each_scope(scope, sample)
		if (scope->place.level != LEVEL_SOCKET)
			return true;
	return false;
}

int run_eval(struct options *options)
{
	struct report *report = &options->report;
	struct summary *summary = NULL;
	struct saved saved;
	bool from_file;

	if (options->summary && report->format == FORMAT_PROMETHEUS)
		errx(EXIT_USAGE, "--summary gives a table, --csv or --json");
	from_file = open_saved_run(&saved, options);
	while (next_saved_sample(&saved, options)) {
		if (!report->metrics) {
			report->by_rows = has_parts_of_sockets(&saved.sample);
			report->short_samples = saved.sample.scopes->seconds < 1e-3;
			report_open(report, &saved.chosen);
			summary = options->summary ? summary_new(report) : NULL;
		}
		if (summary)
			summary_add(summary, &saved.sample);
		else
			report_sample(report, &saved.sample);
		if (!from_file)
			report_flush(report);
	}
	if (summary)
		summary_finish(summary);
	report_flush(report);
	return saved_close(&saved) && !report->incomplete ? EXIT_SUCCESS : EXIT_FAILURE;
}
