// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which metrics -M means. A name may have several definitions, and the first
 * whose events are there holds: that is how one file serves every platform.
 */
#include <fnmatch.h>

#include "metric.h"

void metrics_index(struct metrics *metrics)
{
	metrics->by_word = index_new();
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric *metric = metrics->list[i];
		g_autofree char *groups = g_strdup(metric->groups);

		index_add(metrics->by_word, metric->name, metric);
		for (char *rest = groups; rest;) {
			const char *group = strsep(&rest, ";,");

			if (*group && strcasecmp(group, metric->name) && !in_list(rest ?: "", group))
				index_add(metrics->by_word, group, metric);
		}
	}
}

bool metric_in_group(const struct metric *metric, const char *group)
{
	return in_list(metric->groups, group);
}

static bool suits(const struct metric *metric, const struct source *source)
{
	return !*metric->platforms || !source->platform ||
	       in_list(metric->platforms, source->platform);
}

/* A trial evaluation, because events in a branch that is not taken do not matter. */
const struct operand *metric_lacks(const struct metric *metric, const struct source *source)
{
	struct value inputs[FORMULA_MAX_SYMBOLS], *input = inputs, result;
	const struct operand *operand;

	for_each_operand(operand, metric) {
		bool there = operand->kind != OPERAND_EVENT ||
			     source->has(source->context, &operand->event);

		/* Unequal numbers keep a difference in a condition from dividing by zero. */
		*input = (struct value){ .number = 1 + input - inputs, .cause = operand->name };
		if (operand->use == USE_HAS_EVENT)
			input->number = there;
		else if (operand->kind == OPERAND_CONSTANT && setting(operand->name) == 0)
			input->number = 0;
		else if (!there)
			input->state = VALUE_NO_EVENT;
		input++;
	}
	result = formula_evaluate(&metric->formula, inputs);
	for_each_operand(operand, metric)
		if (result.state == VALUE_NO_EVENT && operand->name == result.cause)
			return operand;
	return NULL;
}

static bool defines(const struct metric *metric, const char *name, const struct source *source)
{
	return !strcasecmp(metric->name, name) && !metric->broken && suits(metric, source) &&
	       !metric_lacks(metric, source);
}

struct metric *metrics_find(const struct metrics *metrics, const char *name,
			    const struct source *source)
{
	GPtrArray *named = g_hash_table_lookup(metrics->by_word, name);
	struct metric *metric;

	for_each_item(metric, named)
		if (defines(metric, name, source))
			return metric;
	return NULL;
}

/* Whether another definition would hold if this one's platforms were known to be wrong. */
static bool is_a_guess(const struct metrics *metrics, const struct metric *metric,
		       const struct source *source)
{
	GPtrArray *named = g_hash_table_lookup(metrics->by_word, metric->name);
	const struct metric *other;

	if (source->platform || !*metric->platforms)
		return false;
	for_each_item(other, named)
		if (strcasecmp(other->platforms, metric->platforms) &&
		    defines(other, metric->name, source))
			return true;
	return false;
}

/* Formula files come first, and "all" means their metrics if there are any. */
static GPtrArray *meant_by(const struct metrics *metrics, const char *word)
{
	GPtrArray *meant = g_hash_table_lookup(metrics->by_word, word);
	bool all = !strcasecmp(word, "all");

	if (!all && !strpbrk(word, "*?["))
		return meant ? g_ptr_array_ref(meant) : g_ptr_array_new();
	meant = g_ptr_array_new();
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric *metric = metrics->list[i];

		if (all ? metric->shipped == metrics->list[0]->shipped :
		    !strcasecmp(word, metric->name) || !fnmatch(word, metric->name, FNM_CASEFOLD))
			g_ptr_array_add(meant, metric);
	}
	return meant;
}

static char *next_word(char **list)
{
	while (*list) {
		char *word = g_strstrip(strsep(list, ","));

		if (*word)
			return word;
	}
	return NULL;
}

void metrics_check_names(const struct metrics *metrics, const char *names)
{
	char *list = strdupa(names), *word = next_word(&list);

	if (!word)
		errx(EXIT_USAGE, "-M needs the name of a metric or group");
	for (; word; word = next_word(&list)) {
		struct nearest nearest = { .wanted = word };
		g_autoptr(GPtrArray) meant = meant_by(metrics, word);

		if (meant->len)
			continue;
		for (size_t i = 0; i < metrics->nr; i++) {
			char *groups = g_strdup(metrics->list[i]->groups), *rest = groups;

			nearest_offer(&nearest, metrics->list[i]->name);
			while (rest)
				nearest_offer(&nearest, strsep(&rest, ";,"));
			g_free(groups);
		}
		errx(EXIT_USAGE, "no metric or group is called %s%s", word, nearest_hint(&nearest));
	}
}

