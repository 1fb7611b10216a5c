/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_MACHINE_H
#define UNCORECTL_MACHINE_H

#include "lib/files.h"
#include "metrics/place.h"
#include "uncore_catalogue.h"

#define CPU_DIRECTORY		"/sys/devices/system/cpu"
#define NODE_DIRECTORY		"/sys/devices/system/node"
#define PMU_DIRECTORY		"/sys/bus/event_source/devices"
#define PCI_DIRECTORY		"/sys/bus/pci/devices"
#define STATUS_DIRECTORY	"/sys/module/uncore_pmu/status"

/* Sets @pointer to each element of a GArray in turn. */
#define for_each_in(pointer, array) \
	for (guint at_ = 0; at_ < (array)->len && \
	     ((pointer) = &g_array_index(array, __typeof__(*(pointer)), at_)); at_++)

/* Adds a zeroed element to a GArray that clears them, and yields its address. */
#define add_to(array, type) \
	(g_array_set_size(array, (array)->len + 1), &g_array_index(array, type, (array)->len - 1))

struct cpu {
	int number;
	int socket;
	int die;
	int core;
	int node;
};

struct die {
	struct cpu first;	/* its first CPU, when it last had one online */
	int node;		/* or NOWHERE if it has several, or may have */
	bool online;
	bool newly_online;	/* it was not at the update before */
};

/* The CPUs that are online, and every die that has been seen. */
struct topology {
	GArray *cpus;		/* by socket, die and core */
	GArray *dies;		/* in the same order */
	GHashTable *by_number;	/* elements of @cpus */
	int nr_nodes;		/* those that have CPUs, online or not */
	int nodes_per_die;	/* the most that have been seen */
	int nr_dies;		/* as far as the nodes tell, with those that were never seen */
	bool unsettled;		/* drivers may not have followed the last change yet */
	int online_file;
	char *online;		/* the file's text */
};

/* Starts from a zeroed @topology. Returns whether it may have changed, and is cheap if not. */
bool topology_update(struct topology *topology);
void topology_clear(struct topology *topology);
const struct die *topology_die(const struct topology *topology, const struct cpu *cpu);
int topology_dies_in(const struct topology *topology, int socket);
/* Whether @socket may have had a die without a CPU online, since the update before. */
bool topology_may_lack_die(const struct topology *topology, int socket);

/* The online CPUs that serve a PMU's events, or NULL if it names none. */
GArray *cpus_of(const struct topology *topology, const char *pmu);
const struct cpu *cpu_on_die(const GArray *cpus, const struct cpu *neighbour);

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

bool has_cxl_memory(void);
bool has_persistent_memory(void);

bool any_file_matches(const char *pattern);
/* The entries of a directory, in the order of their numbers. */
GPtrArray *names_in(const char *format, ...) __printf(1, 2);
/* The lines of a small file. If it cannot be read there are none, and errno says why. */
char **lines_of(const char *format, ...) __printf(1, 2);

#endif
