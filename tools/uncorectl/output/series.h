/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows each metric in each scope from sample to sample, though scopes come and go. */
#ifndef UNCORECTL_SERIES_H
#define UNCORECTL_SERIES_H

#include "report.h"

struct series {
	const struct metric *metric;
	char *label;		/* of the scope */
	bool total;
	void *data;		/* the caller's, NULL at first */
};

struct series_list {
	GPtrArray *all;		/* in the order of their first values */
	GHashTable *by_key;
	GPtrArray *at_hand;	/* for each metric and scope of the last sample */
};

typedef void series_visitor(void *context, struct series *series, const struct scope *scope,
			    struct value value);

void series_init(struct series_list *list);
void series_clear(struct series_list *list, GDestroyNotify free_data);
/* Calls @visit with each value that the report would show of @sample. */
void series_visit(struct series_list *list, struct report *report, const struct sample *sample,
		  series_visitor *visit, void *context);

#endif
