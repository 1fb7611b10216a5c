// SPDX-License-Identifier: GPL-2.0-only
/*
 * ibs_nb: a counting PMU that says where loads were served from, built on the
 * samples of the kernel's ibs_op. An event takes differences of the totals of
 * its CPU's sampler. See Documentation/ibs.rst.
 */

#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/slab.h>

#include <asm/cpu_device_id.h>

#include "perf/core_state.h"
#include "sampler.h"
#include "sysfs/attributes.h"

struct ibs_count {
	struct ibs_user user;
	u64 classes;

	/* As of the last update */
	u64 time;
	u64 blind_time;
	u64 progress;
};

static const struct ibs_family *family __ro_after_init;

static u64 sampler_total(struct perf_event *event)
{
	struct ibs_count *count = event->pmu_private;

	return ibs_sampler_total(count->user.sampler, FIELD_GET(IBS_EVENT, event->attr.config),
				 count->classes);
}

/* BPF can read an event from an NMI that interrupts another read. */
static void update_count(struct perf_event *event)
{
	u64 before, now;

	do {
		before = local64_read(&event->hw.prev_count);
		now = sampler_total(event);
	} while (local64_cmpxchg(&event->hw.prev_count, before, now) != before);
	local64_add(now - before, &event->count);
}

/*
 * An event is not running while its sampler is blind, although the core has it
 * scheduled. With that time taken out, perf scales the count and shows the
 * share, or prints <not counted>, as it does for any multiplexed event.
 *
 * In del the core adds the last stretch to time_running only afterwards. Never
 * taking more than has passed on the core's own clock keeps the sum from falling.
 */
static void update_time(struct perf_event *event)
{
	struct ibs_count *count = event->pmu_private;
	struct ibs_sampler *sampler = count->user.sampler;
	u64 passed = perf_core_time(event) - count->time;
	u64 blind = min(ibs_sampler_blind_time(sampler) - count->blind_time, passed);
	u64 progress = ibs_sampler_progress(sampler);

	perf_core_withhold_time(event, progress == count->progress ? passed : blind);
	count->time += passed;
	count->blind_time += blind;
	count->progress = progress;
}

static void ibs_nb_read(struct perf_event *event)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return;

	update_count(event);
	if (!in_nmi())
		update_time(event);
}

static void ibs_nb_start(struct perf_event *event, int flags)
{
	struct ibs_count *count = event->pmu_private;

	count->time = perf_core_time(event);
	count->blind_time = ibs_sampler_blind_time(count->user.sampler);
	count->progress = ibs_sampler_progress(count->user.sampler);
	local64_set(&event->hw.prev_count, sampler_total(event));
	barrier();
	event->hw.state = 0;
}

static void ibs_nb_stop(struct perf_event *event, int flags)
{
	ibs_nb_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/*
 * perf scales a whole group by its leader's time, which after update_time() would
 * be wrong for a software event. Those join without our event_init seeing them.
 */
static bool is_pure_group(struct perf_event *leader)
{
	struct perf_event *sibling;

	for_each_sibling_event(sibling, leader)
		if (sibling->pmu != leader->pmu)
			return false;
	return true;
}

static int ibs_nb_add(struct perf_event *event, int flags)
{
	if (event->group_leader == event && !is_pure_group(event))
		return -EINVAL;

	if (flags & PERF_EF_START)
		ibs_nb_start(event, flags);
	return 0;
}

static void ibs_nb_destroy(struct perf_event *event)
{
	struct ibs_count *count = event->pmu_private;

	ibs_sampler_detach(&count->user);
	kfree(count);
}

static int ibs_nb_event_init(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;
	struct ibs_count *count, *first = NULL;
	u64 classes;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* The core checks for tasks and mixed CPUs too, but only after this has run. */
	if (is_sampling_event(event) || (event->attach_state & PERF_ATTACH_TASK) || event->cpu < 0)
		return -EINVAL;
	if (leader != event) {
		if (leader->pmu != event->pmu || leader->cpu != event->cpu)
			return -EINVAL;
		if (perf_core_is_detached(leader))
			return -ENODEV;
		first = leader->pmu_private;
	}

	classes = ibs_classes_of_event(family, event->attr.config, event->attr.config1);
	if (!classes || event->attr.config2)
		return -EINVAL;

	count = kzalloc_node(sizeof(*count), GFP_KERNEL, cpu_to_node(event->cpu));
	if (!count)
		return -ENOMEM;
	count->user.event = event;
	count->classes = classes;

	err = ibs_sampler_attach(&count->user, first ? &first->user : NULL);
	if (err) {
		kfree(count);
		return err;
	}
	event->pmu_private = count;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	event->destroy = ibs_nb_destroy;
	return 0;
}

/* Each hardware thread samples for itself. With this file perf needs no -a. */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(cpu_online_mask));
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *ibs_nb_attrs[] = {
	&dev_attr_cpumask.attr,
	NULL
};

