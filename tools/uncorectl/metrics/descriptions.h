/* SPDX-License-Identifier: GPL-2.0-only */
/* What events count, in words. The catalogue has none, so they come from elsewhere. */
#ifndef UNCORECTL_DESCRIPTIONS_H
#define UNCORECTL_DESCRIPTIONS_H

#include "lib/tables.h"

/* These are in shipped.S. */
extern const char portable_descriptions[], ibs_descriptions[];

/* Returns a table from names to texts, with our own events. A name keeps its first text. */
GHashTable *descriptions_new(void);
/* Takes an event file of perf or of Intel. Ends the program if it describes no event. */
void descriptions_add_file(GHashTable *descriptions, const char *path);
/* Takes what the installed perf says of this machine's events. Returns false if it says nothing. */
bool descriptions_add_perf(GHashTable *descriptions);

#endif
