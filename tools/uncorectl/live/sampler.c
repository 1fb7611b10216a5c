// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>

#include "sampler.h"

#define SECOND_NS		1000000000LL
/* Sampling may take one part in this many of a CPU's time. */
#define CPU_SHARE_DIVISOR	4
/* A ring buffer outlasts a pause of the recorder this long, within a limit for them all. */
#define RING_SECONDS		1.5
#define RINGS_LIMIT		(64 << 20)
/* At intervals up to this, timers are started in step with each other. */
#define SHORT_INTERVAL_NS	1000000
/* The longest wait for the last interval to end, and then for its timers. */
#define LAST_WAIT_NS		SECOND_NS
#define TIMER_WAIT_NS		20000000
#define SAMPLE_RATE_LIMIT	"/proc/sys/kernel/perf_event_max_sample_rate"

/* The die has no such box, so there is nothing to sample, and the counts are zero. */
#define for_each_real_stream(stream, sampler) \
	for_each_in(stream, (sampler)->streams) \
		if (!stream->opening->vacant)

void sampler_init(struct sampler *sampler, struct session *session, s64 interval)
{
	const struct opening *opening;

	*sampler = (struct sampler){ .session = session, .ticks.interval = interval };
	sampler->streams = g_array_new(false, true, sizeof(struct stream));
	for_each_item(opening, session->openings) {
		stream_init(add_to(sampler->streams, struct stream), opening);
		sampler->nr_words += 1 + opening->bookings->len;
	}
	sampler->words = g_new(u64, sampler->nr_words);
}

void sampler_clear(struct sampler *sampler)
{
	struct stream *stream;

	for_each_in(stream, sampler->streams)
		stream_clear(stream);
	g_array_unref(sampler->streams);
	g_free(sampler->words);
}

static char *explain_refusal(const struct stream *stream, int error)
{
	if (error == EACCES || error == EPERM)
		return g_strdup(SESSION_NOT_ALLOWED);
	return g_strdup_printf("%s on socket %d: %s; uncorectl status may say why",
			       stream->opening->box->name, stream->opening->cpu.socket,
			       strerror(error));
}

static char *explain_no_counters(const struct stream *stream)
{
	return g_strdup_printf("%s on socket %d has too few counters free, and record does not multiplex: give fewer metrics, or see uncorectl status",
			       stream->opening->box->name, stream->opening->cpu.socket);
}

static char *measure(struct stream *stream)
{
	int error = stream_open(stream, SECOND_NS);
	bool counts;

	if (error)
		return explain_refusal(stream, error);
	counts = stream_measure(stream);
	stream_close(stream);
	return counts ? NULL : explain_no_counters(stream);
}

static char *check_cost(struct sampler *sampler)
{
	g_autoptr(GHashTable) costs = g_hash_table_new(NULL, NULL);
	long rate_limit = read_number(0, SAMPLE_RATE_LIMIT);
	s64 interval = sampler->ticks.interval;
	struct stream *stream;
	int busiest = 0;

	if (rate_limit > 0 && rate_limit <= SECOND_NS / interval)
		return g_strdup_printf("the kernel allows fewer than %ld samples a second: give a longer -I, or raise sysctl kernel.perf_event_max_sample_rate",
				       rate_limit);
	for_each_real_stream(stream, sampler) {
		void *cpu = GINT_TO_POINTER(stream->opening->cpu.number);
		char *error = measure(stream);
		s64 cost = stream->cost;

		if (error)
			return error;
		cost += GPOINTER_TO_SIZE(g_hash_table_lookup(costs, cpu));
		g_hash_table_insert(costs, cpu, GSIZE_TO_POINTER(cost));
		if (cost > sampler->cost)
			busiest = stream->opening->cpu.number;
		sampler->cost = MAX(sampler->cost, cost);
	}
	if (sampler->cost * CPU_SHARE_DIVISOR <= interval)
		return NULL;
	/* The advice leaves a tenth to spare, since the next measurement will differ a little. */
	return g_strdup_printf("a sample takes %.1f us on CPU %d, which is more than a quarter of the interval: give -I %.0fus or more, or fewer metrics",
			       sampler->cost / 1e3, busiest,
			       10 * ceil(1.1 * sampler->cost * CPU_SHARE_DIVISOR / 1e4));
}

