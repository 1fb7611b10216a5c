/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs requests on the hardware counters of a box. */
#ifndef UNCORE_COUNTERS_H
#define UNCORE_COUNTERS_H

#include "machine.h"

/* program.c */
static inline int uncore_write_control(struct uncore_box *box, int slot, u64 value)
{
	return uncore_write(&box->io, box->slots[slot].control,
			    box->wide_controls && slot != UNCORE_FIXED, value);
}

/*
 * Counters start from an eighth of their range: one that started from zero could
 * be cleared without a trace. Outside the MSRs, zeroing is left to the control.
 */
static inline int uncore_write_origin(struct uncore_box *box, int offset)
{
	if (box->io.space == UNCORE_SPACE_MSR)
		return uncore_write(&box->io, offset, false, box->origin);
	return uncore_write(&box->io, offset + 4, false, upper_32_bits(box->origin));
}

extern const struct uncore_controls uncore_controls_by_style[];
int uncore_write_box_control(struct uncore_box *box, u64 value);
void uncore_box_arm(struct uncore_box *box, u64 now);
void uncore_box_rest(struct uncore_box *box);
void uncore_box_set_filters(struct uncore_box *box);
void uncore_counter_start(struct uncore_counter *counter, u64 now);
void uncore_counter_stop(struct uncore_counter *counter);

static inline u64 uncore_control_of(const struct uncore_counter *counter, bool fixed)
{
	const struct uncore_controls *controls = counter->box->controls;

	return fixed ? controls->fixed_enable : counter->request.control | controls->enable;
}

/* read.c */
void uncore_counter_read_baseline(struct uncore_counter *counter);
void uncore_counter_read(struct uncore_counter *counter, u64 now);

/* verify.c */
bool uncore_box_keeps(struct uncore_box *box, u16 value);
void uncore_counter_verify_filters(struct uncore_counter *counter);
void uncore_counter_verify(struct uncore_counter *counter, u64 now);

/* allocate.c */
struct uncore_counter *uncore_counter_get(struct uncore_box *box,
					  const struct uncore_request *request);
bool uncore_counter_use(struct uncore_counter *counter);
void uncore_box_apply(struct uncore_box *box, u64 now);

static inline void uncore_counter_unuse(struct uncore_counter *counter)
{
	if (--counter->users)
		return;
	counter->box->wanted &= ~counter->bit;
	counter->box->promised &= ~BIT(counter->next_slot);
}

static inline void uncore_counter_put(struct uncore_counter *counter)
{
	if (!--counter->holders)
		counter->box->held &= ~counter->bit;
}

/* poll.c */
void uncore_poll_init(struct uncore_die *die);
void uncore_poll_add(struct uncore_box *box, u64 now);
void uncore_poll_remove(struct uncore_box *box);
void uncore_poll_move(struct uncore_die *die);

void uncore_counter_fail(struct uncore_counter *counter, const char *fault);
void uncore_box_fail(struct uncore_box *box, const char *fault);

#endif
