/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbered lines of a stream, with any line end and a limit on their length. */
#ifndef LIB_LINES_H
#define LIB_LINES_H

#include <gio/gio.h>

#include "text.h"

#define LINE_LIMIT	65536

struct lines {
	GDataInputStream *stream;
	GCancellable *too_long;
	const char *path;
	unsigned long number;
	bool failed;		/* The cause has been printed. */
	char *bytes;		/* These are the line as the stream has it. */
	size_t size;
	char *text;
};

void lines_open(struct lines *lines, GInputStream *stream, const char *path);
void lines_close(struct lines *lines);

/* These return false or NULL at the end, and when they fail. A line lasts until the next. */
bool lines_advance(struct lines *lines);
char *lines_decode(struct lines *lines);

static inline char *lines_next(struct lines *lines)
{
	return lines_advance(lines) ? lines_decode(lines) : NULL;
}

#endif
