// SPDX-License-Identifier: GPL-2.0-only
/* Chooses between a user's event and the catalogue's of the same name, and says which it took. */
#include "generator.h"

/* An event file gives each of these with keys of its own, even within one format term. */
static const u64 stretches[] = { UNCORE_EVENT_CODE, GENMASK_ULL(31, 8), GENMASK_ULL(63, 32) };

/*
 * Published files have lost whole fields, which then read as zero. A field with
 * another value, or another event code, is what the file's author wants.
 */
static bool lacks_a_field(const struct uncore_type_desc *desc, const u64 *given, const u64 *known)
{
	u64 code = given[UNCORE_CONFIG] & UNCORE_EVENT_CODE;
	const struct uncore_format *format;

	if (code && code != (known[UNCORE_CONFIG] & UNCORE_EVENT_CODE))
		return false;
	uncore_for_each(format, desc->formats, mask) {
		for (size_t i = 0; i < ARRAY_SIZE(stretches); i++) {
			u64 field = format->mask & stretches[i];

			if ((known[format->word] & field) && !(given[format->word] & field))
				return true;
		}
	}
	return false;
}

/* Returns a new string, which has the counters and the scale only if @other's differ. */
static char *describe(const struct uncore_type_desc *desc, const struct event *event,
		      const struct event *other)
{
	g_autofree char *terms = event_terms(desc, event);
	GString *text = g_string_new(terms);

	if (event->counters && event->counters != other->counters)
		g_string_append_printf(text, " on counters %#x", event->counters);
	if (!same_scale(event, other))
		g_string_append_printf(text, " with scale %s%s",
				       *event->scale ? event->scale : "1", event->scale_unit);
	return g_string_free(text, false);
}

static void note(struct catalogue *catalogue, const char *verb, const struct event *first,
		 const char *link, const struct event *second)
{
	const struct uncore_type_desc *desc = catalogue->platform->types[first->type];
	g_autofree char *one = describe(desc, first, second);
	g_autofree char *other = describe(desc, second, first);

	g_string_append_printf(catalogue->overrides, "%s: %s %s: %s %s %s\n", catalogue->name,
			       verb, first->name, one, link, other);
}

struct event choose_override(struct catalogue *catalogue, struct event own, struct event user)
{
	const struct uncore_type_desc *desc = catalogue->platform->types[own.type];

	user.listing = user.listing ?: own.listing;
	user.has_own_name = false;
	/* Older files do not say which counters an event may use. */
	if (!user.counters && user.bits.words[UNCORE_CONFIG] == own.bits.words[UNCORE_CONFIG])
		user.counters = own.counters;

	if (!entry_insists(&user.entry) && lacks_a_field(desc, user.bits.words, own.bits.words)) {
		note(catalogue, "kept", &own, "and not", &user);
		catalogue->nr_kept++;
		own.listing = user.listing;
		return own;
	}
	user.changed = !same_event(&own, &user);
	if (user.changed)
		note(catalogue, "replaced", &own, "becomes", &user);
	return user;
}
