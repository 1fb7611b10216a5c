// SPDX-License-Identifier: GPL-2.0-only
/*
 * agree [MOST]: this driver and the in-tree one show the same in sysfs, and for
 * the same events they program the same values and count the same. MOST limits
 * the events of each type.
 *
 * A difference is a line, "KIND SUBJECT: IN-TREE | OURS", and must match one of
 * the patterns from selftests/expected/. This driver may always list more events.
 */
#include <err.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest.h"
#include "named.h"

#define DIFFERENCES	"/root/expected/differences"
#define MORE_EVENTS	"^alias [^:]*: none \\|"
#define MAX_FACTS	40000
#define MAX_PATTERNS	100
#define MAX_COMPLAINTS	10

enum driver { IN_TREE, OURS };

static const char *const kinds[] = {
	"pmu", "file", "format", "alias", "count", "control", "filters",
};

static struct fact {
	char *subject, *value;
	enum driver driver;
} facts[MAX_FACTS];
static int nr_facts;

static struct pattern {
	regex_t regex;
	char *text;
	bool met;
} patterns[MAX_PATTERNS];
static int nr_patterns;

static enum driver loaded = OURS;

/* The text is "KIND SUBJECT:VALUE". */
static void FORMATTED(1) note(const char *format, ...)
{
	struct fact *fact = &facts[nr_facts++];
	va_list args;

	va_start(args, format);
	if (nr_facts == MAX_FACTS || vasprintf(&fact->value, format, args) < 0)
		errx(1, "too many facts");
	va_end(args);
	fact->subject = strsep(&fact->value, ":");
	fact->driver = loaded;
}

static void survey_type(const char *type, const char *pmu)
{
	struct perf_event_attr attr;
	glob_t found;

	for (size_t i = pmu_glob(&found, "%s/format/*", pmu); i--;)
		note("format %s %s:%s", type, basename(found.gl_pathv[i]),
		     pmu_text("%s", found.gl_pathv[i]));
	globfree(&found);

	for (size_t i = pmu_glob(&found, "%s/events/*", pmu); i--;) {
		const char *path = found.gl_pathv[i], *name = basename(path);
		char unit[16];

		/* The in-tree driver has no dotted names. */
		if (strchr(name, '.'))
			continue;
		if (event_encode(&attr, "%s/%s/", pmu, name) && loaded == OURS)
			errx(1, "cannot encode %s", path);
		snprintf(unit, sizeof(unit), "%s", pmu_text("%s.unit", path) ?: "");
		note("alias %s %s:%#llx %#llx %#llx %.9g%s", type, name, attr.config, attr.config1,
		     attr.config2, atof(pmu_text("%s.scale", path) ?: "1"), unit);
	}
	globfree(&found);
}

static void survey_sysfs(void)
{
	glob_t found;

	for (size_t i = pmu_glob(&found, "uncore*"); i--;) {
		const char *pmu = found.gl_pathv[i];

		if (strstr(pmu, "_sum"))
			continue;
		note("pmu %s:%s", pmu, pmu_text("%s/cpumask", pmu));
		note("file %s alias:%s", pmu, pmu_text("%s/alias", pmu) ?: "none");
		for (int die = 0; die < 4 && (strstr(pmu, "iio") || strstr(pmu, "upi")); die++)
			note("file %s die%d:%s", pmu, die,
			     pmu_text("%s/die%d", pmu, die) ?: "none");
	}
	globfree(&found);
	for_each_type(box)
		survey_type(box->type, pmu_of(box));
}

static uint64_t peek(const struct lab_box *box, int reg)
{
	uint64_t value;

	return lab_peek(box->name, box->die, reg, &value) ? 0 : value;
}

