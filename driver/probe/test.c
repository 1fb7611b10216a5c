// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tries the registers of a box that was just found. No source says that every
 * bit of them reads back, so this also learns which bits verification may use.
 */
#include "probe.h"

/* A counter with fewer zeros than this, in a box that keeps no write, is not decoded at all. */
#define FEW_ZEROS	8

struct test_register {
	struct uncore_box *box;
	const struct uncore_io *io;
	int offset;
	bool wide;
	bool twice;			/* a value may hold only when it is written again */
};

static int write_register(const struct test_register *reg, u64 value)
{
	return uncore_write(reg->io, reg->offset, reg->wide, value) ||
	       (reg->twice && uncore_write(reg->io, reg->offset, reg->wide, value));
}

/* Returns those of @bits that read as they are in @expected. One bad read proves nothing. */
static u64 bits_that_agree(const struct test_register *reg, u64 bits, u64 expected)
{
	u64 value, agree = 0;
	int tries;

	for (tries = 0; tries < UNCORE_TEST_TRIES; tries++) {
		if (!uncore_read(reg->io, reg->offset, reg->wide, &value))
			agree = ~(value ^ expected) & bits;
		if (agree == bits) {
			reg->box->bad_reads += tries;
			break;
		}
	}
	return agree;
}

/* Returns those of @bits that read back both set and clear. The register is left clear. */
static u64 bits_that_hold(const struct test_register *reg, u64 bits)
{
	u64 held = 0, left;

	if (!write_register(reg, bits)) {
		held = bits_that_agree(reg, bits, bits);
	} else {
		/* An MSR refuses the whole write if this part reserves one of the bits. */
		for (left = bits; left; left &= left - 1)
			if (!write_register(reg, left & -left))
				held |= bits_that_agree(reg, left & -left, bits);
	}
	return write_register(reg, 0) || !held ? 0 : bits_that_agree(reg, held, 0);
}

static u64 control_bits_that_hold(struct uncore_box *box, int counter, u64 bits)
{
	struct test_register reg = {
		.box = box, .io = &box->io, .offset = box->counters[counter].control,
		.wide = box->wide_controls && counter != UNCORE_FIXED,
		.twice = box->type->desc.flags & UNCORE_WRITE_TWICE,
	};

	return bits_that_hold(&reg, reg.wide ? bits : lower_32_bits(bits));
}

static bool was_cleared(struct uncore_box *box, int counter)
{
	u64 value;

	return !uncore_read(&box->io, box->counters[counter].value, false, &value) && !value;
}

/*
 * Eight bytes after the first control lies the second or, if the controls are
 * narrow, the third. A reset through that register shows which, by the counter
 * that it clears. Returns the counters whose controls are then known.
 */
static u32 find_control_step(struct uncore_box *box, u32 counters)
{
	int first = box->counters[0].control, i;
	bool second, third;

	uncore_write(&box->io, box->counters[1].value, false, 1);
	uncore_write(&box->io, box->counters[2].value, false, 1);
	uncore_write(&box->io, first + sizeof(u64), false, box->controls->reset);
	second = was_cleared(box, 1);
	third = was_cleared(box, 2);

	box->wide_controls = second && !third;
	for (i = 0; i < fls(counters); i++)
		box->counters[i].control = first + i * (second ? sizeof(u64) : sizeof(u32));
	return second != third ? counters : BIT(0);
}

/* Returns those of the general @counters whose controls can select an event. */
static u32 test_general_controls(struct uncore_box *box, u32 counters)
{
	u64 bits = box->type->rules.format_bits[UNCORE_CONFIG] | box->controls->enable, held;
	u32 working = 0, left;

	box->control_mask = bits;
	for (left = counters; left; left &= left - 1) {
		held = control_bits_that_hold(box, __ffs(left), bits);
		if (held & UNCORE_EVENT_CODE) {
			box->control_mask &= held;
			working |= left & -left;
		} else if (!working) {
			break;
		}
	}
	return working;
}

