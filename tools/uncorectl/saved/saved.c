// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads what perf stat -x and -j print. A line of -x is
 *
 *	[TIME] [PLACE [CPUS]] VALUE UNIT EVENT [VARIANCE%] RUNNING PERCENT ...
 *
 * with no header and no quotes, even around the commas within an event.
 */
#include <ctype.h>
#include <math.h>

#include "saved.h"

#define MAX_COMPLAINTS	10

static enum saved_line bad(struct saved *saved, const char *problem, const char *text)
{
	if (++saved->nr_bad <= MAX_COMPLAINTS)
		warnx("%s:%lu: %s: %s", saved->lines.path, saved->lines.number, problem,
		      printable(strndupa(text, 80)));
	return SAVED_BAD;
}

/* Takes the decimal comma that perf prints in some locales. NaN unless all is a number. */
static double number_of(const char *text)
{
	char copy[48], *end;
	double number;

	if (!isdigit((unsigned char)*text) || !memccpy(copy, text, '\0', sizeof(copy)))
		return NAN;
	end = strchr(copy, ',');
	if (end)
		*end = '.';
	number = strtod(copy, &end);
	return *end || !isfinite(number) ? NAN : number;
}

static bool is_uncounted(const char *text)
{
	return starts_with(text, "<not ");
}

/* perf prints no count with three decimals, so these may be thousands. */
static bool looks_grouped(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return *text != '0' && digits <= 3 && text[digits] && strlen(text + digits) == 4;
}

static bool set_place(struct reading *reading, const char *prefix, const char *text)
{
	char *place = reading->place;

	if (snprintf(place, sizeof(reading->place), "%s%s", prefix, text) >= 24)
		return false;
	for (char *c = place; *c; c++)
		*c = toupper((unsigned char)*c);
	place += starts_with(place, "CPU") ? 3 : *place == 'S' || *place == 'N';
	return place != reading->place && isdigit((unsigned char)*place) &&
	       !place[strspn(place, "0123456789-DCLSI")];
}

static enum saved_line set_count(struct saved *saved, struct reading *reading, const char *value,
				 double running, double percent)
{
	reading->value = number_of(value);
	if (!is_uncounted(value) && (isnan(reading->value) || looks_grouped(value)))
		return bad(saved, "expected a count without thousands separators", value);
	if (isnan(running) || !(percent <= 100.5))
		return bad(saved, "expected a running time and a percentage after", reading->event);
	reading->counted = fmin(percent / 100, 1);
	reading->seconds = percent ? running / 1e9 / reading->counted : NAN;
	return SAVED_READING;
}

/* A value is what comes before a unit, which may be empty, and an event. */
static int find_value(const struct row *row)
{
	for (int i = 0; i < 6 && (size_t)i + 4 < row->nr_fields; i++) {
		const char *value = row->fields[i], *unit = row->fields[i + 1];
		const char *event = row->fields[i + 2];

		if ((isdigit((unsigned char)*value) || *value == '-' || is_uncounted(value)) &&
		    !isdigit((unsigned char)*unit) && !is_uncounted(unit) &&
		    (isalpha((unsigned char)*event) || *event == '_'))
			return i;
	}
	return -1;
}

static bool has_open_terms(const char *event)
{
	const char *slash = strchr(event, '/');

	return slash && !strchr(slash + 1, '/');
}

/* The fields lie in order in one buffer, so there is room to join them in place. */
static int join_event(struct row *row, int field)
{
	char *event = row->fields[field++];

	while (has_open_terms(event) && (size_t)field < row->nr_fields) {
		char *end = event + strlen(event);

		*end++ = ',';
		memmove(end, row->fields[field], strlen(row->fields[field]) + 1);
		field++;
	}
	return field;
}

static enum saved_line read_fields(struct saved *saved, struct reading *reading, int value,
				   const char *line)
{
	const struct row *row = &saved->row;
	int next = 0;

	if (!strcasecmp(row->fields[0], "summary"))
		return SAVED_OTHER;
	/* With commas between fields, "22,25" could be a time and a count, or one number. */
	if (next < value && (saved->separator != ',' || strpbrk(row->fields[0], ".,")))
		reading->time = number_of(row->fields[0]);
	next += !isnan(reading->time);
	if (next < value && set_place(reading, "", row->fields[next])) {
		next++;
		if (next < value && *reading->place != 'C')
			reading->cpus = number_of(row->fields[next++]);
	}
	if (next != value || isnan(reading->cpus))
		return bad(saved, "expected only a time and a place before the count", line);

	reading->unit = row->fields[value + 1];
	reading->event = row->fields[value + 2];
	next = join_event(&saved->row, value + 2);
	next += ends_with(row_field(row, next), "%");
	return set_count(saved, reading, row->fields[value], number_of(row_field(row, next)),
			 number_of(row_field(row, next + 1)));
}

