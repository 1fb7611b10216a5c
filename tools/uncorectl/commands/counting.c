// SPDX-License-Identifier: GPL-2.0-only
/* From the command line to a session that counts. */
#include "counting.h"

bool has_formulas(const struct options *options)
{
	return !options->metrics.list[0]->shipped;
}

void find_pmus(struct pmus *pmus, const struct options *options)
{
	pmus_of_machine(pmus);
	if (!pmus->driver && !has_formulas(options))
		errx(EXIT_FAILURE, "no uncore driver is loaded: see uncorectl status");
}

static bool has_group(const struct metrics *all, const char *group, const struct source *source)
{
	for (size_t m = 0; m < all->nr; m++)
		if (metric_in_group(all->list[m], group) &&
		    metrics_find(all, all->list[m]->name, source) == all->list[m])
			return true;
	return false;
}

/* The boxes for CXL and persistent memory are there whether or not any is fitted. */
static char *default_names(const struct options *options, const struct source *source)
{
	GString *names = g_string_new(options->levels ? "" : "default");

	for (enum level level = LEVEL_NODE; level < LEVELS; level++)
		if (options->levels & BIT(level))
			g_string_append_printf(names, ",per_%s", level_name(level));
	if (!options->levels && has_group(&options->metrics, "cxl", source) && has_cxl_memory())
		g_string_append(names, ",cxl");
	if (!options->levels && has_group(&options->metrics, "pmem", source) &&
	    has_persistent_memory())
		g_string_append(names, ",pmem");
	return g_string_free(names, false);
}

/* An event becomes a metric of the same name, whose value is its count in its own unit. */
static void add_event(struct metrics *chosen, char *text, struct pmus *pmus)
{
	struct metric draft = { .name = text, .text = "scaled(event)", .scale = 1 }, *metric;
	struct source source = pmus_as_source(pmus);
	struct counter counter;
	struct event event;
	const char *error = event_parse(&event, text);

	if (error)
		errx(EXIT_USAGE, "event %s: %s", printable(text), error);
	if (pmus_resolve(pmus, &event, &counter))
		errx(EXIT_FAILURE, "%s", source.explain(source.context, &event));
	draft.unit = counter.unit;
	metric = metric_add(chosen, &draft);
	error = metric_compile(chosen, metric, (struct expander){}) ?:
		operand_bind(metric->operands, text, false, EVERY_BOX);
	if (error)
		errx(EXIT_USAGE, "%s: %s", metric->name, error);
}

/* A comma between an event's slashes separates its terms. */
static void add_events(struct metrics *chosen, const char *list, struct pmus *pmus)
{
	const char *start = list;
	bool in_terms = false;

	if (strpbrk(list, "{}"))
		errx(EXIT_USAGE, "-e takes no braces: events that fit together form a group anyway");
	do {
		g_autofree char *text = NULL;

		in_terms ^= *list == '/';
		if (*list && (*list != ',' || in_terms))
			continue;
		text = g_strndup(start, list - start);
		add_event(chosen, g_strstrip(text), pmus);
		start = list + 1;
	} while (*list++);
}

bool try_metrics(struct metrics *chosen, const struct options *options, struct pmus *pmus,
		 unsigned int levels)
{
	struct source source = pmus_as_source(pmus);
	g_autofree char *names = g_strdup(options->names);
	const char *events;
	bool complete = true;

	if (!names && !options->events)
		names = has_formulas(options) ? g_strdup("all") : default_names(options, &source);
	if (names)
		complete = metrics_select(chosen, &options->metrics, names, &source);
	for_each_item(events, options->events)
		add_events(chosen, events, pmus);
	plan_definitions(chosen, &options->metrics, pmus, levels);
	return complete;
}

bool choose_metrics(struct metrics *chosen, const struct options *options, struct pmus *pmus,
		    unsigned int levels)
{
	bool complete = try_metrics(chosen, options, pmus, levels);

	if (!chosen->nr)
		exit(EXIT_FAILURE);
	return complete;
}

void start_session(struct session *session)
{
	const char *error = session_start(session);

	if (error)
		errx(EXIT_FAILURE, "%s", error);
}
