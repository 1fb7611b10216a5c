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

/* Whether a map of the sub-NUMA clusters is what @metric lacks to be counted by node. */
static bool lacks_cluster_map(const struct pmus *pmus, const struct metric *metric)
{
	const struct operand *operand;
	struct counter counter;
	bool lacks = false;

	for_each_operand(operand, metric) {
		g_autofree char *error = NULL;

		if (operand->slot == NO_SLOT)
			continue;
		error = pmus_resolve(pmus, &operand->event, &counter);
		if (error || !counter.pmu->per_die || !in_list("imc,cha", counter.pmu->type))
			return false;
		lacks |= counter.pmu->sums->len < 2;
	}
	return lacks;
}

/* Says why a metric has values only for whole sockets. */
static void explain_levels(const struct session *session)
{
	bool lacks_map = false;

	for (size_t m = 0; m < session->metrics->nr && session->levels; m++) {
		const struct metric *metric = session->metrics->list[m];
		enum level level = LEVEL_NODE;

		while (level < LEVELS && !session_splits(session, metric, level))
			level++;
		if (level < LEVELS)
			continue;
		if (session->levels & BIT(LEVEL_NODE) && lacks_cluster_map(session->pmus, metric))
			lacks_map = true;
		else
			warnx("%s is not counted by %s here, and is shown by socket", metric->name,
			      level_name(__ffs(session->levels)));
	}
	if (lacks_map && session->pmus->has_sums)
		warnx("totals stay by socket, because it is not known which boxes each NUMA node has; the module parameter clusters of "
		      DRIVER_OURS " takes that map");
	else if (lacks_map)
		warnx("totals stay by socket, because " DRIVER_IN_TREE
		      " does not say which boxes each NUMA node has; " DRIVER_OURS " does");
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
	complete = choose_metrics(&chosen, options, &pmus, options->levels);

	run_init(&run);
	session_init(&session, &chosen, &pmus, options->levels);
	start_session(&session);
	explain_levels(&session);
	report->by_rows = options->levels;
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
