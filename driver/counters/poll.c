// SPDX-License-Identifier: GPL-2.0-only
/*
 * One timer for each die runs on the serving CPU while boxes count. It reads
 * counters before they wrap, looks for a freeze, and verifies registers just
 * before a steady reader comes: the perf core lets few reads fail by themselves.
 *
 * The timer is set only after the die's lock is dropped. BPF can read an event
 * from a tracepoint under a timer base's lock, so the die's lock must be a leaf.
 */
#include <linux/smp.h>

#include "internal.h"

/* This leaves the timer room to be late. */
#define LOOK_PERIOD_NS		(UNCORE_TRUST_NS - 10 * NSEC_PER_MSEC)
/* Work that is nearly due comes along, so that the CPU wakes less often. */
#define EARLY_NS		NSEC_PER_SEC
/* Interrupts come back on between batches of boxes. */
#define BATCH			16
#define PAUSE_NS		(50 * NSEC_PER_USEC)
/* For a quicker reader, waking ahead of each read would cost more than the read. */
#define LEAST_READ_PERIOD_NS	(90 * NSEC_PER_MSEC)

static void poll_by(struct uncore_counting *counting, u64 due)
{
	if (due >= counting->poll_due)
		return;
	WRITE_ONCE(counting->poll_due, due);
	counting->poll_moved = true;
}

/* How long before an expected read the poll comes. */
static u64 lead_time(u64 read_period)
{
	return min_t(u64, read_period / 128, EARLY_NS) + NSEC_PER_MSEC;
}

static u64 least_wrap_period(const struct uncore_box *box)
{
	return min_t(u64, box->wrap_ns / 4, LOOK_PERIOD_NS);
}

/* While a counter cannot have reached the top, a lower reading is a clear and not a wrap. */
static inline u64 wrap_due(const struct uncore_accumulator *accumulator)
{
	const struct uncore_box *box = accumulator->box;
	u64 to_top = (~accumulator->raw & box->value_mask) >> box->rate_shift;
	u64 least = least_wrap_period(box);

	return accumulator->read_at + (to_top > 2 * least ? to_top - least / 4 : least);
}

inline void uncore_poll_watch_wrap(struct uncore_accumulator *accumulator)
{
	struct uncore_peers *peers = accumulator->pmon->peers;
	u64 due = wrap_due(accumulator);

	if (due < peers->wrap_due) {
		peers->wrap_due = due;
		poll_by(peers->counting, due);
	}
}

/* Each of the poll's jobs returns false if its batch ran out. */
static bool read_before_wraps(struct uncore_peers *peers, u64 now, int *batch)
{
	struct uncore_accumulator *accumulator;
	u64 soonest = UNCORE_NEVER, left;
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_pmon(peers, i, pmon) {
		u64 soon = now + least_wrap_period(pmon->box) / 2;
		bool touched = false;

		if (*batch <= 0)
			return false;
		uncore_for_each_accumulator(pmon, pmon->running, left, accumulator) {
			if (wrap_due(accumulator) <= soon) {
				uncore_accumulator_read(accumulator, now);
				touched = true;
			}
			if (!accumulator->failed)
				soonest = min(soonest, wrap_due(accumulator));
		}
		*batch -= touched;
	}
	peers->wrap_due = soonest;
	return true;
}

/* Verifies the boxes that would not be trusted at @until. */
static bool verify_until(struct uncore_peers *peers, u64 now, u64 until, int *batch)
{
	u64 soonest = UNCORE_NEVER;
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_pmon(peers, i, pmon) {
		if (!pmon->running)
			continue;
		if (pmon->trusted_until < until) {
			if (--*batch < 0)
				return false;
			uncore_pmon_verify(pmon, now);
		}
		soonest = min(soonest, pmon->trusted_until);
	}
	/* A fault has withdrawn the trust again, also from boxes that came before it. */
	peers->trusted_until = peers->counting->faulted ? 0 : soonest;
	return true;
}

static struct uncore_pmon *least_trusted(struct uncore_peers *peers)
{
	struct uncore_pmon *pmon, *least = NULL;
	unsigned int i;

	uncore_for_each_pmon(peers, i, pmon)
		if (pmon->running && pmon->armed &&
		    (!least || pmon->trusted_until < least->trusted_until))
			least = pmon;
	return least;
}

static bool verify_before_read(struct uncore_peers *peers, u64 now, int *batch)
{
	u64 lead = lead_time(peers->read_period);
	struct uncore_pmon *pmon;
	int before = *batch;

	if (!peers->read_confirmed) {
		peers->expected_read = UNCORE_NEVER;
		return true;
	}
	if (!verify_until(peers, now, peers->expected_read + lead, batch))
		return false;

	/* One box shows whether a tool has taken all of them. */
	pmon = *batch == before ? least_trusted(peers) : NULL;
	if (pmon)
		uncore_pmon_verify(pmon, now);

	/* With the timer set for the read after next, a steady reader never has to move it. */
	peers->expected_read += peers->read_period;
	peers->read_confirmed = false;
	return true;
}

static void look_for_freeze(struct uncore_peers *peers, u64 now)
{
	struct uncore_pmon *pmon = least_trusted(peers);

	if (pmon)
		uncore_verify_unfrozen(pmon, now, UNCORE_MOMENT_NS);
	peers->unfrozen_at = now;
}

