/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of PMUs: uncore[_sum][_TYPE][_NUMBER]. Westmere's only type has no name. */
#ifndef UNCORE_NAMES_H
#define UNCORE_NAMES_H

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <string.h>
#endif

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
		snprintf(name + length, UNCORE_NAME_SIZE - length, "_%u", (u16)number);
}

struct uncore_pmu_name {
	char type[UNCORE_NAME_SIZE];
	bool sum;
	int number;
};

/* Returns what follows @stem and its underscore, or NULL if @name has another first part. */
static inline const char *uncore_skip_stem(const char *name, const char *stem)
{
	size_t length = strlen(stem);

	if (strncmp(name, stem, length) || (name[length] && name[length] != '_'))
		return NULL;
	return name + length + !!name[length];
}

/* The inverse of uncore_format_pmu_name(). Returns false if @name is no uncore PMU's. */
static inline bool uncore_parse_pmu_name(const char *name, struct uncore_pmu_name *parsed)
{
	const char *of_sum = uncore_skip_stem(name, UNCORE_SUM_STEM);
	const char *rest = of_sum ?: uncore_skip_stem(name, UNCORE_BOX_STEM);
	char *last, *digit;
	int number = 0;

	if (!rest || snprintf(parsed->type, UNCORE_NAME_SIZE, "%s", rest) >= UNCORE_NAME_SIZE)
		return false;
	parsed->sum = of_sum;
	parsed->number = UNCORE_UNNUMBERED;

	/* A type that has no name of its own is called type_N, so that number is no box's. */
	last = strrchr(parsed->type, '_');
	if (!last || !last[1] || last + 1 == uncore_skip_stem(parsed->type, "type"))
		return true;
	for (digit = last + 1; *digit >= '0' && *digit <= '9' && number == (u16)number; digit++)
		number = 10 * number + *digit - '0';
	if (!*digit) {
		parsed->number = number;
		*last = '\0';
	}
	return true;
}

#endif
