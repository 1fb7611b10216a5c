/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces of Prometheus's text format, which the exporter and --prometheus share. */
#ifndef UNCORECTL_EXPOSITION_H
#define UNCORECTL_EXPOSITION_H

#include "metrics/metric.h"

#define DRIVER_SERIES	"uncore_driver_info"
#define COUNTED_SERIES	"uncore_counted_ratio"

/* The metric's name in the characters that Prometheus takes; to be freed. */
char *exposition_name(const struct metric *metric);
/* Notes in @taken that @owner has the series @name. Ends the program if another has it. */
void exposition_claim(GHashTable *taken, const char *name, const char *owner);

void exposition_heading(GString *page, const char *name, const char *help, bool counter);
void exposition_driver(GString *page, const char *driver);

/* These add to a list of labels, which has no braces yet. */
void exposition_label(GString *labels, const char *name, const char *value);
void exposition_place(GString *labels, const struct sample *sample, const struct scope *scope);

#endif
