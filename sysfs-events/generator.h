/* SPDX-License-Identifier: GPL-2.0-only */
/* The generator's steps: gather entries, encode them, derive constraints, write C. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include "../tools/lib/terms.h"
#include "event_file.h"
#include "uncore_catalogue.h"

#define MAX_EVENTS		50000	/* of a platform */
#define MAX_DEPTH		4	/* of directories, and of files that include others */
#define UNREACHABLE		(-1)	/* as a box type: nobody publishes its registers */

struct event {
	struct entry entry;

	char name[UNCORE_MAX_NAME + 1];
	int type;			/* the box type's index in the platform, or UNREACHABLE */
	u8 nth_box;			/* the only box that has it, counted from 1, or 0 */
	bool left_out;			/* the driver could not count the event */
	struct term_bits bits;
	u32 counters;			/* 0 until known */
	char scale[32];
	char scale_unit[32];
	u8 listing;
	bool has_own_name;		/* a user's event that the catalogue lacks */
	bool changed;			/* by a user's file, from what the catalogue has */

	struct event *same_name;	/* on another box type; valid until events are sorted */
};

struct catalogue {
	char name[16];
	char *codename;
	const struct uncore_platform *platform;

	GArray *entries;		/* struct entry, as read */
	GArray *events;			/* struct event */
	GHashTable *by_name;		/* points into @events until they are sorted */
	size_t nr_left_out;
	size_t nr_from_user;
	size_t nr_own_names[UNCORE_MAX_TYPES];
	size_t nr_user_left_out;
	size_t nr_corrected;
	size_t nr_kept;			/* against a user's entry that lacks a field */
	GString *overrides;		/* a line for each event that was kept or changed */

	GArray *constraints;		/* struct uncore_constraint */
	struct uncore_section sections[UNCORE_MAX_TYPES];
};

/* Functions that return an int return 0, or -1 after a complaint. */
#define refuse(event, ...) \
	complain((event)->entry.path, entry_text(&(event)->entry, KEY_EVENT_NAME), __VA_ARGS__)

/* catalogue.c */
void catalogue_init(struct catalogue *catalogue, const char *name,
		    const struct uncore_platform *platform);
int catalogue_open(struct catalogue *catalogue, const char *directory);
int catalogue_build(struct catalogue *catalogue);
void catalogue_close(struct catalogue *catalogue);

/* encode.c */
int encode_event(const struct uncore_platform *platform, struct event *event);
u64 format_mask(const struct uncore_type_desc *desc, const char *name);
char *event_terms(const struct uncore_type_desc *desc, const struct event *event);

/* constraints.c */
int derive_constraints(struct catalogue *catalogue, int type);

/* override.c */
struct event choose_override(struct catalogue *catalogue, struct event own, struct event user);

/* user_files.c */
int add_user_files(GArray *catalogues, json_t *corrections, const char *path, const char *platform);

/* output.c */
void print_tables(FILE *out, const GArray *catalogues, const char *prefix);
void print_list(FILE *out, const struct catalogue *catalogue);

static inline u32 general_counters(const struct uncore_type_desc *desc)
{
	return BIT(desc->counters) - 1;
}

static inline bool same_scale(const struct event *a, const struct event *b)
{
	return !strcmp(a->scale, b->scale) && !strcmp(a->scale_unit, b->scale_unit);
}

static inline bool same_event(const struct event *a, const struct event *b)
{
	return !memcmp(&a->bits, &b->bits, sizeof(a->bits)) && a->counters == b->counters &&
	       a->nth_box == b->nth_box && same_scale(a, b);
}

#endif
