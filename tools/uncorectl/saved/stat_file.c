// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the CSV and JSON of uncorectl stat and eval. They hold values and no counts,
 * so each of their metrics gets a formula that only hands its value on.
 */
#include <math.h>

#include "metrics/row.h"
#include "reader.h"
#include "shape.h"

enum column { TIME, VALUE, COUNTED, SCOPE, METRIC, UNIT, STATUS, COLUMNS };
#define NUMBERS	(COUNTED + 1)

static const char *const headings[COLUMNS] = {
	"time", "value", "counted", "scope", "metric", "unit", "status",
};

/* The values of one metric in one scope. */
struct series {
	struct scope *scope;
	struct metric *metric;	/* NULL if -M leaves it out */
	struct count count;
	unsigned long sample;	/* the number of the last that it was in */
	struct series *next;	/* that followed it last time */
	struct shape shape;
};

struct entry {
	struct series *series;
	double numbers[NUMBERS];
	enum state state;
};

struct stat_file {
	struct saved *saved;
	struct row row;
	char separator;		/* 0 for JSON */
	int columns[COLUMNS];
	bool unread;		/* The current line has not been taken yet. */

	struct metrics metrics;
	GHashTable *metrics_by_name;
	GHashTable *scopes_by_label;
	GHashTable *series_by_key;
	GPtrArray *series;
	GPtrArray *scopes;	/* in the order of the file, but for the total */
	struct scope *total;
	size_t nr_laid_out;

	struct entry entry;	/* has been read, and is in no sample yet */
	struct series *last;
	unsigned long nr_samples;
};

static bool read_header(struct stat_file *file, const char *line)
{
	for (const char *separator = ",;\t|"; *separator; separator++) {
		size_t found = 0;

		row_start(&file->row, *separator);
		row_add_line(&file->row, line);
		for (int column = 0; column < COLUMNS; column++) {
			for (size_t i = 0; i < file->row.nr_fields; i++) {
				if (strcasecmp(file->row.fields[i], headings[column]))
					continue;
				file->columns[column] = i;
				found++;
				break;
			}
		}
		if (found == COLUMNS) {
			file->separator = *separator;
			return true;
		}
	}
	return false;
}

static enum level level_of(const char *label)
{
	if (*label == 'N')
		return LEVEL_NODE;
	if (strstr(label, "-ch"))
		return LEVEL_CHANNEL;
	if (strstr(label, "-link"))
		return LEVEL_LINK;
	return strpbrk(label, "-:") ? LEVEL_DEVICE : LEVEL_SOCKET;
}

static struct scope *scope_called(struct stat_file *file, const char *label)
{
	struct scope *scope = g_hash_table_lookup(file->scopes_by_label, label);

	if (scope)
		return scope;
	scope = g_new(struct scope, 1);
	*scope = saved_scope(label);
	scope->place.level = level_of(label);
	g_hash_table_insert(file->scopes_by_label, g_strdup(label), scope);
	if (strcasecmp(label, "total"))
		g_ptr_array_add(file->scopes, scope);
	return scope;
}

static struct metric *metric_called(struct stat_file *file, const char *name, const char *unit)
{
	struct metric draft = { .name = (char *)name, .unit = (char *)unit, .scale = 1,
				.text = "scaled(value)" };
	g_autofree char *key = g_strconcat(name, " ", unit, NULL), *error = NULL;
	struct saved *saved = file->saved;
	struct metric *metric;

	if (g_hash_table_contains(file->metrics_by_name, key))
		return g_hash_table_lookup(file->metrics_by_name, key);
	metric = NULL;
	if (!saved->names || metrics_names_cover(saved->known, saved->names, name)) {
		metric = metric_add(&file->metrics, &draft);
		error = metric_compile(&file->metrics, metric, (struct expander){});
	}
	if (error) {
		saved_bad_line(saved, error, name);
		metric = NULL;
	} else if (metric) {
		metric->operands[0].name = g_strdup(metric->name);
		metric->operands[0].slot = saved->chosen.nr;
		/* The program that wrote the file has said why a value is missing. */
		metric->explained = true;
		metrics_append(&saved->chosen, metric);
	}
	g_hash_table_insert(file->metrics_by_name, g_steal_pointer(&key), metric);
	return metric;
}

/* Takes off the apostrophe that keeps a spreadsheet from running a text. */
static char *unguarded(char *text)
{
	char first = *text == '\'' ? text[1 + strspn(text + 1, " \t")] : '\0';

	return printable(text + (first && strchr("=+-@", first)));
}

static struct series *series_of(struct stat_file *file, char *fields[COLUMNS])
{
	const char *label = unguarded(fields[SCOPE]), *name = unguarded(fields[METRIC]);
	const char *unit = unguarded(fields[UNIT]);
	g_autofree char *key = g_strjoin("\n", label, name, unit, NULL);
	struct series *series = g_hash_table_lookup(file->series_by_key, key);

