// SPDX-License-Identifier: GPL-2.0-only
/*
 * The counters that each encoding may use, as rows of which the first match
 * holds. They go by encoding, not by name, so that they bind raw events too.
 */
#include "generator.h"

/* What an event says about its code, and about that code with its umask. */
struct claim {
	u64 code;
	u64 exact;
	struct event *event;
};

static u64 code_and_umask(const struct uncore_type_desc *desc)
{
	return format_mask(desc, "event") | format_mask(desc, "umask") |
	       format_mask(desc, "occ_sel");
}

static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	if (a->code != b->code)
		return a->code < b->code ? -1 : 1;
	if (a->exact != b->exact)
		return a->exact < b->exact ? -1 : 1;
	return a->event->entry.from_user - b->event->entry.from_user ?: a->event - b->event;
}

/* The counters that the description leaves to every encoding whose bits under @mask are @config. */
static u32 description_allows(const struct uncore_type_desc *desc, u64 mask, u64 config)
{
	const struct uncore_constraint *stated;
	u32 counters = general_counters(desc);

	uncore_for_each(stated, desc->constraints, mask)
		if (!(stated->mask & ~mask) && (config & stated->mask) == stated->config)
			counters &= stated->counters;
	return counters;
}

/* A row hides those behind it, so described constraints that cut across it go before it. */
static void add_row(struct catalogue *catalogue, const struct uncore_type_desc *desc, u64 mask,
		    u64 config, u32 counters)
{
	const struct uncore_constraint *stated;

	uncore_for_each(stated, desc->constraints, mask)
		if ((stated->mask & ~mask) && !((config ^ stated->config) & mask & stated->mask))
			add_row(catalogue, desc, mask | stated->mask, config | stated->config,
				counters);
	counters &= description_allows(desc, mask, config);
	g_array_append_vals(catalogue->constraints,
			    &(struct uncore_constraint){ mask, config, counters }, 1);
}

/* Adds the rows for one event code, and settles the counters of its events. */
static int constrain_code(struct catalogue *catalogue, const struct uncore_type_desc *desc,
			  struct claim *claims, size_t count)
{
	u64 code_mask = format_mask(desc, "event");
	u64 exact_mask = code_and_umask(desc);
	u32 safe = general_counters(desc);
	size_t first, end;

	for (size_t i = 0; i < count; i++)
		safe &= claims[i].event->counters ?: ~0U;

	for (first = 0; first < count; first = end) {
		u32 claimed = 0;

		for (end = first; end < count && claims[end].exact == claims[first].exact; end++) {
			const struct event *event = claims[end].event;

			if (!event->counters)
				continue;
			claimed = event->counters & (claimed ?: ~0U);
			if (!claimed)
				return refuse(event,
					      "shares no counter with %s, of the same encoding",
					      claims[first].event->name);
		}
		if (claimed && claimed != safe)
			add_row(catalogue, desc, exact_mask, claims[first].exact, claimed);

		for (size_t i = first; i < end; i++) {
			struct event *event = claims[i].event;
			u64 config = event->bits.words[UNCORE_CONFIG];

			event->counters = (claimed ?: safe) &
					  description_allows(desc, ~0ULL, config);
			if (!event->counters)
				return refuse(event, "no counter is left that can count this code");
		}
	}
	if (safe != general_counters(desc))
		add_row(catalogue, desc, code_mask, claims->code, safe);
	return 0;
}

static bool is_hidden(const struct catalogue *catalogue, size_t first,
		      const struct uncore_constraint *stated)
{
	for (size_t i = first; i < catalogue->constraints->len; i++) {
		const struct uncore_constraint *row =
			&g_array_index(catalogue->constraints, struct uncore_constraint, i);

		if (!(row->mask & ~stated->mask) && (stated->config & row->mask) == row->config)
			return true;
	}
	return false;
}

int derive_constraints(struct catalogue *catalogue, int type)
{
	const struct uncore_type_desc *desc = catalogue->platform->types[type];
	struct uncore_section *section = &catalogue->sections[type];
	g_autofree struct claim *claims = g_new(struct claim, section->nr_events + 1);
	u64 code_mask = format_mask(desc, "event");
	u64 exact_mask = code_and_umask(desc);
	const struct uncore_constraint *stated;
	size_t count = 0, first, end;
	int status = 0;

	for (u32 i = 0; i < section->nr_events; i++) {
		struct event *event =
			&g_array_index(catalogue->events, struct event, section->first_event + i);
		u64 config = event->bits.words[UNCORE_CONFIG];

		if (uncore_dedicated_counter(desc, config) < 0)
			claims[count++] = (struct claim){ config & code_mask, config & exact_mask,
							  event };
	}
	qsort(claims, count, sizeof(*claims), compare_claims);

	section->first_constraint = catalogue->constraints->len;
	for (first = 0; first < count && !status; first = end) {
		for (end = first; end < count && claims[end].code == claims[first].code; end++)
			;
		status = constrain_code(catalogue, desc, claims + first, end - first);
	}
	uncore_for_each(stated, desc->constraints, mask)
		if (!is_hidden(catalogue, section->first_constraint, stated))
			add_row(catalogue, desc, stated->mask, stated->config, stated->counters);
	section->nr_constraints = catalogue->constraints->len - section->first_constraint;
	return status;
}
