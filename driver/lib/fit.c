// SPDX-License-Identifier: GPL-2.0-only
/* Whether the events of a group can count together on a box that has nothing else to count. */
#include "fit.h"

/* @reason has UNCORE_REASON_SIZE bytes, or is NULL if the caller needs none. */
bool uncore_fit_add_request(struct uncore_fit *fit, const struct uncore_request *request,
			    char *reason)
{
	u32 allowed = request->counters & fit->counters;
	unsigned int i, word;

	for (i = 0; i < fit->nr; i++) {
		if (uncore_requests_equal(request, fit->requests[i]))
			return true;
		for (word = 0; word < ARRAY_SIZE(request->filter); word++) {
			u64 clash = uncore_filter_clash(request, fit->requests[i], word);

			if (!clash)
				continue;
			if (reason)
				snprintf(reason, UNCORE_REASON_SIZE,
					 "%s clashes with that of event %#llx in the group",
					 uncore_term_name(fit->desc, UNCORE_CONFIG1 + word, clash),
					 fit->requests[i]->control);
			return false;
		}
	}

	if (fit->nr < UNCORE_COUNTERS) {
		fit->requests[fit->nr] = request;
		fit->claims[fit->nr++] = (struct uncore_claim){
			.allowed = allowed, .running_on = UNCORE_NOWHERE,
		};
		if (uncore_assign(fit->claims, fit->nr))
			return true;
	}
	if (reason)
		snprintf(reason, UNCORE_REASON_SIZE,
			 "the group takes every counter that it can use (mask %#x)", allowed);
	return false;
}

/* @fit keeps pointers into @encoding. After a refusal, @fit is of no further use. */
bool uncore_fit_add(struct uncore_fit *fit, const struct uncore_encoding *encoding,
		    char *reason)
{
	unsigned int i;

	for (i = 0; i < encoding->nr_requests; i++)
		if (!uncore_fit_add_request(fit, &encoding->requests[i], reason))
			return false;
	return true;
}
