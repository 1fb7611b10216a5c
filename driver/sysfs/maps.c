// SPDX-License-Identifier: GPL-2.0-only
/* The dieN files of IIO and UPI PMUs, which say what each box is wired to. */
#include <linux/slab.h>

#include "sysfs.h"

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
