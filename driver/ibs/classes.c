// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>

#include "classes.h"

/* Bits of IbsOpData2 */
#define DATA_SRC_LOW	GENMASK_ULL(2, 0)
#define RMT_NODE	BIT_ULL(4)
#define OWNED_STATE	BIT_ULL(5)
#define DATA_SRC_HIGH	GENMASK_ULL(7, 6)

static unsigned int class_of(unsigned int source, bool remote, unsigned int state)
{
	return (source * 2 + remote) * IBS_LINE_STATES + state;
}

unsigned int ibs_class_of_sample(const struct ibs_family *family, u64 data2, u64 data3)
{
	unsigned int code = FIELD_GET(DATA_SRC_LOW, data2);
	unsigned int state = IBS_STATE_UNKNOWN;
	const struct ibs_rule *rule;
	bool remote;

	if ((data3 & (family->required | family->spoiling)) != family->required)
		return IBS_NO_SOURCE;

	if (family->long_codes)
		code |= FIELD_GET(DATA_SRC_HIGH, data2) << 3;
	rule = &family->rules[code];
	/* For uncacheable memory, only the code that I/O has can be believed. */
	if (!rule->nodes || ((data3 & IBS_UNCACHED) && rule->source != IBS_OTHER))
		return IBS_NO_SOURCE;

	remote = rule->nodes == IBS_EITHER ? data2 & RMT_NODE : rule->nodes == IBS_REMOTE;
	if (rule->has_state)
		state = data2 & OWNED_STATE ? IBS_OWNED : IBS_MODIFIED;
	return class_of(rule->source, remote, state);
}

static u64 classes_of_rule(const struct ibs_rule *rule, u64 config1)
{
	u64 nodes = rule->nodes & (FIELD_GET(IBS_NODE, config1) ?: ~0ULL);
	u64 states = FIELD_GET(IBS_STATE, config1) ?: ~0ULL;
	u64 classes = 0;

	states &= rule->has_state ? BIT(IBS_MODIFIED) | BIT(IBS_OWNED) : BIT(IBS_STATE_UNKNOWN);
	if (nodes & IBS_LOCAL)
		classes |= states << class_of(rule->source, false, 0);
	if (nodes & IBS_REMOTE)
		classes |= states << class_of(rule->source, true, 0);
	return classes;
}

/* Returns the empty set for an event that this family would leave at zero, or short. */
u64 ibs_classes_of_event(const struct ibs_family *family, u64 config, u64 config1)
{
	u64 wanted = FIELD_GET(IBS_UMASK, config), found = 0, classes = 0;
	u64 event = FIELD_GET(IBS_EVENT, config);
	const struct ibs_rule *rule;

	if ((config & ~(IBS_EVENT | IBS_UMASK)) || (config1 & ~(IBS_NODE | IBS_STATE)) ||
	    event >= IBS_EVENTS)
		return 0;
	if (event == IBS_SAMPLES)
		return wanted || config1 ? 0 : GENMASK_ULL(IBS_CLASSES - 1, 0);

	for (rule = family->rules; rule < family->rules + IBS_CODES; rule++) {
		u64 more = classes_of_rule(rule, config1);

		if (more && (!wanted || (wanted & BIT(rule->source)))) {
			found |= BIT(rule->source);
			classes |= more;
		}
	}
	return wanted & ~found ? 0 : classes;
}