static void learn_other_masks(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	struct test_register reg = { .box = box, .io = &box->io, .offset = desc->box_control };
	const struct uncore_controls *controls = box->controls;
	const struct uncore_filter_register *filter;

	if (controls->has_box_control)
		box->box_control_mask = bits_that_agree(&reg, controls->watched, controls->run);
	if (box->counter_mask & BIT(UNCORE_FIXED))
		box->fixed_mask = control_bits_that_hold(box, UNCORE_FIXED, controls->fixed_enable);

	reg.io = &box->filter_io;
	uncore_for_each(filter, desc->filter_registers, bits) {
		u64 bits = filter->bits & box->type->rules.format_bits[filter->word];

		reg.offset = filter->offset;
		box->filter_masks[filter - desc->filter_registers] =
			bits_that_hold(&reg, bits >> filter->shift) << filter->shift;
	}
}

/* Where starting is seen to leave a known value, a start needs no first reading. */
static bool starts_at_origin(struct uncore_box *box)
{
	int offset = box->counters[0].value;
	u64 value;

	return !uncore_write(&box->io, offset, false, 1) &&
	       !uncore_write_control(box, 0, box->controls->reset) &&
	       !uncore_write_origin(box, offset) &&
	       !uncore_read(&box->io, offset, true, &value) && value == box->origin;
}

/* @value is what a counter of the box read. */
static enum uncore_cause why_no_write_holds(const struct uncore_box *box, u64 value)
{
	if (hweight64(~value & box->value_mask) < FEW_ZEROS)
		return UNCORE_CAUSE_ALL_ONES;
	return value ? UNCORE_CAUSE_IGNORES_WRITES : UNCORE_CAUSE_READS_ZERO;
}

static enum uncore_cause test_once(struct uncore_box *box)
{
	u32 fixed = box->counter_mask & BIT(UNCORE_FIXED), general = box->counter_mask & ~fixed;
	u64 value;

	if (uncore_read_running(&box->io, box->counters[__ffs(box->counter_mask)].value, 0, &value))
		return UNCORE_CAUSE_NO_REGISTERS;
	if (value == U64_MAX)
		return UNCORE_CAUSE_ALL_ONES;
	if (uncore_is_free_running(box))
		return UNCORE_NO_CAUSE;
	if (!general) {
		box->fixed_mask = control_bits_that_hold(box, UNCORE_FIXED,
							 box->controls->fixed_enable);
		return box->fixed_mask ? UNCORE_NO_CAUSE : why_no_write_holds(box, value);
	}
	if (uncore_write_box_control(box, box->controls->run))
		return UNCORE_CAUSE_WRITES_FAULT;

	if (box->unsure_step)
		general = find_control_step(box, general);
	general = test_general_controls(box, general);
	if (general) {
		learn_other_masks(box);
		box->presets = starts_at_origin(box);
	}
	uncore_write_box_control(box, box->controls->rest);
	if (!general)
		return why_no_write_holds(box, value);

	if ((general | fixed) != box->counter_mask)
		pr_info_ratelimited("die %u, %s box %d: only %u general counters can be programmed\n",
				    box->die->id, box->type->desc.name, box->id,
				    hweight32(general));
	box->counter_mask = general | fixed;
	return UNCORE_NO_CAUSE;
}

/*
 * Returns why the box cannot count, and leaves it at rest. The verdict lasts
 * until the module is unloaded, so a box has several chances.
 */
enum uncore_cause uncore_box_test(struct uncore_box *box)
{
	enum uncore_cause cause;
	int tries;

	box->controls = &uncore_controls_by_style[box->type->desc.style];
	for (tries = 0; tries < UNCORE_TEST_TRIES; tries++) {
		cause = test_once(box);
		if (!cause) {
			box->bad_reads += tries;
			break;
		}
	}
	return cause;
}
