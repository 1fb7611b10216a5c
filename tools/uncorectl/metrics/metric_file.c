// SPDX-License-Identifier: GPL-2.0-only
/* Loads a formula file, whose first character tells its kind. */
#include "lib/files.h"
#include "metric.h"

#define FILE_LIMIT	(32 << 20)

bool metrics_load(struct metrics *metrics, const char *path, FILE *file)
{
	g_autoptr(GError) error = NULL;
	char *text = load_text(file, FILE_LIMIT, &error), *first;
	bool loaded = false;
	size_t size;

	if (!text) {
		warnx("%s: %s", path, error->message);
		return false;
	}
	size = strlen(text);
	first = text + strspn(text, " \t\r\n");

	if (first == text + size) {
		warnx("%s: the file is empty", path);
	} else if (*first == '[' || *first == '{') {
		loaded = metrics_read_json(metrics, path, text, size);
	} else {
		FILE *table = need(fmemopen(text, size, "r"));

		loaded = metrics_read_table(metrics, path, table);
		fclose(table);
	}
	free(text);
	return loaded;
}

void metrics_load_shipped(struct metrics *metrics)
{
	struct metrics shipped = {};

	metrics_read_json(&shipped, "metrics.json", shipped_metrics, strlen(shipped_metrics));
	for (size_t i = 0; i < shipped.nr; i++) {
		shipped.list[i]->shipped = true;
		*append(metrics->list, metrics->nr) = shipped.list[i];
	}
	free(shipped.list);
}
