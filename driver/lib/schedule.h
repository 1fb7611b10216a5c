/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_SCHEDULE_H
#define UNCORE_SCHEDULE_H

#include "uncore_platform.h"

#define UNCORE_NOWHERE	(-1)

struct uncore_claim {
	u32 allowed;	/* the counters that would do */
	s8 running_on;	/* one of them that no other claim runs on, or UNCORE_NOWHERE */
	s8 assigned;	/* the answer */
};

bool uncore_assign(struct uncore_claim *claims, unsigned int nr_claims);

#endif
