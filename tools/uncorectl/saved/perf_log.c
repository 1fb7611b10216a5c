// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the lines of perf stat into intervals and runs, and makes a sample of each. */
#include <math.h>

#include "perf_line.h"
#include "timing.h"

/* Runs that have neither times nor titles are held until their end shows how they repeat. */
#define HELD_LIMIT	(4 * CELL_LIMIT)
/* Two durations that differ by less may be of one run. */
#define SAME_DURATION	0.02

/* What a line at some position in an interval was like, the last time. */
struct known_line {
	struct shape shape;
	struct spelling *spelling;
	double cpus;
};

struct perf_log {
	struct saved *saved;
	struct perf_parser parser;
	struct cells cells;
	GHashTable *spellings;
	GArray *known_lines;
	size_t position;	/* of the next line in its interval */
	bool unread;		/* The current line has not been taken yet. */
	bool ended;
	bool after_title;
	bool after_pause;
	double last_time;

	GArray *held;		/* readings, of which the first @nr_done have been used */
	size_t nr_done;
	size_t period;		/* of runs that are held, up to @periodic_end */
	size_t periodic_end;
	double previous;
	bool needs_time;
	double all_dies;
	unsigned long nr_without_rate;
};

static struct spelling *spelling_of(struct perf_log *log, const struct perf_line *line)
{
	g_autofree char *key = g_strconcat(line->place, " ", line->event, NULL);
	struct spelling *spelling = g_hash_table_lookup(log->spellings, key);
	struct event event;

	if (spelling)
		return spelling;
	if (g_hash_table_size(log->spellings) == CELL_LIMIT) {
		saved_fail(log->saved, "more than %d pairs of event and place", CELL_LIMIT);
		return NULL;
	}
	spelling = g_new0(struct spelling, 1);
	g_hash_table_insert(log->spellings, g_steal_pointer(&key), spelling);
	if (event_parse(&event, line->event))
		return spelling;
	spelling->is_duration = !strcmp(event.name, "duration_time");
	spelling->is_tool = !strcmp(event.pmu, "tool") ||
			    in_list("user_time,system_time", event.name);
	spelling->in_ns = !strcasecmp(line->unit, "ns");
	if (!spelling->is_duration)
		spelling->cell = cells_get(&log->cells, line->place, line->event, line->unit);
	return spelling;
}

static void hold(struct perf_log *log, struct spelling *spelling, double cpus,
		 const double numbers[PERF_NUMBERS])
{
	double percent = numbers[PERF_PERCENT], counted = percent < 100 ? percent / 100 : 1;
	struct reading reading = {
		.spelling = spelling,
		.line = log->saved->lines.number,
		.after_title = log->after_title,
		.after_pause = log->after_pause,
		.time = numbers[PERF_TIME],
		.cpus = cpus,
		.value = numbers[PERF_VALUE],
		.counted = counted,
		.enabled = percent ? numbers[PERF_RUNNING] / (1e9 * counted) : NAN,
	};

	/* What follows intervals without a time is their summary. */
	if (isnan(reading.time) && !isnan(log->last_time) && !log->after_title)
		return;
	g_array_append_val(log->held, reading);
	log->last_time = reading.time;
	log->after_title = false;
	log->after_pause = false;
}

static bool read_as(struct perf_log *log, size_t position)
{
	const struct lines *lines = &log->saved->lines;
	double numbers[PERF_NUMBERS] = { [PERF_TIME] = NAN };
	const struct known_line *known;

	if (position >= log->known_lines->len)
		return false;
	known = &g_array_index(log->known_lines, struct known_line, position);
	if (!shape_read(&known->shape, lines->bytes, lines->size,
			numbers + PERF_NUMBERS - known->shape.nr_numbers) ||
	    numbers[PERF_PERCENT] > MOST_PERCENT)
		return false;
	log->position = position + 1;
	hold(log, known->spelling, known->cpus, numbers);
	return true;
}

static void learn(struct perf_log *log, const struct perf_line *line, struct spelling *spelling)
{
	struct known_line *known = (void *)log->known_lines->data;
	double time = line->numbers[PERF_TIME];
	size_t first = isnan(time) ? PERF_VALUE : PERF_TIME;

	if (isnan(time) ? log->position && known->spelling == spelling : time != log->last_time)
		log->position = 0;
	if (log->position == CELL_LIMIT)
		return;
	if (log->position == log->known_lines->len)
		g_array_set_size(log->known_lines, log->position + 1);
	known = &g_array_index(log->known_lines, struct known_line, log->position++);
	known->spelling = spelling;
	known->cpus = line->cpus;
	shape_learn(&known->shape, log->saved->lines.text, line->offsets + first,
		    PERF_NUMBERS - first, log->parser.object ? ',' : log->parser.separator);
}

