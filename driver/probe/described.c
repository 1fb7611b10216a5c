// SPDX-License-Identifier: GPL-2.0-only
/* Finds the boxes of a die that the platform's description locates. Runs on that die. */
#include <linux/mm.h>
#include <asm/msr.h>

#include "probe.h"

/* Registers of the function that tells where the memory controllers' windows lie. */
#define MC_BASE		0xd0
#define MC_BASE_MASK	GENMASK(28, 0)
#define MC_BASE_SHIFT	23
#define MC_WINDOW(mc)	(0xd8 + 4 * (mc))
#define MC_WINDOW_MASK	GENMASK(10, 0)
#define MC_WINDOW_SHIFT	12
#define MC_BOX_SIZE	0x4000

#define FIXED_BOX_SIZE	0x8000

static unsigned int series_length(const struct uncore_series *series)
{
	unsigned int i, length = 0;

	for (i = 0; i < ARRAY_SIZE(series->run); i++)
		length += series->run[i].count;
	return length;
}

static u32 series_at(const struct uncore_series *series, unsigned int index)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(series->run) - 1 && index >= series->run[i].count; i++)
		index -= series->run[i].count;
	return series->run[i].first + index * series->run[i].step;
}

/* In the MSRs, or in the window of one memory controller. */
static unsigned int boxes_in_series(const struct uncore_type_desc *desc)
{
	return series_length(&desc->boxes) ?: series_length(&desc->banks[0].boxes);
}

static unsigned int boxes_described(const struct uncore_type_desc *desc)
{
	const struct uncore_function *function;
	unsigned int nr = 0;

	if (desc->finder == UNCORE_IN_MC_WINDOW)
		return boxes_in_series(desc) * uncore_machine.platform.memory_controllers;
	uncore_for_each(function, desc->functions, device)
		nr++;
	return nr ?: boxes_in_series(desc);
}

static int lay_out_described(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	unsigned int i, nr = desc->counters;
	const struct uncore_bank *bank;
	struct uncore_counter *counter;
	int error;

	uncore_for_each(bank, desc->banks, count)
		nr += bank->count;
	error = uncore_box_lay_out(box, BIT(nr) - 1, desc->width, desc->control_step);
	if (error)
		return error;

	counter = box->counters;
	for (i = 0; i < desc->counters; i++, counter++) {
		counter->control = desc->control + i * desc->control_step;
		counter->value = series_at(&desc->values, i);
	}
	uncore_for_each(bank, desc->banks, count)
		for (i = 0; i < bank->count; i++, counter++)
			counter->value = i * bank->step +
				series_at(&bank->boxes, box->id % series_length(&bank->boxes));
	return 0;
}

static enum uncore_cause locate_in_msrs(struct uncore_box *box)
{
	box->io.space = UNCORE_SPACE_MSR;
	box->io.base = series_at(&box->type->desc.boxes, box->id);
	box->filter_io = box->io;
	return UNCORE_NO_CAUSE;
}

static enum uncore_cause locate_in_pci(struct uncore_box *box)
{
	const struct uncore_function *function = &box->type->desc.functions[box->id];

	box->io.space = UNCORE_SPACE_PCI;
	if (function->beside)
		box->io.pci = uncore_find_beside(box->die, function->device, function->devfn);
	else
		box->io.pci = uncore_find_function(box->die, function->device, function->devfn);
	if (!box->io.pci && function->other_devfn)
		box->io.pci = uncore_find_function(box->die, function->device,
						   function->other_devfn);
	if (!box->io.pci)
		return uncore_why_not_found(box->die, function->device, function->devfn);

	box->filter_io = box->io;
	if (function->filter_device)
		box->filter_io.pci = uncore_find_function(box->die, function->filter_device, 0);
	box->filter_io.removed = !box->filter_io.pci;
	return UNCORE_NO_CAUSE;
}

/* All ones if the controller is not fitted, or if it would count another's traffic again. */
static u32 read_window(struct pci_dev *pci, unsigned int controller)
{
	u32 window = U32_MAX, earlier;

	pci_read_config_dword(pci, MC_WINDOW(controller), &window);
	if (controller && !window)
		return U32_MAX;
	while (controller--)
		if (!pci_read_config_dword(pci, MC_WINDOW(controller), &earlier) &&
		    earlier == window)
			return U32_MAX;
	return window;
}

