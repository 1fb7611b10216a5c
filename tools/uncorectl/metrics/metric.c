// SPDX-License-Identifier: GPL-2.0-only
/* A metric: its texts, its compiled formula, and what each symbol of that stands for. */
#include <math.h>

#include "metric.h"

#define METRIC_LIMIT	20000
#define LABEL_LIMIT	1024
/* Formulas that quote each other can be far larger than their file. */
#define STEP_LIMIT	(2 << 20)

static char *copy_of(const char *text, size_t limit)
{
	return printable(g_strndup(text ?: "", strnlen(text ?: "", limit)));
}

void metrics_append(struct metrics *metrics, struct metric *metric)
{
	if (!metrics->array)
		metrics->array = g_ptr_array_new();
	g_ptr_array_add(metrics->array, metric);
	metrics->list = (struct metric **)metrics->array->pdata;
	metrics->nr = metrics->array->len;
}

struct metric *metric_add(struct metrics *metrics, const struct metric *draft)
{
	struct metric *metric = g_malloc0(sizeof(*metric));

	metric->name = copy_of(draft->name, LABEL_LIMIT);
	metric->text = copy_of(draft->text, PTRDIFF_MAX);
	metric->unit = copy_of(draft->unit, LABEL_LIMIT);
	metric->description = copy_of(draft->description, PTRDIFF_MAX);
	metric->groups = copy_of(draft->groups, LABEL_LIMIT);
	metric->platforms = copy_of(draft->platforms, LABEL_LIMIT);
	metric->scale = draft->scale;
	metric->per_chip = draft->per_chip;
	metrics_append(metrics, metric);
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

/* The caller binds the operands. */
char *metric_compile(struct metrics *metrics, struct metric *metric, struct expander expander)
{
	struct formula *formula = &metric->formula;
	char *error;

	if (strlen(metric->name) == LABEL_LIMIT || strlen(metric->unit) == LABEL_LIMIT ||
	    strlen(metric->groups) == LABEL_LIMIT)
		return g_strdup_printf("its name, unit or groups are over %d characters",
				       LABEL_LIMIT - 1);
	if (!*metric->name)
		return g_strdup("it has no name");
	if (!*metric->text)
		return g_strdup("it has no formula");

	error = formula_parse(formula, metric->text, expander);
	metrics->nr_steps += formula->nr_steps;
	if (error) {
		formula_free(formula);
		return error;
	}
	metric->operands = g_malloc0_n(formula->nr_symbols + 1, sizeof(*metric->operands));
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
		operand->product = product_of(name);
		if (operand->use != USE_VALUE || box != EVERY_BOX)
			return g_strdup_printf("%s is a constant, where an event is needed",
					       operand->name);
		return NULL;
	}

	error = event_parse(&operand->event, name);
	if (!error && operand->event.cluster != NO_CLUSTER)
		error = "a formula cannot name a cluster; --per-node tells them apart";
	if (box != EVERY_BOX)
		operand->event.box = box;
	return error ? g_strdup_printf("event %s: %s", operand->name, error) : NULL;
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric *metric = metrics->list[i];
		struct operand *operand;

		for_each_operand(operand, metric)
			g_free(operand->name);
		formula_free(&metric->formula);
		g_free(metric->operands);
		g_free(metric->name);
		g_free(metric->text);
		g_free(metric->unit);
		g_free(metric->description);
		g_free(metric->groups);
		g_free(metric->platforms);
		g_free(metric);
	}
	g_clear_pointer(&metrics->array, g_ptr_array_unref);
	g_clear_pointer(&metrics->by_word, g_hash_table_unref);
	*metrics = (struct metrics){};
}
