// SPDX-License-Identifier: GPL-2.0-only
/* Memory, text and spelling. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/param.h>

#include "util.h"

void *need(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

char *text_of(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return need(text);
}

/* The capacity is not stored: it is the next power of two. */
void *grow(void *array, size_t used, size_t size)
{
	if (!(used & (used - 1)))
		array = need(reallocarray(array, used ? 2 * used : 1, size));
	memset((char *)array + used * size, 0, size);
	return array;
}

char *lower_case(char *text)
{
	for (char *c = text; *c; c++)
		*c = tolower((unsigned char)*c);
	return text;
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncasecmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcasecmp(text + length - tail, suffix);
}

static __printf(1, 0) char *read_file(const char *format, va_list arguments)
{
	char path[PATH_MAX], *buffer = NULL, *text = NULL;
	size_t size = 0;
	FILE *file;

	vsnprintf(path, sizeof(path), format, arguments);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&buffer, &size, '\0', file) >= 0)
		text = need(strdup(trim(buffer)));
	else if (!ferror(file))
		text = need(strdup(""));
	free(buffer);
	fclose(file);
	return text;
}

char *read_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = read_file(format, arguments);
	va_end(arguments);
	return text;
}

long read_number(long fallback, const char *format, ...)
{
	va_list arguments;
	long number;
	char *text;

	va_start(arguments, format);
	text = read_file(format, arguments);
	va_end(arguments);
	number = text && *text ? strtol(text, NULL, 0) : fallback;
	free(text);
	return number;
}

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
	return lines->text + (strncmp(lines->text, "\xef\xbb\xbf", 3) ? 0 : 3);
}

static unsigned int edit_distance(const char *from, const char *to)
{
	size_t length = strlen(to);
	unsigned int row[length + 1];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *from; from++) {
		unsigned int diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			unsigned int changed = diagonal + !!strncasecmp(from, to + i - 1, 1);

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->wanted), room = sizeof(nearest->names[0]);
	unsigned int distance, limit = MAX(2, length / 3);
	int place = NEAREST_NAMES;

	if (length >= room || strlen(name) >= room)
		return;
	distance = edit_distance(nearest->wanted, name);
	if (length > 2 && strcasestr(name, nearest->wanted))
		distance = MIN(distance, limit);
	if (distance > limit)
		return;

	for (int i = NEAREST_NAMES - 1; i >= 0; i--) {
		if (!strcasecmp(nearest->names[i], name))
			return;
		if (!*nearest->names[i] || distance < nearest->distances[i])
			place = i;
	}
	if (place == NEAREST_NAMES)
		return;
	for (int i = NEAREST_NAMES - 1; i > place; i--) {
		memcpy(nearest->names[i], nearest->names[i - 1], room);
		nearest->distances[i] = nearest->distances[i - 1];
	}
	snprintf(nearest->names[place], room, "%s", name);
	nearest->distances[place] = distance;
}

const char *nearest_hint(struct nearest *nearest)
{
	char *end = nearest->hint;

	for (int i = 0; i < NEAREST_NAMES && *nearest->names[i]; i++)
		end = stpcpy(stpcpy(end, i ? " or " : "; did you mean "), nearest->names[i]);
	stpcpy(end, end == nearest->hint ? "" : "?");
	return nearest->hint;
}
