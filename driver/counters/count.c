// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds up the accumulators of a count, and decides what a read has to verify.
 * Reading each control back would double the accesses, so a read looks for the
 * signs that other tools leave:
 *
 *  - A tool that clears a counter fails the reading itself.
 *  - A tool rewrites or freezes all boxes of a type, so one box shows it.
 *  - A change to a single box matters if it changes what the counter counts.
 */
#include "internal.h"

#define ROUND_NS	(2 * NSEC_PER_MSEC)
/* A look for a freeze counts if it fell into this part of the time since the last read. */
#define LATE_PART	32

static inline void join_round(struct uncore_count *count, u64 now)
{
	struct uncore_round *round = &count->peers->round;

	if (count->round == round->number || now - round->began_at > ROUND_NS) {
		round->number++;
		round->began_at = now;
		round->unfrozen = false;
		round->verified = 0;
		round->explained = 0;
	}
	count->round = round->number;
}

/* When traffic changes, it does so on many boxes alike, and one of them explains the rest. */
static noinline void explain_new_rate(struct uncore_accumulator *accumulator, u64 now)
{
	struct uncore_round *round = &accumulator->pmon->peers->round;
	u64 *known;

	if (accumulator->failed)
		return;
	known = &round->rates[accumulator->counter];
	if (round->explained & accumulator->counter_bit &&
	    abs((s64)(accumulator->rate - *known)) <= *known / 8)
		return;

	uncore_accumulator_verify(accumulator);
	uncore_verify_unfrozen(accumulator->pmon, now, 1);
	if (accumulator->failed)
		return;
	*known = accumulator->rate;
	round->explained |= accumulator->counter_bit;
	round->verified |= accumulator->counter_bit;
	round->unfrozen = true;
}

/* Verifies each of the hardware counters in @counters on one box, and another box next time. */
static noinline void verify_in_rotation(struct uncore_count *count, u32 counters, u64 now)
{
	struct uncore_round *round = &count->peers->round;
	unsigned int nr = count->nr_accumulators, i = (unsigned int)round->number % nr;

	if (!round->unfrozen &&
	    now - count->peers->unfrozen_at > (now - count->read_at) / LATE_PART)
		uncore_verify_unfrozen(count->accumulators[i]->pmon, now, 1);
	round->unfrozen = true;

	for (; counters & ~round->verified; i = (i + 1) % nr) {
		struct uncore_accumulator *accumulator = count->accumulators[i];

		if (accumulator->counter_bit & ~round->verified)
			uncore_accumulator_verify_event(accumulator);
		round->verified |= accumulator->counter_bit;
	}
}

static noinline void verify_untrusted(struct uncore_count *count, u64 now)
{
	struct uncore_peers *peers = count->peers;
	u64 soonest = UNCORE_NEVER;
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_pmon(count, i, pmon) {
		if (now > pmon->trusted_until)
			uncore_pmon_verify(pmon, now);
		soonest = min(soonest, pmon->trusted_until);
	}
	if (count->nr_pmons == peers->nr_pmons && !peers->counting->faulted)
		peers->trusted_until = soonest;
}

static __always_inline void verify_all(struct uncore_count *count, u64 now)
{
	unsigned int i;

	for (i = 0; i < count->nr_accumulators; i++) {
		struct uncore_accumulator *accumulator = count->accumulators[i];

		if (accumulator->counter == UNCORE_NOWHERE)
			continue;
		uncore_accumulator_verify(accumulator);
		uncore_verify_unfrozen(accumulator->pmon, now, UNCORE_MOMENT_NS);
	}
}

static bool has_failed(const struct uncore_count *count)
{
	unsigned int i;

	for (i = 0; i < count->nr_accumulators; i++)
		if (count->accumulators[i]->failed)
			return true;
	return false;
}

static inline bool advance(struct uncore_count *count, u64 sum, u64 *increase)
{
	if (unlikely(count->peers->counting->faulted) && has_failed(count))
		return false;
	*increase = sum - count->baseline;
	count->baseline = sum;
	return true;
}

static inline u64 add_up(const struct uncore_count *count)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < count->nr_summed; i++)
		sum += count->accumulators[i]->total;
	return sum;
}

/* This comes after uncore_count_want_reading() and uncore_apply(). */
void uncore_count_begin(struct uncore_count *count, u64 now)
{
	count->baseline = add_up(count);
	count->read_at = now;
	count->begun = true;
	if (count->untimed)
		uncore_poll_untimed(count->peers, now);
}

bool uncore_count_sample(struct uncore_count *count, u64 now, u64 *increase)
{
	struct uncore_accumulator **next = count->accumulators, **end = next + count->nr_summed;
	struct uncore_peers *peers = count->peers;
	u32 counters = 0;
	u64 sum = 0;

	join_round(count, now);
	for (; next < end; next++) {
		struct uncore_accumulator *accumulator = *next;

		if (unlikely(!uncore_accumulator_read_steady(accumulator, now)))
			explain_new_rate(accumulator, now);
		sum += accumulator->total;
		counters |= accumulator->counter_bit;
	}
	/* What is held and not added up is the event on counter 0. */
	if (count->nr_accumulators > count->nr_summed)
		counters |= BIT(0);

	if (unlikely(count->verifies_each_read))
		verify_all(count, now);
	else if (counters & ~peers->round.verified)
		verify_in_rotation(count, counters, now);
	if (unlikely(now > peers->trusted_until) && !count->verifies_each_read)
		verify_untrusted(count, now);

	if (!count->read_can_fail)
		uncore_poll_expect_read(peers, now, now - count->read_at);
	count->read_at = now;
	return advance(count, sum, increase);
}

/* As uncore_count_begin(). The accumulators that stopped have been verified already. */
bool uncore_count_end(struct uncore_count *count, u64 now, u64 *increase)
{
	verify_all(count, now);
	return advance(count, add_up(count), increase);
}
