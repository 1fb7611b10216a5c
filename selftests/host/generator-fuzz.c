// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's entry to the generator. An input is a byte that picks the
 * platform, a file of the catalogue and, after a form feed, a user's file.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../../sysfs-events/corrections.h"
#include "../../sysfs-events/generator.h"

#define BLANK(name)	{ #name, NULL, &name##_platform }

UNCORE_DECLARE_PLATFORM(wsm);
UNCORE_DECLARE_PLATFORM(snbep);
UNCORE_DECLARE_PLATFORM(bdx);
UNCORE_DECLARE_PLATFORM(skx);
UNCORE_DECLARE_PLATFORM(icx);
UNCORE_DECLARE_PLATFORM(gnr);

static const struct catalogue blanks[] = {
	BLANK(wsm), BLANK(snbep), BLANK(bdx), BLANK(skx), BLANK(icx), BLANK(gnr),
};

static void add(struct catalogue *catalogue, const char *text, size_t size, bool from_user)
{
	static json_t *corrections;
	json_t *entries = event_file_parse("input", text, size), *entry;
	size_t index;

	if (!corrections)
		corrections = need(corrections_read("sysfs-events"));
	json_array_foreach(entries, index, entry)
		if (!from_user || corrections_apply(corrections, catalogue->name, entry))
			catalogue_add(catalogue, entry, "input", from_user);
	json_decref(entries);
}

/* No text of a file may leave its string literal. */
static void check_output(const struct catalogue *catalogue)
{
	char *tables, *rest, *line;
	size_t size;
	FILE *out = need(open_memstream(&tables, &size));

	print_tables(out, catalogue, 1, "uncore");
	fclose(out);
	for (rest = tables; (line = strsep(&rest, "\n"));) {
		if (strncmp(line, "\t\"", 2))
			continue;
		line += 2 + strcspn(line + 2, "\"\\");
		assert(!strcmp(line, "\\0\"") || !strcmp(line, "\\0\","));
	}
	free(tables);
	for (size_t i = 0; i < catalogue->nr_events; i++)
		assert(catalogue->events[i].counters && !strchr(catalogue->events[i].name, '/'));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *text = (const char *)data + 1, *end = (const char *)data + size, *feed;
	struct catalogue catalogue;

	if (!size)
		return 0;
	catalogue = blanks[*data % ARRAY_SIZE(blanks)];
	catalogue.entries = json_array();
	catalogue.names = json_object();
	feed = memchr(text, '\f', end - text);
	add(&catalogue, text, (feed ?: end) - text, false);
	if (feed)
		add(&catalogue, feed + 1, end - feed - 1, true);
	if (!catalogue_build(&catalogue))
		check_output(&catalogue);
	catalogue_close(&catalogue);
	return 0;
}
