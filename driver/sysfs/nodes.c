// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that say where a PMU is. perf books a count to the NUMA node of the CPU
 * in the cpumask, so the PMUs of a sub-NUMA cluster name a CPU there. That is only a
 * label: the events still go to the CPU that serves the die, and outlive the named one.
 */
#include <linux/sched/isolation.h>
#include <linux/slab.h>

#include "sysfs.h"

bool uncore_cpu_is_isolated(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_DOMAIN) || !housekeeping_cpu(cpu, HK_TYPE_TIMER);
}

/*
 * perf runs on the named CPU, which therefore is not an isolated one. If a box PMU names
 * CPU 0, perf 7.3 moves it by a map of its own, which may differ from the one in force.
 */
static int named_cpu(const struct uncore_pmu *pmu, struct uncore_die *die, int serving)
{
	int node = uncore_node_of(die, pmu->type, pmu->id, pmu->cluster), cpu, named = serving;

	if (node == NUMA_NO_NODE)
		return serving;
	for_each_cpu_and(cpu, cpumask_of_node(node), cpu_online_mask) {
		if (uncore_die_of(cpu) != die || uncore_cpu_is_isolated(cpu))
			continue;
		named = cpu;
		if (cpu || pmu->id == UNCORE_ALL_BOXES)
			break;
	}
	return named;
}

static ssize_t emit_cpus(const struct uncore_pmu *pmu, bool by_node, char *page)
{
	struct uncore_die *die;
	cpumask_var_t cpus;
	ssize_t length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	uncore_for_each_die(die) {
		int cpu = READ_ONCE(die->cpu);

		if (cpu >= 0 && uncore_pmu_covers(pmu, die))
			cpumask_set_cpu(by_node ? named_cpu(pmu, die, cpu) : cpu, cpus);
	}
	length = sysfs_emit(page, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	return emit_cpus(uncore_pmu_of(dev), uncore_pmu_of(dev)->type->clustered, page);
}
static DEVICE_ATTR_RO(cpumask);

static ssize_t serving_cpus_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	return emit_cpus(uncore_pmu_of(dev), false, page);
}
static DEVICE_ATTR_RO(serving_cpus);

static int emit_node(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	int node = uncore_node_of(die, pmu->type, pmu->id, pmu->cluster);

	return node == NUMA_NO_NODE ? 0 : sysfs_emit_at(page, at, "die%u %d\n", die->id, node);
}
static UNCORE_DIE_FILE(node, 0444);

static struct attribute *node_files[] = {
	&dev_attr_cpumask.attr, &dev_attr_serving_cpus.attr, &node.attribute.attr, NULL
};

const struct attribute_group uncore_node_group = { .attrs = node_files };
