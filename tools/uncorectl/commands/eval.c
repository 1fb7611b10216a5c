// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl eval: metrics from saved perf stat output, holding one interval at a time. */
#include <gio/gunixinputstream.h>
#include <math.h>
#include <sys/stat.h>

#include "commands.h"
#include "live/pmu.h"
#include "saved/saved.h"

#define CELL_LIMIT	262144
#define SCOPE_LIMIT	4096
/* More boxes or CPUs than perf adds into one line on any machine. */
#define MOST_MERGED	2048

/* What one event counted in one place. */
struct cell {
	struct event event;
	char place[32];
	double scale;		/* that perf applied, or NaN */
	struct count count;
	bool fresh;
};

/* A cell's part in a count of a scope. */
struct feed {
	size_t cell;
	size_t slot;
	struct scope *scope;
};

struct evaluation {
	struct options *options;
	struct saved saved;
	struct pmus platform;
	struct cell *cells;
	size_t nr_cells;
	json_t *by_spelling;	/* cell numbers by place and event as the file has them */
	json_t *by_identity;	/* the same, with the event in its one form */
	json_t *by_kind;	/* lists of cell numbers, by name and terms */

	struct metrics chosen;
	bool complete;
	struct event *slots;
	size_t nr_slots;
	struct feed *feeds;
	size_t nr_feeds;
	size_t nr_cells_fed;
	struct sample sample;

	bool pending;
	double previous_time;
	double duration;	/* from the duration_time event */
	double first;		/* time for which the sample's first event was enabled */
	double longest;		/* time for which any event was enabled */
};

/* The next call overwrites the result. */
static const char *kind_of(const struct event *event)
{
	static char key[EVENT_TEXT];

	stpcpy(stpcpy(stpcpy(key, event->name), "/"), event->terms);
	return key;
}

/* Of two events of one kind. */
static bool supplies(const struct event *saved, const struct event *wanted)
{
	return (!*saved->pmu || !*wanted->pmu || !strcmp(saved->pmu, wanted->pmu)) &&
	       (wanted->box == EVERY_BOX || saved->box == wanted->box) &&
	       (wanted->chip == NO_CHIP || saved->chip == wanted->chip);
}

static bool has_event(void *context, const struct event *event)
{
	struct evaluation *evaluation = context;
	json_t *number;
	size_t i;

	json_array_foreach(json_object_get(evaluation->by_kind, kind_of(event)), i, number)
		if (supplies(&evaluation->cells[json_integer_value(number)].event, event))
			return true;
	return false;
}

static char *explain(void *context, const struct event *event)
{
	struct evaluation *evaluation = context;
	char wanted[EVENT_TEXT], text[EVENT_TEXT];
	struct nearest nearest = { .wanted = event_format(event, wanted) };

	for (size_t i = 0; i < evaluation->nr_cells; i++)
		nearest_offer(&nearest, event_format(&evaluation->cells[i].event, text));
	return text_of("%s has no count of %s%s", evaluation->saved.lines.path, wanted,
		       nearest_hint(&nearest));
}

/* The next call overwrites the result. */
static const char *identity(const char *place, const struct event *event)
{
	static char key[EVENT_TEXT + 40];
	char text[EVENT_TEXT];

	snprintf(key, sizeof(key), "%s %s", place, event_format(event, text));
	return key;
}

static double scale_of(struct evaluation *evaluation, const struct event *event, const char *unit)
{
	struct counter counter;
	char *error;

	if (!*unit || !strcasecmp(unit, "ns"))
		return 1;
	if (!strcasecmp(unit, "msec"))
		return 1e-6;
	error = pmus_resolve(&evaluation->platform, event, &counter);
	free(error);
	return error || strcasecmp(counter.unit, unit) ? NAN : counter.scale;
}

/* Returns the cell's number, or null for an event that no formula could name. */
static json_t *add_cell(struct evaluation *evaluation, const struct reading *reading)
{
	struct cell cell = {};
	const char *key;
	json_t *number;

	if (event_parse(&cell.event, reading->event))
		return json_null();
	if (cell.event.chip == NO_CHIP)
		memcpy(cell.place, reading->place, sizeof(cell.place));
	else
		snprintf(cell.place, sizeof(cell.place), "chip%d", cell.event.chip);
	key = identity(cell.place, &cell.event);
	number = json_object_get(evaluation->by_identity, key);
	if (number)
		return number;

	cell.scale = scale_of(evaluation, &cell.event, reading->unit);
	number = need(json_integer(evaluation->nr_cells));
	*append(evaluation->cells, evaluation->nr_cells) = cell;
	json_object_set_new_nocheck(evaluation->by_identity, key, number);
	file_under(evaluation->by_kind, kind_of(&cell.event), json_incref(number));
	return number;
}