static void parse_line(struct perf_log *log)
{
	const char *text = lines_decode(&log->saved->lines);
	struct spelling *spelling;
	struct perf_line line;

	switch (text ? perf_parse(&log->parser, text, &line) : PERF_OTHER) {
	case PERF_COUNT:
		spelling = spelling_of(log, &line);
		if (!spelling)
			break;
		learn(log, &line, spelling);
		hold(log, spelling, line.cpus, line.numbers);
		break;
	case PERF_TITLE:
		log->after_title = true;
		break;
	case PERF_PAUSE:
		log->after_pause = true;
		break;
	case PERF_BAD:
		saved_bad_line(log->saved, line.problem, line.culprit);
		break;
	case PERF_OTHER:
		break;
	}
}

/* Returns a held reading, or NULL past the end. Any earlier result may have moved. */
static inline struct reading *peek(struct perf_log *log, size_t index)
{
	while (index >= log->held->len) {
		if (log->ended || (!log->unread && !lines_advance(&log->saved->lines))) {
			log->ended = true;
			return NULL;
		}
		log->unread = false;
		if (!read_as(log, log->position) && !read_as(log, 0))
			parse_line(log);
		if (log->held->len > HELD_LIMIT)
			saved_fail(log->saved, "more than %d lines without a new time, title or duration_time",
				   HELD_LIMIT);
	}
	return &g_array_index(log->held, struct reading, index);
}

static bool is_duration(const struct reading *reading)
{
	return reading->spelling->is_duration && reading->value > 0;
}

/* Whether the lines from @start + @period up to @end are those of @period lines before. */
static bool repeats(struct perf_log *log, size_t start, size_t end, size_t period)
{
	const struct reading *held = (void *)log->held->data;

	for (size_t i = start + period; i < end; i++)
		if (held[i].spelling != held[i - period].spelling)
			return false;
	return true;
}

/*
 * perf repeats an event for each group that it is in, so a repeat alone is no new run.
 * A new duration_time is, and so is a repeat of all lines. Returns 0 after a message.
 */
static size_t length_of_run(struct perf_log *log, size_t start)
{
	size_t end, duration_at = 0;
	const struct reading *reading;
	double duration = 0;

	if (start < log->periodic_end)
		return log->period;
	for (end = start; (reading = peek(log, end)); end++) {
		if (end > start && (reading->after_title || !isnan(reading->time)))
			break;
		if (!is_duration(reading) || reading->value == duration)
			continue;
		if (!duration) {
			duration = reading->value;
			duration_at = end;
		} else if (repeats(log, start, end + 1, end - duration_at)) {
			return end - duration_at;
		} else if (fabs(reading->value / duration - 1) > SAME_DURATION) {
			return saved_fail(log->saved, "line %lu: runs of different events follow each other with no title between; save them with perf stat -o FILE --append",
					  reading->line);
		}
	}
	log->periodic_end = end;
	for (log->period = 1; log->period < end - start; log->period++)
		if ((end - start) % log->period == 0 && repeats(log, start, end, log->period))
			break;
	return log->period;
}

/* Returns how many readings the interval at @start has, which is 0 at the end. */
static size_t length_at(struct perf_log *log, size_t start)
{
	const struct reading *reading = peek(log, start);
	size_t length = 1;
	double time;

	if (!reading)
		return 0;
	time = reading->time;
	if (isnan(time))
		return length_of_run(log, start);
	while ((reading = peek(log, start + length)) && reading->time == time &&
	       !reading->after_title)
		length++;
	return length;
}

static struct interval interval_at(struct perf_log *log, size_t start, size_t length,
				   double previous)
{
	struct reading *first = &g_array_index(log->held, struct reading, start);
	struct interval interval = { .readings = first, .nr = length, .time = first->time };

	interval.previous = !first->after_title && first->time > previous ? previous : NAN;
	for (size_t i = 0; i < length && !interval.duration; i++)
		if (is_duration(&first[i]))
			interval.duration = &first[i];
	return interval;
}

