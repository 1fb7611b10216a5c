// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "stream.h"

#define MEASURED_READS	25
/* One clock is read before the events and one after them. */
#define NR_CLOCKS	2
/* A timer's samples may drift this many ticks from their numbers before they get others. */
#define MOST_DRIFT	0.75

/* A record of PERF_SAMPLE_TIME and PERF_SAMPLE_READ. */
struct sample_record {
	struct perf_event_header header;
	u64 time;
	struct totals totals;
};

/* A tick that has a sample. The ticks since the entry before have none, because of @gap. */
struct entry {
	s64 tick;
	u64 gap;
	u64 ns;		/* 0 if the gap covers this tick as well */
	u64 counts[];
};

s64 monotonic_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

void stream_init(struct stream *stream, const struct opening *opening)
{
	*stream = (struct stream){
		.opening = opening,
		.nr_events = opening->events->len,
		.nr_counts = opening->bookings->len,
	};
	stream->queue = g_array_new(false, false,
				    sizeof(struct entry) + stream->nr_counts * sizeof(u64));
}

void stream_clear(struct stream *stream)
{
	stream_close(stream);
	g_array_unref(stream->queue);
}

static size_t totals_size(const struct stream *stream)
{
	return offsetof(struct totals, values) + (stream->nr_events + NR_CLOCKS) * sizeof(u64);
}

size_t stream_record_size(const struct stream *stream)
{
	return offsetof(struct sample_record, totals) + totals_size(stream);
}

static bool open_next(struct stream *stream, struct perf_event_attr attr)
{
	int descriptor;

	/* The events of a group must agree on their clock. */
	attr.size = PERF_ATTR_SIZE_VER3;
	attr.use_clockid = true;
	attr.clockid = CLOCK_MONOTONIC;
	descriptor = syscall(SYS_perf_event_open, &attr, -1, stream->opening->cpu.number,
			     stream->nr_open ? stream->descriptors[0] : -1, PERF_FLAG_FD_CLOEXEC);
	if (descriptor >= 0)
		stream->descriptors[stream->nr_open++] = descriptor;
	return descriptor >= 0;
}

int stream_open(struct stream *stream, s64 interval)
{
	bool opened = stream->nr_events + NR_CLOCKS <= OPENING_LIMIT;
	int error;

	errno = E2BIG;
	opened = opened && open_next(stream, (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = interval,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = true,
		.pinned = true,
	});
	for (size_t i = 0; opened && i < stream->nr_events; i++)
		opened = open_next(stream, opening_attr(stream->opening, i));
	opened = opened && open_next(stream, (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
	});
	if (opened)
		return 0;
	error = errno;
	stream_close(stream);
	return error;
}

int stream_map(struct stream *stream, size_t ring_size)
{
	size_t page = getpagesize();

	/* A user without privileges may lock only so much memory. */
	for (size_t pages = 1UL << g_bit_storage((ring_size - 1) / page); pages; pages /= 2) {
		void *ring = mmap(NULL, (1 + pages) * page, PROT_READ | PROT_WRITE, MAP_SHARED,
				  stream->descriptors[0], 0);

		if (ring == MAP_FAILED)
			continue;
		stream->ring = ring;
		stream->ring_size = pages * page;
		return 0;
	}
	return errno;
}

void stream_close(struct stream *stream)
{
	if (stream->ring)
		munmap(stream->ring, getpagesize() + stream->ring_size);
	stream->ring = NULL;
	stream_stop(stream);
	while (stream->nr_open)
		close(stream->descriptors[--stream->nr_open]);
}

static bool read_totals(const struct stream *stream, size_t index, struct totals *totals)
{
	ssize_t size = totals_size(stream);

	return read(stream->descriptors[index], totals, size) == size;
}

/*
 * The leader shows that the group has lost its counters. A fault shows at once
 * only in the events themselves, and a read of any of them gives the whole group.
 */
static bool is_counting(const struct stream *stream, struct totals *totals)
{
	return read_totals(stream, 0, totals) && read_totals(stream, 1, totals);
}

/*
 * A read does the work of a sample, and its system call and interrupt stand in for the
 * timer's. Trying the real interval instead could take the whole CPU from its tasks.
 */
bool stream_measure(struct stream *stream)
{
	struct totals totals;

	stream->cost = INT64_MAX;
	ioctl(stream->descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < MEASURED_READS; i++) {
		s64 start = monotonic_ns(), taken;

		if (!read_totals(stream, 0, &totals))
			return false;
		taken = monotonic_ns() - start;
		stream->cost = MIN(stream->cost, taken);
	}
	return is_counting(stream, &totals);
}