/* As opposed to titles, the command's own output, and perf's lines that hold only a metric. */
static bool looks_like_counts(const struct row *row, size_t least_numbers)
{
	size_t numbers = 0, empty = 0;

	for (size_t i = 0; i < row->nr_fields; i++) {
		empty = *row->fields[i] ? 0 : empty + 1;
		if (empty == 3)
			return false;
		numbers += !isnan(number_of(row->fields[i]));
	}
	return numbers >= least_numbers && row->nr_fields > 2 * least_numbers;
}

static enum saved_line read_separated(struct saved *saved, struct reading *reading, char *line)
{
	const char known[] = { saved->separator, '\0' };
	struct row *row = &saved->row;
	bool damaged = false;

	for (const char *separator = *known ? known : ";\t|,:"; *separator; separator++) {
		int value;

		row_start(row, *separator);
		row_add_line(row, line);
		value = find_value(row);
		if (value >= 0) {
			saved->separator = *separator;
			return read_fields(saved, reading, value, line);
		}
		damaged |= looks_like_counts(row, *known ? 1 : 2);
	}
	return damaged ? bad(saved, "expected a count, a unit and an event", line) : SAVED_OTHER;
}

static double json_to_number(const json_t *value)
{
	if (json_is_number(value))
		return json_number_value(value);
	return number_of(json_string_value(value) ?: "");
}

static enum saved_line read_object(struct saved *saved, struct reading *reading, char *line)
{
	static const char *const places[] = { "socket", "die", "cluster", "cache", "core", "node",
					      "cpu", "thread", "cgroup" };
	json_t *object = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL), *value, *cpus;
	char *metric = strstr(line, ", \"metric-"), number[32];
	json_error_t error;

	/* Some versions of perf print a bare nan as their own metric, or do not end the line. */
	if (!object && metric)
		memcpy(metric, "}", 2);
	saved->object = object ?: json_loads(line, JSON_DECODE_INT_AS_REAL, &error);
	object = saved->object;
	if (!object && starts_with(line, "{\"metric-"))
		return SAVED_OTHER;
	if (!object)
		return bad(saved, "expected one JSON object on the line", error.text);

	value = json_object_get(object, "counter-value");
	reading->event = json_string_value(json_object_get(object, "event"));
	if (!value && !reading->event)
		return SAVED_OTHER;
	if (!value || !reading->event)
		return bad(saved, "expected an event and a counter-value", line);

	cpus = json_object_get(object, "counters") ?: json_object_get(object, "aggregate-number");
	reading->cpus = cpus ? json_to_number(cpus) : 1;
	reading->unit = json_string_value(json_object_get(object, "unit")) ?: "";
	reading->time = json_to_number(json_object_get(object, "interval"));
	if (isnan(reading->time) && json_object_get(object, "interval"))
		return bad(saved, "expected a number as the interval", line);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *place = json_string_value(json_object_get(object, places[i]));

		if (place && !set_place(reading, strcmp(places[i], "cpu") ? "" : "CPU", place))
			return bad(saved, "expected counts by socket or CPU, not by", places[i]);
	}
	snprintf(number, sizeof(number), "%.16e", json_number_value(value));
	return set_count(saved, reading, json_is_number(value) ? number :
			 json_string_value(value) ?: "",
			 json_to_number(json_object_get(object, "event-runtime")),
			 json_to_number(json_object_get(object, "pcnt-running")));
}

enum saved_line saved_next(struct saved *saved, struct reading *reading)
{
	char *line;

	while ((line = lines_next(&saved->lines))) {
		enum saved_line kind;

		json_decref(saved->object);
		saved->object = NULL;
		*reading = (struct reading){ .time = NAN, .cpus = 1 };
		line += strspn(line, " ");
		if (starts_with(line, "# started on"))
			return SAVED_NEW_RUN;
		/* Not any "#": a spreadsheet writes #N/A where it has lost a number. */
		if (starts_with(line, "# ") || !*line)
			continue;
		kind = *line == '{' ? read_object(saved, reading, line) :
				      read_separated(saved, reading, line);
		/* perf also prints places where the event has no CPU. */
		if (kind == SAVED_READING && (reading->cpus || !isnan(reading->value)))
			return kind;
	}
	if (saved->nr_bad > MAX_COMPLAINTS)
		warnx("%s: %lu bad lines in all", saved->lines.path, saved->nr_bad);
	return SAVED_END;
}

void saved_free(struct saved *saved)
{
	json_decref(saved->object);
	row_free(&saved->row);
	lines_close(&saved->lines);
}
