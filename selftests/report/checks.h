/* SPDX-License-Identifier: GPL-2.0-only */
/* Each check gives its findings on the boxes of uncore_pmu, which is loaded. */
#ifndef REPORT_CHECKS_H
#define REPORT_CHECKS_H

#include "verdict.h"
#include "workload.h"

/* Whether the user lets the report put load on the machine. */
extern bool may_load;

/* assumptions.c */
void check_boxes(const struct boxes *all);
void check_clocks(const struct boxes *all);
void check_bits(const struct boxes *all);
void check_presets(const struct boxes *all);
void check_top_rates(const struct boxes *all);
void check_idle_clocks(const struct boxes *all);

/* memory.c */
void check_dram(const struct boxes *all);
void check_clusters(const struct boxes *all);

/* kselftests.c */
void check_kselftests(const struct boxes *all);

/* compare.c. The first leaves intel_uncore loaded, and the second uses what it measured. */
void check_same_pmus(const struct boxes *all);
void check_same_counts(const struct boxes *all);

/* about.c */
void print_about(void);
void print_logs(void);
/* Why uncore_pmu did not load, if that is its last line in the kernel's log. To be freed. */
char *driver_refusal(void);

/* shape.c. Each line starts with @prefix. Returns what could not be read, to be freed, or NULL. */
char *print_shape(const char *prefix, const struct boxes *all);

#endif
