/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that the sum PMUs list, for tests that go through them. */
#ifndef NAMED_H
#define NAMED_H

#include "traffic.h"

struct named {
	char type[24];			/* as the model's: imc */
	char sum_pmu[40];
	char name[128];			/* without .sum */
	bool on_one_box;	/* only @box has the event */
	bool portable;
	const struct lab_box *box;	/* one of the type's, and another for the next event */
	char given[80];			/* values for the terms that are left to the user */
};

/*
 * Lists them by type and name, and returns how many. @most, unless it is 0, limits
 * those of a type to a sample, which depends on the environment's SEED alone.
 */
int named_events(struct named **events, int most);

/* The name in sysfs: with .sum, unless it is portable. */
const char *sum_name(const struct named *event);

#endif
