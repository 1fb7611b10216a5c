/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts requests on the hardware counters of a die's boxes, and finds out when
 * a count can no longer be trusted. This layer knows nothing of perf.
 *
 * Unless a function says otherwise, its caller holds the die's lock.
 */
#ifndef UNCORE_COUNTERS_H
#define UNCORE_COUNTERS_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>

#include "machine.h"

/* No count is given out unless its registers were verified this recently. */
#define UNCORE_TRUST_NS		(5 * NSEC_PER_SEC)
#define UNCORE_NEVER		U64_MAX

/* Who may take hardware counters from whom. */
enum uncore_rank {
	UNCORE_RANK_BOX,
	UNCORE_RANK_SUM,
	UNCORE_RANK_PINNED,
	UNCORE_RANKS
};

/* The 64-bit total of one request on one box. All counts with that request share it. */
struct uncore_accumulator {
	struct uncore_box *box;
	struct uncore_pmon *pmon;
	u64 total;
	u64 raw;			/* the hardware counter at the last reading */
	u64 read_at;
	u64 started_at;
	u64 rate;			/* what it was last seen to count in 2^32 ns */
	u64 bit;			/* stands for it in the sets of its PMON */
	struct uncore_counter registers;
	u32 counter_bit;		/* BIT(counter) */
	unsigned int holders;		/* counts that will still look at the total */
	unsigned int users;		/* those of them that want it to go on */
	unsigned int users_of[UNCORE_RANKS];
	s8 counter;			/* the hardware counter on which it runs */
	s8 next_counter;		/* the one on which it is to run, while it is wanted */
	bool failed;
	struct uncore_request request;
};

struct uncore_fault {
	const char *text;
	bool has_values;
	u64 written, read;
};

/* The state of a working box's counters. Intel calls that part of a box its PMON. */
struct uncore_pmon {
	struct uncore_box *box;
	struct uncore_peers *peers;

	/* Sets of accumulators. uncore_apply() makes those that run the same as those wanted. */
	u64 held, wanted, running;
	u64 to_read;			/* and reads these, at which a count begins or ends */
	u32 promised;			/* the next hardware counters of the wanted */
	bool rearranged;		/* some of those may be needless moves */
	bool armed;			/* its box control lets it count */
	bool changed, faulted;		/* it is on that list of its die */
	struct uncore_pmon *next_changed, *next_faulted;

	u64 filters[UNCORE_FILTER_REGISTERS];
	unsigned int filters_known;
	u64 trusted_until;
	u64 unfrozen_at;		/* when it was last seen not to be frozen */
	bool unfrozen_unseen;		/* since it was armed */
	u64 frozen_after;		/* counts that ended later were harmed by a freeze */
	struct uncore_fault unreported;

	struct hlist_head events;	/* perf/: those of its box PMU */
	unsigned int nr_accumulators;
	struct uncore_accumulator accumulators[];
};

/*
 * perf reads the boxes of a type one after another. Other tools treat all of
 * them alike, so within such a round of reads one box speaks for the rest.
 */
struct uncore_round {
	u64 number;
	u64 began_at;
	bool unfrozen;
	u32 verified;			/* hardware counters whose control was read back */
	u32 explained;			/* those whose new rate was found to be genuine */
	u64 rates[UNCORE_COUNTERS];	/* of the explained */
};

/* The working boxes of one type on one die. */
struct uncore_peers {
	struct uncore_counting *counting;
	struct uncore_type *type;
	struct uncore_peers *next;
	unsigned int nr_running;	/* PMONs */
	unsigned int users_of[UNCORE_RANKS];	/* counts */
	unsigned int nr_untimed;	/* counts whose reader cannot be told of a fault */

	u64 trusted_until;		/* no PMON needs verification before this */
	u64 unfrozen_at;
	u64 sweep_due;			/* for the untimed */
	u64 wrap_due;
	u64 expected_read, read_period;
	bool read_confirmed;		/* a reader gave the expected time, not the poll */
	struct uncore_round round;

	struct hlist_head sums;		/* perf/: the events of its sum PMUs */
	enum uncore_rank favoured;	/* perf/: who wins when box events and sums conflict */
	u64 favoured_until;

