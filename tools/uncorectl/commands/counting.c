// SPDX-License-Identifier: GPL-2.0-only
/* From the command line to a session that counts. */
#include "counting.h"

static bool has_formulas(const struct options *options)
{
	return !options->metrics.list[0]->shipped;
}

void find_pmus(struct pmus *pmus, const struct options *options)
{
	pmus_of_machine(pmus);
	if (!pmus->driver && !has_formulas(options))
		errx(EXIT_FAILURE, "no uncore driver is loaded: see uncorectl status");
}

bool choose_metrics(struct metrics *chosen, const struct options *options, struct pmus *pmus,
		    unsigned int levels)
{
	const char *names = options->names ?: has_formulas(options) ? "all" : "default";
	struct source source = pmus_as_source(pmus);
	bool complete = metrics_select(chosen, &options->metrics, names, &source);

	if (!chosen->nr)
		exit(EXIT_FAILURE);
	plan_definitions(chosen, &options->metrics, pmus, levels);
	return complete;
}

void start_session(struct session *session)
{
	const char *error = session_start(session);

	if (error)
		errx(EXIT_FAILURE, "%s", error);
}
