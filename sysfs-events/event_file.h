/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading event files in perf's schema and in Intel's. This part knows nothing
 * of platforms, and needs only jansson.
 */
#ifndef EVENT_FILE_H
#define EVENT_FILE_H

#include "../tools/lib/files.h"
#include "../tools/lib/json.h"

/* Prints "PATH: NAME: message", where NAME may be NULL, and returns -1. */
int complain(const char *path, const char *name, const char *format, ...) __printf(3, 4);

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

#endif
