/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_UTIL_H
#define UNCORECTL_UTIL_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../sysfs-events/terms.h"

#ifndef __printf
#define __printf(string, first)	__attribute__((__format__(printf, string, first)))
#endif

#define EXIT_USAGE	2

/* These end the program when memory runs out. */
void *need(void *allocated);
char *text_of(const char *format, ...) __printf(1, 2);
void *grow(void *array, size_t used, size_t size);

/* Adds an element to an array that started as NULL, and yields its address. */
#define append(array, used) \
	((array) = grow(array, used, sizeof(*(array))), &(array)[(used)++])

char *lower_case(char *text);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* The trimmed contents of a small file, to be freed; or NULL, with errno set. */
char *read_text(const char *format, ...) __printf(1, 2);
long read_number(long fallback, const char *format, ...) __printf(2, 3);

#define LINE_LIMIT	65536

struct lines {
	FILE *file;
	const char *path;
	unsigned long number;
	bool after_return;
	bool failed;
	char text[LINE_LIMIT + 1];
};

/* Takes any line end. NULL at the end of the file, or with a message and @failed set. */
char *next_line(struct lines *lines);

#define NEAREST_NAMES	3

/* Set @wanted, offer each right name, and append nearest_hint() to the message. */
struct nearest {
	const char *wanted;
	char names[NEAREST_NAMES][128];
	unsigned int distances[NEAREST_NAMES];
	char hint[NEAREST_NAMES * 132 + 32];
};

void nearest_offer(struct nearest *nearest, const char *name);
const char *nearest_hint(struct nearest *nearest);

#endif
