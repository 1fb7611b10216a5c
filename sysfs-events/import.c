// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a platform's events.json: the facts of perf's event files or, for
 * Westmere, of libpfm4, with our corrections.
 */
#include <perfmon/pfmlib.h>

#include "corrections.h"

static const char * const facts[] = {
	"EventName", "Unit", "EventCode", "ExtSel", "UMask", "PortMask", "FCMask", "Filter",
	"Counter", "ScaleUnit",
};

static int add_file(const char *path, void *entries)
{
	json_t *more;

	if (!starts_with(basename(path), "uncore-"))
		return 0;
	more = event_file_read(path);
	return more ? json_array_extend(entries, more) : -1;
}

static void add_westmere_event(json_t *entries, const pfm_event_info_t *event,
			       const char *suffix, u64 umask)
{
	json_t *entry = json_pack("{s:s++, s:s, s:o, s:s, s:s}",
				  "EventName", event->name + strlen("UNC_"), *suffix ? "_" : "",
				  suffix, "Unit", "uncore",
				  "EventCode", json_sprintf("0x%02llx", (u64)event->code),
				  "Counter", "0,1,2,3,4,5,6,7", "Source", "libpfm4");

	if (umask)
		json_object_set_new(entry, "UMask", json_sprintf("0x%llx", umask));
	json_array_append_new(entries, need(entry));
}

static void add_westmere(json_t *entries)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	setenv("LIBPFM_FORCE_PMU", "wsm_unc", 1);
	if (pfm_initialize() || pfm_get_pmu_info(PFM_PMU_INTEL_WSM_UNC, &pmu))
		errx(1, "libpfm4 does not know Westmere's uncore");

	for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };
		size_t before = json_array_size(entries);

		if (pfm_get_event_info(i, PFM_OS_NONE, &event))
			errx(1, "libpfm4 cannot describe event %d", i);
		for (int j = 0; j < event.nattrs; j++) {
			pfm_event_attr_info_t attr = { .size = sizeof(attr) };

			if (pfm_get_event_attr_info(i, j, PFM_OS_NONE, &attr))
				errx(1, "libpfm4 cannot describe %s", event.name);
			if (attr.type == PFM_ATTR_UMASK)
				add_westmere_event(entries, &event, attr.name, attr.code);
		}
		if (json_array_size(entries) == before)
			add_westmere_event(entries, &event, "", 0);
	}
}

static char *facts_line(json_t *entry)
{
	json_t *line = need(json_object());

	if (!*entry_text(entry, "EventCode"))
		json_object_set_new(entry, "EventCode", json_string("0x0"));
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (*entry_text(entry, facts[i]))
			json_object_set(line, facts[i], json_object_get(entry, facts[i]));
	return need(json_dumps(line, 0));
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char * const *)a, *(char * const *)b);
}

int main(int argc, char **argv)
{
	json_t *entries = need(json_array()), *kept = need(json_array()), *rules, *entry;
	char *codename, **lines;
	size_t index;

	if (argc != 4)
		errx(2, "usage: import SYSFS-EVENTS PLATFORM PERF-X86-EVENTS > events.json");
	rules = corrections_read(argv[1]);
	if (!rules)
		return 1;
	codename = read_text("%s/catalogue/%s/codename", argv[1], argv[2]);
	if (!codename)
		errx(1, "catalogue/%s/codename must name the platform's folder in perf", argv[2]);

	if (!strcmp(codename, "westmere"))
		add_westmere(entries);
	else if (event_files_each(text_of("%s/%s", argv[3], codename), add_file, entries))
		return 1;
	if (!json_array_size(entries))
		errx(1, "%s has no uncore events", codename);

	json_array_foreach(entries, index, entry)
		if (corrections_apply(rules, argv[2], entry))
			json_array_append(kept, entry);
	corrections_add(rules, argv[2], kept);

	lines = need(calloc(json_array_size(kept), sizeof(*lines)));
	json_array_foreach(kept, index, entry)
		lines[index] = facts_line(entry);
	qsort(lines, index, sizeof(*lines), compare_lines);
	for (size_t i = 0; i < index; i++)
		printf("%s\n%s", i ? "," : "[", lines[i]);
	puts("\n]");
	if (fclose(stdout))
		err(1, "cannot write");
	return 0;
}
