// SPDX-License-Identifier: GPL-2.0-only
#include "tables.h"

GHashTable *text_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static guint hash_name(const void *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	return g_str_hash(lower);
}

static gboolean names_equal(const void *left, const void *right)
{
	return !g_ascii_strcasecmp(left, right);
}

GHashTable *name_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(hash_name, names_equal, g_free, free_value);
}

GHashTable *index_new(void)
{
	return name_table_new((GDestroyNotify)g_ptr_array_unref);
}

void index_add(GHashTable *index, const char *name, void *item)
{
	GPtrArray *items = g_hash_table_lookup(index, name);

	if (!items) {
		items = g_ptr_array_new();
		g_hash_table_insert(index, g_strdup(name), items);
	}
	g_ptr_array_add(items, item);
}
