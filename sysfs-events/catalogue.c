// SPDX-License-Identifier: GPL-2.0-only
/* One platform's events: their names, which overrides which, and their aliases. */
#include <dlfcn.h>

#include "generator.h"

#define MAX_COMPLAINTS	20

struct reading {
	struct catalogue *catalogue;
	int depth;
};

static int read_own_file(const char *path, void *data)
{
	const struct reading *reading = data;
	struct reading deeper = { reading->catalogue, reading->depth + 1 };
	g_autofree char *directory = g_path_get_dirname(path);
	g_autoptr(GArray) entries = NULL;
	const struct entry *entry;
	int status = 0;

	if (reading->depth > MAX_DEPTH)
		return complain(path, NULL, "is included through more than %d files", MAX_DEPTH);
	entries = event_file_read(path);
	if (!entries)
		return -1;
	for_each_element(entry, entries) {
		const char *included = entry_text(entry, KEY_INCLUDE);

		if (*included) {
			g_autofree char *other = g_build_filename(directory, included, NULL);

			status |= read_own_file(other, &deeper);
		} else {
			g_array_append_val(reading->catalogue->entries, *entry);
		}
	}
	return status;
}

void catalogue_init(struct catalogue *catalogue, const char *name,
		    const struct uncore_platform *platform)
{
	*catalogue = (struct catalogue){
		.platform = platform,
		.entries = entries_new(),
		.events = g_array_new(false, false, sizeof(struct event)),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.overrides = g_string_new(NULL),
		.constraints = g_array_new(false, false, sizeof(struct uncore_constraint)),
	};
	g_strlcpy(catalogue->name, name, sizeof(catalogue->name));
}

int catalogue_open(struct catalogue *catalogue, const char *directory)
{
	const char *name = strrchr(directory, '/') + 1;
	g_autofree char *symbol = g_strconcat(name, "_platform", NULL);
	struct reading reading = { catalogue };

	catalogue_init(catalogue, name, dlsym(RTLD_DEFAULT, symbol));
	if (!catalogue->platform || strcmp(name, catalogue->name))
		return complain(directory, NULL, "no description defines %s", symbol);
	catalogue->codename = read_text("%s/codename", directory);
	return event_files_each(directory, read_own_file, &reading) ? -1 : 0;
}

void catalogue_close(struct catalogue *catalogue)
{
	g_array_unref(catalogue->entries);
	g_array_unref(catalogue->events);
	g_hash_table_unref(catalogue->by_name);
	g_array_unref(catalogue->constraints);
	g_string_free(catalogue->overrides, true);
	g_free(catalogue->codename);
}

static struct event *find_event(struct catalogue *catalogue, const char *text)
{
	g_autofree char *name = g_ascii_strdown(text, -1);

	return g_hash_table_lookup(catalogue->by_name, name);
}

