// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which accumulators a box should run, and on which hardware counters. The perf
 * core removes and adds all of a PMU's events to change one, so this is kept
 * apart from the hardware, and only the difference is written in the end.
 */
#include "internal.h"

/* While events are multiplexed, the box has other stops to come. */
#define MULTIPLEXED_FREEZE_AGE_NS	(20 * NSEC_PER_MSEC)

/* Finds next counters for all of @set, moving the fewest. Without any, nothing changes. */
static noinline bool rearrange(struct uncore_pmon *pmon, u64 set)
{
	struct uncore_claim claims[UNCORE_COUNTERS], *claim = claims;
	struct uncore_accumulator *accumulator;
	u64 left;

	uncore_for_each_accumulator(pmon, set, left, accumulator) {
		if (claim == claims + ARRAY_SIZE(claims))
			return false;
		claim->allowed = accumulator->request.counters & pmon->box->counter_mask;
		claim++->running_on = accumulator->counter;
	}
	if (!uncore_assign(claims, claim - claims))
		return false;

	claim = claims;
	pmon->promised = 0;
	uncore_for_each_accumulator(pmon, set, left, accumulator) {
		accumulator->next_counter = claim++->assigned;
		pmon->promised |= BIT(accumulator->next_counter);
	}
	pmon->rearranged = true;
	return true;
}

static noinline bool filters_clash(struct uncore_accumulator *accumulator)
{
	struct uncore_accumulator *other;
	u64 left;

	uncore_for_each_accumulator(accumulator->pmon, accumulator->pmon->wanted, left, other)
		if (uncore_filter_clash(&accumulator->request, &other->request, 0) ||
		    uncore_filter_clash(&accumulator->request, &other->request, 1))
			return true;
	return false;
}

/* Nearly always an accumulator can stay where it runs, or a new one finds a counter vacant. */
static inline bool promise_counter(struct uncore_accumulator *accumulator)
{
	struct uncore_pmon *pmon = accumulator->pmon;
	u32 all = accumulator->box->counter_mask, vacant = all & ~pmon->promised;

	vacant &= accumulator->counter == UNCORE_NOWHERE ? accumulator->request.counters :
							    accumulator->counter_bit;
	if (!vacant)
		return pmon->promised != all && rearrange(pmon, pmon->wanted | accumulator->bit);

	accumulator->next_counter = __ffs(vacant);
	pmon->promised |= vacant & -vacant;
	return true;
}

/* Boxes are applied in the order of their sum, so each counts equally long between two stops. */
static inline void note_change(struct uncore_pmon *pmon)
{
	struct uncore_counting *counting;

	if (pmon->changed)
		return;
	counting = pmon->peers->counting;
	pmon->changed = true;
	pmon->next_changed = NULL;
	*counting->changed_tail = pmon;
	counting->changed_tail = &pmon->next_changed;
}

static __always_inline bool use(struct uncore_accumulator *accumulator, enum uncore_rank rank)
{
	if (!accumulator->users) {
		if ((uncore_uses_filters(&accumulator->request) && filters_clash(accumulator)) ||
		    !promise_counter(accumulator))
			return false;
		accumulator->pmon->wanted |= accumulator->bit;
		note_change(accumulator->pmon);
	}
	accumulator->users++;
	accumulator->users_of[rank]++;
	return true;
}

static __always_inline void unuse_first(struct uncore_count *count, unsigned int nr)
{
	unsigned int i;

	for (i = 0; i < nr; i++) {
		struct uncore_accumulator *accumulator = count->accumulators[i];

		accumulator->users_of[count->rank]--;
		if (--accumulator->users)
			continue;
		accumulator->pmon->wanted &= ~accumulator->bit;
		accumulator->pmon->promised &= ~BIT(accumulator->next_counter);
		note_change(accumulator->pmon);
	}
}

static __always_inline void put_first(struct uncore_count *count, unsigned int nr)
{
	while (nr--) {
		struct uncore_accumulator *accumulator = count->accumulators[nr];

		if (!--accumulator->holders)
			accumulator->pmon->held &= ~accumulator->bit;
	}
}

static inline struct uncore_accumulator *find_accumulator(struct uncore_pmon *pmon,
							  const struct uncore_request *request)
{
	u64 vacant = ~(pmon->held | pmon->running), left;
	struct uncore_accumulator *accumulator;

	uncore_for_each_accumulator(pmon, pmon->held, left, accumulator)
		if (uncore_requests_equal(&accumulator->request, request) && !accumulator->failed)
			return accumulator;

	if (!vacant || __ffs64(vacant) >= pmon->nr_accumulators)
		return NULL;
	accumulator = &pmon->accumulators[__ffs64(vacant)];
	accumulator->request = *request;
	accumulator->failed = false;
	return accumulator;
}

static bool get_and_use(struct uncore_count *count)
{
	const struct uncore_request *request = count->encoding.requests;
	unsigned int i, nr = 0;

	for (; nr < count->nr_accumulators; request++) {
		for (i = 0; i < count->nr_pmons; i++, nr++) {
			struct uncore_accumulator *accumulator =
				find_accumulator(count->pmons[i], request);

			if (!accumulator || !use(accumulator, count->rank)) {
				unuse_first(count, nr);
				put_first(count, nr);
				return false;
			}
			accumulator->holders++;
			accumulator->pmon->held |= accumulator->bit;
			count->accumulators[nr] = accumulator;
		}
	}
	return true;
}

