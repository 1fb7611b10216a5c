/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of counters/ share. Each calls only those that stand above it here. */
#ifndef UNCORE_INTERNAL_H
#define UNCORE_INTERNAL_H

#include "controls.h"
#include "counters.h"

/* One bad read proves nothing. */
#define UNCORE_READ_TRIES	3
/* perf starts and stops its events one by one, and one look for a freeze serves a run of them. */
#define UNCORE_MOMENT_NS	NSEC_PER_MSEC

static inline u64 uncore_control_of(const struct uncore_accumulator *accumulator, bool fixed)
{
	const struct uncore_controls *controls = accumulator->box->controls;

	return fixed ? controls->fixed_enable : accumulator->request.control | controls->enable;
}

/* fault.c */
void uncore_accumulator_fail(struct uncore_accumulator *accumulator, struct uncore_fault fault);
void uncore_pmon_fail_frozen(struct uncore_pmon *pmon, struct uncore_fault fault);

/* read.c */
void uncore_accumulator_read_baseline(struct uncore_accumulator *accumulator);
void uncore_accumulator_read(struct uncore_accumulator *accumulator, u64 now);
bool uncore_accumulator_read_steady(struct uncore_accumulator *accumulator, u64 now);

/* verify.c */
bool uncore_register_holds(struct uncore_box *box, const struct uncore_io *io, int offset,
			   bool wide, u64 mask, struct uncore_fault *fault);
void uncore_accumulator_verify_filters(struct uncore_accumulator *accumulator);
void uncore_accumulator_verify(struct uncore_accumulator *accumulator);
void uncore_accumulator_verify_event(struct uncore_accumulator *accumulator);

/* freeze.c */
void uncore_find_clock(struct uncore_counting *counting);
void uncore_stop_clock(struct uncore_counting *counting);
void uncore_unfreeze_die(struct uncore_pmon *pmon, u64 now);
void uncore_verify_unfrozen(struct uncore_pmon *pmon, u64 now, u64 max_age);
void uncore_pmon_verify(struct uncore_pmon *pmon, u64 now);

/* program.c */
void uncore_pmon_arm(struct uncore_pmon *pmon, u64 now);
void uncore_pmon_set_filters(struct uncore_pmon *pmon);
void uncore_accumulator_start(struct uncore_accumulator *accumulator, u64 now);
void uncore_accumulator_stop(struct uncore_accumulator *accumulator);

/* poll.c */
void uncore_poll_init(struct uncore_counting *counting);
void uncore_poll_begin(struct uncore_peers *peers, u64 now);
void uncore_poll_end(struct uncore_peers *peers);
void uncore_poll_watch_wrap(struct uncore_accumulator *accumulator);
void uncore_poll_untimed(struct uncore_peers *peers, u64 now);
void uncore_poll_expect_read(struct uncore_peers *peers, u64 now, u64 period);

#endif