	if (series)
		return series;
	if (file->scopes->len == SCOPE_LIMIT || file->series->len == CELL_LIMIT ||
	    file->scopes->len * file->metrics.nr > CELL_LIMIT) {
		saved_fail(file->saved, "more than %d scopes, or %d pairs of metric and scope",
			   SCOPE_LIMIT, CELL_LIMIT);
		return NULL;
	}
	series = g_new0(struct series, 1);
	series->metric = metric_called(file, name, unit);
	series->scope = series->metric ? scope_called(file, label) : NULL;
	g_hash_table_insert(file->series_by_key, g_steal_pointer(&key), series);
	g_ptr_array_add(file->series, series);
	return series;
}

static bool parse_status(const char *status, enum state *state)
{
	*state = VALUE_OK;
	if (!strcasecmp(status, "multiplexed"))
		return true;
	for (*state = VALUE_OK; *state <= VALUE_NO_EVENT; ++*state)
		if (!strcasecmp(status, state_name(*state)))
			return true;
	return false;
}

static bool take_fields(struct stat_file *file, char *fields[COLUMNS], const size_t *offsets)
{
	const char *line = file->saved->lines.text, *problem = NULL;
	struct entry *entry = &file->entry;
	bool negative = *fields[VALUE] == '-';

	entry->numbers[TIME] = number_of(fields[TIME]);
	entry->numbers[VALUE] = (negative ? -1 : 1) * number_of(fields[VALUE] + negative);
	entry->numbers[COUNTED] = number_of(fields[COUNTED]);
	if (!parse_status(fields[STATUS], &entry->state) || !*fields[SCOPE] || !*fields[METRIC])
		problem = "expected a scope, a metric and a status";
	else if (*fields[TIME] && isnan(entry->numbers[TIME]))
		problem = "expected seconds as the time";
	else if (!entry->state &&
		 (isnan(entry->numbers[VALUE]) || !(entry->numbers[COUNTED] <= 100)))
		problem = "expected a value without thousands separators, and a percentage";
	if (problem) {
		saved_bad_line(file->saved, problem, line);
		return false;
	}
	entry->series = series_of(file, fields);
	if (!entry->series)
		return false;

	/* A shape sees nothing after the last number. */
	for (int column = 0; column < COLUMNS; column++)
		if (offsets[column] > offsets[COUNTED])
			return true;
	if (!entry->state)
		shape_learn(&entry->series->shape, line, offsets, NUMBERS, file->separator ?: ',');
	return true;
}

static bool parse_row(struct stat_file *file, const char *line)
{
	char *fields[COLUMNS];
	size_t offsets[COLUMNS], filled = 0;

	row_start(&file->row, file->separator);
	row_add_line(&file->row, line);
	for (int column = 0; column < COLUMNS; column++) {
		fields[column] = row_field(&file->row, file->columns[column]);
		offsets[column] = offset_of_field(line, file->separator, file->columns[column]);
		filled += *fields[column] != '\0';
	}
	/* Empty rows, notes and the headers of appended files are passed over. */
	if ((filled <= 1 && isnan(number_of(fields[TIME]))) || starts_with(line, "# ") ||
	    !strcasecmp(fields[STATUS], headings[STATUS]))
		return false;
	return take_fields(file, fields, offsets);
}

static bool parse_object(struct stat_file *file, const char *line)
{
	char *fields[COLUMNS];
	size_t offsets[COLUMNS];
	json_error_t error;
	json_t *object;
	bool taken;

	if (line[strspn(line, " \t")] != '{')
		return false;
	object = parse_json(line, strlen(line), JSON_DECODE_INT_AS_REAL, &error);
	if (!object) {
		saved_bad_line(file->saved, "expected one JSON object on the line", error.text);
		return false;
	}
	for (int column = 0; column < COLUMNS; column++) {
		json_t *value = member(object, headings[column]);

		fields[column] = json_is_number(value) ?
				 g_strdup_printf("%.16e", json_number_value(value)) :
				 g_strdup(json_string_value(value) ?: "");
		offsets[column] = offset_of_value(line, headings[column]);
	}
	taken = take_fields(file, fields, offsets);
	for (int column = 0; column < COLUMNS; column++)
		g_free(fields[column]);
	json_decref(object);
	return taken;
}

static bool read_line(struct stat_file *file)
{
	struct series *expected = file->last ? file->last->next : NULL;
	struct lines *lines = &file->saved->lines;
	struct entry *entry = &file->entry;

	if (expected && shape_read(&expected->shape, lines->bytes, lines->size, entry->numbers) &&
	    entry->numbers[COUNTED] <= 100) {
		entry->series = expected;
		entry->state = VALUE_OK;
		return true;
	}
	return lines_decode(lines) &&
	       (file->separator ? parse_row : parse_object)(file, lines->text);
}

static bool read_entry(struct stat_file *file)
{
	file->entry.series = NULL;
	while (file->unread || lines_advance(&file->saved->lines)) {
		file->unread = false;
		if (!read_line(file))
			continue;
		if (file->last)
			file->last->next = file->entry.series;
		file->last = file->entry.series;
		return true;
	}
	return false;
}