static double all_dies(void)
{
	return setting("SOCKET_COUNT") * fmax(setting("DIES_PER_SOCKET"), 1);
}

static void take_reading(struct evaluation *evaluation, const struct reading *reading)
{
	const struct lines *lines = &evaluation->saved.lines;
	char spelling[sizeof(reading->place) + LINE_LIMIT];
	struct cell *cell;
	json_t *number;

	if (!evaluation->pending)
		evaluation->first = reading->seconds;
	evaluation->pending = true;
	evaluation->sample.time = reading->time;
	evaluation->longest = fmax(evaluation->longest, reading->seconds);
	if (!strcasecmp(reading->event, "duration_time")) {
		if (reading->value > 0)
			evaluation->duration = reading->value / 1e9;
		return;
	}

	stpcpy(stpcpy(stpcpy(spelling, reading->place), " "), reading->event);
	number = json_object_get(evaluation->by_spelling, spelling);
	if (!number) {
		if (json_object_size(evaluation->by_spelling) == CELL_LIMIT)
			errx(EXIT_FAILURE, "%s:%lu: more than %d pairs of event and place",
			     lines->path, lines->number, CELL_LIMIT);
		number = add_cell(evaluation, reading);
		json_object_set_nocheck(evaluation->by_spelling, spelling, number);
	}
	if (json_is_null(number))
		return;

	/* perf repeats an event for each group that it is in. */
	cell = &evaluation->cells[json_integer_value(number)];
	if (cell->fresh && !cell->count.state &&
	    (isnan(reading->value) || reading->counted <= cell->count.counted))
		return;
	cell->fresh = true;
	cell->count = (struct count){
		.raw = reading->value / cell->scale,
		.scaled = reading->value,
		.counted = reading->counted,
		.seconds = reading->seconds,
		.parts = 1,
		.dies = *cell->place ? reading->cpus : all_dies(),
		.state = isnan(reading->value) ? VALUE_NOT_COUNTED : VALUE_OK,
	};
	cell->count.boxes = cell->event.box == EVERY_BOX ? NAN : cell->count.dies;
}

static void assign_slots(struct evaluation *evaluation)
{
	json_t *slots = need(json_object());
	struct operand *operand;

	for (size_t m = 0; m < evaluation->chosen.nr; m++) {
		for_each_operand(operand, evaluation->chosen.list[m]) {
			char chip[16];
			const char *key;

			if (operand->kind != OPERAND_EVENT)
				continue;
			snprintf(chip, sizeof(chip), "%d", operand->event.chip);
			key = identity(chip, &operand->event);
			if (!json_object_get(slots, key)) {
				json_object_set_new_nocheck(slots, key,
							    json_integer(evaluation->nr_slots));
				*append(evaluation->slots, evaluation->nr_slots) = operand->event;
			}
			operand->slot = json_integer_value(json_object_get(slots, key));
		}
	}
	json_decref(slots);
}

/* Whether another line already holds this one's count: a sum beside its boxes, say. */
static bool is_covered(struct evaluation *evaluation, const struct cell *cell,
		       const struct event *wanted)
{
	for (int any_pmu = 0; any_pmu < 2; any_pmu++) {
		for (int any_box = 0; any_box <= (wanted->box == EVERY_BOX); any_box++) {
			struct event wider = cell->event;
			json_t *other;

			if (any_pmu)
				*wider.pmu = '\0';
			if (any_box)
				wider.box = EVERY_BOX;
			other = json_object_get(evaluation->by_identity,
						identity(cell->place, &wider));
			if (other && &evaluation->cells[json_integer_value(other)] != cell)
				return true;
		}
	}
	return false;
}

static int compare_labels(const void *left, const void *right)
{
	return strverscmp(((const struct scope *)left)->label,
			  ((const struct scope *)right)->label);
}

/* The dies and cores of a socket are added up. */
static struct scope scope_of(const struct cell *cell)
{
	struct scope scope = { .sockets = 1, .dies = NAN, .cores = NAN, .cpus = NAN };

	snprintf(scope.label, sizeof(scope.label), "%.*s", (int)strcspn(cell->place, "-"),
		 cell->place);
	return scope;
}

