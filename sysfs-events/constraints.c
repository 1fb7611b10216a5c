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

static u64 code_and_umask(const struct uncore_type_desc *unit)
{
	return format_mask(unit, "event") | format_mask(unit, "umask") |
	       format_mask(unit, "occ_sel");
}

static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	if (a->code != b->code)
		return a->code < b->code ? -1 : 1;
	if (a->exact != b->exact)
		return a->exact < b->exact ? -1 : 1;
	return a->event->from_user - b->event->from_user ?: a->event - b->event;
}

/* What the errata leave to every encoding whose bits under @mask are @config. */
static u32 errata_allow(const struct uncore_type_desc *unit, u64 mask, u64 config)
{
	const struct uncore_constraint *erratum;
	u32 counters = general_counters(unit);

	uncore_for_each(erratum, unit->constraints, mask)
		if (!(erratum->mask & ~mask) && (config & erratum->mask) == erratum->config)
			counters &= erratum->counters;
	return counters;
}

/* A row hides the errata behind it, so those that cut across it go before it. */
static void add_row(struct catalogue *catalogue, const struct uncore_type_desc *unit, u64 mask,
		    u64 config, u32 counters)
{
	const struct uncore_constraint *erratum;

	uncore_for_each(erratum, unit->constraints, mask)
		if ((erratum->mask & ~mask) && !((config ^ erratum->config) & mask & erratum->mask))
			add_row(catalogue, unit, mask | erratum->mask, config | erratum->config,
				counters);
	counters &= errata_allow(unit, mask, config);
	*append(catalogue->constraints, catalogue->nr_constraints) =
		(struct uncore_constraint){ mask, config, counters };
}

/* Adds the rows for one event code, and settles the counters of its events. */
static int constrain_code(struct catalogue *catalogue, const struct uncore_type_desc *unit,
			  struct claim *claims, size_t count)
{
	u64 code_mask = format_mask(unit, "event");
	u64 exact_mask = code_and_umask(unit);
	u32 safe = general_counters(unit);
	size_t first, end;

	for (size_t i = 0; i < count; i++)
		safe &= claims[i].event->counters ?: ~0U;

	for (first = 0; first < count; first = end) {
		u32 stated = 0;

		for (end = first; end < count && claims[end].exact == claims[first].exact; end++) {
			const struct event *event = claims[end].event;

			if (!event->counters)
				continue;
			stated = event->counters & (stated ?: ~0U);
			if (!stated)
				return refuse(event,
					      "shares no counter with %s, of the same encoding",
					      claims[first].event->name);
		}
		if (stated && stated != safe)
			add_row(catalogue, unit, exact_mask, claims[first].exact, stated);

		for (size_t i = first; i < end; i++) {
			struct event *event = claims[i].event;

			event->counters =
				(stated ?: safe) &
				errata_allow(unit, ~0ULL, event->bits.words[UNCORE_CONFIG]);
			if (!event->counters)
				return refuse(event, "no counter is left that can count this code");
		}
	}
	if (safe != general_counters(unit))
		add_row(catalogue, unit, code_mask, claims->code, safe);
	return 0;
}

static bool is_hidden(const struct catalogue *catalogue, size_t first,
		      const struct uncore_constraint *erratum)
{
	for (size_t i = first; i < catalogue->nr_constraints; i++) {
		const struct uncore_constraint *row = &catalogue->constraints[i];

		if (!(row->mask & ~erratum->mask) && (erratum->config & row->mask) == row->config)
			return true;
	}
	return false;
}

int derive_constraints(struct catalogue *catalogue, int index)
{
	const struct uncore_type_desc *unit = catalogue->platform->types[index];
	struct uncore_section *section = &catalogue->sections[index];
	struct claim *claims = need(calloc(section->nr_events + 1, sizeof(*claims)));
	u64 code_mask = format_mask(unit, "event");
	u64 exact_mask = code_and_umask(unit);
	const struct uncore_constraint *erratum;
	size_t count = 0, first, end;
	int status = 0;

	for (u32 i = 0; i < section->nr_events; i++) {
		struct event *event = &catalogue->events[section->first_event + i];
		u64 config = event->bits.words[UNCORE_CONFIG];

		if (uncore_dedicated_counter(unit, config) < 0)
			claims[count++] = (struct claim){ config & code_mask, config & exact_mask,
							  event };
	}
	qsort(claims, count, sizeof(*claims), compare_claims);

	section->first_constraint = catalogue->nr_constraints;
	for (first = 0; first < count && !status; first = end) {
		for (end = first; end < count && claims[end].code == claims[first].code; end++)
			;
		status = constrain_code(catalogue, unit, claims + first, end - first);
	}
	uncore_for_each(erratum, unit->constraints, mask)
		if (!is_hidden(catalogue, section->first_constraint, erratum))
			add_row(catalogue, unit, erratum->mask, erratum->config, erratum->counters);
	section->nr_constraints = catalogue->nr_constraints - section->first_constraint;
	free(claims);
	return status;
}
