// SPDX-License-Identifier: GPL-2.0-only
#include "lib/files.h"
#include "lib/json.h"
#include "descriptions.h"

#define FILE_LIMIT	(64 << 20)

/* Each perf prints a name, and below it a wrapped text in brackets. */
#define PERF_ENTRY	"^  (\\S+) *\\n {7}\\[(.*(?:\\n {8}.*)*?)\\] *$"
#define PERF_UNIT	"\\s*Unit:\\s[^:]*$"

static bool add(GHashTable *descriptions, const char *name, const char *text)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *copy = NULL;

	if (!name || !text || !*text)
		return false;
	copy = printable(g_strdup(text));
	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		if (*word)
			g_string_append_printf(line, line->len ? " %s" : "%s", word);
	if (!g_hash_table_contains(descriptions, name))
		g_hash_table_insert(descriptions, g_strdup(name), g_strdup(line->str));
	return true;
}

static void add_json(GHashTable *descriptions, const char *path, const char *text)
{
	json_error_t error;
	json_auto_t *root = parse_json(text, strlen(text), 0, &error);
	json_t *events = json_is_object(root) ? member(root, "Events") : root, *event;
	bool found = false;
	size_t i;

	if (!root)
		errx(EXIT_FAILURE, "%s: line %d, column %d: not JSON: %s", path, error.line,
		     error.column, printable(error.text));
	json_array_foreach(events, i, event) {
		const char *name = member_text(event, "EventName");

		found |= add(descriptions, name, member_text(event, "BriefDescription")) ||
			 add(descriptions, name, member_text(event, "PublicDescription"));
	}
	if (!found)
		errx(EXIT_FAILURE, "%s: no entry has an EventName and a BriefDescription", path);
}

GHashTable *descriptions_new(void)
{
	GHashTable *descriptions = name_table_new(g_free);

	add_json(descriptions, "the portable events", portable_descriptions);
	add_json(descriptions, "the events of ibs_nb", ibs_descriptions);
	return descriptions;
}

void descriptions_add_file(GHashTable *descriptions, const char *path)
{
	FILE *file = fopen(path, "re");
	g_autofree char *text = NULL;
	GError *error = NULL;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	text = load_text(file, FILE_LIMIT, &error);
	fclose(file);
	if (!text)
		errx(EXIT_FAILURE, "%s: %s", path, error->message);
	add_json(descriptions, path, text);
}

bool descriptions_add_perf(GHashTable *descriptions)
{
	static const char *const command[] = { "perf", "list", "--deprecated", "pmu", NULL };
	g_autoptr(GRegex) entry = g_regex_new(PERF_ENTRY, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) unit = g_regex_new(PERF_UNIT, 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *output = NULL;
	bool found = false;

	if (!g_spawn_sync(NULL, (char **)command, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output,
			  NULL, NULL, NULL))
		return false;
	for (g_regex_match(entry, output, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);
		g_autofree char *bytes = g_match_info_fetch(match, 2);
		g_autofree char *text = decode_text(bytes, strlen(bytes));
		g_autofree char *bare = g_regex_replace_literal(unit, text, -1, 0, "", 0, NULL);

		found |= add(descriptions, name, bare);
	}
	return found;
}
