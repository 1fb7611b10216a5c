/* SPDX-License-Identifier: GPL-2.0-only */
/* What users read in sysfs: names, states, refusals and faults. See Documentation/ABI. */
#ifndef UNCORE_SYSFS_H
#define UNCORE_SYSFS_H

#include <linux/perf_event.h>

#include "probe/probe.h"

struct uncore_pmu {
	struct pmu pmu;
	struct list_head node;
	struct uncore_type *type;
	int id;				/* of its box, or UNCORE_ALL_BOXES */
	int cluster;			/* that it sums, or UNCORE_NO_CLUSTER */
	char name[UNCORE_NAME_SIZE];
	const struct attribute_group *groups[8];
	char refusal[UNCORE_REASON_SIZE];
	pid_t refused_pid;
	u64 refused_config, refused_period;
};

static inline struct uncore_pmu *to_uncore_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct uncore_pmu, pmu);
}

static inline struct uncore_pmu *uncore_pmu_of(struct device *dev)
{
	return to_uncore_pmu(dev_get_drvdata(dev));
}

/* The term with which each read of a sum verifies all of its registers. */
static inline struct uncore_format uncore_verify_format(const struct uncore_type_desc *desc)
{
	return (struct uncore_format){
		.name = "verify", .word = uncore_nth_box_format(desc).word, .mask = BIT_ULL(47),
	};
}

static inline bool uncore_pmu_covers(const struct uncore_pmu *pmu, struct uncore_die *die)
{
	return uncore_die_covers(die, pmu->type, pmu->id);
}

/* A PMU's file with a part for each die that has had a CPU. */
struct uncore_die_file {
	struct device_attribute attribute;
	int (*emit)(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at);
};

#define UNCORE_DIE_FILE(name, mode) \
	struct uncore_die_file name = { \
		.attribute = __ATTR(name, mode, uncore_die_file_show, NULL), .emit = emit_##name, \
	}

/* journal.c */
__printf(3, 4) int uncore_refuse(struct perf_event *perf, int error, const char *format, ...);
bool uncore_was_refused(struct perf_event *perf);
__printf(1, 2) void uncore_report_fault(const char *format, ...);
ssize_t uncore_refusal_show(struct device *dev, struct device_attribute *attribute, char *page);
ssize_t uncore_refusals_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page);
ssize_t uncore_faults_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page);

/* nodes.c */
extern const struct attribute_group uncore_node_group;
bool uncore_cpu_is_isolated(unsigned int cpu);

/* status.c */
extern const struct attribute_group uncore_status_group;
ssize_t uncore_die_file_show(struct device *dev, struct device_attribute *attribute, char *page);
int uncore_status_create(void);
void uncore_status_remove(void);

/* maps.c */
extern struct attribute_group uncore_map_group;
int uncore_maps_create(void);
void uncore_maps_free(void);

#endif
