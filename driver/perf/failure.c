// SPDX-License-Identifier: GPL-2.0-only
/*
 * Traces a fault to the events that it harms, and fails them. From then on no
 * read of them succeeds. Ending them takes the core's locks, which work.c does.
 *
 * Each event is visited a fixed number of times, since interrupts are off.
 */
#include <linux/hash.h>

#include "perf.h"

void uncore_queue_event(struct uncore_event *event, struct hlist_head *list)
{
	struct uncore_server *server = event->server;

	hlist_del_init(&event->work_node);
	if (hlist_empty(list))
		irq_work_queue(&server->interrupt);
	hlist_add_head(&event->work_node, list);
}

void uncore_queue_failed(struct uncore_event *event)
{
	struct uncore_server *server = event->server;

	uncore_queue_event(event, !event->active ? &server->to_end :
				  event->count.uses ? &server->to_release : &server->to_reschedule);
}

/* @unspread is a stack of the failed events whose groups and figures are yet to follow. */
static void fail(struct uncore_event *event, struct uncore_event **unspread)
{
	if (event->failed)
		return;
	event->failed = true;
	perf_core_refuse_reads(event->perf);
	uncore_queue_failed(event);
	event->next_failed = *unspread;
	*unspread = event;
}

static bool merged_by_perf_stat(const struct uncore_event *event, const struct uncore_pmu *pmu,
				const struct uncore_event *other)
{
	const struct uncore_pmu *others = uncore_pmu_of_event(other);
	bool sum = pmu->id == UNCORE_ALL_BOXES;

	return event->pid == other->pid && pmu->type == others->type &&
	       sum == (others->id == UNCORE_ALL_BOXES) && (!sum || event->only == other->only) &&
	       uncore_requests_equal(event->count.encoding.requests,
				     other->count.encoding.requests);
}

static void fail_merged(struct uncore_event *event, struct uncore_event **unspread)
{
	struct uncore_event *other;

	event->tells_other_dies = true;
	hash_for_each_possible(event->server->merged, other, merged_node, uncore_merge_key(event)) {
		if (merged_by_perf_stat(event, uncore_pmu_of_event(event), other)) {
			other->merged_failed = true;
			fail(other, unspread);
		}
	}
}

/* A group counts as one, so it fails as one. Each member fails the next in the ring. */
static void spread(struct uncore_event *unspread)
{
	while (unspread) {
		struct uncore_event *event = unspread;

		unspread = event->next_failed;
		fail(list_next_entry(event, group), &unspread);
		if (!event->merged_failed && !hlist_unhashed(&event->merged_node))
			fail_merged(event, &unspread);
	}
}

/* What is known of a list of faults, to spare a look at each box of each healthy sum. */
struct harm {
	u64 controls;		/* a hash of those of the failed accumulators */
	u64 frozen_after;	/* the earliest */
};

static u64 hash_of(const struct uncore_request *request)
{
	return BIT_ULL(hash_64(request->control, ilog2(BITS_PER_TYPE(u64))));
}

static bool is_harmed(const struct uncore_event *event, const struct harm *harm)
{
	const struct uncore_count *count = &event->count;
	const struct uncore_request *requests = count->encoding.requests;
	struct uncore_pmon *pmon;
	unsigned int i;

	if (count->holds && harm->controls & (hash_of(&requests[0]) | hash_of(&requests[1])))
		for (i = 0; i < count->nr_accumulators; i++)
			if (count->accumulators[i]->failed)
				return true;
	if (event->left_at > harm->frozen_after)
		uncore_for_each_pmon(count, i, pmon)
			if (event->left_at > pmon->frozen_after)
				return true;
	return false;
}

static void fail_harmed(struct hlist_head *events, const struct harm *harm,
			struct uncore_event **unspread)
{
	struct uncore_event *event;

	hlist_for_each_entry(event, events, node)
		if (!event->failed && is_harmed(event, harm))
			fail(event, unspread);
}

