// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts the events that a metric has on one PMU into one group, so that they
 * cover the same time even when groups take turns. The fit is worked out with
 * the driver's own code: trial opens would fill its list of refusals.
 */
#include "../driver/lib/schedule.h"
#include "counting.h"

static int find_member(const struct group *group, const struct counter *counter)
{
	for (size_t i = 0; i < group->nr_members; i++)
		if (!memcmp(group->members[i].config, counter->config, sizeof(counter->config)) &&
		    group->members[i].scale == counter->scale)
			return i;
	return -1;
}

static bool fits(const struct group *group)
{
	const struct uncore_request *requests[2 * GROUP_LIMIT];
	struct uncore_claim claims[2 * GROUP_LIMIT];
	const struct uncore_type_desc *unit = group->members[0].pmu->unit;
	size_t nr = 0;

	for (size_t m = 0; m < group->nr_members; m++) {
		const struct uncore_encoding *encoding = &group->members[m].encoding;

		for (size_t r = 0; r < encoding->nr_requests; r++) {
			const struct uncore_request *request = &encoding->requests[r];
			u32 allowed = request->counters;
			size_t i;

			for (i = 0; i < nr && !uncore_requests_equal(requests[i], request); i++)
				if (uncore_filter_clash(requests[i], request, 0) ||
				    uncore_filter_clash(requests[i], request, 1))
					return false;
			if (i < nr)
				continue;
			if (uncore_dedicated_counter(unit, request->control) < 0)
				allowed &= BIT(unit->counters) - 1;
			if (encoding->watches_counter0)
				allowed &= ~BIT(0);
			requests[nr] = request;
			claims[nr++] = (struct uncore_claim){ allowed, UNCORE_NOWHERE };
		}
	}
	return nr <= UNCORE_COUNTERS && uncore_assign(claims, nr);
}

static bool try_adding(struct group *group, const struct counter *counter)
{
	if (find_member(group, counter) >= 0)
		return true;
	if (group->nr_members == GROUP_LIMIT)
		return false;
	group->members[group->nr_members++] = *counter;
	if (group->nr_members == 1 || fits(group))
		return true;
	group->nr_members--;
	return false;
}

/* Whether @part may join the events of other metrics. */
static bool may_join(const struct group *group, const struct group *part)
{
	const struct pmu *pmu = part->members[0].pmu;

	if (group->members[0].pmu != pmu)
		return false;
	for (size_t p = 0; p < part->nr_members; p++) {
		const struct counter *counter = &part->members[p];

		if (find_member(group, counter) >= 0)
			continue;
		/* Of an unknown PMU, nobody can say how many counters it has. */
		if (counter->encoding.watches_counter0 ||
		    (!counter->encoding.nr_requests && (pmu->sum || !pmu_is_ours(pmu))))
			return false;
		/* Different boxes do not compete, and one that is broken would stop the other. */
		for (size_t m = 0; m < group->nr_members; m++)
			if (counter->box != EVERY_BOX && group->members[m].box != EVERY_BOX &&
			    counter->box != group->members[m].box)
				return false;
	}
	return true;
}

/* Into the group that has most of it already. */
static const struct group *place(struct plan *plan, const struct group *part)
{
	struct group *best = NULL, merged = *part;
	size_t fewest = GROUP_LIMIT + 1;

	for (struct group *group = plan->groups; group < plan->groups + plan->nr_groups; group++) {
		struct group trial;
		size_t added = 0;

		if (!may_join(group, part))
			continue;
		trial = *group;
		while (added < part->nr_members && try_adding(&trial, &part->members[added]))
			added++;
		if (added == part->nr_members && trial.nr_members - group->nr_members < fewest) {
			fewest = trial.nr_members - group->nr_members;
			merged = trial;
			best = group;
		}
	}
	best = best ?: append(plan->groups, plan->nr_groups);
	for (size_t i = best->nr_members; i < merged.nr_members; i++)
		merged.slots[i] = plan->nr_slots++;
	*best = merged;
	return best;
}

static void plan_metric(struct plan *plan, struct metric *metric, const struct pmus *pmus)
{
	size_t nr = metric->formula.nr_symbols;
	struct counter *counters = need(calloc(nr + 1, sizeof(*counters)));

	for (size_t i = 0; i < nr; i++) {
		const struct operand *operand = &metric->operands[i];
		char *error;

		if (operand->kind != OPERAND_EVENT)
			continue;
		error = pmus_resolve(pmus, &operand->event, &counters[i]);
		if (error)
			counters[i].pmu = NULL;
		else if (counters[i].ignored)
			warnx("%s: %s counts unfiltered: it ignores bits %#llx of config1",
			      metric->name, operand->name, counters[i].ignored);
		free(error);
	}

	/* A metric with more events than counters takes several rounds for one PMU. */
	for (size_t first = 0; first < nr; first++) {
		while (counters[first].pmu) {
			const struct pmu *pmu = counters[first].pmu;
			const struct group *group;
			struct group part = {};

			/* What watches counter 0 must be opened after the event that is on it. */
			for (int watchers = 0; watchers < 2; watchers++)
				for (size_t i = first; i < nr; i++)
					if (counters[i].pmu == pmu &&
					    counters[i].encoding.watches_counter0 == watchers)
						try_adding(&part, &counters[i]);
			group = place(plan, &part);
			for (size_t i = first; i < nr; i++) {
				if (counters[i].pmu != pmu || find_member(&part, &counters[i]) < 0)
					continue;
				metric->operands[i].slot =
					group->slots[find_member(group, &counters[i])];
				counters[i].pmu = NULL;
			}
		}
	}
	free(counters);
}

void plan_groups(struct plan *plan, const struct metrics *metrics, const struct pmus *pmus)
{
	for (size_t m = 0; m < metrics->nr; m++)
		plan_metric(plan, metrics->list[m], pmus);
}
