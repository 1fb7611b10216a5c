// SPDX-License-Identifier: GPL-2.0-only
/* For libFuzzer: takes each input as a formula, an event, a formula file and saved output. */
#include <assert.h>
#include <math.h>

#include "lib/digits.h"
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

static void use_platform(const char *name)
{
	(void)name;
}

/* Names that begin alike mean the same, and a longer one is the sum of two. */
static bool resolve(const struct event *event, struct meaning *meaning)
{
	*meaning = (struct meaning){ .nr_keys = 1 + (strlen(event->name) > 2), .scale = 2 };
	memcpy(meaning->keys[0], event->name, 1);
	memcpy(meaning->keys[1], event->name + 1, 1);
	return *event->name;
}

static void as_saved_run(const char *data, size_t size)
{
	g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(data, size, NULL);
	struct metrics known = {};
	struct saved saved = { .known = &known, .platforms = { use_platform, resolve } };

	metrics_read_json(&known, "known", "[{\"MetricName\":\"a\",\"MetricExpr\":\"x / duration_time\"},{\"MetricName\":\"b\",\"MetricExpr\":\"scaled(xyz) / x[0]\"}]");
	metrics_index(&known);
	lines_open(&saved.lines, stream, "input");
	while (saved_next(&saved)) {
		for (size_t m = 0; m < saved.chosen.nr; m++) {
			for (size_t s = 0; s < saved.sample.nr_scopes; s++) {
				struct value value = metric_evaluate(saved.chosen.list[m],
								     &saved.sample.scopes[s]);

				assert(value.state ||
				       (isfinite(value.number) && value.counted <= 1));
			}
		}
	}
	saved_close(&saved);
	metrics_free(&known);
}

/* The text is taken both as the bits of a number and as its digits. */
static void as_number(const char *text, size_t size)
{
	char ours[DIGITS_SIZE], theirs[DIGITS_SIZE];
	double numbers[2] = { strtod(text, NULL) };

	memcpy(&numbers[1], text, MIN(strlen(text), sizeof(double)));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		snprintf(theirs, sizeof(theirs), "%.*f", (int)size % 10, numbers[i]);
		assert(!*put_fixed(ours, numbers[i], size % 10) && !strcmp(ours, theirs));
		snprintf(theirs, sizeof(theirs), "%.*g", 1 + (int)size % 12, numbers[i]);
		assert(!*put_general(ours, numbers[i], 1 + size % 12) && !strcmp(ours, theirs));
	}
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	char *text = g_strndup(data, size);
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;

	as_formula(text);
	as_event(text);
	as_number(text, size);
	g_free(text);
	if (file) {
		as_formula_file(file);
		as_saved_run(data, size);
		fclose(file);
	}
	return 0;
}
