// SPDX-License-Identifier: GPL-2.0-only
#include "json.h"

/* jansson reports a failed allocation as a syntax error, or with no message at all. */
static void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory while reading JSON");
	return memory;
}

json_t *parse_json(const char *text, size_t size, size_t flags, json_error_t *error)
{
	json_set_alloc_funcs(allocate, free);
	return json_loadb(text, size, flags | JSON_REJECT_DUPLICATES, error);
}

json_t *member(json_t *object, const char *key)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		if (!strcasecmp(name, key))
			return value;
	return NULL;
}

const char *member_text(json_t *object, const char *key)
{
	return json_string_value(member(object, key));
}