	unsigned int nr_pmons;
	struct uncore_pmon *pmons[];
};

/* All counting on one die. */
struct uncore_counting {
	struct uncore_die *die;
	struct uncore_peers *peers;	/* a list */
	unsigned int nr_running;	/* peers */
	struct uncore_pmon *changed, **changed_tail;

	/* The owner empties this list before it unlocks the die. The poll calls it to do so. */
	struct uncore_pmon *faulted;
	void (*handle_faults)(struct uncore_counting *counting);

	bool globals_written;		/* since counting began */
	struct uncore_box *clock;	/* its fixed counter shows a freeze of the die */

	struct hrtimer timer;
	struct irq_work timer_work;
	u64 poll_due;
	bool poll_moved;		/* the timer is not set to poll_due yet */
};

/* What one event counts: one or two requests, each on the same boxes. */
struct uncore_count {
	struct uncore_peers *peers;
	struct uncore_pmon **pmons;
	struct uncore_accumulator **accumulators;	/* request after request */
	unsigned int nr_pmons;
	unsigned int nr_accumulators;
	unsigned int nr_summed;		/* the rest are only held */
	enum uncore_rank rank;
	bool untimed;			/* its reader is not shown the running time */
	bool read_can_fail;		/* so the poll need not verify ahead of its reads */
	bool verifies_each_read;

	bool holds, uses, begun;
	u64 baseline;			/* the sum of its accumulators at the last update */
	u64 read_at;
	u64 round;
	struct uncore_encoding encoding;
};

#define uncore_for_each_peers(counting, it) \
	for (it = (counting)->peers; it; it = it->next)

#define uncore_for_each_pmon(owner, i, pmon) \
	for (i = 0; i < (owner)->nr_pmons && (pmon = (owner)->pmons[i], true); i++)

#define uncore_for_each_accumulator(pmon, set, left, it) \
	for (left = (set); left && (it = &(pmon)->accumulators[__ffs64(left)], true); \
	     left &= left - 1)

static inline bool uncore_count_covers(const struct uncore_count *count,
				       const struct uncore_pmon *pmon)
{
	unsigned int i;

	if (count->nr_pmons == pmon->peers->nr_pmons)
		return count->peers == pmon->peers;
	for (i = 0; i < count->nr_pmons; i++)
		if (count->pmons[i] == pmon)
			return true;
	return false;
}

/* PREEMPT_RT would otherwise leave the work to a thread. */
static inline void uncore_init_hard_irq_work(struct irq_work *work,
					     void (*function)(struct irq_work *work))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(function);
#else
	init_irq_work(work, function);
#endif
}

/* setup.c, without the lock */
void uncore_counting_init(struct uncore_counting *counting, struct uncore_die *die,
			  void (*handle_faults)(struct uncore_counting *counting));
int uncore_counting_add_boxes(struct uncore_counting *counting);
void uncore_counting_free(struct uncore_counting *counting);
struct uncore_peers *uncore_peers_of(struct uncore_counting *counting,
				     const struct uncore_type *type);

/* allocate.c: these only record what is wanted, and uncore_apply() does it. */
bool uncore_count_use(struct uncore_count *count);
void uncore_count_unuse(struct uncore_count *count);
void uncore_count_put(struct uncore_count *count);
void uncore_count_want_reading(struct uncore_count *count);
void uncore_apply(struct uncore_counting *counting, u64 now);

/* count.c: those that give an increase return false if the count has failed. */
void uncore_count_begin(struct uncore_count *count, u64 now);
bool uncore_count_sample(struct uncore_count *count, u64 now, u64 *increase);
bool uncore_count_end(struct uncore_count *count, u64 now, u64 *increase);

/* fault.c */
void uncore_pmon_fail(struct uncore_pmon *pmon, const char *text);

/* program.c */
void uncore_pmon_rest(struct uncore_pmon *pmon);

/* poll.c, without the lock */
void uncore_poll_set_timer(struct uncore_counting *counting);
void uncore_poll_move(struct uncore_counting *counting);

#endif
