// SPDX-License-Identifier: GPL-2.0-only
/* Loads formula files, and reads the two kinds that are JSON: perf's and Intel's. */
#include <ctype.h>
#include <math.h>

#include "metric.h"

#define FILE_LIMIT	(32 << 20)
#define METRIC_LIMIT	20000
#define LABEL_LIMIT	1024
/* Formulas that quote each other can be far larger than their file. */
#define STEP_LIMIT	(2 << 20)

static char *copy_of(const char *text, size_t limit)
{
	char *copy = need(strndup(text ?: "", limit));

	for (char *c = copy; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = ' ';
	return copy;
}

struct metric *metric_add(struct metrics *metrics, const struct metric *draft)
{
	struct metric *metric = need(calloc(1, sizeof(*metric)));

	metric->name = copy_of(draft->name, LABEL_LIMIT);
	metric->text = copy_of(draft->text, FILE_LIMIT);
	metric->unit = copy_of(draft->unit, LABEL_LIMIT);
	metric->description = copy_of(draft->description, FILE_LIMIT);
	metric->groups = copy_of(draft->groups, LABEL_LIMIT);
	metric->platforms = copy_of(draft->platforms, LABEL_LIMIT);
	metric->scale = draft->scale;
	metric->per_chip = draft->per_chip;
	*append(metrics->list, metrics->nr) = metric;
	return metric;
}

bool metrics_overflow(const struct metrics *metrics, const char *path)
{
	if (metrics->nr <= METRIC_LIMIT && metrics->nr_steps <= STEP_LIMIT)
		return false;
	warnx("%s: past the limit of %d metrics, or %d terms in all", path, METRIC_LIMIT,
	      STEP_LIMIT);
	return true;
}

static bool is_text(const char *text)
{
	json_t *string = json_string(text);

	json_decref(string);
	return string;
}

/* Leaves the operands for the caller to bind. */
char *metric_compile(struct metrics *metrics, struct metric *metric, struct expander expander)
{
	struct formula *formula = &metric->formula;
	char *error;

	if (strlen(metric->name) == LABEL_LIMIT || strlen(metric->unit) == LABEL_LIMIT ||
	    strlen(metric->groups) == LABEL_LIMIT)
		return text_of("its name, unit or groups are over %d characters", LABEL_LIMIT - 1);
	if (!*metric->name)
		return text_of("it has no name");
	if (!is_text(metric->name) || !is_text(metric->unit))
		return text_of("its name or unit is not UTF-8");
	if (!*metric->text)
		return text_of("it has no formula");

	error = formula_parse(formula, metric->text, expander);
	metrics->nr_steps += formula->nr_steps;
	if (error) {
		formula_free(formula);
		return error;
	}
	metric->operands = need(calloc(formula->nr_symbols + 1, sizeof(*metric->operands)));
	for (size_t i = 0; i < formula->nr_symbols; i++) {
		metric->operands[i].use = formula->symbols[i].use;
		metric->operands[i].slot = NO_SLOT;
	}
	return NULL;
}

char *operand_bind(struct operand *operand, const char *name, bool constant, int box)
{
	const char *error;

	operand->name = copy_of(name, LABEL_LIMIT);
	if (!strcasecmp(name, "CHAS_PER_SOCKET")) {
		operand->use = USE_SOURCE_COUNT;
		name = "unc_cha_clockticks";
	} else if (constant || is_builtin_constant(name) || !isnan(setting(name))) {
		operand->kind = OPERAND_CONSTANT;
		if (operand->use != USE_VALUE || box != EVERY_BOX)
			return text_of("%s is a constant, where an event is needed", operand->name);
		return NULL;
	}

	error = event_parse(&operand->event, name);
	if (box != EVERY_BOX)
		operand->event.box = box;
	return error ? text_of("event %s: %s", operand->name, error) : NULL;
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric *metric = metrics->list[i];
		struct operand *operand;

		for_each_operand(operand, metric)
			free(operand->name);
		formula_free(&metric->formula);
		free(metric->operands);
		free(metric->name);
		free(metric->text);
		free(metric->unit);
		free(metric->description);
		free(metric->groups);
		free(metric->platforms);
		free(metric);
	}
	free(metrics->list);
	*metrics = (struct metrics){};
}

