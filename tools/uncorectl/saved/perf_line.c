// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses what perf stat -x and -j print. A line of -x is
 *
 *	[TIME] [PLACE [CPUS]] VALUE UNIT EVENT [VARIANCE%] RUNNING PERCENT ...
 *
 * with no header and no quotes, even around the commas within an event.
 */
#include <ctype.h>
#include <math.h>

#include "perf_line.h"

#define DECIMAL_COMMA	"a locale with a decimal comma has made the fields ambiguous; " \
			"run perf with LC_ALL=C, or with -x';'"

static enum perf_line_kind bad(struct perf_line *line, const char *problem, const char *culprit)
{
	line->problem = problem;
	line->culprit = culprit;
	return PERF_BAD;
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

static bool set_place(struct perf_line *line, const char *prefix, const char *text)
{
	char *place = line->place;

	if (snprintf(place, PLACE_SIZE, "%s%s", prefix, text) >= PLACE_SIZE)
		return false;
	for (char *c = place; *c; c++)
		*c = g_ascii_toupper(*c);
	place += starts_with(place, "CPU") ? 3 : *place == 'S' || *place == 'N';
	return place != line->place && g_ascii_isdigit(*place) &&
	       !place[strspn(place, "0123456789-DCLSI")];
}

static enum perf_line_kind set_count(struct perf_line *line, const char *value, double running,
				     double percent)
{
	line->numbers[PERF_VALUE] = number_of(value);
	line->numbers[PERF_RUNNING] = running;
	line->numbers[PERF_PERCENT] = percent;
	if (!is_uncounted(value) && (isnan(line->numbers[PERF_VALUE]) || looks_grouped(value)))
		return bad(line, "expected a count without a locale's thousands separators", value);
	if (isnan(running) || !(percent <= MOST_PERCENT))
		return bad(line, "expected a running time and a percentage after", line->event);
	return PERF_COUNT;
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

static bool is_digits(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* perf prints every percentage with two decimals. */
static bool has_decimal_comma(const struct perf_parser *parser, int percent)
{
	const char *decimals = row_field(&parser->row, percent + 1);

	return parser->separator == ',' && is_digits(row_field(&parser->row, percent)) &&
	       is_digits(decimals) && strlen(decimals) == 2;
}

static enum perf_line_kind read_fields(struct perf_parser *parser, struct perf_line *line,
				       int value, const char *text)
{
	struct row *row = &parser->row;
	int next = 0, running;

	if (!strcasecmp(row->fields[0], "summary"))
		return PERF_OTHER;
	line->unit = row->fields[value + 1];
	line->event = row->fields[value + 2];
	running = join_event(row, value + 2);
	/* The variance of -r comes first, and a decimal comma splits it as well. */
	if (parser->separator == ',' && ends_with(row_field(row, running + 1), "%"))
		running++;
	running += ends_with(row_field(row, running), "%");
	if (has_decimal_comma(parser, running + 1))
		return bad(line, DECIMAL_COMMA, text);

	/* With commas between fields, "22,25" could be a time and a count, or one number. */
	if (next < value && (parser->separator != ',' || strpbrk(row->fields[0], ".,")))
		line->numbers[PERF_TIME] = number_of(row->fields[0]);
	next += !isnan(line->numbers[PERF_TIME]);
	if (next < value && set_place(line, "", row->fields[next])) {
		next++;
		if (next < value && *line->place != 'C')
			line->cpus = number_of(row->fields[next++]);
	}
	if (next != value || isnan(line->cpus))
		return bad(line, "expected only a time and a place before the count", text);

	line->offsets[PERF_VALUE] = offset_of_field(text, parser->separator, value);
	line->offsets[PERF_RUNNING] = offset_of_field(text, parser->separator, running);
	line->offsets[PERF_PERCENT] = offset_of_field(text, parser->separator, running + 1);
	return set_count(line, row->fields[value], number_of(row_field(row, running)),
			 number_of(row_field(row, running + 1)));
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

static enum perf_line_kind read_separated(struct perf_parser *parser, struct perf_line *line,
					  const char *text)
{
	const char known[] = { parser->separator, '\0' };
	struct row *row = &parser->row;
	bool damaged = false;

	for (const char *separator = *known ? known : ";\t|,:"; *separator; separator++) {
		int value;

		row_start(row, *separator);
		row_add_line(row, text);
		value = find_value(row);
		if (value >= 0) {
			parser->separator = *separator;
			return read_fields(parser, line, value, text);
		}
		damaged |= looks_like_counts(row, *known ? 1 : 2);
	}
	return damaged ? bad(line, "expected a count, a unit and an event", text) : PERF_OTHER;
}

static double json_to_number(const json_t *value)
{
	if (json_is_number(value))
		return json_number_value(value);
	return number_of(json_string_value(value) ?: "");
}

/* Mends what some versions of perf, and some locales, make of JSON. */
static json_t *parse_mended(const char *text, json_error_t *error)
{
	static const char *const bare_numbers[] = { "pcnt-running", "variance" };
	g_autofree char *copy = g_strdup(text);
	char *metric = strstr(copy, ", \"metric-");

	/* perf's own metric may be a bare nan, or may leave the line open. */
	if (metric)
		memcpy(metric, "}", 2);
	for (size_t i = 0; i < ARRAY_SIZE(bare_numbers); i++) {
		char *point = copy + offset_of_value(copy, bare_numbers[i]);

		point += strspn(point, "0123456789");
		if (*point == ',' && g_ascii_isdigit(point[1]))
			*point = '.';
	}
	return parse_json(copy, strlen(copy), JSON_DECODE_INT_AS_REAL, error);
}

static enum perf_line_kind read_object(struct perf_parser *parser, struct perf_line *line,
				       const char *text)
{
	static const char *const places[] = { "socket", "die", "cluster", "cache", "core", "node",
					      "cpu", "thread", "cgroup" };
	static const char *const keys[PERF_NUMBERS] = { "interval", "counter-value",
							"event-runtime", "pcnt-running" };
	json_t *object = parse_json(text, strlen(text), JSON_DECODE_INT_AS_REAL, NULL), *cpus;
	json_t *values[PERF_NUMBERS];
	char number[32];

	parser->object = object ?: parse_mended(text, &parser->error);
	object = parser->object;
	if (!object && strstr(text, "{\"metric-"))
		return PERF_OTHER;
	if (!object)
		return bad(line, "expected one JSON object on the line", parser->error.text);

	for (size_t i = 0; i < PERF_NUMBERS; i++) {
		values[i] = json_object_get(object, keys[i]);
		line->offsets[i] = offset_of_value(text, keys[i]);
	}
	line->event = json_string_value(json_object_get(object, "event"));
	if (!values[PERF_VALUE] && !line->event)
		return PERF_OTHER;
	if (!values[PERF_VALUE] || !line->event)
		return bad(line, "expected an event and a counter-value", text);

	cpus = json_object_get(object, "counters") ?: json_object_get(object, "aggregate-number");
	line->cpus = cpus ? json_to_number(cpus) : 1;
	line->unit = json_string_value(json_object_get(object, "unit")) ?: "";
	line->numbers[PERF_TIME] = json_to_number(values[PERF_TIME]);
	if (isnan(line->numbers[PERF_TIME]) && values[PERF_TIME])
		return bad(line, "expected a number as the interval", text);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *place = json_string_value(json_object_get(object, places[i]));

		if (place && !set_place(line, strcmp(places[i], "cpu") ? "" : "CPU", place))
			return bad(line, "expected counts by socket or CPU, not by", places[i]);
		/* A shape would not see a place that follows the numbers. */
		if (place && offset_of_value(text, places[i]) > line->offsets[PERF_PERCENT])
			line->offsets[PERF_PERCENT] = 0;
	}
	if (offset_of_value(text, "event") > line->offsets[PERF_PERCENT])
		line->offsets[PERF_PERCENT] = 0;
	snprintf(number, sizeof(number), "%.16e", json_number_value(values[PERF_VALUE]));
	if (set_count(line, json_string_value(values[PERF_VALUE]) ?:
			    json_is_number(values[PERF_VALUE]) ? number : "",
		      json_to_number(values[PERF_RUNNING]),
		      json_to_number(values[PERF_PERCENT])) == PERF_BAD)
		return bad(line, line->problem, text);
	return PERF_COUNT;
}

enum perf_line_kind perf_parse(struct perf_parser *parser, const char *text,
			       struct perf_line *line)
{
	const char *start = text + strspn(text, " \"");
	enum perf_line_kind kind;

	g_clear_pointer(&parser->object, json_decref);
	*line = (struct perf_line){ .numbers[PERF_TIME] = NAN, .cpus = 1 };
	if (starts_with(start, "# started on"))
		return PERF_TITLE;
	if (starts_with(start, "Events disabled"))
		return PERF_PAUSE;
	/* Not any "#" starts a comment: a spreadsheet writes #N/A where it has lost a number. */
	if (starts_with(start, "# ") || !*start)
		return PERF_OTHER;
	kind = *start == '{' ? read_object(parser, line, text) : read_separated(parser, line, text);
	/* perf also prints places where the event has no CPU. */
	if (kind == PERF_COUNT && !line->cpus && isnan(line->numbers[PERF_VALUE]))
		return PERF_OTHER;
	return kind;
}

void perf_parser_free(struct perf_parser *parser)
{
	json_decref(parser->object);
	row_free(&parser->row);
}
