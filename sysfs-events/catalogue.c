// SPDX-License-Identifier: GPL-2.0-only
/* One platform's events: their names, which overrides which, and their aliases. */
#include <ctype.h>
#include <dlfcn.h>
#include <libgen.h>

#include "generator.h"

#define MAX_COMPLAINTS	20

struct reading {
	struct catalogue *catalogue;
	int depth;
};

void catalogue_add(struct catalogue *catalogue, json_t *entry, const char *path, bool from_user)
{
	json_object_set_new(entry, "Path", json_string_nocheck(path));
	if (from_user)
		json_object_set_new(entry, "FromUser", json_true());
	json_array_append(catalogue->entries, entry);
}

static int read_own_file(const char *path, void *data)
{
	const struct reading *reading = data;
	struct reading deeper = { reading->catalogue, reading->depth + 1 };
	json_t *entries, *entry;
	int status = 0;
	size_t index;

	if (reading->depth > MAX_DEPTH)
		return complain(path, NULL, "is included through more than %d files", MAX_DEPTH);
	entries = event_file_read(path);
	if (!entries)
		return -1;
	json_array_foreach(entries, index, entry) {
		char *folder, *included;

		if (!*entry_text(entry, "Include")) {
			catalogue_add(reading->catalogue, entry, path, false);
			continue;
		}
		folder = need(strdup(path));
		included = text_of("%s/%s", dirname(folder), entry_text(entry, "Include"));
		status |= read_own_file(included, &deeper);
		free(included);
		free(folder);
	}
	json_decref(entries);
	return status;
}

int catalogue_open(struct catalogue *catalogue, const char *folder)
{
	const char *name = strrchr(folder, '/') + 1;
	struct reading reading = { catalogue };
	char symbol[64];

	*catalogue = (struct catalogue){
		.codename = read_text("%s/codename", folder),
		.entries = need(json_array()),
		.names = need(json_object()),
	};
	snprintf(symbol, sizeof(symbol), "%s_platform", name);
	catalogue->platform = dlsym(RTLD_DEFAULT, symbol);
	if (!catalogue->platform || strlen(name) >= sizeof(catalogue->name))
		return complain(folder, NULL, "no description defines %s", symbol);
	memcpy(catalogue->name, name, strlen(name));
	return event_files_each(folder, read_own_file, &reading) ? -1 : 0;
}

void catalogue_close(struct catalogue *catalogue)
{
	for (size_t i = 0; i < catalogue->nr_events; i++)
		json_decref(catalogue->events[i].entry);
	json_decref(catalogue->entries);
	json_decref(catalogue->names);
	free(catalogue->codename);
	free(catalogue->events);
	free(catalogue->constraints);
}

static bool copy_name(char name[MAX_NAME + 1], const char *text)
{
	return memccpy(name, text, '\0', MAX_NAME + 1) && lower_case(name);
}

static struct event *find_event(struct catalogue *catalogue, const char *text)
{
	char name[MAX_NAME + 1];
	json_t *index = copy_name(name, text) ? json_object_get(catalogue->names, name) : NULL;

	return index ? &catalogue->events[json_integer_value(index)] : NULL;
}

