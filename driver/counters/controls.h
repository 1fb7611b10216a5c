/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a box's control registers, which the test at load does in the same way as counting. */
#ifndef UNCORE_CONTROLS_H
#define UNCORE_CONTROLS_H

#include "machine.h"

extern const struct uncore_controls uncore_controls_by_style[];

int uncore_write_box_control(struct uncore_box *box, u64 value);

static inline int uncore_write_control(struct uncore_box *box, int counter, u64 value)
{
	return uncore_write(&box->io, box->counters[counter].control,
			    box->wide_controls && counter != UNCORE_FIXED, value);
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

#endif
