// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts the events that a metric has on one PMU into one group, so that they
 * cover the same time even when groups are multiplexed. The fit is worked out
 * with the driver's own code: trial opens would fill its list of refusals.
 */
#include "../driver/lib/fit.h"
#include "plan.h"

static int find_member(const struct group *group, const struct counter *counter)
{
	for (size_t i = 0; i < group->nr_members; i++)
		if (!memcmp(group->members[i].config, counter->config, sizeof(counter->config)) &&
		    group->members[i].scale == counter->scale &&
		    group->members[i].box == counter->box &&
		    group->members[i].any_box == counter->any_box)
			return i;
	return -1;
}

/* Whether events of one PMU can count together. If its rules are not known, they are taken to. */
static bool fit_together(const struct counter *counters, size_t nr)
{
	const struct uncore_type_desc *desc = counters->pmu->desc;
	struct uncore_fit fit = { .desc = desc };
	char reason[UNCORE_REASON_SIZE];

	for (size_t i = 0; i < nr && counters->encoding.nr_requests; i++) {
		const struct uncore_encoding *encoding = &counters[i].encoding;

		fit.counters = BIT(desc->counters) - 1;
		if (uncore_dedicated_counter(desc, encoding->requests->control) >= 0)
			fit.counters = encoding->requests->counters;
		if (encoding->watches_counter0)
			fit.counters &= ~BIT(0);
		if (!uncore_fit_add(&fit, encoding, reason))
			return false;
	}
	return true;
}

static bool try_adding(struct group *group, const struct counter *counter)
{
	if (find_member(group, counter) >= 0)
		return true;
	if (group->nr_members == GROUP_LIMIT)
		return false;
	group->members[group->nr_members++] = *counter;
	if (group->nr_members == 1 || fit_together(group->members, group->nr_members))
		return true;
	group->nr_members--;
	return false;
}

static size_t count_together(const struct group *group, const struct group *part)
{
	size_t nr = group->nr_members;

	for (size_t p = 0; p < part->nr_members; p++)
		nr += find_member(group, &part->members[p]) < 0;
	return nr;
}

/* Whether @part may join the events of other metrics. */
static bool may_join(const struct group *group, const struct group *part)
{
	const struct pmu *pmu = part->members[0].pmu;

	if (group->members[0].pmu != pmu)
		return false;
	if (count_together(group, part) <= pmu->counters)
		return true;
	for (size_t p = 0; p < part->nr_members; p++) {
		const struct counter *counter = &part->members[p];

		if (find_member(group, counter) >= 0)
			continue;
		/* Nobody can say how many counters an unknown PMU has. */
		if (counter->encoding.watches_counter0 ||
		    (!counter->encoding.nr_requests && !pmu_has_driver(pmu, DRIVER_IBS)))
			return false;
		/* Different boxes do not compete, and one that is broken would stop the other. */
		for (size_t m = 0; m < group->nr_members; m++)
			if (counter->box != EVERY_BOX && group->members[m].box != EVERY_BOX &&
			    counter->box != group->members[m].box)
				return false;
	}
	return true;
}

/* Puts @part into the group that has most of it already. */
static const struct group *merge(struct plan *plan, const struct group *part)
{
	struct group *best = NULL, merged = *part, *group;
	size_t fewest = GROUP_LIMIT + 1;

	for_each_in(group, plan->groups) {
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
	best = best ?: add_to(plan->groups, struct group);
	for (size_t i = best->nr_members; i < merged.nr_members; i++)
		merged.slots[i] = plan->nr_slots++;
	*best = merged;
	return best;
}

static void plan_metric(struct plan *plan, struct metric *metric, const struct pmus *pmus)
{
	size_t nr = metric->formula.nr_symbols;
	g_autofree struct counter *counters = g_new0(struct counter, nr);

	for (size_t i = 0; i < nr; i++) {
		struct operand *operand = &metric->operands[i];
		g_autofree char *error = NULL;

		operand->slot = NO_SLOT;
		if (operand->kind != OPERAND_EVENT)
			continue;
		error = pmus_resolve(pmus, &operand->event, &counters[i]);
		if (error)
			counters[i].pmu = NULL;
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
			group = merge(plan, &part);
			for (size_t i = first; i < nr; i++) {
				if (counters[i].pmu != pmu || find_member(&part, &counters[i]) < 0)
					continue;
				metric->operands[i].slot =
					group->slots[find_member(group, &counters[i])];
				counters[i].pmu = NULL;
			}
		}
	}
}

