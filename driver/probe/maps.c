// SPDX-License-Identifier: GPL-2.0-only
/* Finds what each IIO and UPI box is wired to. */
#include <linux/bitfield.h>
#include <asm/msr.h>

#include "probe.h"

#define CPU_BUS_NUMBER		0x300
#define CPU_BUS_VALID		BIT_ULL(63)

#define SAD_DEVICE		0x09a2
#define SAD_CONTROL		0x3f4
#define SAD_STACK		GENMASK(6, 4)

/* The management function (MSM) lists up to 32 buses of its socket, a byte each. */
#define MSM_DEVICE		0x09a6
#define CPUBUSNO_VALID		0x1a0
#define CPUBUSNO_LOW		0x190
#define CPUBUSNO_HIGH		0x1c0
#define BUSES_IN_A_ROW		16

#define CAPID_DEVICE		0x325b
#define CAPID4			0x94
#define CAPID4_CHOP		GENMASK(7, 6)

#define LINK_STATUS		0x120
#define LINK_UP			BIT(4)
#define LINK_PARTNER		0x94
#define LINK_PARTNER_DIE	GENMASK(19, 16)
#define LINK_PARTNER_PORT	GENMASK(12, 8)

static void set_root_bus(struct uncore_box *box, struct pci_dev *in_segment, u8 bus)
{
	if (box)
		snprintf(box->map, sizeof(box->map), "%04x:%02x", pci_domain_nr(in_segment->bus),
			 bus);
}

/* Bus 0 belongs to the first stack. For the others it means that they have none. */
static void map_by_msr(struct uncore_die *die, struct uncore_type *type)
{
	struct pci_dev *ubox = uncore_find_function(die, uncore_machine.platform.ubox.device, 0);
	u64 buses;
	int id;

	if (ubox && !rdmsrq_safe(CPU_BUS_NUMBER, &buses) && buses & CPU_BUS_VALID)
		for (id = 0; id < ARRAY_SIZE(type->desc.box_of_stack); id++, buses >>= 8)
			if (!id || buses & U8_MAX)
				set_root_bus(uncore_box_find(die, type, id), ubox, buses & U8_MAX);
	pci_dev_put(ubox);
}

static void map_by_sad(struct uncore_die *die, struct uncore_type *type)
{
	const struct uncore_type_desc *desc = &type->desc;
	struct pci_dev *pci;
	u32 control, stack;

	uncore_for_each_function(pci, SAD_DEVICE) {
		if (!uncore_function_on_die(pci, die, 0, 0) ||
		    pci_read_config_dword(pci, SAD_CONTROL, &control))
			continue;
		stack = FIELD_GET(SAD_STACK, control);
		if (stack < uncore_count_enlisted(die, type))
			set_root_bus(uncore_box_find(die, type, desc->box_of_stack[stack]), pci,
				     pci->bus->number);
	}
}

static const struct uncore_stack_layout *stack_layout_of(struct uncore_die *die)
{
	struct pci_dev *pci = uncore_find_function(die, CAPID_DEVICE, 0);
	const struct uncore_stack_layout *layout;
	u32 capid, chop = 0;

	if (pci && !pci_read_config_dword(pci, CAPID4, &capid) && capid != U32_MAX)
		chop = FIELD_GET(CAPID4_CHOP, capid);
	pci_dev_put(pci);

	uncore_for_each(layout, uncore_machine.platform.stack_layouts, stacks[0].box)
		if (!layout->chop || layout->chop == chop)
			return layout;
	return NULL;
}

/* Returns NULL unless the function lists a bus at @place, and Linux knows it as a root bus. */
static struct pci_bus *listed_root_bus(struct pci_dev *msm, unsigned int place)
{
	int row = place < BUSES_IN_A_ROW ? CPUBUSNO_LOW : CPUBUSNO_HIGH;
	int offset = row + place % BUSES_IN_A_ROW;
	struct pci_bus *bus;
	u32 valid, numbers;

	if (pci_read_config_dword(msm, CPUBUSNO_VALID, &valid) || valid == U32_MAX ||
	    !(valid & BIT(place)) || pci_read_config_dword(msm, round_down(offset, 4), &numbers))
		return NULL;
	bus = pci_find_bus(pci_domain_nr(msm->bus), (u8)(numbers >> offset % 4 * BITS_PER_BYTE));
	return bus && pci_is_root_bus(bus) ? bus : NULL;
}

/* A socket may have several management functions. If they disagree, neither is believed. */
static void map_stack(struct uncore_box *box, unsigned int place)
{
	struct pci_bus *bus, *found = NULL;
	bool disputed = false;
	struct pci_dev *msm;

	uncore_for_each_function(msm, MSM_DEVICE) {
		bus = listed_root_bus(msm, place);
		if (!bus || !uncore_function_on_die(msm, box->die, 0, 0))
			continue;
		disputed |= found && found != bus;
		found = bus;
		set_root_bus(box, msm, bus->number);
	}
	if (disputed)
		box->map[0] = '\0';
}

static void map_by_msm(struct uncore_die *die, struct uncore_type *type)
{
	const struct uncore_stack_layout *layout = stack_layout_of(die);
	const struct uncore_stack *stack;
	struct uncore_box *box;
	unsigned long key;

	if (!layout)
		return;
	xa_for_each(&die->boxes, key, box)
		uncore_for_each(stack, layout->stacks, box)
			if (box->type == type && box->io.base == stack->box)
				map_stack(box, stack->place);
}

static void map_links(struct uncore_die *die, struct uncore_type *type)
{
	u64 status, partner;
	int id;

	for (id = 0; id < ARRAY_SIZE(type->desc.functions); id++) {
		struct uncore_box *box = uncore_box_find(die, type, id);

		if (box && box->state == UNCORE_BOX_WORKS &&
		    !uncore_read(&box->io, LINK_STATUS, false, &status) && status & LINK_UP &&
		    !uncore_read(&box->io, LINK_PARTNER, false, &partner))
			snprintf(box->map, sizeof(box->map), "upi_%lu,die_%lu",
				 FIELD_GET(LINK_PARTNER_PORT, partner),
				 FIELD_GET(LINK_PARTNER_DIE, partner));
	}
}

void uncore_probe_maps(struct uncore_die *die)
{
	static void (*const map[])(struct uncore_die *, struct uncore_type *) = {
		[UNCORE_MAP_BUS_MSR] = map_by_msr,
		[UNCORE_MAP_BUS_SAD] = map_by_sad,
		[UNCORE_MAP_BUS_MSM] = map_by_msm,
		[UNCORE_MAP_LINK] = map_links,
	};
	struct uncore_type *type;

	uncore_for_each_type(type)
		if (type->desc.map && type->desc.map != uncore_machine.lacks_map)
			map[type->desc.map](die, type);
}
