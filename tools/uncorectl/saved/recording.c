// SPDX-License-Identifier: GPL-2.0-only
/* Writes and reads recordings. */
#include <math.h>

#include "cells.h"
#include "recording.h"

#define WORD_LIMIT	CELL_LIMIT

/* A cell that a word of each sample adds to. */
struct column {
	struct cell *cell;
	size_t word;
	size_t time_word;	/* of its stream */
	double boxes;
};

struct recording {
	struct cells cells;
	json_t *run;
	struct metrics event_rates;
	double interval;
	GArray *columns;
	GArray *time_words;
	u64 *words;
	size_t nr_words;
	struct gap_counts gaps;
};

char *gaps_describe(const struct gap_counts *gaps)
{
	static const char *const causes[GAPS] = {
		[GAP_LOST] = "lost",
		[GAP_THROTTLED] = "throttled",
		[GAP_LATE] = "late",
		[GAP_FAILED] = "failed",
	};
	GString *text = g_string_new(NULL);
	const char *separator = ": ";

	g_string_printf(text, "%llu samples, %llu with gaps", gaps->nr_samples,
			gaps->nr_samples - gaps->nr[GAP_NONE]);
	for (enum gap gap = GAP_LOST; gap < GAPS; gap++) {
		if (!gaps->nr[gap])
			continue;
		g_string_append_printf(text, "%s%llu %s", separator, gaps->nr[gap], causes[gap]);
		separator = ", ";
	}
	return g_string_free(text, false);
}

static void add_line(GString *bytes, const json_t *object)
{
	g_autofree char *line = json_dumps(object, JSON_COMPACT);

	if (!line)
		errx(EXIT_FAILURE, "out of memory while writing JSON");
	g_string_append_printf(bytes, "%s\n", line);
}

void recording_add_header(GString *bytes, const json_t *run, const json_t *streams)
{
	g_string_append_printf(bytes, RECORDING_TITLE "%d\n", RECORDING_VERSION);
	add_line(bytes, run);
	for (size_t i = 0; i < json_array_size(streams); i++)
		add_line(bytes, json_array_get(streams, i));
	g_string_append_c(bytes, '\n');
}

void recording_add_sample(GString *bytes, const u64 *words, size_t nr_words)
{
	size_t start = bytes->len;
	u64 *added;

	added = (void *)(g_string_set_size(bytes, start + nr_words * sizeof(u64))->str + start);
	for (size_t i = 0; i < nr_words; i++)
		memcpy(added + i, &(u64){ GUINT64_TO_LE(words[i]) }, sizeof(u64));
}

void recording_add_end(GString *bytes)
{
	recording_add_sample(bytes, &(u64){ RECORDING_END }, 1);
}

static double number_at(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool add_columns(struct recording *recording, const char *place, const json_t *count,
			size_t time_word)
{
	struct column column = { NULL, recording->nr_words++, time_word, number_at(count, "boxes") };
	double scale = number_at(count, "scale");
	json_t *event;
	size_t i;

	json_array_foreach(json_object_get(count, "events"), i, event) {
		column.cell = cells_get(&recording->cells, place, json_string_value(event) ?: "", "");
		if (!column.cell || recording->columns->len == CELL_LIMIT)
			return false;
		column.cell->scale = scale;
		g_array_append_val(recording->columns, column);
	}
	return scale > 0 && recording->nr_words < WORD_LIMIT;
}

static bool add_stream(struct recording *recording, const json_t *stream)
{
	const json_t *counts = json_object_get(stream, "counts");
	double socket = number_at(stream, "socket");
	size_t time_word = recording->nr_words++;
	char place[16];

	if (!(socket >= 0 && socket < SCOPE_LIMIT) || !json_array_size(counts))
		return false;
	snprintf(place, sizeof(place), "S%d", (int)socket);
	g_array_append_val(recording->time_words, time_word);
	for (size_t i = 0; i < json_array_size(counts); i++)
		if (!add_columns(recording, place, json_array_get(counts, i), time_word))
			return false;
	return true;
}

/* Returns the metrics that were recorded, as far as their formulas are at hand. */
static char *recorded_names(struct saved *saved, const json_t *metrics)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(metrics); i++) {
		g_autofree char *name = g_strdup(json_string_value(json_array_get(metrics, i)) ?: "");

		if (g_hash_table_contains(saved->known->by_word, name)) {
			g_string_append_printf(names, "%s,", name);
			continue;
		}
		warnx("%s was recorded for %s: give the file of that formula with -f",
		      saved->lines.path, printable(name));
		saved->incomplete = true;
	}
	return g_string_free(names, false);
}

