// SPDX-License-Identifier: GPL-2.0-only
/* Adds readings to accumulators, and fails an accumulator whose reading cannot be true. */
#include <linux/math64.h>

#include "internal.h"

#define CLOCK_SLACK_NS	(40 * NSEC_PER_MSEC)

#define RATE_SHIFT	32
/* A rate is steady while the count is within an eighth, and a few counts, of the expected. */
#define STEADY_SHIFT	3
#define STEADY_COUNTS	4

static inline void add_reading(struct uncore_accumulator *accumulator, u64 raw, u64 delta, u64 now)
{
	accumulator->total += delta;
	accumulator->raw = raw;
	accumulator->read_at = now;
}

/*
 * A counter cannot get further than its top rate takes it. That leaves out one
 * that was cleared, since it seems to have gone nearly round.
 */
static inline bool add_if_possible(struct uncore_accumulator *accumulator, u64 raw, u64 now)
{
	const struct uncore_box *box = accumulator->box;
	u64 delta = (raw - accumulator->raw) & box->value_mask;

	if (delta >> box->rate_shift > now + CLOCK_SLACK_NS - accumulator->read_at)
		return false;
	add_reading(accumulator, raw, delta, now);
	return true;
}

/* A lower half of all ones is believed only from a second try. */
static __always_inline bool read_raw(struct uncore_accumulator *accumulator, bool again, u64 *raw)
{
	return !uncore_read_running(&accumulator->box->io, accumulator->registers.value,
				    accumulator->raw, raw) &&
	       (lower_32_bits(*raw) != U32_MAX || (again && *raw != U64_MAX));
}

noinline void uncore_accumulator_read_baseline(struct uncore_accumulator *accumulator)
{
	int tries;
	u64 raw;

	for (tries = 0; tries < UNCORE_READ_TRIES; tries++, accumulator->box->bad_reads++) {
		if (read_raw(accumulator, tries, &raw)) {
			accumulator->raw = raw;
			return;
		}
	}
	uncore_accumulator_fail(accumulator, (struct uncore_fault){
		.text = "a counter faults or reads all ones",
	});
}

static noinline void read_again(struct uncore_accumulator *accumulator, u64 now)
{
	int tries;
	u64 raw;

	for (tries = 1; tries < UNCORE_READ_TRIES; tries++) {
		accumulator->box->bad_reads++;
		if (read_raw(accumulator, true, &raw) && add_if_possible(accumulator, raw, now))
			return;
	}
	uncore_accumulator_fail(accumulator, (struct uncore_fault){
		.text = "a counter was cleared, faults or reads all ones",
	});
}

static inline void take_reading(struct uncore_accumulator *accumulator, bool valid, u64 raw,
				u64 now)
{
	if (unlikely((s64)(now - accumulator->read_at) >= accumulator->box->wrap_ns))
		uncore_accumulator_fail(accumulator, (struct uncore_fault){
			.text = "a counter went unread for long enough to wrap",
		});
	else if (unlikely(!valid || !add_if_possible(accumulator, raw, now)))
		read_again(accumulator, now);
}

__always_inline void uncore_accumulator_read(struct uncore_accumulator *accumulator, u64 now)
{
	bool valid;
	u64 raw;

	if (unlikely(accumulator->failed || accumulator->counter == UNCORE_NOWHERE))
		return;
	valid = read_raw(accumulator, false, &raw);
	take_reading(accumulator, valid, raw, now);
}

/* Returns true for the first reading after a start, which has no rate to be compared with. */
static noinline bool take_new_rate(struct uncore_accumulator *accumulator, bool valid, u64 raw,
				   u64 now)
{
	bool first = accumulator->read_at == accumulator->started_at;
	s64 elapsed = now - accumulator->read_at;
	u64 before = accumulator->total;

	take_reading(accumulator, valid, raw, now);
	/* Over less time the quotient could overflow, which faults. */
	if (elapsed > NSEC_PER_USEC)
		accumulator->rate = mul_u64_u64_div_u64(accumulator->total - before,
							BIT_ULL(RATE_SHIFT), elapsed);
	return first && !accumulator->failed;
}

/*
 * Reads a running accumulator, and returns whether it has kept its rate. One that
 * has cannot have been cleared or have wrapped unseen, so it needs no other check.
 */
__always_inline bool uncore_accumulator_read_steady(struct uncore_accumulator *accumulator, u64 now)
{
	u64 raw, delta, expected, tolerance;

	if (unlikely(accumulator->failed))
		return false;
	if (unlikely(!read_raw(accumulator, false, &raw)))
		return take_new_rate(accumulator, false, 0, now);

	delta = (raw - accumulator->raw) & accumulator->box->value_mask;
	expected = mul_u64_u64_shr(accumulator->rate, now - accumulator->read_at, RATE_SHIFT);
	tolerance = (expected >> STEADY_SHIFT) + STEADY_COUNTS;
	if (unlikely(delta - expected + tolerance > 2 * tolerance))
		return take_new_rate(accumulator, true, raw, now);

	add_reading(accumulator, raw, delta, now);
	return true;
}
