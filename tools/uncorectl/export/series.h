/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns samples into Prometheus's series. Counters go on from one session to the next. */
#ifndef UNCORECTL_SERIES_H
#define UNCORECTL_SERIES_H

#include "live/session.h"

/* Ends the program if two series would have one name. */
void series_check_names(const struct metrics *metrics);
/*
 * Adds the last sample to @totals, which has a double for each counter's name and labels, and
 * returns the page. @session is NULL if nothing counts.
 */
char *series_page(GHashTable *totals, const struct session *session);

#endif
