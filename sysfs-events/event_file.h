/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading event files in perf's schema and in Intel's. This part knows nothing
 * of platforms, and needs only jansson.
 */
#ifndef EVENT_FILE_H
#define EVENT_FILE_H

#include <jansson.h>

#include "terms.h"

#define EVENT_FILE_MAX_MIB	64

/* Prints "PATH: NAME: message", where NAME may be NULL, and returns -1. */
int complain(const char *path, const char *name, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Ends the program if an allocation failed. */
void *need(void *allocated);
char *join_path(const char *folder, const char *name);

/*
 * The uncore entries of a file, without its core events and metrics: an array
 * of objects whose keys are spelled as perf and Intel do, and whose values are
 * trimmed strings. Descriptions are left out. NULL after a complaint.
 */
json_t *event_file_read(const char *path);
json_t *event_file_parse(const char *path, const char *text, size_t size);

/* Calls @visit for each *.json in @folder, by name. Returns how many calls failed. */
int event_files_each(const char *folder, int (*visit)(const char *path, void *data), void *data);

/* The value of @key, or "" without one. */
const char *entry_text(const json_t *entry, const char *key);

/* Whether @word is, in any letter case, an item of the comma-separated @list. */
bool in_list(const char *list, const char *word);

#endif