static enum uncore_cause locate_in_window(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	u16 device = uncore_machine.platform.mc_device;
	struct pci_dev *pci = uncore_find_function(box->die, device, 0);
	unsigned int channels = boxes_in_series(desc);
	u32 base = 0, window;
	u64 address;

	if (!pci)
		return uncore_why_not_found(box->die, device, 0);
	pci_read_config_dword(pci, MC_BASE, &base);
	window = read_window(pci, box->id / channels);
	pci_dev_put(pci);
	if (!base || base == U32_MAX || window == U32_MAX)
		return UNCORE_CAUSE_NO_WINDOW;

	address = (base & MC_BASE_MASK) << MC_BASE_SHIFT |
		  (window & MC_WINDOW_MASK) << MC_WINDOW_SHIFT;
	address += series_at(&desc->boxes, box->id % channels);
	if (!uncore_io_map(&box->io, address, MC_BOX_SIZE))
		return UNCORE_CAUSE_UNMAPPABLE;
	return UNCORE_NO_CAUSE;
}

/* No register gives the address, so on some machines the box may not be there. */
static enum uncore_cause locate_in_fixed_window(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	u64 address = desc->window + series_at(&desc->boxes, box->id);

	if (!uncore_io_map(&box->io, address, FIXED_BOX_SIZE))
		return UNCORE_CAUSE_NO_REGISTERS;
	return UNCORE_NO_CAUSE;
}

/* Firmware reserves a window in pieces, and the kernel warns of a mapping that spans two. */
static enum uncore_cause locate_in_host_window(struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	u64 address = uncore_host_address(desc->bar, series_at(&desc->boxes, box->id));

	if (!address)
		return UNCORE_CAUSE_HOST_WINDOW;
	if (!uncore_io_map(&box->io, address, PAGE_SIZE - offset_in_page(address)))
		return UNCORE_CAUSE_UNMAPPABLE;
	return UNCORE_NO_CAUSE;
}

/* Where the platform describes none, the first discovery table's governs the box. */
static struct uncore_global *global_of(const struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	unsigned int index = desc->global;

	if (!uncore_machine.platform.globals[0].address)
		return box->die->nr_globals ? &box->die->globals[0] : NULL;
	if (desc->flags & UNCORE_GLOBAL_FOR_EACH_BOX)
		index += box->id;
	return uncore_described_global(box->die, index);
}

/* What it means that a box fails its test, unless the cause shows that it is unused. */
enum no_response {
	IS_BROKEN,
	MAY_BE_UNFITTED,
	IS_NO_BOX,
};

/* Returns 1 if the die has the box, 0 if not, or an error. */
static int probe_box(struct uncore_die *die, struct uncore_type *type, u16 id,
		     enum no_response no_response)
{
	static enum uncore_cause (*const locate[])(struct uncore_box *) = {
		[UNCORE_IN_MSRS] = locate_in_msrs,
		[UNCORE_IN_PCI] = locate_in_pci,
		[UNCORE_IN_MC_WINDOW] = locate_in_window,
		[UNCORE_IN_FIXED_WINDOW] = locate_in_fixed_window,
		[UNCORE_IN_HOST_WINDOW] = locate_in_host_window,
	};
	struct uncore_box *box = uncore_box_new(die, type, id);
	enum uncore_cause cause;

	if (!box)
		return -ENOMEM;
	if (uncore_box_is_left_out(box))
		cause = UNCORE_CAUSE_LEFT_OUT;
	else if (id >= boxes_described(&type->desc))
		cause = UNCORE_CAUSE_UNPUBLISHED;
	else
		cause = locate[type->desc.finder](box);
	if (cause)
		return uncore_box_enlist(box, cause, cause == UNCORE_CAUSE_HIDDEN);

	if (lay_out_described(box)) {
		uncore_box_discard(box);
		return -ENOMEM;
	}
	if (!uncore_is_free_running(box))
		box->global = global_of(box);
	cause = uncore_box_test(box);
	if (cause && no_response == IS_NO_BOX) {
		uncore_box_discard(box);
		return 0;
	}
	return uncore_box_enlist(box, cause, no_response == MAY_BE_UNFITTED) ?: !cause;
}

