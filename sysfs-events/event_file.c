// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "event_file.h"

#define FILE_LIMIT	(64 << 20)

const char * const key_names[NR_KEYS] = {
	[KEY_EVENT_NAME] = "EventName",
	[KEY_UNIT] = "Unit",
	[KEY_EVENT_CODE] = "EventCode",
	[KEY_EXT_SEL] = "ExtSel",
	[KEY_UMASK] = "UMask",
	[KEY_UMASK_EXT] = "UMaskExt",
	[KEY_PORT_MASK] = "PortMask",
	[KEY_FC_MASK] = "FCMask",
	[KEY_FILTER] = "Filter",
	[KEY_FILTER_VALUE] = "FILTER_VALUE",
	[KEY_COUNTER] = "Counter",
	[KEY_COUNTER_TYPE] = "CounterType",
	[KEY_COUNTER_MASK] = "CounterMask",
	[KEY_EDGE_DETECT] = "EdgeDetect",
	[KEY_INVERT] = "Invert",
	[KEY_MSR_VALUE] = "MSRValue",
	[KEY_SCALE_UNIT] = "ScaleUnit",
	[KEY_PER_PKG] = "PerPkg",
	[KEY_ALIAS_OF] = "AliasOf",
	[KEY_LISTING] = "Listing",
	[KEY_COMMON] = "Common",
	[KEY_INCLUDE] = "Include",
	[KEY_REPLACE] = "Replace",
	[KEY_SOURCE] = "Source",
};

/* These keys say nothing about what is counted. */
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

/* Entries are copied freely, so their texts last as long as the program. */
static const char *keep(const char *text)
{
	static GStringChunk *kept;

	kept = kept ?: g_string_chunk_new(BUFSIZ);
	return text ? g_string_chunk_insert_const(kept, text) : NULL;
}

void entry_set(struct entry *entry, enum key key, const char *value)
{
	entry->values[key] = keep(value);
}

void entry_printf(struct entry *entry, enum key key, const char *format, ...)
{
	g_autofree char *value = NULL;
	va_list args;

	va_start(args, format);
	value = g_strdup_vprintf(format, args);
	va_end(args);
	entry_set(entry, key, value);
}

GArray *entries_new(void)
{
	return g_array_new(false, false, sizeof(struct entry));
}

enum key key_by_name(const char *name)
{
	enum key key = 0;

	while (key < NR_KEYS && strcasecmp(name, key_names[key]))
		key++;
	return key;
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

/* Returns a new string, or NULL for a fraction, a list or an object. */
static char *as_text(json_t *value)
{
	if (json_is_integer(value))
		return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_boolean(value))
		return g_strdup(json_is_true(value) ? "1" : "0");
	if (json_is_null(value))
		return g_strdup("");
	return json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value))) : NULL;
}

/* An unknown key can be passed over unless it holds a number or a term, which may be bits. */
static bool is_harmless(const char *text)
{
	u64 number;

	if (!text || strchr(text, '='))
		return false;
	return !g_ascii_isdigit(*text) || (parse_number(text, &number) && !number);
}

static int read_member(struct entry *entry, const char *event, const char *name, json_t *value)
{
	enum key key = key_by_name(name);
	g_autofree char *text = NULL;

	if (key >= NR_FILE_KEYS && in_list(remarks, name))
		return 0;
	text = as_text(value);
	if (key >= NR_FILE_KEYS) {
		if (is_harmless(text))
			return 0;
		return complain(entry->path, event,
				"unknown key \"%s\": remove it, or give its bits in Filter", name);
	}
	if (!text)
		return complain(entry->path, event, "%s must be a string or a whole number",
				key_names[key]);
	if (entry->values[key])
		return complain(entry->path, event, "%s is given twice", key_names[key]);
	entry_set(entry, key, text);
	return 0;
}

static int add_entry(GArray *entries, json_t *raw, const char *path, size_t index)
{
	const char *event = member_text(raw, "EventName"), *name;
	struct entry entry = { .path = path };
	char place[32];
	json_t *value;

	snprintf(place, sizeof(place), "entry %zu", index + 1);
	json_object_foreach(raw, name, value)
		if (read_member(&entry, event && *event ? event : place, name, value))
			return -1;
	if (!*entry_text(&entry, KEY_EVENT_NAME) && !*entry_text(&entry, KEY_COMMON) &&
	    !*entry_text(&entry, KEY_INCLUDE))
		return complain(path, place, "has no EventName");
	g_array_append_val(entries, entry);
	return 0;
}

static int add_entries(GArray *entries, json_t *root, const char *path)
{
	json_t *list = json_is_object(root) ? member(root, "Events") : root, *raw;
	size_t index;

	/* An object without a list is a lone event, or a file of metrics or of their groups. */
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

GArray *event_file_parse(const char *path, const char *text)
{
	g_autoptr(GArray) entries = entries_new();
	json_error_t error;
	json_auto_t *root = parse_json(text, strlen(text), 0, &error);

	if (!root) {
		complain(path, NULL, "line %d, column %d: not JSON in UTF-8: %s", error.line,
			 error.column, error.text);
		return NULL;
	}
	return add_entries(entries, root, keep(path)) ? NULL : g_steal_pointer(&entries);
}

GArray *event_file_read(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	struct stat status;
	FILE *file;

	/* Opening a pipe that lies in a directory would wait for ever. */
	if (!stat(path, &status) && (!S_ISREG(status.st_mode) || status.st_size > FILE_LIMIT)) {
		complain(path, NULL, "not a regular file of at most %d MiB", FILE_LIMIT >> 20);
		return NULL;
	}
	file = fopen(path, "re");
	if (!file) {
		complain(path, NULL, "%m");
		return NULL;
	}
	text = load_text(file, FILE_LIMIT, &error);
	fclose(file);
	if (!text) {
		complain(path, NULL, "%s", error->message);
		return NULL;
	}
	return event_file_parse(path, text);
}

static int is_event_file(const struct dirent *item)
{
	return !fnmatch("*.json", item->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

int event_files_each(const char *directory, int (*visit)(const char *path, void *data), void *data)
{
	struct dirent **items;
	int count = scandir(directory, &items, is_event_file, alphasort), failed = 0;

	if (count < 0)
		return -complain(directory, NULL, "%m");
	for (int i = 0; i < count; i++) {
		g_autofree char *path = g_build_filename(directory, items[i]->d_name, NULL);

		failed += !!visit(path, data);
		free(items[i]);
	}
	free(items);
	return failed;
}
