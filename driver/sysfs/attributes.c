// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format/ and events/ directories. Each is listed twice, to measure and to
 * fill, so that its thousands of files take one allocation.
 */
#include <linux/bitmap.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "attributes.h"

struct directory {
	struct attribute **list;
	struct perf_pmu_events_attr *files;
	char *texts;
	size_t nr_files;
	size_t text_size;
};

static void dir_append(struct directory *dir, const char *text)
{
	size_t length = strlen(text);

	if (dir->texts)
		memcpy(dir->texts + dir->text_size, text, length);
	dir->text_size += length;
}

static void dir_add(struct directory *dir, const char *stem, const char *suffix,
		    const char *extension, const char *contents)
{
	size_t name_at = dir->text_size, contents_at;

	if (!*contents)
		return;

	dir_append(dir, stem);
	dir_append(dir, suffix);
	dir_append(dir, extension);
	contents_at = ++dir->text_size;
	dir_append(dir, contents);
	dir->text_size++;

	if (dir->files) {
		struct perf_pmu_events_attr *file = &dir->files[dir->nr_files];

		sysfs_attr_init(&file->attr.attr);
		file->attr.attr.name = dir->texts + name_at;
		file->attr.attr.mode = 0444;
		file->attr.show = perf_event_sysfs_show;
		file->event_str = dir->texts + contents_at;
		dir->list[dir->nr_files] = &file->attr.attr;
	}
	dir->nr_files++;
}

static int dir_create(struct attribute_group *group, const char *name,
		      void (*list)(struct directory *dir, const void *source),
		      const void *source)
{
	struct directory size = {}, dir = {};

	group->name = name;
	list(&size, source);
	if (!size.nr_files)
		return 0;

	dir.list = kvzalloc((size.nr_files + 1) * sizeof(*dir.list) +
			    size.nr_files * sizeof(*dir.files) + size.text_size, GFP_KERNEL);
	if (!dir.list)
		return -ENOMEM;
	dir.files = (void *)(dir.list + size.nr_files + 1);
	dir.texts = (void *)(dir.files + size.nr_files);
	list(&dir, source);
	group->attrs = dir.list;
	return 0;
}

void uncore_attributes_free(struct attribute_group *group)
{
	kvfree(group->attrs);
	group->attrs = NULL;
}

struct format_source {
	const struct uncore_type_desc *desc;
	const struct uncore_format *extra;	/* a list that ends in a zeroed entry, or NULL */
};

static void add_format(struct directory *dir, const struct uncore_format *format)
{
	DECLARE_BITMAP(bits, 64);
	char text[64];

	bitmap_from_u64(bits, format->mask);
	snprintf(text, sizeof(text), "%s:%64pbl", uncore_word_name(format->word), bits);
	dir_add(dir, format->name, "", "", text);
}

static void list_formats(struct directory *dir, const void *data)
{
	const struct format_source *source = data;
	const struct uncore_format *format;

	uncore_for_each(format, source->desc->formats, mask)
		add_format(dir, format);
	for (format = source->extra; format && format->mask; format++)
		add_format(dir, format);
}

int uncore_formats_create(struct attribute_group *group, const struct uncore_type_desc *desc,
			  const struct uncore_format *extra)
{
	struct format_source source = { desc, extra };

	return dir_create(group, "format", list_formats, &source);
}

/* Marks an event's files with its box, and cuts off the term for that, which only sums have. */
static void keep_to_one_box(struct directory *dir, size_t first, u8 nth_box)
{
	*strrchr(dir->files[first].event_str, ',') = '\0';
	while (first < dir->nr_files)
		dir->files[first++].id = nth_box;
}

static void list_events(struct directory *dir, const void *data)
{
	const struct uncore_selection *selection = data;
	const struct uncore_catalogue *catalogue = selection->catalogue;
	const char *strings = catalogue->strings;
	u32 i;

	for (i = 0; i < selection->section->nr_events; i++) {
		const struct uncore_named_event *event =
			&catalogue->events[selection->section->first_event + i];
		const char *suffix = event->listing == UNCORE_PORTABLE ? "" : selection->suffix;
		const char *name = strings + event->name;
		size_t first = dir->nr_files;
		char capitals[UNCORE_MAX_NAME + 1];

		if (!(selection->listings & BIT(event->listing)))
			continue;
		/*
		 * Linux's resctrl tests add up a box's cas_count_read* files by event and
		 * umask alone, so an event of two codes would count its first one again.
		 * They pass over a name in capitals, which perf takes in any case.
		 */
		if (!*selection->suffix && strstr(strings + event->terms, "event2=")) {
			string_upper(capitals, name);
			name = capitals;
		}
		dir_add(dir, name, suffix, "", strings + event->terms);
		dir_add(dir, name, suffix, ".scale", strings + event->scale);
		dir_add(dir, name, suffix, ".unit", strings + event->unit);
		/* Otherwise "perf stat -C" adds a die's count once for each of its CPUs. */
		if (selection->per_die)
			dir_add(dir, name, suffix, ".per-pkg", "1");
		if (event->nth_box && dir->files && !*selection->suffix)
			keep_to_one_box(dir, first, event->nth_box);
	}
}

int uncore_events_create(struct attribute_group *group, const struct uncore_selection *selection)
{
	return dir_create(group, "events", list_events, selection);
}