bool stream_start(struct stream *stream, const struct ticks *ticks)
{
	ioctl(stream->descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
	stream->checked = 0;
	stream->throttled = false;
	/* The boxes were programmed after the timer had started, so counting starts from here. */
	if (!read_totals(stream, 0, &stream->last))
		return false;
	stream->last_tick = llround((double)(monotonic_ns() - ticks->origin) / ticks->interval);
	return true;
}

void stream_stop(struct stream *stream)
{
	if (stream->nr_open)
		ioctl(stream->descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
}

static struct entry *entry_at(const struct stream *stream, size_t index)
{
	if (index >= stream->queue->len)
		return NULL;
	return (void *)(stream->queue->data + index * g_array_get_element_size(stream->queue));
}

/*
 * Returns the time between two readings of the events, or 0 if either was held up, as by
 * firmware, so that its time is not known. A reading may well take a few times its usual
 * cost, since the driver verifies its registers when a rate changes.
 */
static s64 length_of(const struct stream *stream, const struct totals *now, s64 interval)
{
	size_t clock = 1 + stream->nr_events;
	s64 between_starts = now->enabled - stream->last.enabled;
	s64 between_ends = now->values[clock] - stream->last.values[clock];

	if (llabs(between_ends - between_starts) > 3 * stream->cost + interval / 50)
		return 0;
	return (between_starts + between_ends) / 2;
}

static void take_sample(struct stream *stream, const struct sample_record *record,
			const struct ticks *ticks)
{
	const struct totals *now = &record->totals;
	s64 ns = now->enabled - stream->last.enabled;
	s64 steps = (ns + ticks->interval / 2) / ticks->interval, tick = stream->last_tick + steps;
	double exact = (double)((s64)record->time - ticks->origin) / ticks->interval;
	enum gap gap = stream->noted;
	const struct booking *booking;
	struct entry *entry;
	u64 *count;

	if (fabs(exact - tick) > MOST_DRIFT)
		tick = llround(exact);
	/* A sample that follows a late one closely is too short for a rate, and joins the next. */
	if (steps <= 0 || tick <= stream->last_tick)
		return;

	g_array_set_size(stream->queue, stream->queue->len + 1);
	entry = entry_at(stream, stream->queue->len - 1);
	*entry = (struct entry){ .tick = tick, .gap = gap ?: GAP_LATE };
	if (!gap && steps == 1)
		entry->ns = length_of(stream, now, ticks->interval);
	count = entry->counts;
	for_each_in(booking, stream->opening->bookings)
		*count++ = now->values[1 + booking->event] -
			   stream->last.values[1 + booking->event];
	memcpy(&stream->last, now, totals_size(stream));
	stream->last_tick = tick;
	stream->noted = GAP_NONE;
}

static void copy_from_ring(const struct stream *stream, u64 position, void *to, size_t size)
{
	const char *data = (char *)stream->ring + getpagesize();
	size_t offset = position & (stream->ring_size - 1);
	size_t first = MIN(size, stream->ring_size - offset);

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

static void drain(struct stream *stream, const struct ticks *ticks)
{
	u64 head = __atomic_load_n(&stream->ring->data_head, __ATOMIC_ACQUIRE);
	u64 tail = stream->ring->data_tail;
	struct sample_record record;

	for (; tail < head; tail += record.header.size) {
		copy_from_ring(stream, tail, &record, sizeof(record.header));
		if (record.header.type == PERF_RECORD_LOST) {
			stream->throttled = false;
			stream->noted = GAP_LOST;
		} else if (record.header.type == PERF_RECORD_THROTTLE) {
			/* The sample that met the limit is still to come, and is good. */
			stream->throttled = true;
		} else if (record.header.type == PERF_RECORD_UNTHROTTLE) {
			stream->throttled = false;
			stream->noted = stream->noted ?: GAP_THROTTLED;
		} else if (record.header.type == PERF_RECORD_SAMPLE &&
			   record.header.size == stream_record_size(stream)) {
			copy_from_ring(stream, tail, &record, record.header.size);
			take_sample(stream, &record, ticks);
		}
	}
	__atomic_store_n(&stream->ring->data_tail, tail, __ATOMIC_RELEASE);
}

void stream_collect(struct stream *stream, const struct ticks *ticks)
{
	struct totals totals;

	g_array_remove_range(stream->queue, 0, stream->nr_taken);
	stream->nr_taken = 0;
	if (!stream->ring)
		return;
	/*
	 * Samples do not show a failure: they repeat the last count until the driver
	 * stops them. The time stands still for a group whose CPU has gone offline.
	 */
	if (!is_counting(stream, &totals) || totals.enabled == stream->checked) {
		g_array_set_size(stream->queue, 0);
		stream->noted = GAP_FAILED;
		stream_close(stream);
		return;
	}
	stream->checked = totals.enabled;
	drain(stream, ticks);
	/* An idle CPU may have no tick for seconds. Setting the period lets the timer go on too. */
	if (stream->throttled)
		ioctl(stream->descriptors[0], PERF_EVENT_IOC_PERIOD, &ticks->interval);
}

void stream_take(struct stream *stream, s64 tick, u64 *words)
{
	const struct entry *entry;

	while ((entry = entry_at(stream, stream->nr_taken)) && entry->tick < tick)
		stream->nr_taken++;
	if (entry && entry->tick == tick && entry->ns) {
		words[0] = entry->ns;
		memcpy(words + 1, entry->counts, stream->nr_counts * sizeof(u64));
	} else {
		words[0] = entry ? entry->gap :
			   stream->noted ?: stream->throttled ? GAP_THROTTLED : GAP_LATE;
		memset(words + 1, 0, stream->nr_counts * sizeof(u64));
	}
}
