/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_LINES_H
#define UNCORECTL_LINES_H

#include "lib/text.h"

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

#endif
