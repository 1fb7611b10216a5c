/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings and growing arrays. Comparisons take any letter case. */
#ifndef LIB_TEXT_H
#define LIB_TEXT_H

#include <err.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "uncore_types.h"

#define __printf(string, first)	__attribute__((__format__(printf, string, first)))

#define EXIT_USAGE	2

/* These end the program when memory runs out. */
void *need(void *allocated);
char *text_of(const char *format, ...) __printf(1, 2);
void *grow(void *array, size_t used, size_t size);

/* Adds an element to an array that started as NULL, and yields its address. */
#define append(array, used) \
	((array) = grow(array, used, sizeof(*(array))), &(array)[(used)++])

/* These work in place. printable() blanks what would drive a terminal or end a line. */
char *lower_case(char *text);
char *lower_copy(const char *text);
char *printable(char *text);
char *trim(char *text);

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
