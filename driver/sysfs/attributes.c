// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format/ and events/ folders. Each is listed twice, to measure and to
 * fill, so that its thousands of files take one allocation.
 */
#include <linux/bitmap.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "attributes.h"

struct folder {
	struct attribute **list;
	struct perf_pmu_events_attr *files;
	char *texts;
	size_t nr_files;
	size_t text_size;
};

static void folder_append(struct folder *folder, const char *text)
{
	size_t length = strlen(text);

	if (folder->texts)
		memcpy(folder->texts + folder->text_size, text, length);
	folder->text_size += length;
}

static void folder_add(struct folder *folder, const char *stem, const char *suffix,
		       const char *extension, const char *contents)
{
	size_t name_at = folder->text_size, contents_at;

	if (!*contents)
		return;

	folder_append(folder, stem);
	folder_append(folder, suffix);
	folder_append(folder, extension);
	contents_at = ++folder->text_size;
	folder_append(folder, contents);
	folder->text_size++;

	if (folder->files) {
		struct perf_pmu_events_attr *file = &folder->files[folder->nr_files];

		sysfs_attr_init(&file->attr.attr);
		file->attr.attr.name = folder->texts + name_at;
		file->attr.attr.mode = 0444;
		file->attr.show = perf_event_sysfs_show;
		file->event_str = folder->texts + contents_at;
		folder->list[folder->nr_files] = &file->attr.attr;
	}
	folder->nr_files++;
}

static int folder_create(struct attribute_group *group, const char *name,
			 void (*list)(struct folder *folder, const void *source),
			 const void *source)
{
	struct folder size = {}, folder = {};

	group->name = name;
	list(&size, source);
	if (!size.nr_files)
		return 0;

	folder.list = kvzalloc((size.nr_files + 1) * sizeof(*folder.list) +
			       size.nr_files * sizeof(*folder.files) + size.text_size, GFP_KERNEL);
	if (!folder.list)
		return -ENOMEM;
	folder.files = (void *)(folder.list + size.nr_files + 1);
	folder.texts = (void *)(folder.files + size.nr_files);
	list(&folder, source);
	group->attrs = folder.list;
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

static void add_format(struct folder *folder, const struct uncore_format *format)
{
	DECLARE_BITMAP(bits, 64);
	char text[64];

	bitmap_from_u64(bits, format->mask);
	snprintf(text, sizeof(text), "%s:%64pbl", uncore_word_name(format->word), bits);
	folder_add(folder, format->name, "", "", text);
}

static void list_formats(struct folder *folder, const void *data)
{
	const struct format_source *source = data;
	const struct uncore_format *format;

	uncore_for_each(format, source->desc->formats, mask)
		add_format(folder, format);
	for (format = source->extra; format && format->mask; format++)
		add_format(folder, format);
}

int uncore_formats_create(struct attribute_group *group, const struct uncore_type_desc *desc,
			  const struct uncore_format *extra)
{
	struct format_source source = { desc, extra };

	return folder_create(group, "format", list_formats, &source);
}

/* Marks an event's files with its box, and cuts off the term for that, which only sums have. */
static void keep_to_one_box(struct folder *folder, size_t first, u8 nth_box)
{
	*strrchr(folder->files[first].event_str, ',') = '\0';
	while (first < folder->nr_files)
		folder->files[first++].id = nth_box;
}

static void list_events(struct folder *folder, const void *data)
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
		size_t first = folder->nr_files;

		if (!(selection->listings & BIT(event->listing)))
			continue;
		folder_add(folder, name, suffix, "", strings + event->terms);
		folder_add(folder, name, suffix, ".scale", strings + event->scale);
		folder_add(folder, name, suffix, ".unit", strings + event->unit);
		if (event->nth_box && folder->files && !*selection->suffix)
			keep_to_one_box(folder, first, event->nth_box);
	}
}

int uncore_events_create(struct attribute_group *group, const struct uncore_selection *selection)
{
	return folder_create(group, "events", list_events, selection);
}
