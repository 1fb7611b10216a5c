/* SPDX-License-Identifier: GPL-2.0-only */
/* GLib's hash tables, with strings as keys. A table frees its keys. */
#ifndef LIB_TABLES_H
#define LIB_TABLES_H

#include <glib.h>

/* @array may be NULL, as for a name that an index lacks. */
#define for_each_item(item, array) \
	for (guint at_ = 0; (array) && at_ < (array)->len && \
	     ((item) = g_ptr_array_index(array, at_), 1); at_++)

GHashTable *text_table_new(GDestroyNotify free_value);
/* This one takes its keys in any letter case, and so does an index. */
GHashTable *name_table_new(GDestroyNotify free_value);

/* An index holds a GPtrArray for each name. It copies names, and does not own the items. */
GHashTable *index_new(void);
void index_add(GHashTable *index, const char *name, void *item);

#endif