static int set_name(struct event *event)
{
	g_autofree char *name = g_ascii_strdown(entry_text(&event->entry, KEY_EVENT_NAME), -1);
	const char *suffix = strrchr(name, '.');

	if (g_strlcpy(event->name, name, sizeof(event->name)) > UNCORE_MAX_NAME)
		return refuse(event, "the name is unfit: it is longer than %d characters",
			      UNCORE_MAX_NAME);
	if (!g_ascii_isalpha(*name) ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")])
		return refuse(event,
			      "the name is unfit: use a letter, then letters, digits, _ and .");
	if (suffix && in_list(".sum,.scale,.unit,.snapshot", suffix))
		return refuse(event, "the name is unfit: sysfs gives the ending \"%s\" a meaning",
			      suffix);
	if (in_list("name,period,freq,time,percore,nth_box,cycles,instructions,branches", name))
		return refuse(event, "the name is unfit: perf gives it another meaning");
	return 0;
}

static int set_listing(struct event *event)
{
	const char *listing = entry_text(&event->entry, KEY_LISTING);

	if (!strcasecmp(listing, "common"))
		event->listing = UNCORE_COMMON;
	else if (!strcasecmp(listing, "portable"))
		event->listing = UNCORE_PORTABLE;
	else if (*listing)
		return refuse(event, "Listing \"%s\" is neither common nor portable", listing);
	return 0;
}

/* Two events of one name and box type become one, in @old. */
static int merge(struct catalogue *catalogue, struct event *old, struct event *new)
{
	struct event *same_name = old->same_name;
	struct event user = new->entry.from_user ? *new : *old;
	struct event own = new->entry.from_user ? *old : *new;

	if (old->entry.from_user == new->entry.from_user) {
		if (same_event(old, new) && old->listing == new->listing)
			return 0;
		return refuse(new, "the name clashes with a different event in %s",
			      old->entry.path);
	}
	if ((user.listing == UNCORE_PORTABLE) != (own.listing == UNCORE_PORTABLE))
		return refuse(&user,
			      "the name clashes with one in %s: only one is a portable event, and perf would count both",
			      own.entry.path);

	*old = choose_override(catalogue, own, user);
	old->same_name = same_name;
	return 0;
}

static int insert(struct catalogue *catalogue, struct event *event)
{
	struct event *first = g_hash_table_lookup(catalogue->by_name, event->name);
	GArray *events = catalogue->events;

	/* The catalogue knows where a free-running counter of this name is. */
	if (first && event->type == UNREACHABLE)
		return 0;
	for (struct event *other = first; other; other = other->same_name)
		if (other->type == event->type)
			return merge(catalogue, other, event);

	/* perf adds up all events of one name. The in-tree driver's aliases accept that. */
	if (first && first->type != UNREACHABLE &&
	    (first->listing != UNCORE_COMMON || event->listing != UNCORE_COMMON)) {
		bool blame_first = first->entry.from_user && !event->entry.from_user;
		const struct entry *other = blame_first ? &event->entry : &first->entry;

		return refuse(blame_first ? first : event,
			      "the name clashes with an event of unit %s in %s",
			      entry_text(other, KEY_UNIT), other->path);
	}

	event->same_name = first;
	g_array_append_val(events, *event);
	event = &g_array_index(events, struct event, events->len - 1);
	g_hash_table_insert(catalogue->by_name, event->name, event);
	return 0;
}

static int add_event(struct catalogue *catalogue, const struct entry *entry)
{
	struct event event = { .entry = *entry, .has_own_name = entry->from_user };
	const char *replace = entry_text(entry, KEY_REPLACE);

	if (*replace && !in_list("0,1", replace))
		return refuse(&event, "Replace must be true or false");
	if (set_name(&event) || set_listing(&event) || encode_event(catalogue->platform, &event))
		return -1;
	return insert(catalogue, &event);
}

static struct event *referent(struct catalogue *catalogue, const struct entry *entry, enum key key)
{
	struct event *event = find_event(catalogue, entry_text(entry, key));

	if (!event)
		complain(entry->path, entry_text(entry, KEY_EVENT_NAME),
			 "%s names \"%s\", which %s lacks", key_names[key], entry_text(entry, key),
			 catalogue->name);
	return event;
}

static bool has_terms(const struct entry *entry)
{
	return strchr(entry_text(entry, KEY_FILTER), '=');
}

/* An alias takes from its event the keys that it does not give itself, and adds to its terms. */
static int add_alias(struct catalogue *catalogue, const struct entry *entry)
{
	const struct event *base = referent(catalogue, entry, KEY_ALIAS_OF);
	struct entry alias = *entry;
	struct event *added;

	if (!base)
		return -1;
	for (enum key key = 0; key < NR_KEYS; key++)
		if (!alias.values[key] && key != KEY_LISTING && key != KEY_REPLACE)
			alias.values[key] = base->entry.values[key];
	if (has_terms(&base->entry) && has_terms(entry))
		entry_printf(&alias, KEY_FILTER, "%s,%s", entry_text(&base->entry, KEY_FILTER),
			     entry_text(entry, KEY_FILTER));
	if (add_event(catalogue, &alias))
		return -1;

	added = find_event(catalogue, entry_text(entry, KEY_EVENT_NAME));
	if (base->changed && !added->entry.from_user) {
		added->changed = true;
		g_string_append_printf(catalogue->overrides, "%s: %s follows %s\n", catalogue->name,
				       added->name, base->name);
	}
	return 0;
}

static int mark_common(struct catalogue *catalogue, const struct entry *entry)
{
	struct event *event = referent(catalogue, entry, KEY_COMMON);

	if (!event)
		return -1;
	event->listing = event->listing ?: UNCORE_COMMON;
	return 0;
}

static int add_entries(struct catalogue *catalogue)
{
	static int (* const steps[])(struct catalogue *, const struct entry *) = {
		add_event, add_alias, mark_common,
	};
	const struct entry *entry;
	int failures = 0;

	for (size_t step = 0; step < ARRAY_SIZE(steps) && !failures; step++) {
		for_each_element(entry, catalogue->entries) {
			size_t kind = *entry_text(entry, KEY_COMMON) ? 2 :
				      !!*entry_text(entry, KEY_ALIAS_OF);

			if (kind == step && steps[step](catalogue, entry) &&
			    ++failures == MAX_COMPLAINTS)
				return complain(entry->path, NULL,
						"too many errors; is this a file for %s?",
						catalogue->platform->title);
		}
	}
	return failures ? -1 : 0;
}

static int compare_events(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return a->type - b->type ?: strcmp(a->name, b->name);
}

static void drop_left_out(struct catalogue *catalogue)
{
	const struct event *event;
	unsigned int kept = 0;

	for_each_element(event, catalogue->events) {
		if (event->left_out) {
			catalogue->nr_left_out++;
			catalogue->nr_user_left_out += event->entry.from_user;
		} else {
			catalogue->nr_from_user += event->entry.from_user;
			catalogue->nr_own_names[event->type] += event->has_own_name;
			g_array_index(catalogue->events, struct event, kept++) = *event;
		}
	}
	g_array_set_size(catalogue->events, kept);
}

int catalogue_build(struct catalogue *catalogue)
{
	GArray *events = catalogue->events;
	unsigned int next = 0;

	if (catalogue->entries->len > MAX_EVENTS)
		return complain(g_array_index(catalogue->entries, struct entry, MAX_EVENTS).path,
				NULL, "%s would have more than %d events", catalogue->name,
				MAX_EVENTS);
	/* Events point to each other, so the array gets all its room before the first is added. */
	g_array_set_size(events, catalogue->entries->len);
	g_array_set_size(events, 0);
	if (add_entries(catalogue))
		return -1;
	drop_left_out(catalogue);
	g_array_sort(events, compare_events);

	for (int type = 0; type < UNCORE_MAX_TYPES && catalogue->platform->types[type]; type++) {
		struct uncore_section *section = &catalogue->sections[type];

		section->first_event = next;
		while (next < events->len && g_array_index(events, struct event, next).type == type)
			next++;
		section->nr_events = next - section->first_event;
		if (derive_constraints(catalogue, type))
			return -1;
	}
	return 0;
}
