// SPDX-License-Identifier: GPL-2.0-only
#include "boxes.h"

/* Every known box type of a discovery table counts its clock with this code. */
#define LISTED_CLOCK	0x01

static const char *const blind_terms[NR_BLIND] = {
	[BLIND_CONTROL] = "blind_control", [BLIND_BOX] = "blind_box",
	[BLIND_FIXED] = "blind_fixed", [BLIND_FILTER] = "blind_filter",
};

char *box_line(const struct box *box, const char *file)
{
	g_autofree char *start = g_strdup_printf("die%d ", box->die);
	char *rest = pmu_text("%s/%s", box->pmu, file), *line;

	while ((line = strsep(&rest, "\n")))
		if (g_str_has_prefix(line, start))
			return line + strlen(start);
	return NULL;
}

static u64 term_in(const char *line, const char *term)
{
	const char *found = line ? strstr(line, term) : NULL;

	return found ? strtoull(found + strlen(term) + strlen("="), NULL, 0) : 0;
}

u64 box_term(const struct box *box, const char *file, const char *term)
{
	return term_in(box_line(box, file), term);
}

struct event raw_event(u64 config)
{
	struct event event = {
		.attr = {
			.size = sizeof(event.attr), .config = config,
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
		},
	};

	snprintf(event.name, sizeof(event.name), "config=%#llx", config);
	return event;
}

bool is_fixed(const struct event *event)
{
	return event->attr.config == UNCORE_FIXED_CODE;
}

GArray *events_like(const struct box_type *type, const char *pattern)
{
	GArray *events = g_array_new(false, true, sizeof(struct event));
	glob_t found;

	pmu_glob(&found, "%s/events/%s", type->names_from, pattern);
	for_each_in(path, found.gl_pathv, found.gl_pathc) {
		const char *terms = pmu_text("%s", *path), *name = strrchr(*path, '/') + 1;
		struct event event = {};

		if (!terms || ends_with(name, ".scale") || ends_with(name, ".unit") ||
		    ends_with(name, ".per-pkg") || strchr(terms, '?') || strstr(terms, "nth_box") ||
		    event_encode(&event.attr, "%s/%s/", type->names_from, name))
			continue;
		g_strlcpy(event.name, name, sizeof(event.name));
		if (ends_with(event.name, ".sum"))
			*strrchr(event.name, '.') = '\0';
		g_array_append_val(events, event);
	}
	globfree(&found);
	return events;
}

/* The shortest name is the plainest event. */
struct event event_like(const struct box_type *type, const char *pattern)
{
	g_autoptr(GArray) events = events_like(type, pattern);
	struct event best = {};

	for_each_in(event, (struct event *)events->data, events->len)
		if (!*best.name || (is_fixed(&best) - is_fixed(event) ?:
				    (int)strlen(best.name) - (int)strlen(event->name)) > 0)
			best = *event;
	return best;
}

static void describe_type(struct box_type *type)
{
	const char *dash = *type->name ? "_" : "";

	/* With sub-NUMA clustering, each cluster has a sum. */
	snprintf(type->names_from, sizeof(type->names_from), "uncore_sum%s%s", dash, type->name);
	if (pmu_type(type->names_from) < 0)
		g_strlcat(type->names_from, "_0", sizeof(type->names_from));
	if (pmu_type(type->names_from) < 0)
		g_strlcpy(type->names_from, type->boxes[0].pmu, sizeof(type->names_from));

	type->free_running = strstr(type->name, "free_running");
	type->clock = event_like(type, type->free_running ? "*clk*" : "*clockticks*");
	if (!*type->clock.name && *type->boxes[0].alias && !type->free_running)
		type->clock = raw_event(LISTED_CLOCK);
	/* The one box of Nehalem and Westmere has no type in its name. */
	if (!*type->name)
		g_strlcpy(type->name, "uncore", sizeof(type->name));
}

/* Cuts the box's number off @name. The first number in type_19 is the type's. */
static int take_number(char *name)
{
	char *last = strrchr(name, '_');

	if (!last || !g_ascii_isdigit(last[1]) ||
	    (g_str_has_prefix(name, "type_") && last == name + strlen("type")))
		return 0;
	*last = '\0';
	return atoi(last + 1);
}

static struct box_type *type_named(struct boxes *all, const char *name)
{
	struct box_type *new;

	for_each_type(type, all)
		if (!strcmp(type->name, name))
			return type;
	new = append(all->types, all->nr_types);
	*new = (struct box_type){};
	g_strlcpy(new->name, name, sizeof(new->name));
	return new;
}

static void add_pmu(struct boxes *all, const char *pmu, bool in_tree)
{
	g_autofree char *name = g_strdup(pmu[strlen("uncore")] ? pmu + strlen("uncore_") : "");
	struct box box = { .number = take_number(name), .in_tree = in_tree };
	int cpus[PMU_MAX_CPUS], nr = pmu_cpus(pmu, cpus);
	const char *traits;

	g_strlcpy(box.pmu, pmu, sizeof(box.pmu));
	g_strlcpy(box.alias, pmu_text("%s/alias", pmu) ?: "", sizeof(box.alias));
	for (int i = 0; i < nr; i++) {
		struct box_type *type = type_named(all, name);

		box.cpu = cpus[i];
		box.die = die_of_cpu(box.cpu);
		traits = box_line(&box, "traits");
		box.works = traits || in_tree;
		box.presets = term_in(traits, "presets");
		box.top_rate = term_in(traits, "top_rate");
		for (int kind = 0; kind < NR_BLIND; kind++)
			box.blind[kind] = term_in(traits, blind_terms[kind]);
		*append(type->boxes, type->nr_boxes) = box;
	}
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct boxes survey_boxes(bool in_tree)
{
	struct boxes all = {};
	glob_t found;

	if (pmu_glob(&found, "uncore*"))
		qsort(found.gl_pathv, found.gl_pathc, sizeof(*found.gl_pathv), by_version);
	for_each_in(pmu, found.gl_pathv, found.gl_pathc)
		if (!g_str_has_prefix(*pmu, "uncore_sum"))
			add_pmu(&all, *pmu, in_tree);
	globfree(&found);
	for_each_type(type, &all)
		describe_type(type);
	return all;
}
