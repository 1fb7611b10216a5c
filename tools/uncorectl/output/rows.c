// SPDX-License-Identifier: GPL-2.0-only
/* CSV and JSON. The text around the numbers of a row is put together once, and kept. */
#include <csv.h>
#include <math.h>

#include "lib/digits.h"
#include "rows.h"
#include "series.h"

#define VALUE_DIGITS	12
#define TIME_DECIMALS	6

/* What stands before a row's value, and after it up to its status. */
struct texts {
	GString *before;
	GString *after;
};

struct rows {
	struct series_list series;
	bool csv;
	GString *start;		/* of each row of the sample at hand */
	GString *end;		/* of every row */
	GString *usual_end;	/* from the status on, of a row that was counted all the time */
	GString *out;
};

char *csv_text(const char *text)
{
	/* A spreadsheet would run it, also after blanks. */
	char first = text[strspn(text, " \t")], *quoted;
	g_autofree char *guarded = g_strconcat(first && strchr("=+-@", first) ? "'" : "", text, NULL);
	size_t length = strlen(guarded), size = csv_write(NULL, 0, guarded, length);

	if (!strpbrk(guarded, ",;\""))
		return g_steal_pointer(&guarded);
	quoted = g_malloc0(size + 1);
	csv_write(quoted, size, guarded, length);
	return quoted;
}

static char *quote(const struct rows *rows, const char *text)
{
	json_t *string;
	char *quoted;

	if (rows->csv)
		return csv_text(text);
	string = json_string(text);
	quoted = json_dumps(string, JSON_ENCODE_ANY);
	json_decref(string);
	return quoted ?: g_strdup("null");
}

static struct texts *texts_of(const struct rows *rows, const struct series *series)
{
	g_autofree char *label = quote(rows, series->label);
	g_autofree char *name = quote(rows, series->metric->name);
	g_autofree char *unit = quote(rows, series->metric->unit);
	struct texts *texts = g_new(struct texts, 1);

	texts->before = g_string_new(NULL);
	texts->after = g_string_new(NULL);
	g_string_printf(texts->before, rows->csv ? ",%s,%s," :
			",\"scope\":%s,\"metric\":%s,\"value\":", label, name);
	g_string_printf(texts->after, rows->csv ? ",%s," : ",\"unit\":%s,\"status\":", unit);
	return texts;
}

/* In JSON, a number without a point would be an integer to some readers. */
static char *put_value(const struct rows *rows, char *to, double number)
{
	char *end;

	if (isnan(number))
		return stpcpy(to, rows->csv ? "" : "null");
	end = put_general(to, number, VALUE_DIGITS);
	return rows->csv || memchr(to, '.', end - to) || strchr(to, 'e') ? end : stpcpy(end, ".0");
}

static void append_end(const struct rows *rows, GString *text, struct value value)
{
	const char *status = is_multiplexed(value) ? "multiplexed" : state_name(value.state);
	char counted[DIGITS_SIZE] = "";

	if (!rows->csv)
		put_value(rows, counted, value.state ? NAN : round(10000 * value.counted) / 100);
	else if (!value.state)
		put_fixed(counted, 100 * value.counted, 2);
	g_string_append(text, rows->csv ? "" : "\"");
	g_string_append(text, status);
	g_string_append(text, rows->csv ? "," : "\",\"counted\":");
	g_string_append(text, counted);
	g_string_append_len(text, rows->end->str, rows->end->len);
}

static char *put_text(char *to, const GString *text)
{
	return mempcpy(to, text->str, text->len);
}

static void add_row(void *context, struct series *series, const struct scope *scope,
		    struct value value)
{
	struct rows *rows = context;
	const struct texts *texts = series->data ?: texts_of(rows, series);
	bool usual = !value.state && value.counted == 1;
	GString *out = rows->out;
	size_t used = out->len, room;
	char *to;

	(void)scope;
	series->data = (void *)texts;
	room = used + rows->start->len + texts->before->len + DIGITS_SIZE + texts->after->len +
	       rows->usual_end->len;
	if (room >= out->allocated_len)
		g_string_set_size(out, room);
	to = put_text(put_text(out->str + used, rows->start), texts->before);
	to = put_text(put_value(rows, to, value.state ? NAN : value.number), texts->after);
	if (usual)
		to = put_text(to, rows->usual_end);
	out->len = to - out->str;
	if (!usual)
		append_end(rows, out, value);
}

static struct rows *rows_new(const struct report *report)
{
	struct rows *rows = g_new(struct rows, 1);
	g_autofree char *driver = NULL;

	series_init(&rows->series);
	rows->csv = report->format == FORMAT_CSV;
	rows->start = g_string_new(NULL);
	rows->end = g_string_new(NULL);
	rows->usual_end = g_string_new(NULL);
	rows->out = g_string_new(NULL);
	if (report->driver) {
		driver = quote(rows, report->driver);
		g_string_printf(rows->end, rows->csv ? ",%s" : ",\"driver\":%s", driver);
	}
	g_string_append(rows->end, rows->csv ? "\n" : "}\n");
	append_end(rows, rows->usual_end, (struct value){ .counted = 1 });
	if (rows->csv)
		fprintf(report->file, "time,scope,metric,value,unit,status,counted%s\n",
			report->driver ? ",driver" : "");
	return rows;
}

void rows_print(struct report *report, const struct sample *sample)
{
	struct rows *rows = report->rows ?: rows_new(report);
	char time[DIGITS_SIZE] = "";

	report->rows = rows;
	if (!rows->csv)
		put_value(rows, time, sample->time);
	else if (!isnan(sample->time))
		put_fixed(time, sample->time, TIME_DECIMALS);
	g_string_append(g_string_assign(rows->start, rows->csv ? "" : "{\"time\":"), time);
	g_string_truncate(rows->out, 0);
	series_visit(&rows->series, report, sample, add_row, rows);
	fwrite(rows->out->str, 1, rows->out->len, report->file);
}
