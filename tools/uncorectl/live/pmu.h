/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_PMU_H
#define UNCORECTL_PMU_H

#include "../driver/lib/encoding.h"
#include "lib/terms.h"
#include "machine.h"
#include "metrics/metric.h"

/* A sum PMU, or one of another driver. Box PMUs are reached through their sums. */
struct pmu {
	char name[64];
	struct event as_event;	/* the PMU and box by which events call it */
	bool live;		/* read from sysfs, as opposed to the catalogue */
	bool sum;
	struct formats *formats;	/* read when first needed */
	/* For the rules of its counters and filters; NULL where they are not known. */
	const struct uncore_catalogue *catalogue;
	const struct uncore_type_desc *unit;
	const struct uncore_section *section;
};

struct pmus {
	struct pmu *list;
	size_t nr;
	const struct uncore_catalogue *catalogue;
	bool has_ours;
	json_t *answers;	/* whether it has an event */
};

/* An entry of events/. */
struct named {
	char name[160];
	char terms[4096];
	char unit[32];
	double scale;
};

/* An event, ready to be opened. */
struct counter {
	const struct pmu *pmu;
	u64 config[UNCORE_WORDS];
	int box;
	double scale;
	char unit[32];
	struct uncore_encoding encoding;	/* has no requests if the rules are not known */
	u64 ignored;				/* filter bits that are given and have no effect */
};

void pmus_of_machine(struct pmus *pmus);
void pmus_of_platform(struct pmus *pmus, const char *name);
char *platform_names(void);
bool pmu_is_ours(const struct pmu *pmu);

/* The names of its events, in order, each to be freed like the list. */
char **pmu_event_names(const struct pmu *pmu, size_t *nr);
bool pmu_lookup(const struct pmu *pmu, const char *name, struct named *named);

struct box {
	char name[64];
	int number;
};

/* The box PMUs behind a sum, by number; to be freed. */
struct box *pmu_boxes(const struct pmu *pmu, size_t *nr);

/* These return NULL, or why not, to be freed. Terms of @overrides win. */
char *pmu_encode(const struct pmu *pmu, const char *terms, const char *overrides, int box,
		 struct counter *counter);
char *pmus_resolve(const struct pmus *pmus, const struct event *event, struct counter *counter);

struct source pmus_as_source(struct pmus *pmus);

#endif
