// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "named.h"

static bool ends_with(const char *text, const char *end)
{
	size_t length = strlen(text);

	return length >= strlen(end) && !strcmp(text + length - strlen(end), end);
}

const char *sum_name(const struct named *event)
{
	static char name[sizeof(event->name) + 4];

	sprintf(name, "%s%s", event->name, event->portable ? "" : ".sum");
	return name;
}

static void give_values(struct named *event)
{
	static const char *const values[][2] = {
		{ "filter_nid=?", ",filter_nid=0x2" },
		{ "filter_opc=?", ",filter_opc=0x182" },
		{ "filter_addr=?", ",filter_addr=0x123456780" },
		{ "filter_match=?", ",filter_match=0x4" },
		{ "mask0=?", ",match0=0x1c00,mask0=0x1f80" },
	};
	const char *terms = pmu_text("%s/events/%s", event->sum_pmu, sum_name(event)) ?: "";

	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
		if (strstr(terms, values[i][0]))
			strcat(event->given, values[i][1]);
}

/* The boxes take turns, but for an event that names its own. */
static void choose_box(struct named *event)
{
	const char *terms = pmu_text("%s/events/%s", event->sum_pmu, sum_name(event)) ?: "";
	const char *term = strstr(terms, "nth_box=");
	int index = term ? strtol(strchr(term, '=') + 1, NULL, 0) - 1 : -1;
	static int turn;
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);

	do
		turn = (turn + 1) % count;
	while (strcmp(boxes[turn].type, event->type) || (term && boxes[turn].index != index));
	event->box = &boxes[turn];
	event->on_one_box = term;
}

int named_events(struct named **events, int most)
{
	int count = 0;

	srandom(atoi(getenv("SEED") ?: "1"));
	*events = NULL;
	for_each_type(box) {
		struct named event = { .sum_pmu = "uncore_sum" };
		int wanted = most;
		glob_t found;
		size_t left;

		memcpy(event.type, box->type, sizeof(event.type));
		if (strcmp(box->name, "uncore"))
			sprintf(event.sum_pmu, "uncore_sum_%s", box->type);
		left = pmu_glob(&found, "%s/events/*", event.sum_pmu);
		*events = reallocarray(*events, count + left + 1, sizeof(event));
		if (!*events)
			err(1, "events");
		for (char **path = found.gl_pathv; left; path++, left--) {
			if (ends_with(*path, ".scale") || ends_with(*path, ".unit") ||
			    ends_with(*path, ".per-pkg"))
				continue;
			if (most && random() % left >= wanted)
				continue;
			wanted--;
			event.portable = !ends_with(*path, ".sum");
			snprintf(event.name, sizeof(event.name), "%.*s",
				 (int)strlen(basename(*path)) - (event.portable ? 0 : 4),
				 basename(*path));
			choose_box(&event);
			(*events)[count] = event;
			give_values(&(*events)[count++]);
		}
		globfree(&found);
	}
	return count;
}
