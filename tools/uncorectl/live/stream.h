/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream is an opening under a cpu-clock leader. The leader's timer reads the
 * events into a ring buffer, so that a sample needs no system call.
 *
 * The group is pinned. Multiplexing would leave holes many samples long, and
 * the timer would run on for a moment over events that have lost their counters.
 */
#ifndef UNCORECTL_STREAM_H
#define UNCORECTL_STREAM_H

#include "metrics/gap.h"
#include "opening.h"

/* Tick N ends at @origin + N * @interval. Times are nanoseconds of the monotonic clock. */
struct ticks {
	s64 origin;
	s64 interval;
};

struct stream {
	const struct opening *opening;
	size_t nr_events;
	size_t nr_counts;			/* one for each of the opening's bookings */
	int descriptors[OPENING_LIMIT];		/* the leader, the events, and a second clock */
	size_t nr_open;
	s64 cost;				/* as stream_measure() found it */
	struct perf_event_mmap_page *ring;
	size_t ring_size;			/* of its data */

	struct totals last;	/* at the end of @last_tick; the leader's count comes first */
	s64 last_tick;
	enum gap noted;		/* what the kernel has reported since then */
	bool throttled;		/* The kernel holds the timer back until its next tick. */
	u64 checked;		/* the time enabled, at the last collection */
	GArray *queue;		/* entries, of which @nr_taken are done with */
	size_t nr_taken;
};

s64 monotonic_ns(void);

void stream_init(struct stream *stream, const struct opening *opening);
void stream_clear(struct stream *stream);

/* These return 0 or an error number. The ring buffer may get less than @ring_size. */
int stream_open(struct stream *stream, s64 interval);
int stream_map(struct stream *stream, size_t ring_size);
void stream_close(struct stream *stream);

/* Starts the events and sets the cost of reading them. Returns false if they do not count. */
bool stream_measure(struct stream *stream);
size_t stream_record_size(const struct stream *stream);

/* Returns false if the events do not count. */
bool stream_start(struct stream *stream, const struct ticks *ticks);
void stream_stop(struct stream *stream);
/* Empties the ring buffer. If the count has failed, it drops what is queued and closes. */
void stream_collect(struct stream *stream, const struct ticks *ticks);
/* Gives the nanoseconds of @tick and then the counts, or else a gap and zeroes. Ticks ascend. */
void stream_take(struct stream *stream, s64 tick, u64 *words);

#endif