static int open_stream(const struct sampler *sampler, struct stream *stream)
{
	double records = RING_SECONDS * SECOND_NS / sampler->ticks.interval;
	double size = ceil(records) * stream_record_size(stream);
	int error = stream_open(stream, sampler->ticks.interval) ?:
		    stream_map(stream, MIN(size, RINGS_LIMIT / sampler->streams->len));

	if (error)
		stream_close(stream);
	return error;
}

static double ticks_at(const struct sampler *sampler, s64 time)
{
	return (double)(time - sampler->ticks.origin) / sampler->ticks.interval;
}

s64 sampler_time_of(const struct sampler *sampler, s64 tick)
{
	return sampler->ticks.origin + tick * sampler->ticks.interval;
}

static void sleep_until(s64 time)
{
	s64 left = time - monotonic_ns();

	if (left > 0)
		g_usleep(left / 1000);
}

static bool start_stream(const struct sampler *sampler, struct stream *stream)
{
	double next = ceil(ticks_at(sampler, monotonic_ns()));

	while (sampler->ticks.interval <= SHORT_INTERVAL_NS &&
	       ticks_at(sampler, monotonic_ns()) < next)
		;
	return stream_start(stream, &sampler->ticks);
}

char *sampler_start(struct sampler *sampler)
{
	char *refusal = check_cost(sampler);
	struct stream *stream;
	double started;

	if (refusal)
		return refusal;
	for_each_real_stream(stream, sampler) {
		int error = open_stream(sampler, stream);

		if (error)
			return explain_refusal(stream, error);
	}
	sampler->ticks.origin = monotonic_ns();
	for_each_real_stream(stream, sampler)
		if (!start_stream(sampler, stream))
			return explain_no_counters(stream);

	/* The first sample is the first for which every timer is sure to have been running. */
	sampler->collected = monotonic_ns();
	started = ticks_at(sampler, sampler->collected);
	sampler->next_tick = started < 0.25 ? 1 : ceil(started) + 2;
	sleep_until(sampler_time_of(sampler, sampler->next_tick - 1));
	return NULL;
}

/* The kernel never revives a failed event, but a new one may work, perhaps on another CPU. */
static void reopen_failed(struct sampler *sampler)
{
	struct stream *stream;

	if (sampler->collected - sampler->retried < SECOND_NS)
		return;
	for_each_real_stream(stream, sampler) {
		if (stream->ring)
			continue;
		sampler->retried = sampler->collected;
		if (topology_update(&sampler->session->topology))
			layout_openings(sampler->session);
		if (!open_stream(sampler, stream) && !start_stream(sampler, stream))
			stream_close(stream);
	}
}

static void collect(struct sampler *sampler)
{
	struct stream *stream;

	sampler->collected = monotonic_ns();
	for_each_real_stream(stream, sampler)
		stream_collect(stream, &sampler->ticks);
}

/*
 * Samples are held back for one collection. By then the kernel has said
 * whether it lost the samples after them, and whether their count has failed.
 */
void sampler_collect(struct sampler *sampler)
{
	reopen_failed(sampler);
	sampler->last_tick = floor(ticks_at(sampler, sampler->collected)) - 2;
	collect(sampler);
}

void sampler_finish(struct sampler *sampler)
{
	s64 now = monotonic_ns();
	struct stream *stream;

	sampler->last_tick = ceil(ticks_at(sampler, now));
	if (sampler_time_of(sampler, sampler->last_tick) > now + LAST_WAIT_NS)
		sampler->last_tick--;
	/* Emptying a full ring buffer lets the kernel say that it has lost samples. */
	collect(sampler);
	sleep_until(sampler_time_of(sampler, sampler->last_tick) + TIMER_WAIT_NS);
	for_each_real_stream(stream, sampler)
		stream_stop(stream);
	collect(sampler);
}

bool sampler_next(struct sampler *sampler)
{
	u64 *words = sampler->words;
	struct stream *stream;

	if (sampler->next_tick > sampler->last_tick)
		return false;
	sampler->worst = GAP_NONE;
	for_each_in(stream, sampler->streams) {
		stream_take(stream, sampler->next_tick, words);
		if (stream->opening->vacant)
			words[0] = sampler->ticks.interval;
		if (words[0] < GAPS)
			sampler->worst = MAX(sampler->worst, words[0]);
		words += 1 + stream->nr_counts;
	}
	sampler->next_tick++;
	return true;
}
