// SPDX-License-Identifier: GPL-2.0-only
/* The files of EVENTS=, and the platform that each is for. */
#include <fnmatch.h>
#include <fts.h>

#include "corrections.h"
#include "generator.h"

struct search {
	GArray *catalogues;
	json_t *corrections;
	struct catalogue *chosen;	/* by PLATFORM= */
	struct catalogue *of_directory;	/* by the name of EVENTS itself */
	size_t nr_entries;
};

static bool starts_with_word(const char *text, const char *word)
{
	return word && starts_with(text, word) && !g_ascii_isalnum(text[strlen(word)]);
}

/* "grr", "GRR", "grandridge" and "grandridge_uncore.json" all name one platform. */
static struct catalogue *named_by(const struct search *search, const char *text)
{
	struct catalogue *catalogue;

	for_each_element(catalogue, search->catalogues)
		if (starts_with_word(text, catalogue->name) ||
		    starts_with_word(text, catalogue->codename))
			return catalogue;
	return NULL;
}

static struct catalogue *platform_of(const struct search *search, const FTSENT *file)
{
	for (const FTSENT *up = file->fts_parent; up->fts_level > 0; up = up->fts_parent)
		if (named_by(search, up->fts_name))
			return named_by(search, up->fts_name);
	return search->chosen ?: named_by(search, file->fts_name) ?: search->of_directory;
}

static int ask_for_platform(const struct search *search, const char *path, const char *problem)
{
	const struct catalogue *catalogue;

	complain(path, NULL, "%s", problem);
	fputs("NAME is one of:", stderr);
	for_each_element(catalogue, search->catalogues)
		fprintf(stderr, " %s", catalogue->name);
	fputc('\n', stderr);
	return -1;
}

/* A newer copy of perf's files must not bring their faults back. */
static void add_entry(struct search *search, struct catalogue *catalogue, const struct entry *given)
{
	struct entry entry = *given;
	bool kept = entry_insists(given) ||
		    corrections_apply(search->corrections, catalogue->name, &entry);

	if (!kept || memcmp(entry.values, given->values, sizeof(entry.values)))
		catalogue->nr_corrected++;
	entry.from_user = true;
	if (kept)
		g_array_append_val(catalogue->entries, entry);
	search->nr_entries++;
}

static int add_file(struct search *search, const FTSENT *file)
{
	struct catalogue *catalogue = platform_of(search, file);
	g_autoptr(GArray) entries = event_file_read(file->fts_path);
	const struct entry *entry;

	if (!entries)
		return -1;
	for_each_element(entry, entries) {
		if (!catalogue)
			return ask_for_platform(search, file->fts_path,
						"for which platform? Move it to a subdirectory NAME, or give PLATFORM=NAME");
		if (*entry_text(entry, KEY_INCLUDE))
			return complain(file->fts_path, NULL, "only the catalogue may Include");
		add_entry(search, catalogue, entry);
	}
	return 0;
}

static int visit(struct search *search, FTS *walk, FTSENT *item)
{
	if (item->fts_level && *item->fts_name == '.')
		return fts_set(walk, item, FTS_SKIP);
	if (item->fts_errno)
		return complain(item->fts_path, NULL, "%s", strerror(item->fts_errno));
	if (item->fts_info == FTS_D && item->fts_level > MAX_DEPTH)
		return complain(item->fts_path, NULL, "is more than %d directories deep",
				MAX_DEPTH);
	if (item->fts_info == FTS_D || item->fts_info == FTS_DP || item->fts_info == FTS_DC)
		return 0;
	if (item->fts_level && fnmatch("*.json", item->fts_name, FNM_CASEFOLD))
		return 0;
	return add_file(search, item);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

int add_user_files(GArray *catalogues, json_t *corrections, const char *path, const char *platform)
{
	struct search search = { catalogues, corrections };
	char *real;
	int status = 0;
	FTSENT *item;
	FTS *walk;

	if (platform) {
		search.chosen = named_by(&search, platform);
		if (!search.chosen)
			return ask_for_platform(&search, platform,
						"no such platform for PLATFORM=NAME");
	}
	real = realpath(path, NULL);
	if (!real)
		return complain(path, NULL, "%m");
	search.of_directory = named_by(&search, basename(real));
	free(real);

	walk = fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, by_name);
	if (!walk)
		return complain(path, NULL, "%m");
	while (!status && (item = fts_read(walk)))
		status = visit(&search, walk, item);
	fts_close(walk);
	if (!status && !search.nr_entries)
		return complain(path, NULL, "holds no uncore event in a .json file");
	return status;
}