/* An event of -e is shown as a rate, which does not depend on the interval. */
static bool add_event_rate(struct saved *saved, struct recording *recording, const json_t *event)
{
	const char *name = json_string_value(json_object_get(event, "name")) ?: "";
	g_autofree char *unit = g_strconcat(json_string_value(json_object_get(event, "unit")) ?: "",
					    "/s", NULL);
	struct metric draft = { .name = (char *)name, .unit = unit, .scale = 1,
				.text = "scaled(event) / duration_time" };
	struct metric *metric = metric_add(&recording->event_rates, &draft);
	g_autofree char *error = NULL;

	error = metric_compile(&recording->event_rates, metric, (struct expander){}) ?:
		operand_bind(&metric->operands[0], name, false, EVERY_BOX) ?:
		operand_bind(&metric->operands[1], "duration_time", true, EVERY_BOX);
	if (error)
		return saved_fail(saved, "%s", error);
	metrics_append(&saved->chosen, metric);
	return true;
}

static bool read_header(struct saved *saved, struct recording *recording)
{
	const char *line = saved->lines.text + strlen(RECORDING_TITLE), *platform;
	u64 version;

	if (!parse_number(line, &version) || version != RECORDING_VERSION)
		return saved_fail(saved, "its format has version %.20s, and this uncorectl reads only %d",
				  line, RECORDING_VERSION);
	line = lines_next(&saved->lines) ?: "";
	recording->run = parse_json(line, strlen(line), 0, NULL);
	recording->interval = number_at(recording->run, "interval_ns") / 1e9;
	platform = json_string_value(json_object_get(recording->run, "platform"));
	if (platform && !saved->platform) {
		saved->platform = printable((char *)platform);
		saved->platforms.use(platform);
	}
	while (recording->interval > 0 && (line = lines_next(&saved->lines)) && *line) {
		json_t *stream = parse_json(line, strlen(line), 0, NULL);
		bool added = add_stream(recording, stream);

		json_decref(stream);
		if (!added)
			break;
	}
	if (!line || *line || !recording->nr_words)
		return saved_fail(saved, "line %lu of its header is damaged or cut short",
				  saved->lines.number);
	recording->words = g_new(u64, recording->nr_words);
	return true;
}

/* Without -M, the metrics and events are those that record was given. */
static bool choose_metrics(struct saved *saved, struct recording *recording)
{
	const json_t *events = json_object_get(recording->run, "events");
	g_autofree char *names = NULL;

	if (saved->names)
		return cells_connect(&recording->cells, saved->names);
	for (size_t i = 0; i < json_array_size(events); i++)
		if (!add_event_rate(saved, recording, json_array_get(events, i)))
			return false;
	names = recorded_names(saved, json_object_get(recording->run, "metrics"));
	return cells_connect(&recording->cells, names);
}

/* Gives the scopes the constants of the machine that was recorded. */
static void set_constants(struct sample *sample, const json_t *run)
{
	struct scope *total = &sample->scopes[sample->nr_scopes - 1];

	total->dies = 0;
	total->cores = 0;
	total->cpus = 0;
	for (struct scope *scope = sample->scopes; scope < total; scope++) {
		const json_t *socket = json_object_get(json_object_get(run, "sockets"), scope->label);

		scope->dies = number_at(socket, "dies");
		scope->cores = number_at(socket, "cores");
		scope->cpus = number_at(socket, "cpus");
		total->dies += scope->dies;
		total->cores += scope->cores;
		total->cpus += scope->cpus;
	}
}

