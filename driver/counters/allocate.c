// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which counters a box should run. perf's core removes and adds all of a PMU's
 * events to change one, so this is kept apart from the hardware, and only the
 * difference is written in the end. All under the die's lock.
 */
#include "counters.h"

/* Finds next slots for all of @set, moving the fewest. Without any, nothing changes. */
static noinline bool rearrange(struct uncore_box *box, u64 set)
{
	struct uncore_claim claims[UNCORE_COUNTERS], *claim = claims;
	struct uncore_counter *counter;
	u64 left;

	uncore_for_each_counter(box, set, left, counter) {
		if (claim == claims + ARRAY_SIZE(claims))
			return false;
		claim->allowed = counter->request.counters & box->slot_mask;
		claim++->running_on = counter->slot;
	}
	if (!uncore_assign(claims, claim - claims))
		return false;

	claim = claims;
	box->promised = 0;
	uncore_for_each_counter(box, set, left, counter) {
		counter->next_slot = claim++->assigned;
		box->promised |= BIT(counter->next_slot);
	}
	box->rearranged = true;
	return true;
}

static noinline bool filters_clash(struct uncore_counter *counter)
{
	struct uncore_counter *other;
	u64 left;

	uncore_for_each_counter(counter->box, counter->box->wanted, left, other)
		if (uncore_filter_clash(&counter->request, &other->request, 0) ||
		    uncore_filter_clash(&counter->request, &other->request, 1))
			return true;
	return false;
}

/* Nearly always a counter can stay where it runs, or a new one finds a slot vacant. */
static inline bool promise_slot(struct uncore_counter *counter)
{
	struct uncore_box *box = counter->box;
	u32 vacant = box->slot_mask & ~box->promised;

	vacant &= counter->slot == UNCORE_NOWHERE ? counter->request.counters : BIT(counter->slot);
	if (!vacant)
		return box->promised != box->slot_mask &&
		       rearrange(box, box->wanted | counter->bit);

	counter->next_slot = __ffs(vacant);
	box->promised |= vacant & -vacant;
	return true;
}

/* Asks for a held counter to run. This decides the fit, since pmu_enable cannot fail. */
__always_inline bool uncore_counter_use(struct uncore_counter *counter)
{
	if (!counter->users) {
		if ((uncore_uses_filters(&counter->request) && filters_clash(counter)) ||
		    !promise_slot(counter))
			return false;
		counter->box->wanted |= counter->bit;
	}
	counter->users++;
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
	counter->read_blindly = false;
	return counter;
}

/* Holds and uses a counter for @request, or returns NULL if the box has no room. */
__always_inline struct uncore_counter *uncore_counter_get(struct uncore_box *box,
							  const struct uncore_request *request)
{
	struct uncore_counter *counter = find_counter(box, request);

	if (!counter || !uncore_counter_use(counter))
		return NULL;
	counter->holders++;
	box->held |= counter->bit;
	return counter;
}

static __always_inline void stop_counters(struct uncore_box *box, u64 set, u64 now)
{
	struct uncore_counter *counter;
	u64 left;

	uncore_for_each_counter(box, set, left, counter) {
		uncore_counter_read(counter, now);
		uncore_counter_verify(counter, now);
		uncore_counter_stop(counter);
	}
	box->running &= ~set;
}

/* The event for which counters were to move may have gone again, so this starts afresh. */
static noinline void stop_movers(struct uncore_box *box, u64 now)
{
	struct uncore_counter *counter;
	u64 left;

	WARN_ON_ONCE(!rearrange(box, box->wanted));
	box->rearranged = false;
	uncore_for_each_counter(box, box->running, left, counter)
		if (counter->slot != counter->next_slot)
			stop_counters(box, counter->bit, now);
}

static inline void start_counters(struct uncore_box *box, u64 now)
{
	struct uncore_counter *counter;
	u64 left;

	if (unlikely(box->rearranged))
		stop_movers(box, now);
	if (!box->armed) {
		if (list_empty(&box->poll_node))
			uncore_poll_add(box, now);
		uncore_box_arm(box, now);
	}

	uncore_for_each_counter(box, box->wanted & ~box->running, left, counter) {
		if (uncore_uses_filters(&counter->request))
			uncore_box_set_filters(box);
		uncore_counter_start(counter, now);
	}
	box->running = box->wanted;
}

/* Makes the hardware run what is wanted. For a box where the two differ. */
__always_inline void uncore_box_apply(struct uncore_box *box, u64 now)
{
	stop_counters(box, box->running & ~box->wanted, now);

	if (box->wanted != box->running) {
		start_counters(box, now);
	} else if (!box->running) {
		uncore_box_rest(box);
		uncore_poll_remove(box);
	}
}