/* Makes a scope for each place that is fed, and the total. */
static void connect_scopes(struct evaluation *evaluation)
{
	struct feed *feed, *end = evaluation->feeds + evaluation->nr_feeds;
	struct sample *sample = &evaluation->sample;
	struct scope total = { "total", NAN, NAN, NAN, NAN };
	json_t *seen = need(json_object());
	bool by_socket = true;

	while (sample->nr_scopes)
		free(sample->scopes[--sample->nr_scopes].counts);
	for (feed = evaluation->feeds; feed < end; feed++) {
		struct scope scope = scope_of(&evaluation->cells[feed->cell]);

		if (!*scope.label || json_object_get(seen, scope.label))
			continue;
		if (sample->nr_scopes == SCOPE_LIMIT)
			errx(EXIT_FAILURE, "more than %d sockets, chips or CPUs", SCOPE_LIMIT);
		json_object_set_new(seen, scope.label, json_true());
		*append(sample->scopes, sample->nr_scopes) = scope;
		by_socket &= *scope.label == 'S' || starts_with(scope.label, "chip");
	}
	json_decref(seen);
	if (sample->nr_scopes && by_socket)
		total.sockets = sample->nr_scopes;
	*append(sample->scopes, sample->nr_scopes) = total;
	qsort(sample->scopes, sample->nr_scopes - 1, sizeof(total), compare_labels);

	for (feed = evaluation->feeds; feed < end; feed++) {
		struct scope scope = scope_of(&evaluation->cells[feed->cell]);

		feed->scope = bsearch(&scope, sample->scopes, sample->nr_scopes - 1, sizeof(scope),
				      compare_labels) ?: &sample->scopes[sample->nr_scopes - 1];
	}
	for (size_t i = 0; i < sample->nr_scopes; i++)
		sample->scopes[i].counts = need(calloc(evaluation->nr_slots + 1,
						       sizeof(struct count)));
}

/* Works out once which cells add up to which count, and again only if new ones turn up. */
static void connect_cells(struct evaluation *evaluation)
{
	evaluation->nr_feeds = 0;
	for (size_t slot = 0; slot < evaluation->nr_slots; slot++) {
		const struct event *wanted = &evaluation->slots[slot];
		json_t *alike = json_object_get(evaluation->by_kind, kind_of(wanted)), *number;
		size_t i;

		json_array_foreach(alike, i, number) {
			const struct cell *cell = &evaluation->cells[json_integer_value(number)];

			if (supplies(&cell->event, wanted) && !is_covered(evaluation, cell, wanted))
				*append(evaluation->feeds, evaluation->nr_feeds) =
					(struct feed){ cell - evaluation->cells, slot };
		}
	}
	connect_scopes(evaluation);
	evaluation->nr_cells_fed = evaluation->nr_cells;
}

/*
 * A run's first sample seems to last from 0. perf adds up the times of the boxes
 * that it merges, so only the @next sample can tell if that is too long.
 */
static bool has_lost_beginning(const struct evaluation *evaluation, const struct reading *next)
{
	double time = evaluation->sample.time;
	double merged = next ? next->seconds / (next->time - time) : NAN;

	return !evaluation->previous_time && merged <= MOST_MERGED &&
	       evaluation->first / time < 0.6 * merged;
}

static double elapsed(const struct evaluation *evaluation, const struct reading *next)
{
	double seconds = evaluation->sample.time - evaluation->previous_time;

	if (evaluation->duration)
		return evaluation->duration;
	/* Another run was appended without a title, and its clock is just past the last one's. */
	if (evaluation->longest > MOST_MERGED * seconds)
		return evaluation->sample.time;
	/* The file has lost its beginning, or intervals in between. */
	if (evaluation->longest &&
	    (evaluation->longest < seconds / 2 || has_lost_beginning(evaluation, next)))
		return NAN;
	return seconds;
}

