/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_PMU_H
#define UNCORECTL_PMU_H

#include "../driver/lib/encoding.h"
#include "lib/terms.h"
#include "machine.h"
#include "metrics/metric.h"

#define DRIVER_OURS	"uncore_pmu"
#define DRIVER_IN_TREE	"intel_uncore"
#define DRIVER_AMD	"amd_uncore"
#define DRIVER_IBS	"ibs_nb"

/* A directory of PMU_DIRECTORY: a box, or a sum over the boxes of a die or cluster. */
struct box {
	char name[64];
	int number;
	int first_of_socket;	/* where AMD's numbers run on from one socket to the next */
	int code;		/* the event code that stands for it on AMD's fabric, or 0 */
};

/* What events name as their PMU: all the boxes of a type, or a PMU of the kernel by itself. */
struct pmu {
	char name[64];		/* as perf takes it: uncore_sum_imc, uncore_imc or msr */
	char type[48];		/* as struct event has it */
	int number;		/* of a PMU by itself that has one, or EVERY_BOX */
	const char *driver;	/* NULL for a PMU that has nothing to do with the uncore */
	GArray *boxes;
	GArray *sums;		/* one, or one for each sub-NUMA cluster; or none */
	enum level level;	/* what its boxes are, if users tell them apart */
	bool per_die;		/* a box counts a die, whichever of its CPUs serves it */
	bool in_node_of_cpu;	/* a box belongs to the NUMA node of the CPU that serves it */
	bool sum;		/* its events are called NAME.sum */
	bool sysfs_names;	/* its events and formats are not the catalogue's */
	size_t counters;	/* of a box whose other rules are unknown, or 0 */
	GArray *own_events;	/* struct named, for a driver that lists none; or NULL */
	GArray *formats;	/* read when first needed */
	/* These give the rules of its counters and filters, and are NULL if those are unknown. */
	const struct uncore_catalogue *catalogue;
	const struct uncore_type_desc *desc;
	const struct uncore_section *section;
};

struct pmus {
	struct pmu *list;
	size_t nr;
	const struct uncore_catalogue *catalogue;
	const char *driver;	/* the first of its PMUs' drivers, or NULL */
	bool has_sums;
	GHashTable *answers;	/* whether it has an event, by the event's text */
};

/* An entry of events/. */
struct named {
	char name[160];
	char terms[4096];
	char unit[32];
	double scale;
	const char *description;	/* of one of own_events, or NULL */
};

/* An event, ready to be opened on a box of its PMU. */
struct counter {
	const struct pmu *pmu;
	u64 config[UNCORE_WORDS];
	int box;				/* the only one that is wanted, or EVERY_BOX */
	bool any_box;				/* a clock, for which one box stands for all */
	double scale;
	char unit[32];
	struct uncore_encoding encoding;	/* has no requests if the rules are not known */
	u64 ignored;				/* filter bits that are given and have no effect */
};

/* drivers.c */
void pmus_of_machine(struct pmus *pmus);
void pmus_of_platform(struct pmus *pmus, const char *name);
void pmus_clear(struct pmus *pmus);
char *platform_names(void);
/* Returns the PMU called @name, which is added if it is new. */
struct pmu *pmu_called(struct pmus *pmus, const char *name, const char *driver);
struct box *add_box(GArray *boxes, const char *name, int number);

/* amd.c. Returns whether the directory @name is dealt with. */
bool claim_amd(struct pmus *pmus, const char *name);
bool is_known_epyc(void);
/* Whether this machine counts DRAM's reads and writes only together. */
bool amd_merges_directions(void);

/* in_tree.c. Returns NULL, or why intel_uncore would count something else than @counter. */
const char *in_tree_objection(const struct counter *counter);

/* pmu.c */
static inline bool pmu_has_driver(const struct pmu *pmu, const char *driver)
{
	return !g_strcmp0(pmu->driver, driver);
}

/* The names of its events, in order. */
GPtrArray *pmu_event_names(const struct pmu *pmu);
bool pmu_lookup(const struct pmu *pmu, const char *name, struct named *named);
const struct uncore_format *pmu_format(const struct pmu *pmu, const char *term);

/* These return NULL, or why not, to be freed. Terms of @overrides win. */
char *pmu_encode(const struct pmu *pmu, const char *terms, const char *overrides,
		 struct counter *counter);
char *pmus_resolve(const struct pmus *pmus, const struct event *event, struct counter *counter);

struct source pmus_as_source(struct pmus *pmus);

#endif
