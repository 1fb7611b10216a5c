/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples a session's openings from the kernel's timers, and lines their samples up. */
#ifndef UNCORECTL_SAMPLER_H
#define UNCORECTL_SAMPLER_H

#include "session.h"
#include "stream.h"

/* sampler_collect() is to be called about this often. */
#define SAMPLER_COLLECT_SECONDS	0.1

struct sampler {
	struct session *session;
	GArray *streams;
	struct ticks ticks;
	u64 *words;		/* For each stream, they are what stream_take() gives. */
	size_t nr_words;
	enum gap worst;		/* the highest number among the gaps of @words */
	s64 cost;		/* of a sample, on the CPU that has most to read */
	s64 next_tick;
	s64 last_tick;		/* that sampler_next() may give */
	s64 collected;		/* the time of the last collection */
	s64 retried;
};

/* @session has been made and not started. @interval is in nanoseconds. */
void sampler_init(struct sampler *sampler, struct session *session, s64 interval);
/* Returns NULL once the first sample has begun, or why there can be none, to be freed. */
char *sampler_start(struct sampler *sampler);
/* Returns the time of the monotonic clock at which @tick ends. */
s64 sampler_time_of(const struct sampler *sampler, s64 tick);
void sampler_collect(struct sampler *sampler);
/* Lets the interval at hand end, unless that is far off. Then it stops, and collects the rest. */
void sampler_finish(struct sampler *sampler);
/* Fills the words with the next sample that has been collected, if there is one. */
bool sampler_next(struct sampler *sampler);
void sampler_clear(struct sampler *sampler);

#endif