bool metrics_names_cover(const struct metrics *metrics, const char *names, const char *name)
{
	GPtrArray *named = g_hash_table_lookup(metrics->by_word, name);
	g_autofree char *copy = g_strdup(names);
	const struct metric *metric;
	char *list = copy, *word;

	while ((word = next_word(&list))) {
		if (!strcasecmp(word, "all") || !strcasecmp(word, name) ||
		    !fnmatch(word, name, FNM_CASEFOLD))
			return true;
		for_each_item(metric, named)
			if (!strcasecmp(metric->name, name) && metric_in_group(metric, word))
				return true;
	}
	return false;
}

static size_t events_present(const struct metric *metric, const struct source *source)
{
	const struct operand *operand;
	size_t present = 0;

	for_each_operand(operand, metric)
		present += operand->kind == OPERAND_EVENT &&
			   source->has(source->context, &operand->event);
	return present;
}

/* Goes by the definition that comes closest. */
static void explain_absence(const char *word, GPtrArray *meant, const struct source *source)
{
	const struct metric *closest = NULL, *metric;
	char text[EVENT_TEXT], *why;
	const struct event *lacked;
	size_t most = 0;

	for_each_item(metric, meant) {
		size_t present;

		if (metric->broken || !suits(metric, source))
			continue;
		present = events_present(metric, source);
		if ((!closest || present > most) && metric_lacks(metric, source)) {
			closest = metric;
			most = present;
		}
	}
	if (!closest) {
		warnx("%s is not defined for %s", word, source->platform);
		return;
	}
	lacked = &metric_lacks(closest, source)->event;
	/* Only a user's formula can have a mistake to point out. */
	if (closest->shipped)
		why = g_strdup_printf("it needs %s, which %s lacks", event_format(lacked, text),
				      source->name);
	else
		why = source->explain(source->context, lacked);
	if (strcasecmp(word, closest->name))
		warnx("no metric of '%s' has its events; %s: %s", word, closest->name, why);
	else
		warnx("%s: %s", closest->name, why);
	g_free(why);
}

/* Shipped metrics are many platforms', but a user expects those of a file to count. */
static void mention_left_out(const char *word, GPtrArray *meant, GHashTable *settled)
{
	const struct metric *metric;
	const char *first = NULL;
	size_t nr = 0;

	for_each_item(metric, meant)
		if (!metric->shipped && !g_hash_table_contains(settled, metric->name) && !nr++)
			first = metric->name;
	if (nr)
		warnx("left out for lack of events: %zu of '%s', such as %s; -M NAME says why", nr,
		      word, first);
}

static bool choose(struct metrics *chosen, const struct metrics *metrics, struct metric *metric,
		   const struct source *source)
{
	if (is_a_guess(metrics, metric, source)) {
		warnx("%s differs by platform: give --platform", metric->name);
		return false;
	}
	metrics_append(chosen, metric);
	return true;
}

bool metrics_select(struct metrics *chosen, const struct metrics *metrics, const char *names,
		    const struct source *source)
{
	g_autoptr(GHashTable) settled = name_table_new(NULL);
	char *list = strdupa(names), *word;
	bool complete = true;

	while ((word = next_word(&list))) {
		g_autoptr(GPtrArray) meant = meant_by(metrics, word);
		size_t found = 0, broken = 0;
		struct metric *metric;

		for_each_item(metric, meant) {
			if (!suits(metric, source) ||
			    (!metric->broken && metric_lacks(metric, source)))
				continue;
			found++;
			broken += metric->broken;
			if (g_hash_table_add(settled, g_strdup(metric->name)) && !metric->broken)
				complete &= choose(chosen, metrics, metric, source);
		}
		if (broken)
			warnx("'%s' asks for %zu broken formula%s, named above", word, broken,
			      broken == 1 ? "" : "s");
		if (!found)
			explain_absence(word, meant, source);
		else
			mention_left_out(word, meant, settled);
		complete &= found && !broken;
	}
	return complete;
}
