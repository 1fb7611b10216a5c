/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables that the generator writes. They are all __initconst and free of
 * pointers below struct uncore_catalogue: a module copies those of the running
 * platform, and the others go when it has loaded.
 */
#ifndef UNCORE_CATALOGUE_H
#define UNCORE_CATALOGUE_H

#include "uncore_platform.h"

#define UNCORE_MAX_NAME	120	/* characters of an event's name */

enum uncore_listing {
	UNCORE_PUBLISHED,	/* NAME.sum, and NAME on box PMUs where that is cheap */
	UNCORE_COMMON,		/* NAME.sum, and NAME on every box PMU */
	UNCORE_PORTABLE,	/* NAME, on the sum PMU alone */
};

/* Texts are offsets into the catalogue's strings, where 0 is the empty one. */
struct uncore_named_event {
	u32 name;		/* in lower case */
	u32 terms;		/* as in events/: "event=0x35,umask=0x1,filter_opc=?" */
	u32 scale;
	u32 unit;
	u32 counters;		/* those that it may use, under all constraints */
	u8 listing;
	u8 nth_box;		/* unless 0, the only box that has it, which the last term gives */
};

/* A box type's share of the catalogue's events and constraints. */
struct uncore_section {
	u32 first_event;
	u32 nr_events;
	u32 first_constraint;
	u32 nr_constraints;
};

struct uncore_catalogue {
	char name[16];
	const struct uncore_platform *platform;
	struct uncore_section sections[UNCORE_MAX_TYPES];	/* in the order of its box types */
	const struct uncore_named_event *events;		/* by name within a section */
	const struct uncore_constraint *constraints;		/* the first that matches holds */
	const char *strings;
	u32 nr_events;
	u32 strings_size;
};

/* Each list ends with an entry that has no platform. */
extern const struct uncore_catalogue uncore_catalogues[];
extern const struct uncore_catalogue ibs_catalogues[];

#endif
