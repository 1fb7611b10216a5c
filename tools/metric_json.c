// SPDX-License-Identifier: GPL-2.0-only
/* The two kinds of formula file that are JSON: perf's and Intel's. */
#include <ctype.h>
#include <math.h>

#include "lib/terms.h"
#include "metric.h"

/* The name behind an alias in Intel's list of Events or Constants. */
static const char *unalias(json_t *entry, const char *list, const char *alias)
{
	json_t *binding;
	size_t i;

	json_array_foreach(member(entry, list), i, binding)
		if (!strcasecmp(member_text(binding, "Alias") ?: "", alias))
			return member_text(binding, "Name");
	return NULL;
}

/* Intel gives some constants a number for a name. */
static const char *expand_number(void *entry, const char *alias)
{
	const char *name = unalias(entry, "Constants", alias);

	return name && isdigit((unsigned char)*name) ? name : NULL;
}

/* perf's formulas may name other metrics of their file. */
static const char *expand_metric(void *formulas, const char *name)
{
	return json_string_value(json_object_get(formulas, lower_case(strdupa(name))));
}

static char *read_intel_metric(struct metrics *metrics, struct metric *metric, json_t *entry)
{
	char *error = metric_compile(metrics, metric, (struct expander){ expand_number, entry });

	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++) {
		const struct symbol *symbol = &metric->formula.symbols[i];
		const char *event = unalias(entry, "Events", symbol->name);
		const char *name = event ?: unalias(entry, "Constants", symbol->name);

		if (!name && !is_builtin_constant(symbol->name))
			return text_of("%s is among neither its Events nor its Constants",
				       symbol->name);
		error = operand_bind(&metric->operands[i], name ?: symbol->name, !event,
				     symbol->index);
	}
	return error;
}

static char *read_perf_metric(struct metrics *metrics, struct metric *metric, json_t *formulas)
{
	char *error = metric_compile(metrics, metric, (struct expander){ expand_metric, formulas });

	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++)
		error = operand_bind(&metric->operands[i], metric->formula.symbols[i].name, false,
				     metric->formula.symbols[i].index);
	return error;
}

static void read_entry(struct metrics *metrics, const char *path, size_t number, json_t *entry,
		       json_t *formulas)
{
	const char *scale = member_text(entry, "ScaleUnit");
	const char *intel = member_text(entry, "Formula");
	struct metric *metric, draft = {
		.name = (char *)member_text(entry, "MetricName"),
		.text = (char *)(intel ?: member_text(entry, "MetricExpr")),
		.unit = (char *)member_text(entry, "UnitOfMeasure"),
		.description = (char *)member_text(entry, "BriefDescription"),
		.groups = text_of("%s;%s", member_text(entry, "MetricGroup") ?: "",
				  member_text(entry, "Category") ?: ""),
		.platforms = (char *)member_text(entry, "Platforms"),
		.scale = 1,
		.per_chip = in_list("PerChip", member_text(entry, "AggregationMode") ?: ""),
	};
	char *error;

	if (scale && *scale)
		draft.scale = strtod(scale, &draft.unit);
	metric = metric_add(metrics, &draft);
	free(draft.groups);

	if (!draft.scale || !isfinite(draft.scale) || json_is_number(member(entry, "ScaleUnit")))
		error = text_of("its ScaleUnit is not a factor and a unit, such as \"100%%\"");
	else if (intel)
		error = read_intel_metric(metrics, metric, entry);
	else
		error = read_perf_metric(metrics, metric, formulas);
	if (error)
		warnx("%s: entry %zu: %s: %s", path, number, metric->name, error);
	metric->broken = error;
	free(error);
}

bool metrics_read_json(struct metrics *metrics, const char *path, const char *text, size_t size)
{
	json_t *root, *list, *entry, *formulas;
	size_t i, before = metrics->nr;
	bool overflow = false;
	json_error_t error;

	root = parse_json(text, size, JSON_DECODE_INT_AS_REAL, &error);
	if (!root) {
		warnx("%s:%d: %s", path, error.line, error.text);
		return false;
	}
	list = member(root, "Metrics") ?: root;

	formulas = need(json_object());
	json_array_foreach(list, i, entry) {
		char *name = lower_case(need(strdup(member_text(entry, "MetricName") ?: "")));

		if (!json_object_get(formulas, name))
			json_object_set(formulas, name, member(entry, "MetricExpr"));
		free(name);
	}
	/* perf's files may hold events as well. */
	json_array_foreach(list, i, entry) {
		if (member(entry, "MetricName") || member(entry, "MetricExpr") ||
		    member(entry, "Formula"))
			read_entry(metrics, path, i + 1, entry, formulas);
		overflow = metrics_overflow(metrics, path);
		if (overflow)
			break;
	}
	json_decref(formulas);
	json_decref(root);

	if (metrics->nr == before)
		warnx("%s: no metrics: expected a list of objects with a MetricName", path);
	return metrics->nr > before && !overflow;
}
