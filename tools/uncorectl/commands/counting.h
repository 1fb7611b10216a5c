/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that count have in common. These end the program if they cannot go on. */
#ifndef UNCORECTL_COUNTING_H
#define UNCORECTL_COUNTING_H

#include "commands.h"
#include "live/session.h"

void find_pmus(struct pmus *pmus, const struct options *options);
/* Chooses the metrics of -M and -e, or the default ones. Returns false if one is left out. */
bool choose_metrics(struct metrics *chosen, const struct options *options, struct pmus *pmus,
		    unsigned int levels);
void start_session(struct session *session);

/* These two do not end the program. try_metrics() may choose none. */
bool has_formulas(const struct options *options);
bool try_metrics(struct metrics *chosen, const struct options *options, struct pmus *pmus,
		 unsigned int levels);

#endif