static void handle_faults_of(struct uncore_peers *peers, struct uncore_event **unspread)
{
	struct harm harm = { .frozen_after = UNCORE_NEVER };
	struct uncore_accumulator *accumulator;
	struct uncore_pmon *pmon;
	bool faulted = false;
	u64 left;

	for (pmon = peers->counting->faulted; pmon; pmon = pmon->next_faulted) {
		if (pmon->peers != peers)
			continue;
		faulted = true;
		uncore_for_each_accumulator(pmon, pmon->held, left, accumulator)
			if (accumulator->failed)
				harm.controls |= hash_of(&accumulator->request);
		harm.frozen_after = min(harm.frozen_after, pmon->frozen_after);
		fail_harmed(&pmon->events, &harm, unspread);
	}
	if (faulted)
		fail_harmed(&peers->sums, &harm, unspread);
}

void uncore_handle_faults(struct uncore_counting *counting)
{
	struct uncore_server *server = container_of(counting, struct uncore_server, counting);
	struct uncore_event *unspread = NULL;
	struct uncore_peers *peers;
	struct uncore_pmon *pmon;

	uncore_for_each_peers(counting, peers)
		handle_faults_of(peers, &unspread);
	spread(unspread);

	for (pmon = counting->faulted; pmon; pmon = pmon->next_faulted) {
		pmon->faulted = false;
		pmon->frozen_after = UNCORE_NEVER;
	}
	counting->faulted = NULL;
	server->faults_unreported = true;
	irq_work_queue(&server->interrupt);
}

static bool is_chosen(const struct uncore_event *event, int cpu)
{
	if (cpu == UNCORE_CANNOT_PAUSE)
		return event->active && !uncore_can_pause(event);
	return event->perf->cpu == cpu;
}

/* Fails the events on @cpu, or UNCORE_CANNOT_PAUSE, and returns how many there were. */
unsigned int uncore_fail_events(struct uncore_server *server, int cpu)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_event *event, *unspread = NULL;
	struct uncore_peers *peers;
	unsigned int i, nr = 0;

	uncore_for_each_peers(&server->counting, peers) {
		uncore_for_each_event_of(peers, i, event) {
			/* One that is being closed stayed behind, and must take no other along. */
			if (event->failed || perf_core_is_closing(event->perf) ||
			    !is_chosen(event, cpu))
				continue;
			fail(event, &unspread);
			nr++;
		}
	}
	spread(unspread);
	uncore_unlock(server->die, flags);
	return nr;
}

/* Fails the events that perf adds to @like on @pmu, but for those whose PMU has the die @spared. */
static void fail_merged_on_all_dies(const struct uncore_event *like, struct uncore_pmu *pmu,
				    struct uncore_die *spared)
{
	struct uncore_die *die;

	uncore_for_each_die(die) {
		struct uncore_server *server = &uncore_servers[die->id];
		struct uncore_event *other, *unspread = NULL;
		unsigned long flags = uncore_lock(die);

		hash_for_each_possible(server->merged, other, merged_node, uncore_merge_key(like))
			if (merged_by_perf_stat(like, pmu, other) &&
			    !(spared && uncore_pmu_covers(uncore_pmu_of_event(other), spared)))
				fail(other, &unspread);
		spread(unspread);
		uncore_unlock(die, flags);
	}
}

/*
 * perf drops a PMU that fails on any die, but some PMUs may lack the die of the
 * fault. @copy is of an event that has failed, and that may have been closed.
 */
void uncore_fail_merged_elsewhere(const struct uncore_event *copy, struct uncore_pmu *pmu)
{
	if (copy->count.peers->nr_pmons != pmu->type->nr_ids)
		fail_merged_on_all_dies(copy, pmu, copy->server->die);
}

/* For an event of the current process that does not open. */
void uncore_fail_merged_with(struct uncore_pmu *pmu, const struct uncore_encoding *encoding)
{
	struct uncore_event like = { .pid = task_tgid_nr(current), .count.encoding = *encoding };

	fail_merged_on_all_dies(&like, pmu, NULL);
}
