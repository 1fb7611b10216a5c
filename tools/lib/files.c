// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

#define SMALL_FILE	(16 << 20)

char *load_text(FILE *file, size_t limit, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	char block[BUFSIZ], *text = NULL;
	size_t size;

	/* g_file_get_contents() has no limit, and users may name a pipe or a device. */
	while (bytes->len <= limit && (size = fread(block, 1, sizeof(block), file)))
		g_string_append_len(bytes, block, size);

	if (ferror(file)) {
		g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_IO, strerror(errno));
	} else if (bytes->len > limit) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
			    "larger than the limit of %zu MiB", limit >> 20);
	} else {
		text = decode_text(bytes->str, bytes->len);
		if (!text)
			g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, NOT_TEXT);
	}
	return text;
}

char *read_stream(FILE *file, size_t limit, size_t *size)
{
	char *text;

	errno = EILSEQ;
	text = load_text(file, limit, NULL);
	*size = text ? strlen(text) : 0;
	return text;
}

static __printf(1, 0) char *read_file(const char *format, va_list arguments)
{
	g_autofree char *path = g_strdup_vprintf(format, arguments);
	FILE *file = fopen(path, "re");
	char *text;

	if (!file)
		return NULL;
	text = load_text(file, SMALL_FILE, NULL);
	fclose(file);
	return text ? g_strstrip(text) : NULL;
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
	g_free(text);
	return number;
}

void replace_file(const char *path, void (*print)(FILE *file, void *context), void *context)
{
	/* The draft has another ending, so whatever collects such files passes it over. */
	char *draft = g_strdup_printf("%s.XXXXXX", path);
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
	file = fdopen(descriptor, "w");
	if (!file)
		err(EXIT_FAILURE, "%s", draft);
	if (print)
		print(file, context);
	if (fchmod(descriptor, 0666 & ~mask) || ferror(file) || fclose(file) ||
	    (print ? rename(draft, path) : unlink(draft))) {
		warn("%s", path);
		unlink(draft);
		exit(EXIT_FAILURE);
	}
	g_free(draft);
}
