// SPDX-License-Identifier: GPL-2.0-only
/* Loads a formula file, whose first character tells its kind. */
#include "lib/files.h"
#include "metric.h"

#define FILE_LIMIT	(32 << 20)

bool metrics_load(struct metrics *metrics, const char *path, FILE *file)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = load_text(file, FILE_LIMIT, &error);
	char first;

	if (!text) {
		warnx("%s: %s", path, error->message);
		return false;
	}
	first = text[strspn(text, " \t\r\n")];
	if (!first) {
		warnx("%s: the file is empty", path);
		return false;
	}
	if (first == '[' || first == '{')
		return metrics_read_json(metrics, path, text);
	return metrics_read_table(metrics, path, text);
}

void metrics_load_shipped(struct metrics *metrics)
{
	struct metrics shipped = {};

	metrics_read_json(&shipped, "metrics.json", shipped_metrics);
	for (size_t i = 0; i < shipped.nr; i++) {
		shipped.list[i]->shipped = true;
		metrics_append(metrics, shipped.list[i]);
	}
	g_ptr_array_unref(shipped.array);
}
