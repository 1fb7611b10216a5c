/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of PMUs: uncore[_sum][_TYPE][_NUMBER]. Westmere's only type has no name. */
#ifndef UNCORE_NAMES_H
#define UNCORE_NAMES_H

#include "uncore_types.h"

#define UNCORE_NAME_SIZE	40
#define UNCORE_UNNUMBERED	(-1)

#define UNCORE_BOX_STEM		"uncore"
#define UNCORE_SUM_STEM		"uncore_sum"

/* @number is the box of a box PMU, or the sub-NUMA cluster of a sum PMU. */
static inline void uncore_format_pmu_name(char name[UNCORE_NAME_SIZE], const char *type, bool sum,
					  int number)
{
	int length = snprintf(name, UNCORE_NAME_SIZE, "%s%s%.19s",
			      sum ? UNCORE_SUM_STEM : UNCORE_BOX_STEM, *type ? "_" : "", type);

	if (number != UNCORE_UNNUMBERED)
		snprintf(name + length, UNCORE_NAME_SIZE - length, "_%hu", number);
}

#endif
