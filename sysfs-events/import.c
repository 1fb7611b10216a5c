// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a platform's events.json: the facts of perf's event files or, for
 * Nehalem and Westmere, of libpfm4, with our corrections.
 */
#include <perfmon/pfmlib.h>

#include "corrections.h"

static const enum key facts[] = {
	KEY_EVENT_NAME, KEY_UNIT, KEY_EVENT_CODE, KEY_EXT_SEL, KEY_UMASK, KEY_PORT_MASK,
	KEY_FC_MASK, KEY_COUNTER_MASK, KEY_FILTER, KEY_COUNTER, KEY_SCALE_UNIT,
};

static int add_file(const char *path, void *entries)
{
	g_autoptr(GArray) more = NULL;

	if (!g_str_has_prefix(basename(path), "uncore-"))
		return 0;
	more = event_file_read(path);
	if (!more)
		return -1;
	g_array_append_vals(entries, more->data, more->len);
	return 0;
}

static void add_libpfm_event(GArray *entries, const pfm_event_info_t *event, const char *suffix,
			     u64 umask)
{
	struct entry entry = { };

	entry_printf(&entry, KEY_EVENT_NAME, "%s%s%s", event->name + strlen("UNC_"),
		     *suffix ? "_" : "", suffix);
	entry_set(&entry, KEY_UNIT, "uncore");
	entry_printf(&entry, KEY_EVENT_CODE, "0x%02llx", (u64)event->code);
	if (umask)
		entry_printf(&entry, KEY_UMASK, "0x%llx", umask);
	entry_set(&entry, KEY_COUNTER, "0,1,2,3,4,5,6,7");
	entry_set(&entry, KEY_SOURCE, "libpfm4");
	g_array_append_val(entries, entry);
}

static void add_libpfm(GArray *entries, const char *name, pfm_pmu_t number)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	setenv("LIBPFM_FORCE_PMU", name, 1);
	if (pfm_initialize() || pfm_get_pmu_info(number, &pmu))
		errx(1, "libpfm4 does not know %s", name);

	for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };
		unsigned int before = entries->len;

		if (pfm_get_event_info(i, PFM_OS_NONE, &event))
			errx(1, "libpfm4 cannot describe event %d", i);
		for (int j = 0; j < event.nattrs; j++) {
			pfm_event_attr_info_t attr = { .size = sizeof(attr) };

			if (pfm_get_event_attr_info(i, j, PFM_OS_NONE, &attr))
				errx(1, "libpfm4 cannot describe %s", event.name);
			if (attr.type == PFM_ATTR_UMASK)
				add_libpfm_event(entries, &event, attr.name, attr.code);
		}
		if (entries->len == before)
			add_libpfm_event(entries, &event, "", 0);
	}
}

static char *facts_line(struct entry *entry)
{
	json_auto_t *line = json_object();

	if (!*entry_text(entry, KEY_EVENT_CODE))
		entry_set(entry, KEY_EVENT_CODE, "0x0");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (*entry_text(entry, facts[i]))
			json_object_set_new(line, key_names[facts[i]],
					    json_string(entry_text(entry, facts[i])));
	return json_dumps(line, 0);
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char * const *)a, *(char * const *)b);
}

int main(int argc, char **argv)
{
	GArray *entries = entries_new(), *kept = entries_new();
	GPtrArray *lines = g_ptr_array_new();
	struct entry *entry;
	char *codename;
	json_t *rules;

	if (argc != 4)
		errx(2, "usage: import SYSFS-EVENTS PLATFORM PERF-X86-EVENTS > events.json");
	rules = corrections_read(argv[1]);
	if (!rules)
		return 1;
	codename = read_text("%s/catalogue/%s/codename", argv[1], argv[2]);
	if (!codename)
		errx(1, "catalogue/%s/codename must name the platform's directory in perf",
		     argv[2]);

	if (!strcmp(codename, "nehalem"))
		add_libpfm(entries, "nhm_unc", PFM_PMU_INTEL_NHM_UNC);
	else if (in_list("westmere,clarkdale", codename))
		add_libpfm(entries, "wsm_unc", PFM_PMU_INTEL_WSM_UNC);
	else if (event_files_each(g_build_filename(argv[3], codename, NULL), add_file, entries))
		return 1;
	if (!entries->len)
		errx(1, "%s has no uncore events", codename);

	for_each_element(entry, entries)
		if (corrections_apply(rules, argv[2], entry))
			g_array_append_val(kept, *entry);
	corrections_add(rules, argv[2], kept);

	for_each_element(entry, kept)
		g_ptr_array_add(lines, facts_line(entry));
	g_ptr_array_sort(lines, compare_lines);
	for (unsigned int i = 0; i < lines->len; i++)
		printf("%s\n%s", i ? "," : "[", (char *)lines->pdata[i]);
	puts("\n]");
	if (fclose(stdout))
		err(1, "cannot write");
	return 0;
}
