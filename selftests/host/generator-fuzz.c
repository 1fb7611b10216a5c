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

#define BLANK(name)	{ #name, &name##_platform }

UNCORE_DECLARE_PLATFORM(wsm);
UNCORE_DECLARE_PLATFORM(snbep);
UNCORE_DECLARE_PLATFORM(bdx);
UNCORE_DECLARE_PLATFORM(skx);
UNCORE_DECLARE_PLATFORM(icx);
UNCORE_DECLARE_PLATFORM(gnr);

static const struct {
	const char *name;
	const struct uncore_platform *platform;
} blanks[] = {
	BLANK(wsm), BLANK(snbep), BLANK(bdx), BLANK(skx), BLANK(icx), BLANK(gnr),
};

static void add(struct catalogue *catalogue, const char *bytes, size_t size, bool from_user)
{
	g_autofree char *text = decode_text(bytes, size);
	g_autoptr(GArray) entries = text ? event_file_parse("input", text) : NULL;
	static json_t *corrections;
	struct entry *entry;

	if (!entries)
		return;
	if (!corrections)
		corrections = corrections_read("sysfs-events");
	assert(corrections);
	for_each_element(entry, entries) {
		entry->from_user = from_user;
		if (!from_user || corrections_apply(corrections, catalogue->name, entry))
			g_array_append_val(catalogue->entries, *entry);
	}
}

/* No text of a file may leave its string literal. */
static void check_output(const struct catalogue *catalogue)
{
	g_autoptr(GArray) catalogues = g_array_new(false, false, sizeof(*catalogue));
	const struct event *event;
	char *tables, *rest, *line;
	size_t size;
	FILE *out = open_memstream(&tables, &size);

	g_array_append_val(catalogues, *catalogue);
	print_tables(out, catalogues, "uncore");
	fclose(out);
	for (rest = tables; (line = strsep(&rest, "\n"));) {
		if (strncmp(line, "\t\"", 2))
			continue;
		line += 2 + strcspn(line + 2, "\"\\");
		assert(!strcmp(line, "\\0\"") || !strcmp(line, "\\0\","));
	}
	free(tables);
	for_each_element(event, catalogue->events)
		assert(event->counters && !strchr(event->name, '/'));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *text = (const char *)data + 1, *end = (const char *)data + size, *feed;
	struct catalogue catalogue;
	size_t blank;

	if (!size)
		return 0;
	blank = *data % ARRAY_SIZE(blanks);
	catalogue_init(&catalogue, blanks[blank].name, blanks[blank].platform);
	feed = memchr(text, '\f', end - text);
	add(&catalogue, text, (feed ?: end) - text, false);
	if (feed)
		add(&catalogue, feed + 1, end - feed - 1, true);
	if (!catalogue_build(&catalogue))
		check_output(&catalogue);
	catalogue_close(&catalogue);
	return 0;
}