static int set_name(struct event *event)
{
	const char *name = event->name, *suffix;

	if (!copy_name(event->name, entry_text(event->entry, "EventName")))
		return refuse(event, "the name is unfit: it is longer than %d characters",
			      MAX_NAME);
	if (!isalpha((unsigned char)*name) ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")])
		return refuse(event,
			      "the name is unfit: use a letter, then letters, digits, _ and .");
	suffix = strrchr(name, '.');
	if (suffix && in_list(".sum,.scale,.unit,.snapshot", suffix))
		return refuse(event, "the name is unfit: sysfs gives the ending \"%s\" a meaning",
			      suffix);
	if (in_list("name,period,freq,time,percore,nth_box,cycles,instructions,branches", name))
		return refuse(event, "the name is unfit: perf gives it another meaning");
	return 0;
}

static int set_listing(struct event *event)
{
	const char *listing = entry_text(event->entry, "Listing");

	if (!strcasecmp(listing, "common"))
		event->listing = UNCORE_COMMON;
	else if (!strcasecmp(listing, "portable"))
		event->listing = UNCORE_PORTABLE;
	else if (*listing)
		return refuse(event, "Listing \"%s\" is neither common nor portable", listing);
	return 0;
}

static bool same_event(const struct event *a, const struct event *b)
{
	return !memcmp(&a->bits, &b->bits, sizeof(a->bits)) && a->counters == b->counters &&
	       !strcmp(a->scale, b->scale) && !strcmp(a->scale_unit, b->scale_unit);
}

/* Two events of one name and unit become one, in @old. The user's wins. */
static int merge(struct event *old, struct event *new)
{
	struct event user = new->from_user ? *new : *old, own = new->from_user ? *old : *new;

	if (old->from_user == new->from_user) {
		if (same_event(old, new) && old->listing == new->listing)
			return 0;
		return refuse(new, "the name clashes with a different event in %s", old->path);
	}
	if ((user.listing == UNCORE_PORTABLE) != (own.listing == UNCORE_PORTABLE))
		return refuse(&user,
			      "the name clashes with one in %s: only one is a portable event, and perf would count both",
			      own.path);

	/* Older files do not say which counters an event may use. */
	if (!user.counters && user.bits.words[UNCORE_CONFIG] == own.bits.words[UNCORE_CONFIG])
		user.counters = own.counters;
	user.listing = user.listing ?: own.listing;
	user.namesake = old->namesake;
	json_incref(user.entry);
	json_decref(old->entry);
	*old = user;
	return 0;
}

static int insert(struct catalogue *catalogue, struct event *event)
{
	struct event *first = find_event(catalogue, event->name), *other;

	/* The catalogue knows where a free-running counter of this name is. */
	if (first && event->unit < 0)
		return 0;
	for (other = first; other;
	     other = other->namesake < 0 ? NULL : &catalogue->events[other->namesake])
		if (other->unit == event->unit)
			return merge(other, event);

	/* perf adds up all events of one name. The in-tree driver's aliases accept that. */
	if (first && first->unit >= 0 &&
	    (first->listing != UNCORE_COMMON || event->listing != UNCORE_COMMON)) {
		bool blame_first = first->from_user && !event->from_user;

		return refuse(blame_first ? first : event,
			      "the name clashes with an event of unit %s in %s",
			      entry_text((blame_first ? event : first)->entry, "Unit"),
			      (blame_first ? event : first)->path);
	}

	event->namesake = first ? first - catalogue->events : -1;
	json_object_set_new(catalogue->names, event->name, json_integer(catalogue->nr_events));
	json_incref(event->entry);
	catalogue->events[catalogue->nr_events++] = *event;
	return 0;
}

static int add_event(struct catalogue *catalogue, json_t *entry)
{
	struct event event = {
		.entry = entry,
		.path = entry_text(entry, "Path"),
		.from_user = json_object_get(entry, "FromUser"),
	};

	if (set_name(&event) || set_listing(&event) || encode_event(catalogue->platform, &event))
		return -1;
	return insert(catalogue, &event);
}

static struct event *referent(struct catalogue *catalogue, json_t *entry, const char *key)
{
	struct event *event = find_event(catalogue, entry_text(entry, key));

	if (!event)
		complain(entry_text(entry, "Path"), entry_text(entry, "EventName"),
			 "%s names \"%s\", which %s lacks", key, entry_text(entry, key),
			 catalogue->name);
	return event;
}

static bool has_terms(json_t *entry)
{
	return strchr(entry_text(entry, "Filter"), '=');
}

/* An alias takes from its event the keys that it does not give itself, and adds to its terms. */
static int add_alias(struct catalogue *catalogue, json_t *entry)
{
	const struct event *base = referent(catalogue, entry, "AliasOf");
	json_t *alias;
	int status;

	if (!base)
		return -1;
	alias = need(json_copy(base->entry));
	json_object_del(alias, "Listing");
	json_object_del(alias, "FromUser");
	json_object_update(alias, entry);
	if (has_terms(base->entry) && has_terms(entry))
		json_object_set_new(alias, "Filter",
				    json_pack("s++", entry_text(base->entry, "Filter"), ",",
					      entry_text(entry, "Filter")));
	status = add_event(catalogue, alias);
	json_decref(alias);
	return status;
}

static int mark_common(struct catalogue *catalogue, json_t *entry)
{
	struct event *event = referent(catalogue, entry, "Common");

	if (!event)
		return -1;
	event->listing = event->listing ?: UNCORE_COMMON;
	return 0;
}

static int add_entries(struct catalogue *catalogue)
{
	static int (* const steps[])(struct catalogue *, json_t *) = {
		add_event, add_alias, mark_common,
	};
	int failures = 0;
	json_t *entry;
	size_t index;

	for (size_t step = 0; step < ARRAY_SIZE(steps) && !failures; step++) {
		json_array_foreach(catalogue->entries, index, entry) {
			size_t kind = *entry_text(entry, "Common") ? 2 :
				      !!*entry_text(entry, "AliasOf");

			if (kind == step && steps[step](catalogue, entry) &&
			    ++failures == MAX_COMPLAINTS)
				return complain(entry_text(entry, "Path"), NULL,
						"too many errors; is this a file for %s?",
						catalogue->platform->title);
		}
	}
	return failures ? -1 : 0;
}

static int compare_events(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return a->unit - b->unit ?: strcmp(a->name, b->name);
}

static void drop_left_out(struct catalogue *catalogue)
{
	size_t kept = 0;

	for (size_t i = 0; i < catalogue->nr_events; i++) {
		struct event *event = &catalogue->events[i];

		if (event->left_out) {
			catalogue->nr_left_out++;
			catalogue->nr_user_left_out += event->from_user;
			json_decref(event->entry);
		} else {
			catalogue->nr_from_user += event->from_user;
			catalogue->events[kept++] = *event;
		}
	}
	catalogue->nr_events = kept;
}

int catalogue_build(struct catalogue *catalogue)
{
	size_t count = json_array_size(catalogue->entries), next = 0;

	if (count > MAX_EVENTS)
		return complain(entry_text(json_array_get(catalogue->entries, MAX_EVENTS), "Path"),
				NULL, "%s would have more than %d events", catalogue->name,
				MAX_EVENTS);
	catalogue->events = need(calloc(count + 1, sizeof(*catalogue->events)));
	if (add_entries(catalogue))
		return -1;
	drop_left_out(catalogue);
	qsort(catalogue->events, catalogue->nr_events, sizeof(*catalogue->events), compare_events);

	for (int unit = 0; unit < UNCORE_MAX_TYPES && catalogue->platform->types[unit]; unit++) {
		struct uncore_section *section = &catalogue->sections[unit];

		section->first_event = next;
		while (next < catalogue->nr_events && catalogue->events[next].unit == unit)
			next++;
		section->nr_events = next - section->first_event;
		if (derive_constraints(catalogue, unit))
			return -1;
	}
	return 0;
}
