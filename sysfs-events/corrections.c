// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "corrections.h"

json_t *corrections_read(const char *folder)
{
	char *path = text_of("%s/corrections.json", folder);
	json_error_t error;
	json_t *rules = json_load_file(path, JSON_REJECT_DUPLICATES, &error);

	if (!rules)
		complain(path, NULL, "line %d: %s", error.line, error.text);
	free(path);
	return rules;
}

static bool matches(const char *pattern, json_t *entry, const char *key)
{
	return !fnmatch(pattern, entry_text(entry, key), FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool selects(json_t *rule, const char *platform, json_t *entry)
{
	json_t *names = json_object_get(rule, "Events"), *pattern;
	const char *key;
	size_t index;

	if (!in_list(entry_text(rule, "Platforms"), platform))
		return false;
	json_object_foreach(json_object_get(rule, "Where"), key, pattern)
		if (!matches(json_string_value(pattern), entry, key))
			return false;
	json_array_foreach(names, index, pattern)
		if (matches(json_string_value(pattern), entry, "EventName"))
			return true;
	return !names;
}

static void set_keys(json_t *entry, json_t *values)
{
	const char *key;
	json_t *value;

	json_object_foreach(values, key, value) {
		const char *text = json_string_value(value);

		if (*text == '&')
			json_object_set_new(entry, key,
					    json_pack("s+", entry_text(entry, key), text + 1));
		else
			json_object_set(entry, key, value);
	}
}

static void rename_parts(json_t *entry, json_t *parts)
{
	const char *old;
	json_t *new;

	json_object_foreach(parts, old, new) {
		const char *name = entry_text(entry, "EventName"), *at = strstr(name, old);

		if (at)
			json_object_set_new(entry, "EventName",
					    json_pack("s%++", name, (size_t)(at - name),
						      json_string_value(new), at + strlen(old)));
	}
}

bool corrections_apply(json_t *rules, const char *platform, json_t *entry)
{
	json_t *rule, *umask;
	const char *pattern;
	size_t index;

	json_array_foreach(rules, index, rule) {
		if (!selects(rule, platform, entry))
			continue;
		if (json_is_true(json_object_get(rule, "Drop")))
			return false;
		set_keys(entry, json_object_get(rule, "Set"));
		rename_parts(entry, json_object_get(rule, "Rename"));
		json_object_foreach(json_object_get(rule, "UMasks"), pattern, umask)
			if (matches(pattern, entry, "EventName"))
				json_object_set(entry, "UMask", umask);
	}
	return true;
}

void corrections_add(json_t *rules, const char *platform, json_t *entries)
{
	json_t *rule, *added;
	size_t index, i;

	json_array_foreach(rules, index, rule) {
		if (!in_list(entry_text(rule, "Platforms"), platform))
			continue;
		json_array_foreach(json_object_get(rule, "Add"), i, added) {
			json_t *entry = need(json_copy(added));

			json_object_update_missing(entry, json_object_get(rule, "With"));
			json_array_append_new(entries, entry);
		}
	}
}
