/* SPDX-License-Identifier: GPL-2.0-only */
/* The generator's steps: gather entries, encode them, derive constraints, write C. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include "../tools/lib/terms.h"
#include "event_file.h"
#include "uncore_catalogue.h"

#define MAX_EVENTS		50000	/* of a platform */
#define MAX_NAME		120
#define MAX_DEPTH		4	/* of folders, and of files that include others */

struct event {
	json_t *entry;
	const char *path;
	bool from_user;

	char name[MAX_NAME + 1];
	int unit;			/* its index in the platform, or -1 if unreachable */
	bool left_out;			/* the driver could not count it */
	struct term_bits bits;
	u32 counters;			/* 0 until known */
	char scale[32];
	char scale_unit[32];
	u8 listing;

	int namesake;			/* an alias of the same name on another unit, or -1 */
};

struct catalogue {
	char name[16];
	char *codename;
	const struct uncore_platform *platform;

	json_t *entries;		/* as read; "Path" and "FromUser" say from where */
	json_t *names;			/* indexes of events, until they are sorted */
	struct event *events;
	size_t nr_events;
	size_t nr_left_out;
	size_t nr_from_user;
	size_t nr_user_left_out;
	size_t nr_corrected;

	struct uncore_constraint *constraints;
	size_t nr_constraints;
	struct uncore_section sections[UNCORE_MAX_TYPES];
};

/* Functions that return an int return 0, or -1 after a complaint. */
#define refuse(event, ...) \
	complain((event)->path, entry_text((event)->entry, "EventName"), __VA_ARGS__)

/* catalogue.c */
int catalogue_open(struct catalogue *catalogue, const char *folder);
void catalogue_add(struct catalogue *catalogue, json_t *entry, const char *path, bool from_user);
int catalogue_build(struct catalogue *catalogue);
void catalogue_close(struct catalogue *catalogue);

/* encode.c */
int encode_event(const struct uncore_platform *platform, struct event *event);
u64 format_mask(const struct uncore_type_desc *unit, const char *name);
void print_terms(FILE *out, const struct uncore_type_desc *unit, const struct event *event);

/* constraints.c */
int derive_constraints(struct catalogue *catalogue, int unit);

/* user_files.c */
int add_user_files(struct catalogue *catalogues, size_t count, json_t *corrections,
		   const char *path, const char *platform);

/* output.c */
void print_tables(FILE *out, const struct catalogue *catalogues, size_t count, const char *prefix);
void print_list(FILE *out, const struct catalogue *catalogue);

static inline u32 general_counters(const struct uncore_type_desc *unit)
{
	return BIT(unit->counters) - 1;
}

#endif
