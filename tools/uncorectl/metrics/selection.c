// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which metrics -M means. A name may have several definitions, and the first
 * whose events are there holds: that is how one file serves every platform.
 */
#include <fnmatch.h>

#include "metric.h"

#define for_each_listed(metric, metrics, places) \
	for (size_t at_ = 0; at_ < json_array_size(places) && \
	     ((metric) = (metrics)->list[json_integer_value(json_array_get(places, at_))]); at_++)

void metrics_index(struct metrics *metrics)
{
	metrics->by_word = need(json_object());
	for (size_t i = 0; i < metrics->nr; i++) {
		const struct metric *metric = metrics->list[i];
		char *name = lower_copy(metric->name);
		char *groups = lower_copy(metric->groups);

		file_under(metrics->by_word, name, json_integer(i));
		for (char *rest = groups; rest;) {
			const char *group = strsep(&rest, ";,");

			if (*group && strcmp(group, name) && !in_list(rest ?: "", group))
				file_under(metrics->by_word, group, json_integer(i));
		}
		free(groups);
		free(name);
	}
}

static json_t *places_of(const struct metrics *metrics, const char *word)
{
	return json_object_get(metrics->by_word, lower_case(strdupa(word)));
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
	json_t *places = places_of(metrics, name);
	struct metric *metric;

	for_each_listed(metric, metrics, places)
		if (defines(metric, name, source))
			return metric;
	return NULL;
}

/* Whether another definition would hold if this one's platforms were known to be wrong. */
static bool is_a_guess(const struct metrics *metrics, const struct metric *metric,
		       const struct source *source)
{
	json_t *places = places_of(metrics, metric->name);
	const struct metric *other;

	if (source->platform || !*metric->platforms)
		return false;
	for_each_listed(other, metrics, places)
		if (strcasecmp(other->platforms, metric->platforms) &&
		    defines(other, metric->name, source))
			return true;
	return false;
}

/* Their places, to be released. Formula files come first, and "all" means theirs if any. */
static json_t *meant_by(const struct metrics *metrics, const char *word)
{
	bool all = !strcasecmp(word, "all");
	json_t *places;

	if (!all && !strpbrk(word, "*?["))
		return json_incref(places_of(metrics, word));
	places = need(json_array());
	for (size_t i = 0; i < metrics->nr; i++) {
		const struct metric *metric = metrics->list[i];

		if (all ? metric->shipped == metrics->list[0]->shipped :
		    !strcasecmp(word, metric->name) || !fnmatch(word, metric->name, FNM_CASEFOLD))
			json_array_append_new(places, json_integer(i));
	}
	return places;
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
		json_t *meant = meant_by(metrics, word);
		size_t nr = json_array_size(meant);

		json_decref(meant);
		if (nr)
			continue;
		for (size_t i = 0; i < metrics->nr; i++) {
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
static void explain_absence(const struct metrics *metrics, const char *word, json_t *meant,
			    const struct source *source)
{
	const struct metric *closest = NULL, *metric;
	char text[EVENT_TEXT], *why;
	const struct event *lacked;
	size_t most = 0;

	for_each_listed(metric, metrics, meant) {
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
		why = text_of("it needs %s, which %s lacks", event_format(lacked, text),
			      source->name);
	else
		why = source->explain(source->context, lacked);
	if (strcasecmp(word, closest->name))
		warnx("no metric of '%s' has its events; %s: %s", word, closest->name, why);
	else
		warnx("%s: %s", closest->name, why);
	free(why);
}

/* Shipped metrics are many platforms', but a user expects those of a file to count. */
static void mention_left_out(const struct metrics *metrics, const char *word, json_t *meant,
			     json_t *settled)
{
	const struct metric *metric;
	const char *first = NULL;
	size_t nr = 0;

	for_each_listed(metric, metrics, meant) {
		char *name = lower_copy(metric->name);

		if (!metric->shipped && !json_object_get(settled, name) && !nr++)
			first = metric->name;
		free(name);
	}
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
	*append(chosen->list, chosen->nr) = metric;
	return true;
}

bool metrics_select(struct metrics *chosen, const struct metrics *metrics, const char *names,
		    const struct source *source)
{
	json_t *settled = need(json_object());
	char *list = strdupa(names), *word;
	bool complete = true;

	while ((word = next_word(&list))) {
		json_t *meant = meant_by(metrics, word);
		size_t found = 0, broken = 0;
		struct metric *metric;

		for_each_listed(metric, metrics, meant) {
			char *name;

			if (!suits(metric, source) ||
			    (!metric->broken && metric_lacks(metric, source)))
				continue;
			found++;
			broken += metric->broken;
			name = lower_copy(metric->name);
			if (!metric->broken && !json_object_get(settled, name))
				complete &= choose(chosen, metrics, metric, source);
			json_object_set_new(settled, name, json_true());
			free(name);
		}
		if (broken)
			warnx("'%s' asks for %zu broken formula%s, named above", word, broken,
			      broken == 1 ? "" : "s");
		if (!found)
			explain_absence(metrics, word, meant, source);
		else
			mention_left_out(metrics, word, meant, settled);
		json_decref(meant);
		complete &= found && !broken;
	}
	json_decref(settled);
	return complete;
}
