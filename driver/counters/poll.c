// SPDX-License-Identifier: GPL-2.0-only
/*
 * One timer for each die reads its counters before they wrap, and checks their
 * registers before a user reads them. It runs on the serving CPU, while boxes count.
 */
#include <linux/smp.h>

#include "counters.h"

/* Boxes that are nearly due come along, so that the CPU wakes less often. */
#define EARLY_NS	NSEC_PER_SEC
/* Interrupts come back on between batches. */
#define BATCH		16
#define PAUSE_NS	(50 * NSEC_PER_USEC)

static struct uncore_box *next_box(struct uncore_die *die)
{
	return list_first_entry_or_null(&die->polled, struct uncore_box, poll_node);
}

static void set_timer(struct uncore_die *die, u64 now)
{
	struct uncore_box *box = next_box(die);

	if (box)
		hrtimer_start(&die->timer,
			      box->poll_due > now + EARLY_NS ? box->poll_due - now : PAUSE_NS,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Whether it could reach the top before the poll after next. As long as it
 * cannot, a reading below the last is a clear and not a wrap.
 */
static bool may_wrap_soon(const struct uncore_counter *counter, u64 now)
{
	const struct uncore_box *box = counter->box;

	return now + 2 * UNCORE_POLL_NS >
	       counter->read_at + ((~counter->raw & box->value_mask) >> box->rate_shift);
}

static void poll_counter(struct uncore_counter *counter, u64 now)
{
	bool read_soon = counter->read_blindly || counter->next_read < now + UNCORE_TRUST_NS;
	bool wraps_soon = may_wrap_soon(counter, now);

	if (read_soon)
		counter->next_read = U64_MAX;
	/* A frequent reader finds a cleared counter sooner than the poll would. */
	if (wraps_soon || (read_soon && now > counter->read_at + UNCORE_POLL_NS / 2))
		uncore_counter_read(counter, now);
	if (wraps_soon || read_soon)
		uncore_counter_verify(counter, now);
}

static enum hrtimer_restart poll_die(struct hrtimer *timer)
{
	struct uncore_die *die = container_of(timer, struct uncore_die, timer);
	unsigned long flags = uncore_lock(die);
	u64 now = ktime_get_mono_fast_ns(), left;
	struct uncore_counter *counter;
	int polled;

	for (polled = 0; polled < BATCH; polled++) {
		struct uncore_box *box = next_box(die);

		if (!box || box->poll_due > now + EARLY_NS)
			break;
		uncore_for_each_counter(box, box->running, left, counter)
			poll_counter(counter, now);
		box->poll_due = now + UNCORE_POLL_NS;
		list_move_tail(&box->poll_node, &die->polled);
	}

	/* Not HRTIMER_RESTART: the timer may have been started again while this waited. */
	set_timer(die, now);
	uncore_unlock(die, flags);
	return HRTIMER_NORESTART;
}

void uncore_poll_init(struct uncore_die *die)
{
	INIT_LIST_HEAD(&die->polled);
	hrtimer_setup(&die->timer, poll_die, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}

void uncore_poll_add(struct uncore_box *box, u64 now)
{
	struct uncore_die *die = box->die;

	box->poll_due = now + UNCORE_POLL_NS;
	list_add_tail(&box->poll_node, &die->polled);
	if (next_box(die) == box)
		set_timer(die, now);
}

void uncore_poll_remove(struct uncore_box *box)
{
	struct uncore_die *die = box->die;
	unsigned int i;

	list_del_init(&box->poll_node);
	if (!list_empty(&die->polled))
		return;

	hrtimer_try_to_cancel(&die->timer);
	for (i = 0; i < die->nr_tables; i++)
		die->globals[i].released = false;
}

static void resume_here(void *data)
{
	struct uncore_die *die = data;
	unsigned long flags = uncore_lock(die);

	set_timer(die, ktime_get_mono_fast_ns());
	uncore_unlock(die, flags);
}

/* Left alone, the timer of a CPU that goes offline could move to another die. */
void uncore_poll_move(struct uncore_die *die)
{
	hrtimer_cancel(&die->timer);
	if (die->cpu >= 0)
		smp_call_function_single(die->cpu, resume_here, die, true);
}