static void drop_scopes(struct sample *sample)
{
	for (size_t s = 0; s < sample->nr_scopes; s++)
		g_free(sample->scopes[s].counts);
	g_free(sample->scopes);
}

static void lay_out(struct stat_file *file)
{
	struct sample *sample = &file->saved->sample;

	drop_scopes(sample);
	sample->nr_scopes = file->scopes->len + 1;
	sample->scopes = g_new(struct scope, sample->nr_scopes);
	for (size_t s = 0; s < sample->nr_scopes; s++) {
		struct scope *scope = s < file->scopes->len ? file->scopes->pdata[s] : file->total;

		scope->counts = g_new0(struct count, file->saved->chosen.nr);
		/* Only a part of a socket may lack a metric without showing a gap. */
		for (size_t m = 0; m < file->saved->chosen.nr && !scope->place.level; m++)
			scope->counts[m] = (struct count){ .parts = 1, .state = VALUE_NOT_COUNTED };
		sample->scopes[s] = *scope;
	}
	file->nr_laid_out = file->series->len;
}

static void check_names(struct saved *saved)
{
	g_auto(GStrv) words = g_strsplit(saved->names ?: "", ",", -1);

	for (char **word = words; *word; word++) {
		bool found = !*g_strstrip(*word);

		for (size_t m = 0; m < saved->chosen.nr && !found; m++)
			found = metrics_names_cover(saved->known, *word,
						    saved->chosen.list[m]->name);
		if (found)
			continue;
		warnx("%s has no value of %s, and no counts to work one out", saved->lines.path,
		      *word);
		saved->incomplete = true;
	}
}

static void fill_sample(struct stat_file *file, double time)
{
	static const struct count gap = { .parts = 1, .state = VALUE_NOT_COUNTED };
	struct sample *sample = &file->saved->sample;
	double seconds = time > sample->time ? time - sample->time : time;
	const struct series *series;

	if (file->nr_laid_out != file->series->len)
		lay_out(file);
	for_each_item(series, file->series)
		if (series->metric)
			series->scope->counts[series->metric->operands[0].slot] =
				series->sample == file->nr_samples ? series->count : gap;
	/* The file may have lost its beginning, so the second sample bounds the first. */
	if (file->nr_samples == 1 && file->entry.series && file->entry.numbers[TIME] > time)
		seconds = fmin(seconds, file->entry.numbers[TIME] - time);
	sample->time = time;
	for (size_t s = 0; s < sample->nr_scopes; s++)
		sample->scopes[s].seconds = seconds;
}

static bool stat_file_next(struct saved *saved)
{
	struct stat_file *file = saved->state;
	const struct entry *entry = &file->entry;
	double time;

	if (!entry->series && !read_entry(file))
		return false;
	time = entry->numbers[TIME];
	file->nr_samples++;
	do {
		entry->series->sample = file->nr_samples;
		entry->series->count = (struct count){
			.scaled = entry->numbers[VALUE],
			.counted = entry->numbers[COUNTED] / 100,
			.parts = 1,
			.state = entry->state,
		};
	} while (read_entry(file) && entry->series->sample != file->nr_samples &&
		 (isnan(time) ? isnan(entry->numbers[TIME]) : entry->numbers[TIME] == time));

	if (file->nr_samples == 1)
		check_names(saved);
	if (!saved->chosen.nr)
		return false;
	fill_sample(file, time);
	return true;
}

static void free_series(void *series)
{
	shape_clear(&((struct series *)series)->shape);
	g_free(series);
}

static void *stat_file_open(struct saved *saved, const char *line)
{
	g_autofree struct stat_file *file = g_new0(struct stat_file, 1);

	file->unread = line[strspn(line, " \t")] == '{' && strcasestr(line, "\"scope\"") &&
		       strcasestr(line, "\"metric\"");
	if (!file->unread && !read_header(file, line)) {
		row_free(&file->row);
		return NULL;
	}
	file->saved = saved;
	file->metrics_by_name = name_table_new(NULL);
	file->scopes_by_label = name_table_new(g_free);
	file->series_by_key = name_table_new(NULL);
	file->series = g_ptr_array_new_with_free_func(free_series);
	file->scopes = g_ptr_array_new();
	file->total = scope_called(file, "total");
	return g_steal_pointer(&file);
}

static void stat_file_close(struct saved *saved)
{
	struct stat_file *file = saved->state;

	drop_scopes(&saved->sample);
	g_ptr_array_unref(file->scopes);
	g_ptr_array_unref(file->series);
	g_hash_table_unref(file->series_by_key);
	g_hash_table_unref(file->scopes_by_label);
	g_hash_table_unref(file->metrics_by_name);
	metrics_free(&file->metrics);
	row_free(&file->row);
	g_free(file);
}

const struct reader stat_file_reader = { stat_file_open, stat_file_next, stat_file_close };