/* Returns when the peers need the poll next. */
static u64 poll_peers(struct uncore_peers *peers, u64 now, int *batch)
{
	u64 lead = lead_time(peers->read_period), due;

	if (peers->wrap_due <= now + least_wrap_period(peers->pmons[0]->box) / 2 &&
	    !read_before_wraps(peers, now, batch))
		return now + PAUSE_NS;
	if (peers->expected_read <= now + 2 * lead && !verify_before_read(peers, now, batch))
		return now + PAUSE_NS;
	if (peers->nr_untimed && peers->sweep_due <= now + EARLY_NS) {
		if (!verify_until(peers, now, now + UNCORE_TRUST_NS - EARLY_NS, batch))
			return now + PAUSE_NS;
		peers->sweep_due = now + LOOK_PERIOD_NS - EARLY_NS;
	}
	if (peers->unfrozen_at + LOOK_PERIOD_NS <= now + LOOK_PERIOD_NS / 32)
		look_for_freeze(peers, now);

	due = min3(peers->wrap_due, peers->unfrozen_at + LOOK_PERIOD_NS,
		   peers->expected_read - lead);
	return peers->nr_untimed ? min(due, peers->sweep_due) : due;
}

static enum hrtimer_restart poll_die(struct hrtimer *timer)
{
	struct uncore_counting *counting = container_of(timer, struct uncore_counting, timer);
	unsigned long flags = uncore_lock(counting->die);
	u64 now = ktime_get_mono_fast_ns(), due = UNCORE_NEVER;
	struct uncore_peers *peers;
	int batch = BATCH;

	uncore_for_each_peers(counting, peers)
		if (peers->nr_running)
			due = min(due, poll_peers(peers, now, &batch));
	WRITE_ONCE(counting->poll_due, max(due, now + PAUSE_NS));
	if (counting->faulted)
		counting->handle_faults(counting);
	uncore_unlock(counting->die, flags);

	uncore_poll_set_timer(counting);
	return HRTIMER_NORESTART;
}

/* On a CPU that serves the die. During a hand-over two do, so the last to look wins. */
void uncore_poll_set_timer(struct uncore_counting *counting)
{
	u64 due;

	do {
		due = READ_ONCE(counting->poll_due);
		if (due == UNCORE_NEVER)
			hrtimer_try_to_cancel(&counting->timer);
		else
			hrtimer_start(&counting->timer, due, HRTIMER_MODE_ABS_PINNED_HARD);
		/* The other CPU changes poll_due before it takes the timer base's lock. */
		smp_mb();
	} while (due != READ_ONCE(counting->poll_due));
}

/* A read on another CPU of the package leaves the timer to the next poll. */
static void set_timer_if_serving(struct irq_work *work)
{
	struct uncore_counting *counting = container_of(work, struct uncore_counting, timer_work);

	if (smp_processor_id() == READ_ONCE(counting->die->cpu))
		uncore_poll_set_timer(counting);
}

void uncore_poll_init(struct uncore_counting *counting)
{
	counting->poll_due = UNCORE_NEVER;
	hrtimer_setup(&counting->timer, poll_die, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	uncore_init_hard_irq_work(&counting->timer_work, set_timer_if_serving);
}

/* The first of the peers starts to count. */
noinline void uncore_poll_begin(struct uncore_peers *peers, u64 now)
{
	peers->counting->nr_running++;
	peers->trusted_until = now + UNCORE_TRUST_NS;
	peers->unfrozen_at = now;
	peers->wrap_due = UNCORE_NEVER;
	peers->expected_read = UNCORE_NEVER;
	poll_by(peers->counting, now + LOOK_PERIOD_NS);
}

noinline void uncore_poll_end(struct uncore_peers *peers)
{
	struct uncore_counting *counting = peers->counting;

	if (--counting->nr_running)
		return;
	counting->globals_written = false;
	WRITE_ONCE(counting->poll_due, UNCORE_NEVER);
	counting->poll_moved = true;
}

/* A reader that sees no times cannot be told of a fault that its own read finds. */
void uncore_poll_untimed(struct uncore_peers *peers, u64 now)
{
	if (peers->nr_untimed++)
		return;
	peers->sweep_due = now + LOOK_PERIOD_NS - EARLY_NS;
	poll_by(peers->counting, peers->sweep_due);
}

/* Monitors read at a steady pace. Of several, the poll goes by the one that comes soonest. */
inline void uncore_poll_expect_read(struct uncore_peers *peers, u64 now, u64 period)
{
	struct uncore_counting *counting = peers->counting;
	u64 expected = now + period, lead;

	if (period < LEAST_READ_PERIOD_NS ||
	    (peers->read_confirmed && expected >= peers->expected_read &&
	     peers->expected_read > now + 2 * lead_time(peers->read_period)))
		return;

	peers->expected_read = expected;
	peers->read_period = period;
	peers->read_confirmed = true;
	lead = lead_time(period);
	if (expected - lead / 2 < counting->poll_due) {
		WRITE_ONCE(counting->poll_due, expected - lead);
		irq_work_queue(&counting->timer_work);
	}
}

static void set_timer_here(void *counting)
{
	uncore_poll_set_timer(counting);
}

/* Left alone, the timer of a CPU that goes offline could move to another die. */
void uncore_poll_move(struct uncore_counting *counting)
{
	int cpu = counting->die->cpu;

	irq_work_sync(&counting->timer_work);
	hrtimer_cancel(&counting->timer);
	if (cpu >= 0)
		smp_call_function_single(cpu, set_timer_here, counting, true);
}
