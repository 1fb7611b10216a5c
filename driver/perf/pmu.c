// SPDX-License-Identifier: GPL-2.0-only
/*
 * Registers a PMU for each box, under the in-tree driver's name, and a sum PMU for each type.
 * perf keeps one count of a PMU for each die, so each sub-NUMA cluster needs a sum PMU.
 */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "perf.h"
#include "sysfs/attributes.h"

/*
 * The most names that the box PMUs of one type list together. To find one name, perf
 * reads them all, and this many add a fifth to its start-up.
 */
#define NAME_BUDGET	120

/* In a type's ids. */
#define HAS_PMU		XA_MARK_0

static bool list_all;
module_param(list_all, bool, 0444);
MODULE_PARM_DESC(list_all, "List every event on every box PMU, even where that slows perf down");

/* Once all are registered, the list belongs to whoever holds the CPU hotplug lock. */
static LIST_HEAD(pmus);

static ssize_t alias_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	struct uncore_pmu *pmu = uncore_pmu_of(dev);

	if (!uncore_box_is_numbered(pmu->type, pmu->id))
		return sysfs_emit(page, "uncore_type_%u\n", pmu->type->desc.table_type);
	return sysfs_emit(page, "uncore_type_%u_%d\n", pmu->type->desc.table_type, pmu->id);
}
static DEVICE_ATTR_RO(alias);

static struct attribute *pmu_attributes[] = { &dev_attr_alias.attr, NULL };

static umode_t pmu_attribute_is_visible(struct kobject *kobj, struct attribute *attribute, int n)
{
	struct uncore_pmu *pmu = uncore_pmu_of(kobj_to_dev(kobj));
	bool has_alias = pmu->id != UNCORE_ALL_BOXES && uncore_type_is_listed(pmu->type) &&
			 !pmu->type->unknown;

	return has_alias ? attribute->mode : 0;
}

static const struct attribute_group pmu_group = {
	.attrs = pmu_attributes,
	.is_visible = pmu_attribute_is_visible,
};

/* The boxes of a type share their events/ directory, in which a few events are for one box. */
static umode_t box_event_is_visible(struct kobject *kobj, struct attribute *attribute, int n)
{
	u64 nth_box = container_of(attribute, struct perf_pmu_events_attr, attr.attr)->id;

	return !nth_box || nth_box == uncore_pmu_of(kobj_to_dev(kobj))->id + 1 ?
	       attribute->mode : 0;
}

/* Only pmu_enable touches the hardware, so there is nothing to freeze, or to undo. */
static void uncore_pmu_nothing_to_do(struct pmu *pmu)
{
}

/* The core stops and starts events only to throttle a sampling leader. Counting goes on. */
static void uncore_event_keep_counting(struct perf_event *perf, int flags)
{
}

static int register_pmu(struct uncore_type *type, int id, int cluster)
{
	bool sum = id == UNCORE_ALL_BOXES;
	const struct attribute_group *events = sum ? &type->sum_events : &type->box_events;
	const struct attribute_group **group;
	struct uncore_pmu *pmu;
	int error;

	pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);
	if (!pmu)
		return -ENOMEM;
	pmu->type = type;
	pmu->id = id;
	pmu->cluster = cluster;
	if (sum)
		uncore_format_pmu_name(pmu->name, type->desc.name, true, cluster);
	else
		uncore_box_name(type, id, pmu->name);

	group = pmu->groups;
	*group++ = &pmu_group;
	*group++ = &uncore_node_group;
	*group++ = &uncore_status_group;
	*group++ = sum ? &type->sum_formats : &type->box_formats;
	if (events->attrs)
		*group++ = events;
	if (!sum)
		*group++ = &uncore_holders_group;
	if (type->desc.map && !sum)
		*group++ = &uncore_map_group;

	pmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		.attr_groups = pmu->groups,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = uncore_event_init,
		.pmu_disable = uncore_pmu_nothing_to_do,
		.pmu_enable = uncore_pmu_enable,
		.start_txn = uncore_pmu_start_txn,
		.commit_txn = uncore_pmu_commit_txn,
		.cancel_txn = uncore_pmu_nothing_to_do,
		.add = uncore_event_add,
		.del = uncore_event_del,
		.start = uncore_event_keep_counting,
		.stop = uncore_event_keep_counting,
		.read = uncore_event_read,
	};

	error = perf_pmu_register(&pmu->pmu, pmu->name, -1);
	if (error)
		kfree(pmu);
	else
		list_add(&pmu->node, &pmus);
	return error;
}