static void add_up(struct evaluation *evaluation, double seconds)
{
	static const struct count absent = { .parts = 1, .state = VALUE_NO_EVENT };
	struct sample *sample = &evaluation->sample;
	struct count *totals = sample->scopes[sample->nr_scopes - 1].counts;

	for (size_t s = 0; s < sample->nr_scopes; s++) {
		memset(sample->scopes[s].counts, 0, evaluation->nr_slots * sizeof(*totals));
		sample->scopes[s].seconds = seconds;
	}
	for (size_t i = 0; i < evaluation->nr_feeds; i++) {
		const struct feed *feed = &evaluation->feeds[i];
		struct cell *cell = &evaluation->cells[feed->cell];

		/* A chip's event runs on one CPU, so its own time will do if there is no other. */
		if (!isnan(seconds) || cell->event.chip == NO_CHIP)
			cell->count.seconds = seconds;
		count_add(&feed->scope->counts[feed->slot], cell->fresh ? &cell->count : &absent);
	}
	for (size_t slot = 0; slot < evaluation->nr_slots; slot++) {
		if (totals[slot].parts)
			continue;
		for (size_t s = 0; s + 1 < sample->nr_scopes; s++) {
			const struct count *part = &sample->scopes[s].counts[slot];

			count_add(&totals[slot], part->parts ? part : &absent);
		}
	}
}

/* @next is the reading that ended it, if one did. */
static void finish_interval(struct evaluation *evaluation, const struct reading *next)
{
	const struct source source = { has_event, explain, evaluation, evaluation->saved.lines.path,
				       pmus_as_source(&evaluation->platform).platform };
	struct options *options = evaluation->options;

	if (!evaluation->pending)
		return;
	if (!evaluation->chosen.nr) {
		/* Later on, it is known which boxes and sockets a total must have. */
		if (evaluation->saved.nr_bad || evaluation->saved.lines.failed)
			errx(EXIT_FAILURE, "the first sample is damaged, so totals might be short");
		evaluation->complete = metrics_select(&evaluation->chosen, &options->metrics,
						      options->names ?: "all", &source);
		if (!evaluation->chosen.nr)
			exit(EXIT_FAILURE);
		assign_slots(evaluation);
		report_open(&options->report, &evaluation->chosen);
	}
	if (evaluation->nr_cells_fed != evaluation->nr_cells || !evaluation->sample.nr_scopes)
		connect_cells(evaluation);
	add_up(evaluation, elapsed(evaluation, next));
	report_sample(&options->report, &evaluation->sample);

	for (size_t i = 0; i < evaluation->nr_cells; i++)
		evaluation->cells[i].fresh = false;
	evaluation->previous_time = evaluation->sample.time;
	evaluation->pending = false;
	evaluation->duration = 0;
	evaluation->longest = 0;
}

/* Returns whether the input is a file, as opposed to a running perf. */
static bool open_input(struct lines *lines, const char *path, const struct report *report)
{
	FILE *file = path && strcmp(path, "-") ? fopen(path, "re") : stdin;
	struct stat status;

	path = file == stdin ? "standard input" : path;
	if (!file || fstat(fileno(file), &status))
		err(EXIT_FAILURE, "%s", path);
	report_protect(report, file);
	lines_open(lines, g_unix_input_stream_new(fileno(file), false), path);
	return S_ISREG(status.st_mode);
}

int run_eval(struct options *options)
{
	static struct evaluation evaluation;
	struct saved *saved = &evaluation.saved;
	bool from_file = open_input(&saved->lines, options->arguments[0], &options->report);
	const double *time = &evaluation.sample.time;
	struct reading reading;
	enum saved_line kind;

	evaluation.options = options;
	evaluation.by_spelling = need(json_object());
	evaluation.by_identity = need(json_object());
	evaluation.by_kind = need(json_object());
	if (options->platform)
		pmus_of_platform(&evaluation.platform, options->platform);

	while ((kind = saved_next(saved, &reading))) {
		bool timed = evaluation.pending && !isnan(*time);

		/* What follows the intervals without a time is their summary. */
		if (kind == SAVED_READING && timed && isnan(reading.time))
			continue;
		if (kind == SAVED_NEW_RUN || (!isnan(reading.time) && reading.time != *time)) {
			finish_interval(&evaluation, kind == SAVED_READING ? &reading : NULL);
			if (!from_file)
				report_flush(&options->report);
		}
		if (kind == SAVED_NEW_RUN || !(reading.time > evaluation.previous_time))
			evaluation.previous_time = 0;
		if (kind == SAVED_READING)
			take_reading(&evaluation, &reading);
	}
	finish_interval(&evaluation, NULL);
	report_flush(&options->report);

	if (!evaluation.chosen.nr && !saved->lines.failed && !saved->nr_bad)
		warnx("%s has no counts: save them with perf stat -x, or perf stat -j",
		      saved->lines.path);
	return evaluation.complete && !saved->lines.failed && !saved->nr_bad &&
	       !options->report.incomplete ? EXIT_SUCCESS : EXIT_FAILURE;
}
