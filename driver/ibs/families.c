// SPDX-License-Identifier: GPL-2.0-only
/*
 * The DataSrc codes and errata of each family. The facts are those of Linux's
 * IBS driver and perf's decoder, and of AMD's IBS toolkit for 10h and 15h.
 */

#include "families.h"

static const struct uncore_type_desc ibs_nb = {
	.name = "ibs_nb",
	.counters = 1,
	.formats = {
		{ "event", UNCORE_CONFIG, IBS_EVENT },
		{ "umask", UNCORE_CONFIG, IBS_UMASK },
		{ "node", UNCORE_CONFIG1, IBS_NODE },
		{ "state", UNCORE_CONFIG1, IBS_STATE },
	},
};

#define IBS_PLATFORM(name, text) \
	UNCORE_DECLARE_PLATFORM(name); \
	const struct uncore_platform name##_platform = { \
		.title = text, \
		.types = { &ibs_nb }, \
	}

IBS_PLATFORM(fam10h, "family 10h or 15h");
IBS_PLATFORM(fam15h_apu, "family 15h without L3");
IBS_PLATFORM(zen, "Zen 1 or 2");
IBS_PLATFORM(zen3, "Zen 3");
IBS_PLATFORM(zen4, "Zen 4 or later");

#define WITH_STATE	true

static const struct ibs_family fam10h = {
	.platform = &fam10h_platform,
	.rules = {
		[1] = { IBS_L3, IBS_LOCAL },
		[2] = { IBS_CACHE, IBS_EITHER, WITH_STATE },
		[3] = { IBS_DRAM, IBS_EITHER },
		[7] = { IBS_OTHER, IBS_EITHER },
	},
	.required = IBS_LOAD | IBS_DC_MISS,
};

static const struct ibs_family fam15h_apu = {
	.platform = &fam15h_apu_platform,
	.rules = {
		[2] = { IBS_CACHE, IBS_EITHER, WITH_STATE },
		[3] = { IBS_DRAM, IBS_EITHER },
		[7] = { IBS_OTHER, IBS_EITHER },
	},
	.required = IBS_LOAD | IBS_DC_MISS,
};

static const struct ibs_family zen = {
	.platform = &zen_platform,
	.rules = {
		[2] = { IBS_CACHE, IBS_LOCAL, WITH_STATE },
		[3] = { IBS_DRAM, IBS_EITHER },
		[4] = { IBS_CACHE, IBS_REMOTE },
		[7] = { IBS_OTHER, IBS_EITHER },
	},
	.required = IBS_LOAD | IBS_DC_MISS | IBS_L2_MISS,
};

/* The state bit means nothing here. */
#define ZEN3 \
	.platform = &zen3_platform, \
	.rules = { \
		[2] = { IBS_CACHE, IBS_LOCAL }, \
		[3] = { IBS_DRAM, IBS_EITHER }, \
		[4] = { IBS_CACHE, IBS_REMOTE }, \
		[7] = { IBS_OTHER, IBS_EITHER }, \
	}, \
	.required = IBS_LOAD | IBS_DC_MISS | IBS_L2_MISS

static const struct ibs_family zen3 = { ZEN3 };

static const struct ibs_family zen3_erratum_1293 = {
	ZEN3,
	.spoiling = IBS_PREFETCH | IBS_NO_MAB,
};

static const struct ibs_family zen4 = {
	.platform = &zen4_platform,
	.rules = {
		[1] = { IBS_L3, IBS_LOCAL, WITH_STATE },
		[2] = { IBS_CACHE, IBS_LOCAL, WITH_STATE },
		[3] = { IBS_DRAM, IBS_EITHER },
		[5] = { IBS_CACHE, IBS_REMOTE, WITH_STATE },
		[6] = { IBS_PMEM, IBS_EITHER },
		[7] = { IBS_OTHER, IBS_EITHER },
		[8] = { IBS_CXL, IBS_EITHER },
		[12] = { IBS_PEER, IBS_EITHER },
	},
	.long_codes = true,
	.required = IBS_LOAD | IBS_DC_MISS | IBS_L2_MISS,
};

static const struct ibs_part {
	u8 family;
	u8 first_model;
	u8 last_model;
	const struct ibs_family *rules;
} parts[] = {
	{ 0x10, 0x00, 0xff, &fam10h },
	{ 0x15, 0x00, 0x0f, &fam10h },
	{ 0x15, 0x10, 0xff, &fam15h_apu },
	{ 0x17, 0x00, 0xff, &zen },
	{ 0x19, 0x00, 0x0f, &zen3_erratum_1293 },
	{ 0x19, 0x20, 0x5f, &zen3 },
};

/* In CPUID 8000_001Bh. It names the newer codes outright, so later parts need no row. */
#define CAPS_ZEN4	BIT(11)

const struct ibs_family *ibs_family_of(unsigned int family, unsigned int model, u32 caps)
{
	const struct ibs_part *part;

	if (caps & CAPS_ZEN4)
		return &zen4;

	uncore_for_each(part, parts, family)
		if (part->family == family && model >= part->first_model &&
		    model <= part->last_model)
			return part->rules;
	return NULL;
}
