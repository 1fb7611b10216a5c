/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_ATTRIBUTES_H
#define UNCORE_ATTRIBUTES_H

#include <linux/sysfs.h>

#include "uncore_catalogue.h"

/* Which of a box type's events an events/ directory shows, and under what names. */
struct uncore_selection {
	const struct uncore_catalogue *catalogue;
	const struct uncore_section *section;
	unsigned int listings;	/* a bit for each enum uncore_listing */
	const char *suffix;	/* for all names but the portable ones */
	bool per_die;		/* every CPU of a die gives the same count */
};

/* A group owns copies of its texts, so it outlives the tables. Its attrs stay NULL if empty. */
int uncore_formats_create(struct attribute_group *group, const struct uncore_type_desc *desc,
			  const struct uncore_format *extra);
int uncore_events_create(struct attribute_group *group, const struct uncore_selection *selection);
void uncore_attributes_free(struct attribute_group *group);

#endif