void plan_groups(struct plan *plan, const struct metrics *metrics, const struct pmus *pmus)
{
	*plan = (struct plan){ .groups = g_array_new(false, true, sizeof(struct group)) };
	for (size_t m = 0; m < metrics->nr; m++)
		plan_metric(plan, metrics->list[m], pmus);
}

/* Adds the events of @metric that this machine has to @counters. */
static GArray *add_counters(GArray *counters, const struct metric *metric, const struct pmus *pmus)
{
	const struct operand *operand;
	struct counter counter;

	counters = counters ?: g_array_new(false, false, sizeof(struct counter));
	for_each_operand(operand, metric) {
		g_autofree char *error = NULL;

		if (operand->kind != OPERAND_EVENT)
			continue;
		error = pmus_resolve(pmus, &operand->event, &counter);
		if (!error)
			g_array_append_val(counters, counter);
	}
	return counters;
}

/* Whether those of @counters that are on @pmu would be multiplexed. */
static bool is_crowded(const struct pmu *pmu, const GArray *counters)
{
	g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct counter));
	const struct counter *counter;

	for_each_in(counter, counters)
		if (counter->pmu == pmu)
			g_array_append_val(own, *counter);
	return !fit_together((struct counter *)own->data, own->len);
}

static bool has_own_counter(const struct counter *counter)
{
	return counter->encoding.nr_requests &&
	       uncore_dedicated_counter(counter->pmu->desc, counter->config[UNCORE_CONFIG]) >= 0;
}

/*
 * A definition with a higher rank is better. What counts most is that it has the levels, then that
 * it is not multiplexed, and then that it leaves the general counters to others.
 */
static int rank(const struct metric *metric, const struct pmus *pmus, const GArray *others,
		unsigned int levels)
{
	g_autoptr(GArray) own = add_counters(NULL, metric, pmus);
	g_autoptr(GArray) all = add_counters(NULL, metric, pmus);
	const struct counter *counter;
	bool crowded = false, dedicated = true;

	g_array_append_vals(all, others->data, others->len);
	for_each_in(counter, own) {
		levels &= BIT(counter->pmu->level) | (counter->pmu->sums->len > 1) << LEVEL_NODE;
		crowded |= is_crowded(counter->pmu, all);
		dedicated &= has_own_counter(counter);
	}
	return 4 * __builtin_popcount(levels & ~BIT(LEVEL_SOCKET)) + 2 * !crowded + dedicated;
}

static bool is_alternative(const struct metric *other, const struct metric *metric,
			   const struct source *source)
{
	return other != metric && other->shipped && !strcmp(other->name, metric->name) &&
	       (!*other->platforms || in_list(other->platforms, source->platform ?: "")) &&
	       !metric_lacks(other, source);
}

void plan_definitions(struct metrics *chosen, const struct metrics *all, struct pmus *pmus,
		      unsigned int levels)
{
	g_autoptr(GArray) counters = g_array_new(false, false, sizeof(struct counter));
	struct source source = pmus_as_source(pmus);

	/* The first choices stay in @counters, so that reads and writes move together. */
	for (size_t m = 0; m < chosen->nr; m++)
		add_counters(counters, chosen->list[m], pmus);
	for (size_t m = 0; m < chosen->nr; m++) {
		for (size_t a = 0; a < all->nr && chosen->list[m]->shipped; a++) {
			struct metric *other = all->list[a];

			if (!is_alternative(other, chosen->list[m], &source) ||
			    rank(other, pmus, counters, levels) <=
			    rank(chosen->list[m], pmus, counters, levels))
				continue;
			chosen->list[m] = other;
			add_counters(counters, other, pmus);
		}
	}
}