static bool read_sample(struct saved *saved, struct recording *recording)
{
	size_t size = recording->nr_words * sizeof(u64), got;
	g_autoptr(GError) error = NULL;
	enum gap worst = GAP_NONE;

	if (!g_input_stream_read_all(G_INPUT_STREAM(saved->lines.stream), recording->words, size,
				     &got, NULL, &error))
		return saved_fail(saved, "%s", error->message);
	for (size_t i = 0; i < got / sizeof(u64); i++)
		recording->words[i] = GUINT64_FROM_LE(recording->words[i]);
	if (got == sizeof(u64) && recording->words[0] == RECORDING_END)
		return false;
	if (got < size) {
		warnx("%s was cut short, and is read up to its last whole sample", saved->lines.path);
		return false;
	}
	for (size_t i = 0; i < recording->time_words->len; i++) {
		u64 ns = recording->words[g_array_index(recording->time_words, size_t, i)];

		if (ns >= RECORDING_LEAST_NS && ns < 2e9 * recording->interval)
			continue;
		if (ns == GAP_NONE || ns >= GAPS)
			return saved_fail(saved, "sample %llu is damaged",
					  recording->gaps.nr_samples + 1);
		worst = MAX(worst, ns);
	}
	gaps_count(&recording->gaps, worst);
	return true;
}

/* Timers differ by a little, so each count is scaled to the interval before it meets others. */
static void fill_cell(const struct column *column, const u64 *words, double interval)
{
	struct count count = { .parts = 1, .dies = column->boxes, .boxes = column->boxes };
	u64 ns = words[column->time_word];
	struct cell *cell = column->cell;

	if (ns >= RECORDING_LEAST_NS) {
		count.raw = words[column->word] * (1e9 * interval / ns);
		count.scaled = count.raw * cell->scale;
		count.counted = 1;
		count.seconds = interval;
	} else {
		count.state = ns == GAP_FAILED ? VALUE_FAILED : VALUE_NOT_COUNTED;
	}
	if (cell->fresh)
		count_add(&cell->count, &count);
	else
		cell->count = count;
	cell->fresh = true;
}

static bool recording_next(struct saved *saved)
{
	struct recording *recording = saved->state;

	if (!recording->words) {
		if (!read_header(saved, recording) || !choose_metrics(saved, recording))
			return false;
		set_constants(&saved->sample, recording->run);
	}
	if (!read_sample(saved, recording)) {
		if (!recording->gaps.nr_samples && !saved->lines.failed)
			saved_fail(saved, "it has no whole sample");
		return false;
	}
	for (size_t i = 0; i < recording->columns->len; i++)
		fill_cell(&g_array_index(recording->columns, struct column, i), recording->words,
			  recording->interval);
	cells_add_up(&recording->cells, recording->gaps.nr_samples * recording->interval,
		     recording->interval);
	return true;
}

static void *recording_open(struct saved *saved, const char *line)
{
	struct recording *recording;

	if (saved->lines.number != 1 || !g_str_has_prefix(line, RECORDING_TITLE))
		return NULL;
	recording = g_new0(struct recording, 1);
	cells_init(&recording->cells, saved);
	recording->cells.exact_boxes = true;
	recording->columns = g_array_new(false, false, sizeof(struct column));
	recording->time_words = g_array_new(false, false, sizeof(size_t));
	return recording;
}

static void recording_close(struct saved *saved)
{
	struct recording *recording = saved->state;
	g_autofree char *gaps = gaps_describe(&recording->gaps);

	if (recording->gaps.nr[GAP_NONE] != recording->gaps.nr_samples)
		warnx("%s: %s", saved->lines.path, gaps);
	cells_free(&recording->cells);
	g_array_unref(recording->columns);
	g_array_unref(recording->time_words);
	json_decref(recording->run);
	g_free(recording->words);
	metrics_free(&recording->event_rates);
	g_free(recording);
}

const struct reader recording_reader = { recording_open, recording_next, recording_close };
