/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_FIT_H
#define UNCORE_FIT_H

#include "encoding.h"
#include "schedule.h"

/* The requests that are to count together on one box. Set the first three fields to begin. */
struct uncore_fit {
	const struct uncore_type_desc *desc;
	u32 counters;			/* those that the box has */
	unsigned int nr;
	const struct uncore_request *requests[UNCORE_COUNTERS];
	struct uncore_claim claims[UNCORE_COUNTERS];
};

bool uncore_fit_add_request(struct uncore_fit *fit, const struct uncore_request *request,
			    char *reason);
bool uncore_fit_add(struct uncore_fit *fit, const struct uncore_encoding *encoding,
		    char *reason);

#endif
