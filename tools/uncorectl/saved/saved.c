// SPDX-License-Identifier: GPL-2.0-only
/* Finds the reader for a saved run, from the first line that one of them knows. */
#include <math.h>

#include "reader.h"

static const struct reader *const readers[] = {
	&recording_reader, &stat_file_reader, &perf_log_reader,
};

void saved_bad_line(struct saved *saved, const char *problem, const char *text)
{
	g_autofree char *excerpt = NULL;

	if (++saved->nr_bad_lines > MAX_COMPLAINTS)
		return;
	excerpt = g_utf8_make_valid(text, strnlen(text, 80));
	warnx("%s:%lu: %s: %s", saved->lines.path, saved->lines.number, problem,
	      printable(excerpt));
}

bool saved_fail(struct saved *saved, const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	warnx("%s: %s", saved->lines.path, printable(message));
	saved->lines.failed = true;
	return false;
}

struct scope saved_scope(const char *label)
{
	struct scope scope = { .sockets = NAN, .dies = NAN, .cores = NAN, .cpus = NAN };

	g_strlcpy(scope.label, label, sizeof(scope.label));
	return scope;
}

static bool find_reader(struct saved *saved)
{
	const char *line;

	while ((line = lines_next(&saved->lines))) {
		for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
			saved->state = readers[i]->open(saved, line);
			if (saved->state) {
				saved->reader = readers[i];
				return true;
			}
		}
	}
	return false;
}

bool saved_next(struct saved *saved)
{
	if ((saved->reader || find_reader(saved)) && saved->reader->next(saved))
		return true;
	if (!saved->sample.nr_scopes && !saved->lines.failed && !saved->nr_bad_lines &&
	    !saved->incomplete) {
		warnx("%s has no counts: save them with perf stat -x, or perf stat -j",
		      saved->lines.path);
		saved->incomplete = true;
	}
	return false;
}

bool saved_close(struct saved *saved)
{
	if (saved->nr_bad_lines > MAX_COMPLAINTS)
		warnx("%s: %lu bad lines in all", saved->lines.path, saved->nr_bad_lines);
	if (saved->reader)
		saved->reader->close(saved);
	g_clear_pointer(&saved->chosen.array, g_ptr_array_unref);
	lines_close(&saved->lines);
	return !saved->incomplete && !saved->lines.failed && !saved->nr_bad_lines;
}