static const struct attribute_group ibs_nb_group = { .attrs = ibs_nb_attrs };

static struct attribute_group format_group, events_group;

static const struct attribute_group *ibs_nb_groups[] = {
	&ibs_nb_group,
	&format_group,
	&events_group,
	NULL
};

static struct pmu ibs_nb_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
	.attr_groups = ibs_nb_groups,
	.event_init = ibs_nb_event_init,
	.add = ibs_nb_add,
	.del = ibs_nb_stop,
	.start = ibs_nb_start,
	.stop = ibs_nb_stop,
	.read = ibs_nb_read,
};

static int __init create_groups(void)
{
	struct uncore_selection all = { ibs_catalogues, .listings = ~0U, .suffix = "" };

	while (all.catalogue->platform != family->platform) {
		if (WARN_ON(!all.catalogue->platform))
			return -ENODEV;
		all.catalogue++;
	}
	all.section = &all.catalogue->sections[0];

	return uncore_formats_create(&format_group, family->platform->types[0], NULL) ?:
	       uncore_events_create(&events_group, &all);
}

static void free_groups(void)
{
	uncore_attributes_free(&events_group);
	uncore_attributes_free(&format_group);
}

static const struct x86_cpu_id ibs_cpus[] = {
	X86_MATCH_VENDOR_FEATURE(AMD, X86_FEATURE_IBS, NULL),
	{}
};
MODULE_DEVICE_TABLE(x86cpu, ibs_cpus);

static int __init find_family(void)
{
	u32 caps = get_ibs_caps();

	if (!x86_match_cpu(ibs_cpus)) {
		pr_info("this is not an AMD CPU with IBS\n");
		return -ENODEV;
	}
	if (!caps) {
		pr_info("the kernel could not set up IBS\n");
		return -ENODEV;
	}
	/* A period in cycles would not turn samples into a number of loads. */
	if (!(caps & IBS_CAPS_OPCNT)) {
		pr_info("this CPU's IBS cannot count dispatched ops\n");
		return -ENODEV;
	}

	family = ibs_family_of(boot_cpu_data.x86, boot_cpu_data.x86_model, caps);
	if (!family) {
		pr_info("the data sources of family %xh model %xh are not known\n",
			boot_cpu_data.x86, boot_cpu_data.x86_model);
		return -ENODEV;
	}
	return 0;
}

static int __init ibs_nb_init(void)
{
	int err;

	err = find_family();
	if (err)
		return err;

	err = create_groups();
	if (err)
		goto free_groups;

	err = perf_pmu_register(&ibs_nb_pmu, "ibs_nb", -1);
	if (err)
		goto free_groups;

	err = ibs_samplers_init(family, ibs_nb_pmu.dev);
	if (err)
		goto unregister;

	pr_info("counting load sources of %s\n", family->platform->title);
	return 0;

unregister:
	perf_pmu_unregister(&ibs_nb_pmu);
free_groups:
	free_groups();
	return err;
}
module_init(ibs_nb_init);

static void __exit ibs_nb_exit(void)
{
	perf_pmu_unregister(&ibs_nb_pmu);
	ibs_samplers_exit();
	free_groups();
}
module_exit(ibs_nb_exit);

MODULE_DESCRIPTION("Counts where loads are served from, on AMD IBS");
MODULE_VERSION(UNCORE_VERSION);
MODULE_LICENSE("GPL");
