// SPDX-License-Identifier: GPL-2.0-only
/* For libFuzzer: takes each input as a formula, an event, a formula file and saved output. */
#include <assert.h>
#include <math.h>

#include "metrics/metric.h"
#include "saved/saved.h"

static void evaluate(const struct metric *metric)
{
	struct count count = { 3, 5, 1, 2, 1, 1, 4 };
	struct scope scope = { "S0", 1, 1, 8, 16, 2, &count };
	struct operand *operand;
	struct value value;

	for_each_operand(operand, metric)
		if (operand->kind == OPERAND_EVENT)
			operand->slot = 0;
	value = metric_evaluate(metric, &scope);
	assert(value.state || isfinite(value.number));
}

static void as_formula(char *text)
{
	struct metrics metrics = {};
	struct metric *metric = metric_add(&metrics, &(struct metric){ "m", text, .scale = 1 });
	char *error = metric_compile(&metrics, metric, (struct expander){});

	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++)
		error = operand_bind(&metric->operands[i], metric->formula.symbols[i].name, false,
				     metric->formula.symbols[i].index);
	if (!error)
		evaluate(metric);
	g_free(error);
	metrics_free(&metrics);
}

static void as_event(const char *text)
{
	char formatted[EVENT_TEXT];
	struct event event;

	if (!event_parse(&event, text))
		assert(strlen(event_format(&event, formatted)) < EVENT_TEXT - 1);
}

static void as_formula_file(FILE *file)
{
	struct metrics metrics = {};

	metrics_load(&metrics, "input", file);
	for (size_t i = 0; i < metrics.nr; i++)
		if (!metrics.list[i]->broken)
			evaluate(metrics.list[i]);
	metrics_free(&metrics);
}

static void as_saved_output(const char *data, size_t size)
{
	g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(data, size, NULL);
	struct saved *saved = g_malloc0(sizeof(*saved));
	struct reading reading;
	enum saved_line kind;

	lines_open(&saved->lines, stream, "input");
	while ((kind = saved_next(saved, &reading))) {
		if (kind != SAVED_READING)
			continue;
		assert(!(reading.value < 0) && reading.counted <= 1 && reading.unit);
		as_event(reading.event);
	}
	saved_free(saved);
	g_free(saved);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	char *text = g_strndup(data, size);
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;

	as_formula(text);
	as_event(text);
	g_free(text);
	if (file) {
		as_formula_file(file);
		as_saved_output(data, size);
		fclose(file);
	}
	return 0;
}
