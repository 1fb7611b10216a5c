// SPDX-License-Identifier: GPL-2.0-only
/* Text a line at a time. getline() would have no limit, and knows only one line end. */
#include <errno.h>

#include "lines.h"

char *next_line(struct lines *lines)
{
	int c = getc_unlocked(lines->file);
	const char *problem = NULL;
	size_t length = 0;

	if (c == '\n' && lines->after_return)
		c = getc_unlocked(lines->file);
	for (; c > 0 && c != '\n' && c != '\r'; c = getc_unlocked(lines->file)) {
		if (length == LINE_LIMIT) {
			problem = "the line is longer than 64 KiB";
			break;
		}
		lines->text[length++] = c;
	}
	lines->text[length] = '\0';
	lines->after_return = c == '\r';
	lines->number++;

	if (!c)
		problem = "a zero byte: the file is binary, or UTF-16 that must be saved as UTF-8";
	else if (c == EOF && ferror(lines->file))
		problem = strerror(errno);
	if (problem) {
		warnx("%s:%lu: %s", lines->path, lines->number, problem);
		lines->failed = true;
		return NULL;
	}
	if (c == EOF && !length)
		return NULL;
	g_autofree char *text = decode_text(lines->text, length);

	g_strlcpy(lines->text, text, sizeof(lines->text));
	return lines->text;
}
