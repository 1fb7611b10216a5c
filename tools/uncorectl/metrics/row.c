// SPDX-License-Identifier: GPL-2.0-only
/* libcsv, a line at a time, so that callers know line numbers. */
#include "row.h"

static void add_field(void *field, size_t length, void *context)
{
	struct row *row = context;
	char *copy = row->text + row->used;

	if (row->nr_fields == ROW_FIELDS || length >= sizeof(row->text) - row->used) {
		row->too_long |= length > 0;
		return;
	}
	if (length)
		memcpy(copy, field, length);
	copy[length] = '\0';
	row->used += length + 1;
	row->fields[row->nr_fields++] = g_strstrip(copy);
}

static void end_row(int terminator, void *context)
{
	struct row *row = context;

	(void)terminator;
	row->complete = true;
}

/* libcsv would skip tabs and blanks even where they are the separator. */
static int is_blank(unsigned char c)
{
	return c == ' ';
}

void row_start(struct row *row, char separator)
{
	if (row->parser.entry_buf)
		csv_fini(&row->parser, NULL, NULL, NULL);
	else
		csv_init(&row->parser, CSV_REPALL_NL);
	csv_set_delim(&row->parser, separator);
	csv_set_space_func(&row->parser, is_blank);
	row->nr_fields = 0;
	row->used = 0;
	row->complete = false;
	row->too_long = false;
}

bool row_add_line(struct row *row, const char *line)
{
	csv_parse(&row->parser, line, strlen(line), add_field, end_row, row);
	csv_parse(&row->parser, "\n", 1, add_field, end_row, row);
	return row->complete;
}

char *row_field(const struct row *row, int index)
{
	return index >= 0 && (size_t)index < row->nr_fields ? row->fields[index] : "";
}

void row_free(struct row *row)
{
	csv_free(&row->parser);
}