/* The in-tree driver writes back the fields that earlier events left, unless they are cleared. */
static void forget_filters(const struct lab_box *box)
{
	static const int users[] = { 0x4135, 0x0135, 0x0334 };

	if (loaded == OURS || !among(box->type, "cbox cha"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		close(event_open(box->cpu, NO_GROUP, "%s/config=%#x,tid_en/", box->name, users[i]));
}

/* Which counter a driver picks is its own affair. */
static void survey_event(const struct named *event, struct perf_event_attr attr)
{
	struct lab_packet packet = {
		attr.config, { attr.config1, attr.config2 }, 12345, LAB_EXACT | LAB_EVEN,
	};
	const struct lab_box *box = event->box;
	uint64_t control;
	int fd;

	for (int reg = LAB_REG_FILTER; reg < LAB_REG_CTL + box->counters; reg++)
		lab_poke(box->name, box->die, reg, 0);
	attr.type = pmu_type(pmu_of(box));
	move_to_cpu(box->cpu);
	fd = event_open_attr(&attr, box->cpu, NO_GROUP);
	lab_inject(box->name, box->die, &packet, NULL);
	note("count %s %s:%s", box->name, event->name,
	     fd < 0 ? "refused" : event_count(fd) == (int64_t)packet.count ? "right" : "wrong");

	control = attr.config == FIXED_EVENT ? peek(box, LAB_REG_FIXED_CTL) : 0;
	for (int i = 0; i < box->counters; i++)
		control |= peek(box, LAB_REG_CTL + i);
	note("control %s %s:%#" PRIx64, box->name, event->name, control);
	note("filters %s %s:%#" PRIx64 " %#" PRIx64 " %#" PRIx64 " %#" PRIx64, box->name,
	     event->name, peek(box, LAB_REG_FILTER), peek(box, LAB_REG_FILTER + 1),
	     peek(box, LAB_REG_FILTER + 2), peek(box, LAB_REG_FILTER + 3));
	close(fd);
	if (attr.config1)
		forget_filters(box);
}

static void survey_both(int most)
{
	struct named *events;
	int count = named_events(&events, most);
	struct perf_event_attr *attrs = calloc(count, sizeof(*attrs));

	for (int i = 0; i < count; i++) {
		if (event_encode(&attrs[i], "%s/%s%s/", events[i].sum_pmu, sum_name(&events[i]),
				 events[i].given))
			errx(1, "cannot encode %s", events[i].name);
		if (events[i].on_one_box)
			attrs[i].config2 = 0;
	}
	do {
		survey_sysfs();
		/* Events of two counters are ours alone, and a watcher is nothing by itself. */
		for (int i = 0; i < count; i++)
			if ((!attrs[i].config2 || *events[i].given) &&
			    !strstr(events[i].name, "counter0_occupancy"))
				survey_event(&events[i], attrs[i]);
		loaded = !loaded;
		load_driver(loaded == OURS ? "ours" : "in-tree");
	} while (loaded != OURS);
}

static void add_pattern(const char *text)
{
	if (nr_patterns == MAX_PATTERNS ||
	    regcomp(&patterns[nr_patterns].regex, text, REG_EXTENDED | REG_NOSUB))
		errx(1, "cannot use the pattern %s", text);
	patterns[nr_patterns++].text = strdup(text);
}

static void read_patterns(void)
{
	FILE *file = fopen(DIFFERENCES, "r");
	char line[512];

	if (!file)
		err(1, DIFFERENCES);
	add_pattern(MORE_EVENTS);
	patterns->met = true;
	while (fscanf(file, "%511[^\n]\n", line) == 1)
		add_pattern(line);
}

static bool explained(const char *line)
{
	for (struct pattern *pattern = patterns; pattern < patterns + nr_patterns; pattern++) {
		if (!regexec(&pattern->regex, line, 0, NULL, 0)) {
			pattern->met = true;
			return true;
		}
	}
	return false;
}

static int by_subject(const void *a, const void *b)
{
	return strcmp(((const struct fact *)a)->subject, ((const struct fact *)b)->subject);
}

static void compare(const char *machine, const char *kind)
{
	int same = 0, known = 0, unknown = 0;
	char line[512];

	for (const struct fact *fact = facts; fact < facts + nr_facts;) {
		const char *subject = fact->subject, *values[2] = { "none", "none" };

		for (; fact < facts + nr_facts && !strcmp(fact->subject, subject); fact++)
			values[fact->driver] = fact->value;
		if (strncmp(subject, kind, strlen(kind)))
			continue;
		if (!strcmp(values[IN_TREE], values[OURS])) {
			same++;
			continue;
		}
		snprintf(line, sizeof(line), "%s: %s | %s", subject, values[IN_TREE], values[OURS]);
		if (explained(line))
			known++;
		else if (unknown++ < MAX_COMPLAINTS || getenv("VERBOSE"))
			ksft_print_msg("%s\n", line);
	}
	ksft_test_result(same && !unknown, "%s: %s: %d agree, %d differ as listed, %d otherwise\n",
			 machine, kind, same, known, unknown);
}

int main(int argc, char **argv)
{
	const char *machine = getenv("LAB_MACHINE");
	int stale = 0;

	ksft_print_header();
	if (!lab_present() || !machine)
		ksft_exit_skip("needs the lab\n");
	ksft_set_plan(ARRAY_SIZE(kinds) + (argc == 1));
	read_patterns();
	survey_both(argc > 1 ? atoi(argv[1]) : 0);
	qsort(facts, nr_facts, sizeof(*facts), by_subject);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		compare(machine, kinds[i]);

	for (int i = 0; argc == 1 && i < nr_patterns; i++) {
		if (!patterns[i].met) {
			ksft_print_msg("nothing matches %s\n", patterns[i].text);
			stale++;
		}
	}
	if (argc == 1)
		ksft_test_result(!stale, "%s: every listed difference is there\n", machine);
	ksft_finished();
}
