/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings. Comparisons take any letter case. */
#ifndef LIB_TEXT_H
#define LIB_TEXT_H

#include <err.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "uncore_types.h"

#define __printf(string, first)	__attribute__((__format__(printf, string, first)))

#define EXIT_USAGE	2

/* Blanks, in place, what would drive a terminal or end a line. */
char *printable(char *text);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Commas or semicolons separate the items of @list. */
bool in_list(const char *list, const char *word);

/*
 * Returns @bytes as valid UTF-8 without a byte order mark, to be freed. A byte
 * that is not UTF-8 becomes U+FFFD. Returns NULL if a zero byte is among them.
 */
char *decode_text(const char *bytes, size_t size);
#define NOT_TEXT	"a zero byte: the file is binary, or UTF-16 that must be saved as UTF-8"

/* Decimal, or hexadecimal after 0x. */
bool parse_number(const char *text, u64 *value);

#endif
