/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a recording has no count for an interval. Files hold these numbers, so they stay. */
#ifndef UNCORECTL_GAP_H
#define UNCORECTL_GAP_H

enum gap {
	GAP_NONE = 0,
	GAP_LOST = 1,
	GAP_THROTTLED = 2,
	GAP_LATE = 3,
	GAP_FAILED = 4,
	GAPS
};

#endif
