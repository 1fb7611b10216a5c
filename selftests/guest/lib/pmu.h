/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * PMUs as a program sees them: sysfs and perf_event_open(). Nothing here needs
 * the lab. Calls return a negative errno on failure.
 *
 * An event is written as for perf: "uncore_imc_0/cas_count_read/",
 * "uncore_cbox_1/event=0x34,umask=0x3,tid_en/", with config=, config1= and
 * config2= for raw bits. A bare name, "dram_read", is sought on the sum PMUs.
 */
#ifndef PMU_H
#define PMU_H

#include <glob.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PMU_DEVICES	"/sys/bus/event_source/devices/"
#define PMU_MAX_CPUS	64
#define NO_GROUP	(-1)

#define FORMATTED(n)	__attribute__((format(printf, n, n + 1)))

/*
 * A file without its last newline, or NULL. A relative path starts at
 * PMU_DEVICES. The text lasts until the next call.
 */
char *pmu_text(const char *path, ...) FORMATTED(1);

/* Likewise for an event's file, whose name may be in capitals, as perf allows. */
char *pmu_event_terms(const char *pmu, const char *name);

int pmu_type(const char *pmu);

/* Fills @cpus from the PMU's cpumask, and returns how many there are. */
int pmu_cpus(const char *pmu, int cpus[PMU_MAX_CPUS]);

/* Lists paths below PMU_DEVICES, without that prefix, and returns how many. globfree() it. */
size_t pmu_glob(glob_t *found, const char *pattern, ...) FORMATTED(2);

/* Sets the type, the config words and a read_format that suits event_read(). */
int event_encode(struct perf_event_attr *attr, const char *event, ...) FORMATTED(2);

/* These return a descriptor. The event counts at once, unless @attr says otherwise. */
int event_open_attr(const struct perf_event_attr *attr, int cpu, int group);
int event_open(int cpu, int group, const char *event, ...) FORMATTED(3);

struct reading {
	uint64_t count, enabled, running;
};

/* -ENODATA if the event is in the error state, which perf shows as <not counted>. */
int event_read(int fd, struct reading *reading);
int64_t event_count(int fd);

/* For a leader, these act on its whole group. */
int event_enable(int fd);
int event_disable(int fd);

int move_to_cpu(int cpu);

#endif
