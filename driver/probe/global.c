// SPDX-License-Identifier: GPL-2.0-only
/* The controls that freeze many boxes of a die at once. Runs on that die. */
#include "probe.h"

static bool locate_global(struct uncore_io *io, const struct uncore_global_desc *desc)
{
	if (desc->in_memory)
		return uncore_io_map(io, desc->address, sizeof(u32));
	io->space = UNCORE_SPACE_MSR;
	io->base = desc->address;
	return true;
}

/*
 * Returns the die's control at that address, or NULL if it cannot be written.
 * It is written even if it reads as running, and before any box is tested: another
 * tool may have left a freeze that does not read back, and Sierra Forest's UBox
 * works only after a write.
 */
struct uncore_global *uncore_global_add(struct uncore_die *die,
					const struct uncore_global_desc *desc)
{
	struct uncore_global *global;
	int tries;
	u64 value;

	for (global = die->globals; global < die->globals + die->nr_globals; global++)
		if (global->address == desc->address)
			return global;
	if (!desc->address || die->nr_globals == ARRAY_SIZE(die->globals))
		return NULL;

	*global = (struct uncore_global){
		.address = desc->address, .run = desc->run,
		.idle_latency_us = desc->idle_latency_us,
	};
	if (!locate_global(&global->io, desc)) {
		pr_warn("die %u: a global control cannot be mapped, so a freeze can go unseen\n",
			die->id);
		return NULL;
	}
	if (uncore_write(&global->io, 0, false, desc->run))
		return NULL;

	for (tries = 0; tries < UNCORE_TEST_TRIES && global->watched != desc->watched; tries++)
		if (!uncore_read(&global->io, 0, false, &value))
			global->watched = desc->watched & ~(value ^ desc->run);
	if (global->watched != desc->watched)
		pr_warn("die %u: its global control does not read back, so a freeze can go unseen\n",
			die->id);
	die->nr_globals++;
	return global;
}

/* The same for one of the platform's global controls. */
struct uncore_global *uncore_described_global(struct uncore_die *die, unsigned int index)
{
	struct uncore_global_desc desc = uncore_machine.platform.globals[index];

	if (desc.bar)
		desc.address = uncore_host_address(desc.bar, desc.address);
	return uncore_global_add(die, &desc);
}

void uncore_globals_free(struct uncore_die *die)
{
	while (die->nr_globals)
		uncore_io_release(&die->globals[--die->nr_globals].io);
}
