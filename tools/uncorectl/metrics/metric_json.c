// SPDX-License-Identifier: GPL-2.0-only
/* The two kinds of formula file that are JSON: perf's and Intel's. */
#include <ctype.h>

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

struct naming {
	GHashTable *entries;	/* an index of the file's entries by name */
	const char *platforms;	/* of the formula that names one */
};

static bool any_platform(const char *list, const char *other, bool listed)
{
	for (char *rest = strdupa(list); rest;) {
		const char *platform = strsep(&rest, ";,");

		if (*platform && in_list(other, platform) == listed)
			return true;
	}
	return false;
}

/* perf's formulas may name a metric of their file, if it is the same on all their platforms. */
static const char *expand_metric(void *context, const char *name)
{
	const struct naming *naming = context;
	const char *ours = naming->platforms;
	GPtrArray *named = g_hash_table_lookup(naming->entries, name);
	json_t *entry;

	for_each_item(entry, named) {
		const char *theirs = member_text(entry, "Platforms") ?: "";

		if (!*theirs || (*ours && !any_platform(ours, theirs, false)))
			return member_text(entry, "MetricExpr");
		if (!*ours || any_platform(ours, theirs, true))
			break;
	}
	return NULL;
}

static char *read_intel_metric(struct metrics *metrics, struct metric *metric, json_t *entry)
{
	char *error = metric_compile(metrics, metric, (struct expander){ expand_number, entry });

	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++) {
		const struct symbol *symbol = &metric->formula.symbols[i];
		const char *event = unalias(entry, "Events", symbol->name);
		const char *name = event ?: unalias(entry, "Constants", symbol->name);

		if (!name && !is_builtin_constant(symbol->name))
			return g_strdup_printf("%s is among neither its Events nor its Constants",
					       symbol->name);
		error = operand_bind(&metric->operands[i], name ?: symbol->name, !event,
				     symbol->index);
	}
	return error;
}

static char *read_perf_metric(struct metrics *metrics, struct metric *metric, GHashTable *entries)
{
	struct naming naming = { entries, metric->platforms };
	char *error = metric_compile(metrics, metric, (struct expander){ expand_metric, &naming });

	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++)
		error = operand_bind(&metric->operands[i], metric->formula.symbols[i].name, false,
				     metric->formula.symbols[i].index);
	return error;
}

/* What is passed over here would change a number without a word. */
static char *check_keys(json_t *entry)
{
	const char *key;
	json_t *value;

	json_object_foreach(entry, key, value) {
		if (!in_list("MetricExpr,Formula,ScaleUnit,Platforms,AggregationMode", key))
			continue;
		if (member(entry, key) != value)
			return g_strdup_printf("%s is given twice", key);
		if (!json_is_string(value) && !json_is_null(value))
			return g_strdup_printf("its %s is not a string", key);
	}
	return NULL;
}

static void read_entry(struct metrics *metrics, const char *path, size_t number, json_t *entry,
		       GHashTable *entries)
{
	const char *scale = member_text(entry, "ScaleUnit");
	const char *intel = member_text(entry, "Formula");
	struct metric *metric, draft = {
		.name = (char *)member_text(entry, "MetricName"),
		.text = (char *)(intel ?: member_text(entry, "MetricExpr")),
		.unit = (char *)member_text(entry, "UnitOfMeasure"),
		.description = (char *)member_text(entry, "BriefDescription"),
		.groups = g_strdup_printf("%s;%s", member_text(entry, "MetricGroup") ?: "",
					  member_text(entry, "Category") ?: ""),
		.platforms = (char *)member_text(entry, "Platforms"),
		.scale = 1,
		.per_chip = in_list("PerChip", member_text(entry, "AggregationMode") ?: ""),
	};
	char *error = check_keys(entry);

	if (scale && *scale) {
		draft.unit = (char *)parse_scale(scale, &draft.scale);
		if (!draft.unit && !error)
			error = g_strdup_printf("its ScaleUnit is not a factor and a unit, like \"100%%\"");
	}
	metric = metric_add(metrics, &draft);
	g_free(draft.groups);

	if (!error)
		error = intel ? read_intel_metric(metrics, metric, entry) :
				read_perf_metric(metrics, metric, entries);
	if (error)
		warnx("%s: entry %zu: %s: %s", path, number, metric->name, error);
	metric->broken = error;
	g_free(error);
}

bool metrics_read_json(struct metrics *metrics, const char *path, const char *text)
{
	g_autoptr(GHashTable) entries = index_new();
	json_t *root, *list, *entry;
	size_t i, before = metrics->nr;
	bool overflow = false;
	json_error_t error;

	root = parse_json(text, strlen(text), JSON_DECODE_INT_AS_REAL, &error);
	if (!root) {
		warnx("%s:%d: %s", path, error.line, printable(error.text));
		return false;
	}
	list = member(root, "Metrics") ?: root;

	json_array_foreach(list, i, entry)
		index_add(entries, member_text(entry, "MetricName") ?: "", entry);
	/* perf's files may hold events as well. */
	json_array_foreach(list, i, entry) {
		if (member(entry, "MetricName") || member(entry, "MetricExpr") ||
		    member(entry, "Formula"))
			read_entry(metrics, path, i + 1, entry, entries);
		overflow = metrics_overflow(metrics, path);
		if (overflow)
			break;
	}
	json_decref(root);

	if (metrics->nr == before)
		warnx("%s: no metrics: expected a list of objects with a MetricName", path);
	return metrics->nr > before && !overflow;
}