static bool read_capid(struct uncore_die *die, const struct uncore_box_count *box_count, u64 *bits)
{
	struct uncore_io io = {
		.space = UNCORE_SPACE_PCI,
		.pci = uncore_find_function(die, box_count->device, 0),
	};
	bool known = io.pci && !uncore_read(&io, box_count->address, true, bits) &&
		     *bits != U64_MAX;

	uncore_io_release(&io);
	if (known)
		*bits &= box_count->mask;
	return known;
}

/* The die has at least @least boxes of the type, and at most the number returned. */
static unsigned int count_boxes(struct uncore_die *die, const struct uncore_type_desc *desc,
				unsigned int *least)
{
	unsigned int described = boxes_described(desc);
	u64 bits;

	*least = described;
	switch (desc->box_count.kind) {
	case UNCORE_ONE_PER_CORE:
		*least = topology_num_cores_per_package();
		return max(*least, described);
	case UNCORE_MSR_OR_ONE_FEWER:
		if (rdmsrq_safe(desc->box_count.address, &bits) || !(bits & desc->box_count.mask)) {
			*least = 0;
			return described;
		}
		described = min_t(u64, bits & desc->box_count.mask, described);
		*least = described - 1;
		return described;
	case UNCORE_CAPID_BITS:
	case UNCORE_CAPID_CLEAR:
		if (!read_capid(die, &desc->box_count, &bits)) {
			*least = 0;
			return described;
		}
		if (desc->box_count.kind == UNCORE_CAPID_BITS)
			return min_t(unsigned int, hweight64(bits), described);
		return bits ? described : desc->box_count.fewer;
	default:
		return described;
	}
}

static bool table_has_partner(struct uncore_die *die, const struct uncore_type_desc *desc, u16 id)
{
	struct uncore_type *partner;
	unsigned int i;

	uncore_for_each_type(partner) {
		if (!uncore_type_is_listed(partner) || partner->desc.table_type != desc->table_type)
			continue;
		for (i = 0; i < desc->box_count.fewer; i++)
			if (uncore_box_find(die, partner, id * desc->box_count.fewer + i))
				return true;
	}
	return false;
}

/* Whether there is any sign of the box. Without one, it is not even listed as absent. */
static bool may_have_box(struct uncore_die *die, const struct uncore_type_desc *desc, u16 id)
{
	struct pci_dev *pci;

	if (desc->finder == UNCORE_IN_FIXED_WINDOW && die->package)
		return false;
	if (desc->box_count.kind == UNCORE_PER_TABLE_BOX)
		return table_has_partner(die, desc, id);
	if (desc->finder != UNCORE_IN_PCI || !desc->functions[id].beside)
		return true;
	pci = uncore_find_beside(die, desc->functions[id].device, desc->functions[id].devfn);
	pci_dev_put(pci);
	return pci;
}

/* From the last box down: where one answers, all before it must be there. */
static int probe_type(struct uncore_die *die, struct uncore_type *type)
{
	const struct uncore_type_desc *desc = &type->desc;
	unsigned int least, id = count_boxes(die, desc, &least);
	int found;

	while (id--) {
		if (!may_have_box(die, desc, id))
			continue;
		found = probe_box(die, type, id, desc->box_count.kind == UNCORE_THOSE_ANSWERING ?
				  MAY_BE_UNFITTED : id < least ? IS_BROKEN : IS_NO_BOX);
		if (found < 0)
			return found;
		if (found)
			least = max(least, id);
	}
	return 0;
}

int uncore_probe_die(struct uncore_die *die)
{
	struct uncore_type *type;
	unsigned int i;
	int error;

	die->package = topology_physical_package_id(die->cpu);
	die->unlisted_left_out = uncore_unlisted_are_left_out(die);
	for (i = 0; i < ARRAY_SIZE(uncore_machine.platform.globals); i++)
		uncore_described_global(die, i);
	error = uncore_probe_tables(die);
	uncore_for_each_type(type)
		if (!error && type->desc.finder != UNCORE_IN_TABLE)
			error = probe_type(die, type);
	uncore_probe_maps(die);
	return error;
}
