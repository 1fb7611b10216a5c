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

static bool write_draft(int descriptor, void (*print)(FILE *file, void *context), void *context)
{
	FILE *file = fdopen(descriptor, "w");
	mode_t mask = umask(0);
	bool written;

	umask(mask);
	if (!file) {
		close(descriptor);
		return false;
	}
	if (print)
		print(file, context);
	written = !fchmod(descriptor, 0666 & ~mask) && !ferror(file);
	return !fclose(file) && written;
}

char *try_replace_file(const char *path, void (*print)(FILE *file, void *context), void *context)
{
	/* The draft has another ending, so whatever collects such files passes it over. */
	g_autofree char *draft = g_strdup_printf("%s.XXXXXX", path);
	struct stat status;
	int descriptor;
	char *error;

	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return g_strdup_printf("%s is not a regular file, and is left as it is", path);
	descriptor = mkstemp(draft);
	if (descriptor < 0)
		return g_strdup_printf("cannot make a file beside %s: %s", path, strerror(errno));
	if (write_draft(descriptor, print, context) &&
	    !(print ? rename(draft, path) : unlink(draft)))
		return NULL;
	error = g_strdup_printf("%s: %s", path, strerror(errno));
	unlink(draft);
	return error;
}

void replace_file(const char *path, void (*print)(FILE *file, void *context), void *context)
{
	char *error = try_replace_file(path, print, context);

	if (error)
		errx(EXIT_FAILURE, "%s", error);
}
