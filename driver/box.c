// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which counters a box should run. perf's core removes and adds all of a PMU's
 * events to change one, so this is kept apart from the hardware, and only the
 * difference is written in the end. All under the die's lock.
 */
#include "uncore.h"

/* Fills @claims in the order of @set, and assigns them. */
static bool assign(struct uncore_box *box, u64 set, struct uncore_claim *claims)
{
	struct uncore_counter *counter;
	unsigned int nr = 0;
	u64 left;

	uncore_for_each_counter(box, set, left, counter) {
		if (nr == UNCORE_COUNTERS)
			return false;
		claims[nr].allowed = counter->request.counters & box->slot_mask;
		claims[nr++].running_on = counter->slot;
	}
	return uncore_assign(claims, nr);
}

static bool fits(struct uncore_counter *counter)
{
	const struct uncore_request *request = &counter->request;
	struct uncore_claim claims[UNCORE_COUNTERS];
	struct uncore_box *box = counter->box;
	u64 set = box->wanted | counter->bit, left;
	struct uncore_counter *other;

	/* What runs together fits together. */
	if (!(set & ~box->running))
		return true;

	if (request->filter_fields[0] | request->filter_fields[1])
		uncore_for_each_counter(box, box->wanted, left, other)
			if (uncore_filter_clash(request, &other->request, 0) ||
			    uncore_filter_clash(request, &other->request, 1))
				return false;
	return assign(box, set, claims);
}

/* Asks for a held counter to run. This decides the fit, since pmu_enable cannot fail. */
bool uncore_counter_use(struct uncore_counter *counter)
{
	if (!counter->users && !fits(counter))
		return false;
	counter->users++;
	counter->box->wanted |= counter->bit;
	return true;
}

static struct uncore_counter *find_counter(struct uncore_box *box,
					   const struct uncore_request *request)
{
	u64 vacant = ~(box->held | box->running), left;
	struct uncore_counter *counter;

	uncore_for_each_counter(box, box->held, left, counter)
		if (uncore_requests_equal(&counter->request, request) && !counter->failed)
			return counter;

	if (!vacant || __ffs64(vacant) >= box->nr_counters)
		return NULL;
	counter = &box->counters[__ffs64(vacant)];
	counter->request = *request;
	counter->failed = false;
	return counter;
}

/* Holds and uses a counter for @request, or returns NULL if the box has no room. */
struct uncore_counter *uncore_counter_get(struct uncore_box *box,
					  const struct uncore_request *request)
{
	struct uncore_counter *counter = find_counter(box, request);

	if (!counter || !uncore_counter_use(counter))
		return NULL;
	counter->holders++;
	box->held |= counter->bit;
	return counter;
}

static void stop_counters(struct uncore_box *box, u64 set, u64 now)
{
	struct uncore_counter *counter;
	u64 left;

	uncore_for_each_counter(box, set, left, counter) {
		if (counter->holders) {
			uncore_counter_read(counter, now);
			uncore_counter_verify(counter, now);
		}
		uncore_counter_stop(counter);
	}
	box->running &= ~set;
}

static void start_counters(struct uncore_box *box, u64 now)
{
	struct uncore_claim claims[UNCORE_COUNTERS], *claim = claims;
	struct uncore_counter *counter;
	u64 moving = 0, left;

	if (WARN_ON_ONCE(!assign(box, box->wanted, claims)))
		return;
	uncore_for_each_counter(box, box->wanted, left, counter) {
		if (counter->slot != UNCORE_NOWHERE && counter->slot != claim->assigned)
			moving |= counter->bit;
		claim++;
	}
	stop_counters(box, moving, now);

	if (list_empty(&box->poll_node))
		uncore_poll_add(box, now);
	if (!box->armed)
		uncore_box_arm(box);
	uncore_box_set_filters(box);

	claim = claims;
	uncore_for_each_counter(box, box->wanted, left, counter) {
		if (counter->slot == UNCORE_NOWHERE)
			uncore_counter_start(counter, claim->assigned, now);
		claim++;
	}
	box->running = box->wanted;
}

/* Makes the hardware run what is wanted. For a box where the two differ. */
void uncore_box_apply(struct uncore_box *box, u64 now)
{
	stop_counters(box, box->running & ~box->wanted, now);

	if (box->wanted != box->running) {
		start_counters(box, now);
	} else if (!box->running) {
		uncore_box_rest(box);
		uncore_poll_remove(box);
	}
}
