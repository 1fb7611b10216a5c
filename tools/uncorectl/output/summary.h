/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_SUMMARY_H
#define UNCORECTL_SUMMARY_H

#include "report.h"

/* @report is open, and gives the metrics, the format and the file. */
struct summary *summary_new(struct report *report);
void summary_add(struct summary *summary, const struct sample *sample);
/* Prints the summary, and frees it. */
void summary_finish(struct summary *summary);

#endif
