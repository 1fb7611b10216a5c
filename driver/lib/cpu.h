/* SPDX-License-Identifier: GPL-2.0-only */
/* Which catalogue serves an Intel CPU. The module and uncorectl must agree on that. */
#ifndef UNCORE_CPU_H
#define UNCORE_CPU_H

#include "uncore_catalogue.h"

static inline unsigned int uncore_cpu_family(const struct uncore_cpu *cpu)
{
	return cpu->family ?: UNCORE_USUAL_FAMILY;
}

/* NULL for a CPU that no platform lists. Otherwise @match is the platform's entry for it. */
static __always_inline const struct uncore_catalogue *
uncore_catalogue_for(unsigned int family, unsigned int model, unsigned int stepping,
		     const struct uncore_cpu **match)
{
	const struct uncore_catalogue *catalogue;
	const struct uncore_cpu *cpu;

	for (catalogue = uncore_catalogues; catalogue->platform; catalogue++) {
		uncore_for_each(cpu, catalogue->platform->cpus, model) {
			if (uncore_cpu_family(cpu) != family || cpu->model != model ||
			    stepping < cpu->first_stepping ||
			    (cpu->steppings && stepping >= cpu->first_stepping + cpu->steppings))
				continue;
			*match = cpu;
			return catalogue;
		}
	}
	return NULL;
}

#endif
