// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl stat: counts until a command ends, a signal comes or there are enough samples. */
#include <math.h>
#include <unistd.h>

#include "counting.h"
#include "run.h"

/* Ticks that were missed are skipped, not made up for with tiny intervals. */
static double next_tick(double last, double interval)
{
	if (!interval)
		return INFINITY;
	return last + interval * (1 + floor(fmax(now() - last, 0) / interval));
}

int run_stat(struct options *options)
{
	static struct session session;
	static struct metrics chosen;
	static struct pmus pmus;
	double interval = options->interval / 1e3, deadline;
	struct report *report = &options->report;
	bool complete, going, counted_out = options->samples;
	struct run run;

	if (options->samples && (!interval || *options->arguments))
		errx(EXIT_USAGE, "-n goes with -I, and not with a command");
	find_pmus(&pmus, options);
	complete = choose_metrics(&chosen, options, &pmus, 0);

	run_init(&run);
	session_init(&session, &chosen, &pmus, 0);
	start_session(&session);
	report->driver = session.driver;
	report->ongoing = interval;
	report_open(report, &chosen);
	if (*options->arguments)
		run_command(&run, options->arguments);
	else if (!interval && isatty(STDERR_FILENO))
		warnx("counting until Ctrl-C");

	deadline = session.started;
	do {
		deadline = next_tick(deadline, interval);
		going = run_until(&run, deadline) && (!options->samples || --options->samples);
		(going ? session_read : session_finish)(&session);
		if (!interval)
			session.sample.time = NAN;
		report_sample(report, &session.sample);
		report_flush(report);
	} while (going);

	/* The one result of a run, or the last of as many as were asked for, is meant to stay. */
	if (interval && (!counted_out || options->samples))
		prometheus_remove_file(report);
	complete &= !report->unwritten;

	if (run.status)
		return run.status;
	return complete && !session.failed && !report->incomplete ? EXIT_SUCCESS : EXIT_FAILURE;
}
