// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "event_file.h"

#define FILE_LIMIT	(64 << 20)

static const char * const keys[] = {
	"EventName", "Unit", "EventCode", "UMask", "Counter", "ExtSel", "UMaskExt", "PortMask",
	"FCMask", "Filter", "FILTER_VALUE", "CounterType", "CounterMask", "EdgeDetect", "Invert",
	"MSRValue", "ScaleUnit", "PerPkg",
	/* Our own. */
	"AliasOf", "Listing", "Common", "Include",
};

/* These say nothing about what is counted. */
static const char remarks[] =
	"BriefDescription,PublicDescription,Description,Comment,Deprecated,Experimental,ELLC,Errata,MetricName,MetricExpr,MetricGroup,SampleAfterValue";

int complain(const char *path, const char *name, const char *format, ...)
{
	char message[512], line[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	snprintf(line, sizeof(line), "%s: %.160s%s%s", path, name ?: "",
		 name && *name ? ": " : "", message);
	fprintf(stderr, "%s\n", printable(line));
	return -1;
}

const char *entry_text(const json_t *entry, const char *key)
{
	return json_string_value(json_object_get(entry, key)) ?: "";
}

static bool is_uncore(json_t *raw)
{
	const char *unit = member_text(raw, "Unit");

	if (unit && in_list("cpu,core,cpu_core,cpu_atom,cpu_lowpower", unit))
		return false;
	if (member(raw, "Unit") && (member(raw, "EventName") || member(raw, "EventCode")))
		return true;
	/* Core events have no unit. An uncore event that has lost its own is an error. */
	return starts_with(member_text(raw, "EventName") ?: "", "UNC_") ||
	       member(raw, "AliasOf") || member(raw, "Common") || member(raw, "Include");
}

static json_t *as_text(json_t *value)
{
	json_t *text;
	char *copy;

	if (json_is_integer(value))
		return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_boolean(value))
		return json_string(json_is_true(value) ? "1" : "0");
	if (json_is_null(value))
		return json_string("");
	if (!json_is_string(value))
		return NULL;
	copy = need(strdup(json_string_value(value)));
	text = json_string(trim(copy));
	free(copy);
	return text;
}

static const char *known_key(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(key, keys[i]))
			return keys[i];
	return NULL;
}

/* An unknown key can be passed over unless it holds a number or a term, which may be bits. */
static bool is_harmless(json_t *text)
{
	const char *string = json_string_value(text);
	u64 number;

	if (!string || strchr(string, '='))
		return false;
	return !isdigit((unsigned char)*string) || (parse_number(string, &number) && !number);
}

static int add_entry(json_t *entries, json_t *raw, const char *path, size_t index)
{
	const char *name = member_text(raw, "EventName");
	json_t *entry = need(json_object()), *value;
	const char *key;
	char place[32];

	snprintf(place, sizeof(place), "entry %zu", index + 1);
	if (!name || !*name)
		name = place;
	json_array_append_new(entries, entry);

	json_object_foreach(raw, key, value) {
		const char *known = known_key(key);
		json_t *text;
		bool harmless;

		if (!known && in_list(remarks, key))
			continue;
		text = as_text(value);
		if (known && text && !json_object_get(entry, known)) {
			json_object_set_new(entry, known, text);
			continue;
		}
		harmless = is_harmless(text);
		json_decref(text);
		if (known && !text)
			return complain(path, name, "%s must be a string or a whole number", known);
		if (known)
			return complain(path, name, "%s is given twice", known);
		if (!harmless)
			return complain(path, name,
					"unknown key \"%s\": remove it, or give its bits in Filter",
					key);
	}
	if (!*entry_text(entry, "EventName") && !*entry_text(entry, "Common") &&
	    !*entry_text(entry, "Include"))
		return complain(path, place, "has no EventName");
	return 0;
}

static int add_entries(json_t *entries, json_t *root, const char *path)
{
	json_t *list = json_is_object(root) ? member(root, "Events") : root, *raw;
	size_t index;

	/* A lone event, or else a file of metrics or of their groups. */
	if (!list)
		return is_uncore(root) ? add_entry(entries, root, path, 0) : 0;
	if (!json_is_array(list))
		return complain(path, NULL, "Events must be a list");

	json_array_foreach(list, index, raw) {
		if (!json_is_object(raw))
			return complain(path, NULL, "entry %zu is not an object", index + 1);
		if (is_uncore(raw) && add_entry(entries, raw, path, index))
			return -1;
	}
	return 0;
}

json_t *event_file_parse(const char *path, const char *text, size_t size)
{
	json_error_t error;
	json_t *root = parse_json(text, size, 0, &error), *entries;

	if (!root) {
		complain(path, NULL, "line %d, column %d: not JSON in UTF-8: %s", error.line,
			 error.column, error.text);
		return NULL;
	}
	entries = need(json_array());
	if (add_entries(entries, root, path)) {
		json_decref(entries);
		entries = NULL;
	}
	json_decref(root);
	return entries;
}

json_t *event_file_read(const char *path)
{
	json_t *entries = NULL;
	struct stat status;
	size_t size;
	FILE *file;
	char *text;

	/* Opening a pipe that lies in a folder would wait for ever. */
	if (!stat(path, &status) && (!S_ISREG(status.st_mode) || status.st_size > FILE_LIMIT)) {
		complain(path, NULL, "not a regular file of at most %d MiB", FILE_LIMIT >> 20);
		return NULL;
	}
	file = fopen(path, "r");
	text = file ? read_stream(file, FILE_LIMIT, &size) : NULL;
	if (text)
		entries = event_file_parse(path, text, size);
	else
		complain(path, NULL, "%m");
	if (file)
		fclose(file);
	free(text);
	return entries;
}

static int is_event_file(const struct dirent *item)
{
	return !fnmatch("*.json", item->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

int event_files_each(const char *folder, int (*visit)(const char *path, void *data), void *data)
{
	struct dirent **items;
	int count = scandir(folder, &items, is_event_file, alphasort), failed = 0;

	if (count < 0)
		return -complain(folder, NULL, "%m");
	for (int i = 0; i < count; i++) {
		char *path = text_of("%s/%s", folder, items[i]->d_name);

		failed += !!visit(path, data);
		free(path);
		free(items[i]);
	}
	free(items);
	return failed;
}
