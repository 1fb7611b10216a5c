/* SPDX-License-Identifier: GPL-2.0-only */
/* What an IBS op sample says about a load, on each family. */
#ifndef IBS_FAMILIES_H
#define IBS_FAMILIES_H

#include "uncore_platform.h"

/* The terms of an event. The last three are sets, and an empty one stands for all. */
#define IBS_EVENT	GENMASK_ULL(7, 0)	/* config: enum ibs_event */
#define IBS_UMASK	GENMASK_ULL(14, 8)	/* config: bits by enum ibs_source */
#define IBS_NODE	GENMASK_ULL(1, 0)	/* config1: local, remote */
#define IBS_STATE	GENMASK_ULL(3, 2)	/* config1: modified, owned */

enum ibs_event {
	IBS_SAMPLES,		/* of any op */
	IBS_LOADS,
	IBS_LATENCY,
	IBS_LOAD_SAMPLES,
	IBS_EVENTS
};

enum ibs_source {
	IBS_L3,
	IBS_CACHE,
	IBS_DRAM,
	IBS_OTHER,
	IBS_PMEM,
	IBS_CXL,
	IBS_PEER,
	IBS_SOURCES
};

/* Where a DataSrc code can be. If in both places, the sample's RmtNode bit tells. */
#define IBS_LOCAL	BIT(0)
#define IBS_REMOTE	BIT(1)
#define IBS_EITHER	(IBS_LOCAL | IBS_REMOTE)

/* The meaning of one DataSrc code. Reserved codes have no @nodes. */
struct ibs_rule {
	u8 source;
	u8 nodes;
	bool has_state;
};

#define IBS_CODES	32

struct ibs_family {
	const struct uncore_platform *platform;
	struct ibs_rule rules[IBS_CODES];
	bool long_codes;	/* DataSrc has five bits, not three */
	u64 required;		/* bits of IbsOpData3 that a load needs to have a source */
	u64 spoiling;		/* and those that make its source unreliable */
};

/* Bits of IbsOpData3 */
#define IBS_LOAD	BIT_ULL(0)
#define IBS_DC_MISS	BIT_ULL(7)
#define IBS_UNCACHED	BIT_ULL(14)
#define IBS_NO_MAB	BIT_ULL(16)
#define IBS_L2_MISS	BIT_ULL(20)
#define IBS_PREFETCH	BIT_ULL(21)
#define IBS_MISS_CYCLES	GENMASK_ULL(47, 32)

const struct ibs_family *ibs_family_of(unsigned int family, unsigned int model, u32 caps);

#endif