static bool __init is_cheap_to_list(const struct uncore_type *type,
				    const struct uncore_section *section)
{
	return type->nr_ids == 1 || type->nr_ids * section->nr_events <= NAME_BUDGET;
}

static int __init create_directories(const struct uncore_catalogue *catalogue,
				     struct uncore_type *type)
{
	struct uncore_format of_sums[] = {
		uncore_nth_box_format(&type->desc), uncore_verify_format(&type->desc), {}
	};
	struct uncore_selection on_boxes = {
		.catalogue = catalogue, .suffix = "", .per_die = true,
	};
	struct uncore_selection on_sum;
	int error;

	error = uncore_formats_create(&type->box_formats, &type->desc, NULL) ?:
		uncore_formats_create(&type->sum_formats, &type->desc, of_sums);
	if (error || type->unknown)
		return error;

	type->box_events.is_visible = box_event_is_visible;
	on_boxes.section = &catalogue->sections[type->index];
	on_boxes.listings = BIT(UNCORE_COMMON);
	if (list_all || is_cheap_to_list(type, on_boxes.section))
		on_boxes.listings |= BIT(UNCORE_PUBLISHED);

	on_sum = on_boxes;
	on_sum.suffix = ".sum";
	on_sum.listings = BIT(UNCORE_COMMON) | BIT(UNCORE_PUBLISHED) | BIT(UNCORE_PORTABLE);
	return uncore_events_create(&type->box_events, &on_boxes) ?:
	       uncore_events_create(&type->sum_events, &on_sum);
}

static int register_new_pmus(struct uncore_type *type)
{
	unsigned int nr_sums = type->clustered ? uncore_machine.nr_clusters : 1;
	unsigned long id;
	void *entry;
	int error;

	xa_for_each(&type->ids, id, entry) {
		if (xa_get_mark(&type->ids, id, HAS_PMU))
			continue;
		error = register_pmu(type, id, UNCORE_NO_CLUSTER);
		if (error)
			return error;
		xa_set_mark(&type->ids, id, HAS_PMU);
	}

	if (!uncore_has_total(&type->desc))
		return 0;

	for (; type->nr_ids && type->nr_sums < nr_sums; type->nr_sums++) {
		error = register_pmu(type, UNCORE_ALL_BOXES,
				     type->clustered ? type->nr_sums : UNCORE_NO_CLUSTER);
		if (error)
			return error;
	}
	return 0;
}

/* A die that comes online late may have boxes that no other has, and has maps of its own. */
void uncore_pmus_update(void)
{
	struct uncore_type *type;
	struct uncore_pmu *pmu;
	int error = 0;

	if (!uncore_machine.registered)
		return;
	list_for_each_entry(pmu, &pmus, node)
		if (pmu->type->desc.map && pmu->id != UNCORE_ALL_BOXES)
			error = error ?: sysfs_update_group(&pmu->pmu.dev->kobj, &uncore_map_group);
	uncore_for_each_type(type)
		error = error ?: register_new_pmus(type);
	if (error)
		pr_warn("cannot show all boxes of a new die (error %d): reload the module\n", error);
}

static void set_registered(bool registered)
{
	cpus_read_lock();
	WRITE_ONCE(uncore_machine.registered, registered);
	uncore_pmus_update();
	cpus_read_unlock();
}

int __init uncore_pmus_register(const struct uncore_catalogue *catalogue)
{
	int error = uncore_maps_create();
	struct uncore_type *type;

	uncore_for_each_type(type) {
		error = error ?: create_directories(catalogue, type);
		error = error ?: register_new_pmus(type);
	}

	if (error)
		uncore_pmus_unregister();
	else
		set_registered(true);
	return error;
}

void uncore_pmus_unregister(void)
{
	struct uncore_pmu *pmu, *next;
	struct uncore_type *type;

	set_registered(false);
	list_for_each_entry_safe(pmu, next, &pmus, node) {
		perf_pmu_unregister(&pmu->pmu);
		kfree(pmu);
	}
	uncore_for_each_type(type) {
		uncore_attributes_free(&type->box_formats);
		uncore_attributes_free(&type->box_events);
		uncore_attributes_free(&type->sum_formats);
		uncore_attributes_free(&type->sum_events);
	}
	uncore_maps_free();
}
