/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_ROW_H
#define UNCORECTL_ROW_H

#include <csv.h>

#include "lib/lines.h"

#define ROW_FIELDS	256

/* A row of separated values. Fields are trimmed, and those past the last are empty. */
struct row {
	struct csv_parser parser;
	char *fields[ROW_FIELDS];
	size_t nr_fields;
	size_t used;
	bool complete;
	bool too_long;
	char text[LINE_LIMIT + ROW_FIELDS];
};

/* Drops what there is of a row. @row starts zeroed. */
void row_start(struct row *row, char separator);
/* False while a quoted field goes on in the next line. */
bool row_add_line(struct row *row, const char *line);
char *row_field(const struct row *row, int index);
void row_free(struct row *row);

#endif
