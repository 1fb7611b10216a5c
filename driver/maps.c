// SPDX-License-Identifier: GPL-2.0-only
/* The dieN files of IIO and UPI PMUs, which say what each box is wired to. */
#include <linux/bitfield.h>
#include <linux/slab.h>
#include <asm/msr.h>

#include "uncore.h"

#define CPU_BUS_NUMBER		0x300
#define CPU_BUS_VALID		BIT_ULL(63)

#define SAD_DEVICE		0x09a2
#define SAD_CONTROL		0x3f4
#define SAD_STACK		GENMASK(6, 4)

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
		for (id = 0; id < ARRAY_SIZE(type->unit.box_of_stack); id++, buses >>= 8)
			if (!id || buses & U8_MAX)
				set_root_bus(uncore_box_find(die, type, id), ubox, buses & U8_MAX);
	pci_dev_put(ubox);
}

static void map_by_sad(struct uncore_die *die, struct uncore_type *type)
{
	const struct uncore_type_desc *unit = &type->unit;
	struct pci_dev *pci;
	u32 control, stack;

	uncore_for_each_function(pci, SAD_DEVICE) {
		if (!uncore_function_on_die(pci, die, 0, 0) ||
		    pci_read_config_dword(pci, SAD_CONTROL, &control))
			continue;
		stack = FIELD_GET(SAD_STACK, control);
		if (stack < uncore_list_boxes(die, type, UNCORE_ALL_BOXES, NULL))
			set_root_bus(uncore_box_find(die, type, unit->box_of_stack[stack]), pci,
				     pci->bus->number);
	}
}

static void map_links(struct uncore_die *die, struct uncore_type *type)
{
	u64 status, partner;
	int id;

	for (id = 0; id < ARRAY_SIZE(type->unit.functions); id++) {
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
		[UNCORE_MAP_LINK] = map_links,
	};
	struct uncore_type *type;

	uncore_for_each_type(type)
		if (type->unit.map && type->unit.map != uncore_machine.lacks_map)
			map[type->unit.map](die, type);
}

static struct map_file {
	struct device_attribute attribute;
	char name[16];
} *map_files;

static const char *map_text(struct device *dev, int die)
{
	struct uncore_pmu *pmu = uncore_pmu_of(dev);
	struct uncore_box *box = uncore_box_find(&uncore_machine.dies[die], pmu->type, pmu->id);

	return box && box->map[0] ? box->map : NULL;
}

static ssize_t map_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	int die = container_of(attribute, struct map_file, attribute) - map_files;

	return sysfs_emit(page, "%s\n", map_text(dev, die));
}

static umode_t map_is_visible(struct kobject *kobj, struct attribute *attribute, int die)
{
	return map_text(kobj_to_dev(kobj), die) ? attribute->mode : 0;
}

struct attribute_group uncore_map_group = { .is_visible = map_is_visible };

int uncore_maps_create(void)
{
	unsigned int die, nr_dies = uncore_machine.nr_dies;

	map_files = kcalloc(nr_dies, sizeof(*map_files), GFP_KERNEL);
	uncore_map_group.attrs = kcalloc(nr_dies + 1, sizeof(*uncore_map_group.attrs), GFP_KERNEL);
	if (!map_files || !uncore_map_group.attrs)
		return -ENOMEM;

	for (die = 0; die < nr_dies; die++) {
		struct map_file *file = &map_files[die];

		snprintf(file->name, sizeof(file->name), "die%u", die);
		sysfs_attr_init(&file->attribute.attr);
		file->attribute.attr.name = file->name;
		file->attribute.attr.mode = 0444;
		file->attribute.show = map_show;
		uncore_map_group.attrs[die] = &file->attribute.attr;
	}
	return 0;
}

void uncore_maps_free(void)
{
	kfree(uncore_map_group.attrs);
	kfree(map_files);
}
