/* SPDX-License-Identifier: GPL-2.0-only */
/* Files that are read or written whole. */
#ifndef LIB_FILES_H
#define LIB_FILES_H

#include "text.h"

/* Returns the rest of @file through decode_text(), to be freed, or NULL with @error set. */
char *load_text(FILE *file, size_t limit, GError **error);

/* The trimmed contents of a small file, to be freed; or NULL, with errno set. */
char *read_text(const char *format, ...) __printf(1, 2);
long read_number(long fallback, const char *format, ...) __printf(2, 3);

/*
 * Readers see the old file or all of the new one. Without @print, it only tries
 * whether that can be done. Ends the program if not.
 */
void replace_file(const char *path, void (*print)(FILE *file, void *context), void *context);
/* Does the same, but returns NULL or why it could not, to be freed. */
char *try_replace_file(const char *path, void (*print)(FILE *file, void *context), void *context);

#endif