static json_t *member(json_t *object, const char *wanted)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		if (!strcasecmp(key, wanted))
			return value;
	return NULL;
}

static const char *string(json_t *object, const char *key)
{
	return json_string_value(member(object, key));
}

/* The name behind an alias in Intel's list of Events or Constants. */
static const char *unalias(json_t *entry, const char *list, const char *alias)
{
	json_t *binding;
	size_t i;

	json_array_foreach(member(entry, list), i, binding)
		if (!strcasecmp(string(binding, "Alias") ?: "", alias))
			return string(binding, "Name");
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
	const char *scale = string(entry, "ScaleUnit"), *intel = string(entry, "Formula");
	struct metric *metric, draft = {
		.name = (char *)string(entry, "MetricName"),
		.text = (char *)(intel ?: string(entry, "MetricExpr")),
		.unit = (char *)string(entry, "UnitOfMeasure"),
		.description = (char *)string(entry, "BriefDescription"),
		.groups = text_of("%s;%s", string(entry, "MetricGroup") ?: "",
				  string(entry, "Category") ?: ""),
		.platforms = (char *)string(entry, "Platforms"),
		.scale = 1,
		.per_chip = !strcasecmp(string(entry, "AggregationMode") ?: "", "PerChip"),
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

static bool read_json(struct metrics *metrics, const char *path, const char *text, size_t size)
{
	json_t *root, *list, *entry, *formulas;
	size_t i, before = metrics->nr;
	bool overflow = false;
	json_error_t error;

	root = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, &error);
	if (!root) {
		warnx("%s:%d: %s", path, error.line, error.text);
		return false;
	}
	list = member(root, "Metrics") ?: root;

	formulas = need(json_object());
	json_array_foreach(list, i, entry) {
		char *name = lower_case(copy_of(string(entry, "MetricName"), LABEL_LIMIT));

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

/* Stops soon after the limit: the file may be a pipe that never ends. */
static char *read_all(FILE *file, size_t *size)
{
	char chunk[4096], *text;
	FILE *memory = need(open_memstream(&text, size));
	size_t length, total = 0;

	while (total <= FILE_LIMIT && (length = fread(chunk, 1, sizeof(chunk), file))) {
		if (fwrite(chunk, 1, length, memory) < length)
			need(NULL);
		total += length;
	}
	fclose(memory);
	return need(text);
}

bool metrics_load(struct metrics *metrics, const char *path, FILE *file)
{
	size_t size;
	char *buffer = read_all(file, &size), *text = buffer;
	bool loaded = false;

	if (starts_with(text, "\xef\xbb\xbf"))
		text += 3;
	text += strspn(text, " \t\r\n");

	if (ferror(file)) {
		warn("%s", path);
	} else if (size > FILE_LIMIT) {
		warnx("%s: larger than the limit of %d MiB", path, FILE_LIMIT >> 20);
	} else if (text == buffer + size) {
		warnx("%s: the file is empty", path);
	} else if (*text == '[' || *text == '{') {
		loaded = read_json(metrics, path, text, buffer + size - text);
	} else {
		FILE *table = need(fmemopen(buffer, size, "r"));

		loaded = metrics_read_table(metrics, path, table);
		fclose(table);
	}
	free(buffer);
	return loaded;
}

void metrics_load_shipped(struct metrics *metrics)
{
	struct metrics shipped = {};

	read_json(&shipped, "metrics.json", shipped_metrics, strlen(shipped_metrics));
	for (size_t i = 0; i < shipped.nr; i++) {
		shipped.list[i]->shipped = true;
		*append(metrics->list, metrics->nr) = shipped.list[i];
	}
	free(shipped.list);
}
