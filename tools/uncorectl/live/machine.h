/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_MACHINE_H
#define UNCORECTL_MACHINE_H

#include "lib/files.h"
#include "uncore_catalogue.h"

#define PMU_FOLDER	"/sys/bus/event_source/devices"
#define STATUS_FOLDER	"/sys/module/uncore_pmu/status"

struct cpu {
	int number;
	int socket;
	int die;
	int core;
};

struct cpus {
	struct cpu *list;
	size_t nr;
};

/* The CPUs in a PMU's cpumask, or all that are online if it has none or @pmu is NULL. */
struct cpus cpus_of(const char *pmu);
const struct cpu *cpu_on_die(const struct cpus *cpus, const struct cpu *neighbour);

/* What /proc/cpuinfo says. What it does not say is empty, or -1. */
struct processor {
	char vendor[32];
	char name[96];
	int family;
	int model;
	int stepping;
	bool virtual;
	bool has_ibs;
};

struct processor this_processor(void);
const struct uncore_catalogue *catalogue_for(const struct processor *processor);

#endif
