/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads event files in perf's schema and in Intel's. This step knows nothing of platforms. */
#ifndef EVENT_FILE_H
#define EVENT_FILE_H

#include "../tools/lib/files.h"
#include "../tools/lib/json.h"

enum key {
	/* perf and Intel define these keys. */
	KEY_EVENT_NAME,
	KEY_UNIT,
	KEY_EVENT_CODE,
	KEY_EXT_SEL,
	KEY_UMASK,
	KEY_UMASK_EXT,
	KEY_PORT_MASK,
	KEY_FC_MASK,
	KEY_FILTER,
	KEY_FILTER_VALUE,
	KEY_COUNTER,
	KEY_COUNTER_TYPE,
	KEY_COUNTER_MASK,
	KEY_EDGE_DETECT,
	KEY_INVERT,
	KEY_MSR_VALUE,
	KEY_SCALE_UNIT,
	KEY_PER_PKG,
	/* This project defines these. */
	KEY_ALIAS_OF,
	KEY_LISTING,
	KEY_COMMON,
	KEY_INCLUDE,
	KEY_REPLACE,
	NR_FILE_KEYS,
	/* The importer says with this key where it found an event. */
	KEY_SOURCE = NR_FILE_KEYS,
	NR_KEYS
};

extern const char * const key_names[NR_KEYS];

/* One object of an event file. Its strings are interned, so a copy owns nothing. */
struct entry {
	const char *values[NR_KEYS];	/* trimmed, or NULL for a key that is not given */
	const char *path;
	bool from_user;
};

#define for_each_element(element, array) \
	for (unsigned int i__ = 0; \
	     i__ < (array)->len && (element = &g_array_index(array, typeof(*element), i__)); i__++)

static inline const char *entry_text(const struct entry *entry, enum key key)
{
	return entry->values[key] ?: "";
}

/* Whether the entry is to be taken as written, whatever the catalogue knows of its name. */
static inline bool entry_insists(const struct entry *entry)
{
	return !strcmp(entry_text(entry, KEY_REPLACE), "1");
}

void entry_set(struct entry *entry, enum key key, const char *value);
void entry_printf(struct entry *entry, enum key key, const char *format, ...) G_GNUC_PRINTF(3, 4);
GArray *entries_new(void);

/* Takes any letter case, and returns NR_KEYS for an unknown name. */
enum key key_by_name(const char *name);

/* Prints "PATH: NAME: message", where NAME may be NULL, and returns -1. */
int complain(const char *path, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These return a file's uncore entries, without core events and metrics, or complain. */
GArray *event_file_read(const char *path);
GArray *event_file_parse(const char *path, const char *text);

/* Calls @visit for each *.json in @directory, by name. Returns how many calls failed. */
int event_files_each(const char *directory, int (*visit)(const char *path, void *data), void *data);

#endif
