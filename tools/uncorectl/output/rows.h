/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_ROWS_H
#define UNCORECTL_ROWS_H

#include "report.h"

/* Prints a row of CSV, or a line of JSON, for each metric in each scope. */
void rows_print(struct report *report, const struct sample *sample);
/* Returns @text as a field that a spreadsheet neither splits nor runs, to be freed. */
char *csv_text(const char *text);

#endif
