// SPDX-License-Identifier: GPL-2.0-only
/* Programs boxes and their hardware counters. */
#include "internal.h"

#define ACCESS_FAULTED	"a register access faulted"

/* Whoever had the box last may have left it frozen. */
inline void uncore_pmon_arm(struct uncore_pmon *pmon, u64 now)
{
	uncore_unfreeze_die(pmon, now);
	pmon->filters_known = 0;
	pmon->unfrozen_at = now;
	pmon->unfrozen_unseen = true;
	pmon->armed = true;
	if (uncore_write_box_control(pmon->box, pmon->box->controls->run))
		uncore_pmon_fail(pmon, ACCESS_FAULTED);
}

void uncore_pmon_rest(struct uncore_pmon *pmon)
{
	uncore_write_box_control(pmon->box, pmon->box->controls->rest);
	pmon->armed = false;
}

/* Writes those filter registers that differ in a field that a wanted accumulator uses. */
noinline void uncore_pmon_set_filters(struct uncore_pmon *pmon)
{
	const struct uncore_type_desc *desc = &pmon->box->type->desc;
	const struct uncore_filter_register *reg;
	struct uncore_accumulator *accumulator;
	u64 values[2] = {}, fields[2] = {}, left;
	int word;

	uncore_for_each_accumulator(pmon, pmon->wanted, left, accumulator) {
		for (word = 0; word < ARRAY_SIZE(values); word++) {
			values[word] |= accumulator->request.filter[word];
			fields[word] |= accumulator->request.filter_fields[word];
		}
	}

	uncore_for_each(reg, desc->filter_registers, bits) {
		int index = reg - desc->filter_registers;
		u64 used = fields[reg->word - UNCORE_CONFIG1] & reg->bits;
		u64 value = values[reg->word - UNCORE_CONFIG1] & reg->bits;

		if (!used ||
		    (pmon->filters_known & BIT(index) && !((pmon->filters[index] ^ value) & used)))
			continue;

		/* The write would cover the tracks of anyone who changed the register. */
		uncore_for_each_accumulator(pmon, pmon->running, left, accumulator)
			uncore_accumulator_verify_filters(accumulator);
		if (uncore_write(&pmon->box->filter_io, reg->offset, false, value >> reg->shift))
			uncore_pmon_fail(pmon, ACCESS_FAULTED);
		pmon->filters[index] = value;
		pmon->filters_known |= BIT(index);
	}
}

__always_inline void uncore_accumulator_start(struct uncore_accumulator *accumulator, u64 now)
{
	struct uncore_box *box = accumulator->box;
	int counter = accumulator->next_counter;
	bool fixed = counter == UNCORE_FIXED;
	u64 control = uncore_control_of(accumulator, fixed);

	accumulator->counter = counter;
	accumulator->counter_bit = BIT(counter);
	accumulator->registers = box->counters[counter];
	accumulator->raw = box->origin;
	accumulator->read_at = now;
	accumulator->started_at = now;
	accumulator->rate = 0;

	if (box->type->desc.flags & UNCORE_WRITE_TWICE)
		uncore_write_control(box, counter, control & ~UNCORE_CONTROL_ENABLE);
	if ((!uncore_is_free_running(box) &&
	     uncore_write_control(box, counter, control | (fixed ? 0 : box->controls->reset))) ||
	    (box->presets && uncore_write_origin(box, accumulator->registers.value)))
		uncore_accumulator_fail(accumulator, (struct uncore_fault){ ACCESS_FAULTED });
	else if (!box->presets || fixed)
		uncore_accumulator_read_baseline(accumulator);
}

/* A general counter needs no write to disable it: the next start or the box's reset does that. */
__always_inline void uncore_accumulator_stop(struct uncore_accumulator *accumulator)
{
	struct uncore_box *box = accumulator->box;

	if ((accumulator->counter == UNCORE_FIXED || !box->controls->rest_clears) &&
	    !uncore_is_free_running(box))
		uncore_write_control(box, accumulator->counter, 0);
	accumulator->counter = UNCORE_NOWHERE;
}