static bool use_again(struct uncore_count *count)
{
	unsigned int nr;

	for (nr = 0; nr < count->nr_accumulators; nr++) {
		if (!use(count->accumulators[nr], count->rank)) {
			unuse_first(count, nr);
			return false;
		}
	}
	return true;
}

/* Asks for the count to run on all of its boxes. This decides the fit: applying cannot fail. */
bool uncore_count_use(struct uncore_count *count)
{
	if (!(count->holds ? use_again(count) : get_and_use(count)))
		return false;
	count->holds = true;
	count->uses = true;
	count->peers->users_of[count->rank]++;
	return true;
}

/* The count keeps its accumulators, so that it can use them again or take their last totals. */
void uncore_count_unuse(struct uncore_count *count)
{
	unuse_first(count, count->nr_accumulators);
	count->uses = false;
	count->peers->users_of[count->rank]--;
}

void uncore_count_put(struct uncore_count *count)
{
	put_first(count, count->nr_accumulators);
	count->peers->nr_untimed -= count->begun && count->untimed;
	count->holds = false;
	count->begun = false;
}

/*
 * For a count that is about to begin or end. Its accumulators that run on for others are read
 * when their box is applied, which is when the rest start and stop. A reading before or after all
 * boxes would add to each period of multiplexing, or take from it, the time that applying takes.
 */
void uncore_count_want_reading(struct uncore_count *count)
{
	unsigned int i;

	for (i = 0; i < count->nr_summed; i++) {
		struct uncore_accumulator *accumulator = count->accumulators[i];

		if (accumulator->counter == UNCORE_NOWHERE || !accumulator->users)
			continue;
		accumulator->pmon->to_read |= accumulator->bit;
		note_change(accumulator->pmon);
	}
}

static noinline void read_shared(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	uncore_for_each_accumulator(pmon, pmon->to_read, left, accumulator)
		uncore_accumulator_read(accumulator, now);
	pmon->to_read = 0;
}

static __always_inline void stop_accumulators(struct uncore_pmon *pmon, u64 set, u64 now)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	uncore_for_each_accumulator(pmon, set, left, accumulator) {
		uncore_accumulator_read(accumulator, now);
		uncore_accumulator_verify(accumulator);
		uncore_accumulator_stop(accumulator);
	}
	pmon->running &= ~set;
}

/* The event for which accumulators were to move may have gone again, so this starts afresh. */
static noinline void stop_movers(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	WARN_ON_ONCE(!rearrange(pmon, pmon->wanted));
	pmon->rearranged = false;
	uncore_for_each_accumulator(pmon, pmon->running, left, accumulator)
		if (accumulator->counter != accumulator->next_counter)
			stop_accumulators(pmon, accumulator->bit, now);
}

static inline void start_accumulators(struct uncore_pmon *pmon, u64 now)
{
	struct uncore_accumulator *accumulator;
	u64 left;

	if (unlikely(pmon->rearranged))
		stop_movers(pmon, now);
	if (!pmon->armed)
		uncore_pmon_arm(pmon, now);

	uncore_for_each_accumulator(pmon, pmon->wanted & ~pmon->running, left, accumulator) {
		if (uncore_uses_filters(&accumulator->request))
			uncore_pmon_set_filters(pmon);
		uncore_accumulator_start(accumulator, now);
		/* A start from the origin is due no sooner than the first one was. */
		if (!pmon->running || accumulator->raw != pmon->box->origin)
			uncore_poll_watch_wrap(accumulator);
	}
	pmon->running = pmon->wanted;
}

static inline void apply(struct uncore_pmon *pmon, u64 now)
{
	u64 stopping = pmon->running & ~pmon->wanted, starting = pmon->wanted & ~pmon->running;
	struct uncore_peers *peers = pmon->peers;

	if (stopping) {
		stop_accumulators(pmon, stopping, now);
		uncore_verify_unfrozen(pmon, now,
				       starting ? MULTIPLEXED_FREEZE_AGE_NS : UNCORE_MOMENT_NS);
	} else if (!pmon->running) {
		pmon->trusted_until = now + UNCORE_TRUST_NS;
		if (!peers->nr_running++)
			uncore_poll_begin(peers, now);
	}

	if (starting) {
		start_accumulators(pmon, now);
	} else if (!pmon->running) {
		uncore_pmon_rest(pmon);
		if (!--peers->nr_running)
			uncore_poll_end(peers);
	}
}

/*
 * Makes the hardware run what is wanted. The perf core ends one period of
 * multiplexing and begins the next at the same instant, so each box stops and
 * starts its counters in one go. With all boxes stopped first, a sum would miss
 * a part of every period that its running time includes.
 */
void uncore_apply(struct uncore_counting *counting, u64 now)
{
	struct uncore_pmon *pmon;

	for (pmon = counting->changed; pmon; pmon = pmon->next_changed) {
		pmon->changed = false;
		if (pmon->to_read)
			read_shared(pmon, now);
		if (pmon->wanted != pmon->running)
			apply(pmon, now);
	}
	counting->changed = NULL;
	counting->changed_tail = &counting->changed;
}
