// SPDX-License-Identifier: GPL-2.0-only
/*
 * intel_uncore accepts some events and then counts others, without an error.
 * Documentation/developers/in-tree.rst lists the cases. Such an event gets no value.
 */
#include "pmu.h"

#define EXTRA_SELECT	BIT_ULL(21)
#define UPPER_HALF	GENMASK_ULL(63, 32)

static bool is_type(const struct pmu *pmu, const char *types)
{
	return in_list(types, pmu->type);
}

const char *in_tree_objection(const struct counter *counter)
{
	const struct uncore_request *request = counter->encoding.requests;
	const struct pmu *pmu = counter->pmu;
	const char *platform = pmu->catalogue->name;

	if (in_list("spr,emr", platform) && is_type(pmu, "upi,m3upi") && counter->box != 0)
		return DRIVER_IN_TREE " counts link 0 in place of every link";
	if (in_list("skx,clx,icx,snr", platform) && is_type(pmu, "upi,m2m") &&
	    request->control & UPPER_HALF)
		return DRIVER_IN_TREE " drops the upper half of its control";
	if (in_list("snbep,ivt", platform) && is_type(pmu, "pcu,ubox") &&
	    request->control & EXTRA_SELECT)
		return DRIVER_IN_TREE " drops its extra select bit";

	if (!request->filter[0] && !request->filter[1])
		return NULL;
	if (!is_type(pmu, "cbox,cha,qpi,pcu") || (is_type(pmu, "qpi") && pmu->boxes->len > 2) ||
	    (is_type(pmu, "pcu") && !in_list("snbep,ivt", platform)))
		return DRIVER_IN_TREE " does not program its filter";
	return NULL;
}