static void fill_cell(const struct perf_log *log, const struct reading *reading)
{
	struct cell *cell = reading->spelling->cell;
	double dies;

	/* Of an event that is in several groups, the line that counted longest holds. */
	if (!cell || !cell->used ||
	    (cell->fresh && !cell->count.state &&
	     (isnan(reading->value) || reading->counted <= cell->count.counted)))
		return;
	dies = *cell->place ? reading->cpus : log->all_dies;
	cell->fresh = true;
	cell->count = (struct count){
		.raw = reading->value / cell->scale,
		.scaled = reading->value,
		.counted = reading->counted,
		.seconds = reading->seconds,
		.parts = 1,
		.dies = dies,
		.boxes = cell->event.box == EVERY_BOX ? NAN : dies,
		.state = isnan(reading->value) ? VALUE_NOT_COUNTED : VALUE_OK,
	};
}

static void check_time(struct perf_log *log, struct interval *interval, struct interval *next)
{
	g_autofree char *reason = NULL;

	if (timing_check(interval, next, &reason))
		return;
	log->saved->incomplete = true;
	if (++log->nr_without_rate <= MAX_COMPLAINTS)
		warnx("%s:%s", log->saved->lines.path, printable(reason));
}

static bool connect(struct perf_log *log, bool damaged)
{
	struct saved *saved = log->saved;
	bool first = !saved->chosen.nr;

	/* Later on, it is known which boxes and sockets a total must have. */
	if (first && damaged)
		return saved_fail(saved, "the first sample is damaged, so totals might be short");
	if (!cells_connect(&log->cells, saved->names ?: "all"))
		return false;
	for (size_t m = 0; first && m < saved->chosen.nr; m++)
		log->needs_time |= metric_needs_time(saved->chosen.list[m]);
	return true;
}

static void drop_done(struct perf_log *log)
{
	if (log->nr_done < log->held->len / 2)
		return;
	g_array_remove_range(log->held, 0, log->nr_done);
	log->periodic_end -= MIN(log->periodic_end, log->nr_done);
	log->nr_done = 0;
}

static bool perf_log_next(struct saved *saved)
{
	struct perf_log *log = saved->state;
	struct interval interval, next = {};
	size_t length, next_length = 0;
	bool damaged;

	drop_done(log);
	length = length_at(log, log->nr_done);
	if (!length)
		return false;
	damaged = saved->nr_bad_lines || saved->lines.failed;
	interval = interval_at(log, log->nr_done, length, log->previous);

	/* The second interval of a run shows whether the first is whole. */
	if (isnan(interval.previous) && !isnan(interval.time)) {
		const struct reading *after = peek(log, log->nr_done + length);

		if (after && !after->after_title && after->time > interval.time)
			next_length = length_at(log, log->nr_done + length);
		interval = interval_at(log, log->nr_done, length, log->previous);
		if (next_length)
			next = interval_at(log, log->nr_done + length, next_length, interval.time);
	}
	if (!connect(log, damaged))
		return false;

	timing_take(&interval);
	if (log->needs_time)
		check_time(log, &interval, next_length ? &next : NULL);
	for (size_t i = 0; i < length; i++)
		fill_cell(log, &interval.readings[i]);
	cells_add_up(&log->cells, interval.time, interval.seconds);
	log->previous = interval.time;
	log->nr_done += length;
	return true;
}

static void clear_known_line(void *known)
{
	shape_clear(&((struct known_line *)known)->shape);
}

static void *perf_log_open(struct saved *saved, const char *text)
{
	g_autofree struct perf_log *log = g_new0(struct perf_log, 1);
	struct perf_line line;

	if (perf_parse(&log->parser, text, &line) == PERF_OTHER) {
		perf_parser_free(&log->parser);
		return NULL;
	}
	log->saved = saved;
	cells_init(&log->cells, saved);
	log->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	log->known_lines = g_array_new(false, true, sizeof(struct known_line));
	g_array_set_clear_func(log->known_lines, clear_known_line);
	log->held = g_array_new(false, false, sizeof(struct reading));
	log->unread = true;
	log->last_time = NAN;
	log->previous = NAN;
	log->all_dies = setting("SOCKET_COUNT") * fmax(setting("DIES_PER_SOCKET"), 1);
	return g_steal_pointer(&log);
}

static void perf_log_close(struct saved *saved)
{
	struct perf_log *log = saved->state;

	if (log->nr_without_rate > MAX_COMPLAINTS)
		warnx("%s: %lu samples lack a rate in all", saved->lines.path, log->nr_without_rate);
	g_array_unref(log->held);
	g_array_unref(log->known_lines);
	g_hash_table_unref(log->spellings);
	cells_free(&log->cells);
	perf_parser_free(&log->parser);
	g_free(log);
}

const struct reader perf_log_reader = { perf_log_open, perf_log_next, perf_log_close };
