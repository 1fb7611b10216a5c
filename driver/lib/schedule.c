// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counter assignment, as a matching of least cost, where moving a running
 * claim costs one. Leaving those in place costs nothing, and a matching stays
 * cheapest as long as each new claim enters by the cheapest chain of moves.
 */
#include "schedule.h"

#define UNREACHED	127

static int cost(const struct uncore_claim *claim, int counter)
{
	return claim->running_on != UNCORE_NOWHERE && claim->running_on != counter;
}

/* Lowers the cost of each counter that @mover could take. Moving back home costs -1. */
static bool relax(const struct uncore_claim *mover, s8 *distance, s8 *reached_from)
{
	int from = mover->assigned;
	bool changed = false;
	u32 left;

	for (left = mover->allowed; left; left &= left - 1) {
		int to = __ffs(left);
		int via = distance[from] + cost(mover, to) - cost(mover, from);

		if (via < distance[to]) {
			distance[to] = via;
			reached_from[to] = from;
			changed = true;
		}
	}
	return changed;
}

/* Places @entering by pushing others along. Returns the vacant counter that this fills. */
static int displace(struct uncore_claim *claims, unsigned int nr_claims,
		    struct uncore_claim *entering, u32 taken)
{
	s8 distance[UNCORE_COUNTERS], reached_from[UNCORE_COUNTERS], owner[UNCORE_COUNTERS];
	int counter, vacant = UNCORE_NOWHERE;
	unsigned int i;
	bool changed;

	for (counter = 0; counter < UNCORE_COUNTERS; counter++) {
		distance[counter] = entering->allowed & BIT(counter) ? 0 : UNREACHED;
		reached_from[counter] = UNCORE_NOWHERE;
	}

	do {
		changed = false;
		for (i = 0; i < nr_claims; i++) {
			counter = claims[i].assigned;
			if (counter == UNCORE_NOWHERE || distance[counter] == UNREACHED)
				continue;
			owner[counter] = i;
			changed |= relax(&claims[i], distance, reached_from);
		}
	} while (changed);

	for (counter = 0; counter < UNCORE_COUNTERS; counter++) {
		if (taken & BIT(counter) || distance[counter] == UNREACHED)
			continue;
		if (vacant == UNCORE_NOWHERE || distance[counter] < distance[vacant])
			vacant = counter;
	}
	if (vacant == UNCORE_NOWHERE)
		return vacant;

	for (counter = vacant; reached_from[counter] != UNCORE_NOWHERE;
	     counter = reached_from[counter])
		claims[owner[reached_from[counter]]].assigned = counter;
	entering->assigned = counter;
	return vacant;
}

/* Gives each claim a counter of its own, if that can be done, and moves the fewest. */
bool uncore_assign(struct uncore_claim *claims, unsigned int nr_claims)
{
	struct uncore_claim *claim, *end = claims + nr_claims;
	u32 taken = 0;
	int filled;

	for (claim = claims; claim < end; claim++) {
		claim->assigned = claim->running_on;
		if (claim->assigned != UNCORE_NOWHERE)
			taken |= BIT(claim->assigned);
	}

	for (claim = claims; claim < end; claim++) {
		if (claim->assigned != UNCORE_NOWHERE)
			continue;
		if (claim->allowed & ~taken) {
			filled = __ffs(claim->allowed & ~taken);
			claim->assigned = filled;
		} else {
			filled = displace(claims, nr_claims, claim, taken);
			if (filled == UNCORE_NOWHERE)
				return false;
		}
		taken |= BIT(filled);
	}
	return true;
}
