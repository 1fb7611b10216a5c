// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads back the controls and filters that the driver wrote. Hardware breaks,
 * and firmware or another tool may use the same registers.
 */
#include "internal.h"

static inline bool reads_as_written(const struct uncore_io *io, int offset, bool wide, u64 mask,
				    struct uncore_fault *fault)
{
	return !uncore_read(io, offset, wide, &fault->read) &&
	       !((fault->read ^ fault->written) & mask);
}

static noinline bool holds_after_all(struct uncore_box *box, const struct uncore_io *io,
				     int offset, bool wide, u64 mask, struct uncore_fault *fault)
{
	int tries;

	for (tries = 1; tries < UNCORE_READ_TRIES; tries++) {
		/* This is what the message shows if the access faults. */
		fault->read = U64_MAX;
		if (reads_as_written(io, offset, wide, mask, fault)) {
			box->bad_reads += tries;
			return true;
		}
	}
	fault->has_values = true;
	return false;
}

/* Whether the bits of @mask are as in @fault->written. If not, @fault has what was read. */
__always_inline bool uncore_register_holds(struct uncore_box *box, const struct uncore_io *io,
					   int offset, bool wide, u64 mask,
					   struct uncore_fault *fault)
{
	return likely(reads_as_written(io, offset, wide, mask, fault)) ||
	       holds_after_all(box, io, offset, wide, mask, fault);
}

noinline void uncore_accumulator_verify_filters(struct uncore_accumulator *accumulator)
{
	struct uncore_box *box = accumulator->box;
	const struct uncore_type_desc *desc = &box->type->desc;
	const struct uncore_filter_register *reg;

	uncore_for_each(reg, desc->filter_registers, bits) {
		int index = reg - desc->filter_registers;
		u64 fields = accumulator->request.filter_fields[reg->word - UNCORE_CONFIG1] &
			     box->filter_masks[index];
		struct uncore_fault fault = {
			.written = accumulator->pmon->filters[index] >> reg->shift,
		};

		if (!fields || uncore_register_holds(box, &box->filter_io, reg->offset, false,
						     fields >> reg->shift, &fault))
			continue;
		accumulator->pmon->filters_known = 0;
		fault.text = "a filter register changed under the driver";
		uncore_accumulator_fail(accumulator, fault);
	}
}

static __always_inline void verify(struct uncore_accumulator *accumulator, bool upper_half)
{
	struct uncore_box *box = accumulator->box;
	bool fixed = accumulator->counter == UNCORE_FIXED;
	u64 mask = fixed ? box->fixed_mask : box->control_mask;
	struct uncore_fault fault;

	if (accumulator->failed || accumulator->counter == UNCORE_NOWHERE ||
	    uncore_is_free_running(box))
		return;

	fault.written = uncore_control_of(accumulator, fixed);
	if (!uncore_register_holds(box, &box->io, accumulator->registers.control,
				   upper_half && box->wide_controls && !fixed,
				   upper_half ? mask : lower_32_bits(mask), &fault)) {
		fault.text = "a control register changed under the driver";
		uncore_accumulator_fail(accumulator, fault);
	} else if (uncore_uses_filters(&accumulator->request)) {
		uncore_accumulator_verify_filters(accumulator);
	}
}

/* Fails the accumulator unless its control and filters still say what the driver wrote. */
__always_inline void uncore_accumulator_verify(struct uncore_accumulator *accumulator)
{
	verify(accumulator, true);
}

/* The same, without a second access for a control's upper half, which only narrows the event. */
inline void uncore_accumulator_verify_event(struct uncore_accumulator *accumulator)
{
	verify(accumulator, accumulator->box->io.space == UNCORE_SPACE_MSR);
}
