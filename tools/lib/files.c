// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

#define SMALL_FILE	(16 << 20)

char *read_stream(FILE *file, size_t limit, size_t *size)
{
	char *text = NULL;

	*size = 0;
	for (size_t room = BUFSIZ; *size <= limit && !ferror(file); room *= 2) {
		text = need(realloc(text, room + 1));
		*size += fread(text + *size, 1, room - *size, file);
		text[*size] = '\0';
		if (feof(file) && *size <= limit)
			return text;
	}
	free(text);
	if (*size > limit)
		errno = EFBIG;
	return NULL;
}

static __printf(1, 0) char *read_file(const char *format, va_list arguments)
{
	char path[PATH_MAX], *whole, *text;
	size_t size;
	FILE *file;

	vsnprintf(path, sizeof(path), format, arguments);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	whole = read_stream(file, SMALL_FILE, &size);
	text = whole ? need(strdup(trim(whole))) : NULL;
	free(whole);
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

void replace_file(const char *path, void (*print)(FILE *file, void *context), void *context)
{
	/* The draft has another ending, so whatever collects such files passes it over. */
	char *draft = text_of("%s.XXXXXX", path);
	mode_t mask = umask(0);
	struct stat status;
	int descriptor;
	FILE *file;

	umask(mask);
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		errx(EXIT_FAILURE, "%s is not a regular file, and is left as it is", path);
	descriptor = mkstemp(draft);
	if (descriptor < 0)
		err(EXIT_FAILURE, "cannot make a file beside %s", path);
	file = need(fdopen(descriptor, "w"));
	if (print)
		print(file, context);
	if (fchmod(descriptor, 0666 & ~mask) || ferror(file) || fclose(file) ||
	    (print ? rename(draft, path) : unlink(draft))) {
		warn("%s", path);
		unlink(draft);
		exit(EXIT_FAILURE);
	}
	free(draft);
}
