// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which metrics -M means. A name may have several definitions, and the first
 * whose events are there holds: that is how one file serves every platform.
 */
#include <fnmatch.h>

#include "metric.h"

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

struct metric *metrics_find(const struct metrics *metrics, const char *name,
			    const struct source *source)
{
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric *metric = metrics->list[i];

		if (!strcasecmp(metric->name, name) && !metric->broken && suits(metric, source) &&
		    !metric_lacks(metric, source))
			return metric;
	}
	return NULL;
}

/* Formula files are loaded first, and "all" means theirs if there are any. */
static bool is_meant(const struct metrics *metrics, const struct metric *metric, const char *word)
{
	if (!strcasecmp(word, "all"))
		return metric->shipped == metrics->list[0]->shipped;
	return !strcasecmp(word, metric->name) || !fnmatch(word, metric->name, FNM_CASEFOLD) ||
	       metric_in_group(metric, word);
}

static char *next_word(char **list)
{
	while (*list) {
		char *word = trim(strsep(list, ","));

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
		size_t i = 0;

		while (i < metrics->nr && !is_meant(metrics, metrics->list[i], word))
			i++;
		if (i < metrics->nr)
			continue;
		for (i = 0; i < metrics->nr; i++) {
			char *groups = need(strdup(metrics->list[i]->groups)), *rest = groups;

			nearest_offer(&nearest, metrics->list[i]->name);
			while (rest)
				nearest_offer(&nearest, strsep(&rest, ";,"));
			free(groups);
		}
		errx(EXIT_USAGE, "no metric or group is called %s%s", word, nearest_hint(&nearest));
	}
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
static void explain_absence(const struct metrics *metrics, const char *word,
			    const struct source *source)
{
	const struct metric *closest = NULL;
	size_t most = 0;
	char *why;

	for (size_t i = 0; i < metrics->nr; i++) {
		const struct metric *metric = metrics->list[i];
		size_t present;

		if (!is_meant(metrics, metric, word) || metric->broken || !suits(metric, source))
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
	why = source->explain(source->context, &metric_lacks(closest, source)->event);
	if (strcasecmp(word, closest->name))
		warnx("no metric of '%s' has its events; %s: %s", word, closest->name, why);
	else
		warnx("%s: %s", closest->name, why);
	free(why);
}

/* Shipped metrics are many platforms', but a user expects those of a file to count. */
static void mention_left_out(const struct metrics *metrics, const char *word, json_t *settled)
{
	const char *first = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < metrics->nr && !metrics->list[i]->shipped; i++) {
		const struct metric *metric = metrics->list[i];
		char *name = lower_case(need(strdup(metric->name)));

		if (is_meant(metrics, metric, word) && !json_object_get(settled, name) && !nr++)
			first = metric->name;
		free(name);
	}
	if (nr)
		warnx("left out for lack of events: %zu of '%s', such as %s; -M NAME says why", nr,
		      word, first);
}

bool metrics_select(struct metrics *chosen, const struct metrics *metrics, const char *names,
		    const struct source *source)
{
	json_t *settled = need(json_object());
	char *list = strdupa(names), *word;
	bool complete = true;

	while ((word = next_word(&list))) {
		size_t found = 0, broken = 0;

		for (size_t i = 0; i < metrics->nr; i++) {
			struct metric *metric = metrics->list[i];
			char *name;

			if (!is_meant(metrics, metric, word) || !suits(metric, source) ||
			    (!metric->broken && metric_lacks(metric, source)))
				continue;
			found++;
			broken += metric->broken;
			name = lower_case(need(strdup(metric->name)));
			if (!metric->broken && !json_object_get(settled, name))
				*append(chosen->list, chosen->nr) = metric;
			json_object_set_new(settled, name, json_true());
			free(name);
		}
		if (broken)
			warnx("'%s' asks for %zu broken formula%s, named above", word, broken,
			      broken == 1 ? "" : "s");
		if (!found)
			explain_absence(metrics, word, source);
		else
			mention_left_out(metrics, word, settled);
		complete &= found && !broken;
	}
	json_decref(settled);
	return complete;
}
