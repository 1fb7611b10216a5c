// SPDX-License-Identifier: GPL-2.0-only
/* Turns readings into totals, and gives up on those that cannot be true. Under the die's lock. */
#include "counters.h"

#define CLOCK_SLACK_NS	(40 * NSEC_PER_MSEC)

/*
 * A counter cannot get further than its top rate takes it. That leaves out one
 * that was cleared, since it seems to have gone nearly round.
 */
static inline bool advance(struct uncore_counter *counter, u64 raw, u64 now)
{
	struct uncore_box *box = counter->box;
	u64 delta = (raw - counter->raw) & box->value_mask;

	if (delta >> box->rate_shift > now + CLOCK_SLACK_NS - counter->read_at)
		return false;
	counter->total += delta;
	counter->raw = raw;
	counter->read_at = now;
	return true;
}

/* A lower half of all ones is believed only from a second try. */
static inline bool read_raw(struct uncore_counter *counter, bool again, u64 *raw)
{
	const struct uncore_io *io = &counter->box->io;

	return !uncore_read_running(io, counter->registers.value, counter->raw, raw) &&
	       (lower_32_bits(*raw) != U32_MAX || (again && *raw != U64_MAX));
}

noinline void uncore_counter_read_baseline(struct uncore_counter *counter)
{
	int tries;
	u64 raw;

	for (tries = 0; tries < UNCORE_READ_TRIES; tries++, counter->box->bad_reads++) {
		if (read_raw(counter, tries, &raw)) {
			counter->raw = raw;
			return;
		}
	}
	uncore_counter_fail(counter, "a counter faults or reads all ones");
}

static noinline void read_again(struct uncore_counter *counter, u64 now)
{
	int tries;
	u64 raw;

	for (tries = 1; tries < UNCORE_READ_TRIES; tries++) {
		counter->box->bad_reads++;
		if (read_raw(counter, true, &raw) && advance(counter, raw, now))
			return;
	}
	uncore_counter_fail(counter, "a counter was cleared, faults or reads all ones");
}

__always_inline void uncore_counter_read(struct uncore_counter *counter, u64 now)
{
	u64 raw;

	if (unlikely(counter->failed || counter->slot == UNCORE_NOWHERE))
		return;

	if (unlikely((s64)(now - counter->read_at) >= counter->box->wrap_ns))
		uncore_counter_fail(counter, "a counter went unread for long enough to wrap");
	else if (unlikely(!read_raw(counter, false, &raw) || !advance(counter, raw, now)))
		read_again(counter, now);
}
