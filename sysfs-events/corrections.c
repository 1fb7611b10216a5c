// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "corrections.h"

json_t *corrections_read(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, "corrections.json", NULL);
	json_error_t error;
	json_t *rules = json_load_file(path, JSON_REJECT_DUPLICATES, &error);

	if (!rules)
		complain(path, NULL, "line %d: %s", error.line, error.text);
	return rules;
}

static enum key rule_key(const char *name)
{
	enum key key = key_by_name(name);

	if (key == NR_KEYS)
		errx(1, "corrections.json: unknown key \"%s\"", name);
	return key;
}

static bool is_for(json_t *rule, const char *platform)
{
	return in_list(member_text(rule, "Platforms") ?: "", platform);
}

static bool matches(const char *pattern, const struct entry *entry, enum key key)
{
	return !fnmatch(pattern, entry_text(entry, key), FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool selects(json_t *rule, const char *platform, const struct entry *entry)
{
	json_t *names = json_object_get(rule, "Events"), *pattern;
	const char *key;
	size_t index;

	if (!is_for(rule, platform))
		return false;
	json_object_foreach(json_object_get(rule, "Where"), key, pattern)
		if (!matches(json_string_value(pattern), entry, rule_key(key)))
			return false;
	json_array_foreach(names, index, pattern)
		if (matches(json_string_value(pattern), entry, KEY_EVENT_NAME))
			return true;
	return !names;
}

static void set_keys(struct entry *entry, json_t *values)
{
	const char *name;
	json_t *value;

	json_object_foreach(values, name, value) {
		const char *text = json_string_value(value);
		enum key key = rule_key(name);

		if (*text == '&')
			entry_printf(entry, key, "%s%s", entry_text(entry, key), text + 1);
		else
			entry_set(entry, key, text);
	}
}

static void rename_parts(struct entry *entry, json_t *parts)
{
	const char *old;
	json_t *new;

	json_object_foreach(parts, old, new) {
		const char *name = entry_text(entry, KEY_EVENT_NAME), *at = strstr(name, old);

		if (at)
			entry_printf(entry, KEY_EVENT_NAME, "%.*s%s%s", (int)(at - name), name,
				     json_string_value(new), at + strlen(old));
	}
}

bool corrections_apply(json_t *rules, const char *platform, struct entry *entry)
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
			if (matches(pattern, entry, KEY_EVENT_NAME))
				entry_set(entry, KEY_UMASK, json_string_value(umask));
	}
	return true;
}

void corrections_add(json_t *rules, const char *platform, GArray *entries)
{
	json_t *rule, *added;
	size_t index, i;

	json_array_foreach(rules, index, rule) {
		if (!is_for(rule, platform))
			continue;
		json_array_foreach(json_object_get(rule, "Add"), i, added) {
			struct entry entry = { };

			set_keys(&entry, json_object_get(rule, "With"));
			set_keys(&entry, added);
			g_array_append_val(entries, entry);
		}
	}
}
