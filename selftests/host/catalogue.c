// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the compiled tables, by themselves and against Intel's files. It
 * decodes terms as perf does, and shares no code with the generator.
 *
 * With --codes, prints the counters that each raw event code may use instead.
 */
#include <ctype.h>
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "uncore_catalogue.h"

struct decoded {
	const struct uncore_named_event *event;
	const struct uncore_type_desc *unit;
	const char *name;
	u64 words[UNCORE_WORDS];
	bool valid;
	bool seen;
};

static const struct uncore_catalogue *catalogue;
static struct decoded *events;
static json_t *by_name;
static int nr_tests, nr_failed, nr_faults;

static void __attribute__((format(printf, 2, 3))) fault(const char *name, const char *format, ...)
{
	va_list args;

	if (nr_faults++ >= 10)
		return;
	printf("# %s: ", name);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static void result(const char *title, const char *skip)
{
	printf("%s %d %s: %s%s%s\n", nr_faults ? "not ok" : "ok", ++nr_tests, catalogue->name,
	       title, skip ? " # SKIP " : "", skip ?: "");
	nr_failed += !!nr_faults;
	nr_faults = 0;
}

static bool decode_term(struct decoded *event, const char *name, const char *text)
{
	const struct uncore_format *format;
	u64 value;

	if (!text)
		return false;
	if (!strcmp(name, "nth_box"))
		return strtoul(text, NULL, 16) == event->event->nth_box;
	uncore_for_each(format, event->unit->formats, mask) {
		if (strcmp(format->name, name))
			continue;
		if (!strcmp(text, "?"))
			return true;
		if (strncmp(text, "0x", 2) || text[2 + strspn(text + 2, "0123456789abcdef")])
			return false;
		value = strtoull(text, NULL, 16);
		for (int bit = 0; bit < 64; bit++) {
			if (format->mask >> bit & 1) {
				event->words[format->word] |= (value & 1) << bit;
				value >>= 1;
			}
		}
		return !value;
	}
	return false;
}

static void decode(struct decoded *event)
{
	char *terms = strdup(catalogue->strings + event->event->terms), *rest = terms, *term;

	event->valid = true;
	while ((term = strsep(&rest, ","))) {
		const char *name = strsep(&term, "=");

		event->valid &= decode_term(event, name, term);
	}
	free(terms);
}

static u32 raw_counters(int index, u64 config)
{
	const struct uncore_section *section = &catalogue->sections[index];
	const struct uncore_type_desc *unit = catalogue->platform->types[index];
	const struct uncore_constraint *row = catalogue->constraints + section->first_constraint;
	int dedicated = uncore_dedicated_counter(unit, config);

	if (dedicated >= 0)
		return BIT(dedicated);
	for (u32 i = 0; i < section->nr_constraints; i++, row++)
		if ((config & row->mask) == row->config)
			return row->counters;
	return BIT(unit->counters) - 1;
}

static void check_event(int index, const struct decoded *event)
{
	const struct uncore_named_event *row = event->event;
	const char *scale = catalogue->strings + row->scale;
	char *end;

	if (!event->valid)
		fault(event->name, "perf cannot parse %s", catalogue->strings + row->terms);
	if (!row->counters || row->counters != raw_counters(index, event->words[UNCORE_CONFIG]))
		fault(event->name, "its counters differ from those of its raw encoding");
	if (*scale && (strtod(scale, &end) <= 0 || *end))
		fault(event->name, "scale %s is no number", scale);
	if (row->name >= catalogue->strings_size || row->terms >= catalogue->strings_size)
		fault(event->name, "lies outside the strings");
}

static void check_tables(void)
{
	u32 next = 0;

	for (int i = 0; i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++) {
		const struct uncore_section *section = &catalogue->sections[i];

		if (section->first_event != next)
			fault(catalogue->platform->types[i]->name, "the section is misplaced");
		for (u32 j = 0; j < section->nr_events; j++, next++) {
			struct decoded *event = &events[next];

			event->event = &catalogue->events[next];
			event->unit = catalogue->platform->types[i];
			event->name = catalogue->strings + event->event->name;
			decode(event);
			check_event(i, event);
			if (j && strcmp(event[-1].name, event->name) >= 0)
				fault(event->name, "is out of order");
			json_object_set_new(by_name, event->name, json_integer(next));
		}
	}
	if (!next || next != catalogue->nr_events)
		fault("sections", "hold %u of %u events", next, catalogue->nr_events);
	result("terms parse, and raw encodings get the counters that names do", NULL);
}

static struct decoded *find(const char *name)
{
	char lower[256] = "";
	json_t *index;

	for (size_t i = 0; name[i] && i < sizeof(lower) - 1; i++)
		lower[i] = tolower(name[i]);
	index = json_object_get(by_name, lower);
	return index ? &events[json_integer_value(index)] : NULL;
}

static void check_sum_names(void)
{
	char name[256];

	for (u32 i = 0; i < catalogue->nr_events; i++) {
		snprintf(name, sizeof(name), "%s.sum", events[i].name);
		if (find(name))
			fault(name, "is also on box PMUs");
		if (!strcmp(events[i].unit->name, "imc") &&
		    (!find("dram_read") || !find("dram_write")))
			fault(events[i].name, "is an IMC event, but dram_read or _write is missing");
		if (events[i].event->listing != UNCORE_PORTABLE)
			continue;
		for (u32 j = 0; j < catalogue->nr_events; j++)
			if (j != i && !strcmp(events[i].name, events[j].name))
				fault(events[i].name, "is also in unit %s", events[j].unit->name);
	}
	result("no name of a sum PMU is on another PMU", NULL);
}

static const char *text(json_t *entry, const char *key)
{
	return json_string_value(json_object_get(entry, key)) ?: "";
}

static u64 number(json_t *entry, const char *key)
{
	return strtoull(text(entry, key), NULL, 0);
}

static u64 intel_config(json_t *entry)
{
	bool skylake = !strcmp(catalogue->name, "skx") || !strcmp(catalogue->name, "clx");
	u64 ports = number(entry, "PortMask") << 36 |
		    number(entry, "FCMask") << (skylake ? 44 : 48);

	if (!strcasecmp(text(entry, "Counter"), "FIXED"))
		return 0xff;
	return number(entry, "EventCode") | number(entry, "UMask") << 8 |
	       number(entry, "ExtSel") << 21 | number(entry, "CounterMask") << 24 |
	       (ports ?: number(entry, "UMaskExt") << 32);
}

static u32 intel_counters(json_t *entry, const struct decoded *event)
{
	const struct uncore_constraint *constraint;
	u32 counters = 0;

	if (!strcasecmp(text(entry, "Counter"), "FIXED"))
		return BIT(UNCORE_FIXED);
	/* Where only one counter can be used, the driver numbers it 0. */
	if (event->unit->counters == 1)
		return BIT(0);
	for (const char *c = text(entry, "Counter"); *c; c++)
		if (isdigit(*c))
			counters |= BIT(*c - '0');
	uncore_for_each(constraint, event->unit->constraints, mask)
		if ((event->words[UNCORE_CONFIG] & constraint->mask) == constraint->config)
			counters &= constraint->counters;
	return counters;
}

/* The list in Documentation/developers/catalogue.rst. */
static bool may_be_absent(json_t *entry)
{
	const char *name = text(entry, "EventName"), *filter = text(entry, "Filter");

	if (!strcmp(text(entry, "Unit"), catalogue->platform->unreachable_units))
		return true;
	if (strstr(name, "BANDWIDTH_OUT"))
		return strstr("icx snr", catalogue->name);
	if (strstr(filter, "UBoxFilter"))
		return strstr("snbep ivt", catalogue->name);
	return strstr(filter, "IRPFilter");
}

/* Intel's notes on demotions and on Skylake's UBox messages contradict its descriptions. */
static void check_filter(json_t *entry, const struct decoded *event)
{
	const char *filter = text(entry, "Filter");
	const struct uncore_filter_rule *rule;

	if ((!strcasestr(filter, "filter") && !strstr(filter, "Match")) ||
	    strstr(event->name, "unc_p_demotions") || strstr(event->name, "unc_u_event_msg"))
		return;
	uncore_for_each(rule, event->unit->filter_rules, mask)
		if (uncore_rule_applies(rule, event->words[UNCORE_CONFIG]))
			return;
	fault(event->name, "depends on %s, but no rule of its unit says so", filter);
}

/* Intel numbers these differently in each file, so the name has to tell. */
static void check_client_free_running(const struct decoded *event)
{
	static const char *const banks[] = { "total_reqcount", "rdcas_count", "wrcas_count" };
	char expected[32];

	snprintf(expected, sizeof(expected), "mc%d_%s", event->event->nth_box - 1,
		 banks[__builtin_ctz(event->event->counters) % ARRAY_SIZE(banks)]);
	if (!strstr(event->name, expected))
		fault(event->name, "is on the free-running counter %s", expected);
}

static bool in_unit(json_t *entry, const struct uncore_type_desc *unit)
{
	/* Intel's unit for a client part's clock is not the box that has it. */
	if (!strcmp(text(entry, "EventName"), "UNC_CLOCK.SOCKET"))
		return unit->fixed_value;
	return !strcasecmp(text(entry, "Unit"), unit->name) ||
	       !strcasecmp(text(entry, "Unit"), unit->json_units);
}

static void compare(json_t *entry)
{
	const char *name = text(entry, "EventName");
	struct decoded *event = find(name);

	if (!event) {
		if (!may_be_absent(entry))
			fault(name, "is missing");
		return;
	}
	event->seen = true;
	if (!strcmp(text(entry, "CounterType"), "FREERUN")) {
		bool iio = !strcmp(event->unit->name, "iio_free_running");

		if (event->event->nth_box)
			return check_client_free_running(event);
		/* A server's memory controller has only its clock, which is our first. */
		if (!event->unit->banks[0].count ||
		    event->event->counters != BIT(iio ? number(entry, "Counter") : 0))
			fault(name, "is on the wrong free-running counter");
		return;
	}
	if (!in_unit(entry, event->unit))
		fault(name, "is in unit %s", event->unit->name);
	if (event->words[UNCORE_CONFIG] != intel_config(entry))
		fault(name, "config is %#llx, not %#llx", event->words[0], intel_config(entry));
	if (event->words[UNCORE_CONFIG1] != number(entry, "FILTER_VALUE") << 32 ||
	    event->words[UNCORE_CONFIG2] || event->event->scale)
		fault(name, "has the wrong filter, or a scale");
	if (*text(entry, "Counter") && event->event->counters != intel_counters(entry, event))
		fault(name, "counters are %#x, not %s", event->event->counters,
		      text(entry, "Counter"));
	check_filter(entry, event);
}

static size_t compare_file(const char *path)
{
	json_t *root = json_load_file(path, 0, NULL), *entry;
	size_t index;

	json_array_foreach(json_object_get(root, "Events") ?: root, index, entry)
		compare(entry);
	json_decref(root);
	return index;
}

/* What perf's developers added to Intel's events. */
static bool is_perf_alias(const char *name)
{
	return !strncmp(name, "llc_", 4) || strstr(name, "unc_m_pmm_bandwidth") ||
	       !strcmp(name, "unc_c_tor_occupancy.llc_data_read");
}

/* Returns the path that a variable of the environment gives, or NULL. */
static const char *reference(const char *variable)
{
	const char *path = getenv(variable);

	return path && *path ? path : NULL;
}

static void check_against_intel(const char *perfmon)
{
	char path[PATH_MAX], codename[64] = "", title[128];
	size_t count = 0;
	glob_t files;
	FILE *file;

	if (!perfmon) {
		result("events agree with Intel's", "PERFMON= is not set");
		return;
	}
	snprintf(path, sizeof(path), "sysfs-events/catalogue/%s/codename", catalogue->name);
	file = fopen(path, "r");
	if (!file || fscanf(file, "%63s", codename) != 1)
		fault(path, "cannot be read");
	if (file)
		fclose(file);
	snprintf(path, sizeof(path), "%s/*/events/[%c%c]%s_uncore*.json", perfmon, *codename,
		 toupper(*codename), codename + 1);
	if (glob(path, 0, NULL, &files)) {
		result("events agree with Intel's", "PERFMON= has no file for it");
		return;
	}
	for (size_t i = 0; i < files.gl_pathc; i++)
		count += compare_file(files.gl_pathv[i]);
	globfree(&files);

	for (u32 i = 0; i < catalogue->nr_events; i++)
		if (!events[i].seen && events[i].event->listing == UNCORE_PUBLISHED &&
		    !is_perf_alias(events[i].name))
			fault(events[i].name, "is not Intel's");
	snprintf(title, sizeof(title), "%zu events agree with Intel's", count);
	result(title, NULL);
}

static void check_grand_ridge(const char *path)
{
	if (path && compare_file(path) != 49)
		fault(path, "does not hold 49 events");
	result("the 49 IMC events that Linux first had agree",
	       path ? NULL : "GRR_IMC_EVENTS= is not set");
}

static void check_westmere(const char *path)
{
	FILE *file = path ? fopen(path, "r") : NULL;
	char name[128];
	int count = 0;

	for (; file && fscanf(file, "%127s", name) == 1; count++)
		if (!find(name) || !(find(name)->words[UNCORE_CONFIG] & 0xff00))
			fault(name, "is missing, or has no umask");
	if (path && count != 213)
		fault(path, "does not hold 213 names");
	result("PAPI's 213 names exist", path ? NULL : "WESTMERE_NAMES= is not set");
	if (file)
		fclose(file);
}

static void print_codes(void)
{
	for (int i = 0; i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++) {
		for (u64 code = 0; code < UNCORE_FIXED_CODE; code++) {
			u32 counters = 0;

			for (u64 umask = 0; umask <= 0xff; umask++)
				counters |= raw_counters(i, code | umask << 8);
			printf("%s %s %llu %u\n", catalogue->name,
			       catalogue->platform->types[i]->name, code, counters);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--codes")) {
		for (catalogue = uncore_catalogues; catalogue->platform; catalogue++)
			print_codes();
		return 0;
	}
	for (catalogue = uncore_catalogues; catalogue->platform; catalogue++) {
		events = calloc(catalogue->nr_events, sizeof(*events));
		by_name = json_object();
		check_tables();
		check_sum_names();
		if (!strcmp(catalogue->name, "wsm"))
			check_westmere(reference("WESTMERE_NAMES"));
		else
			check_against_intel(reference("PERFMON"));
		if (!strcmp(catalogue->name, "grr"))
			check_grand_ridge(reference("GRR_IMC_EVENTS"));
		json_decref(by_name);
		free(events);
	}
	printf("1..%d\n", nr_tests);
	return nr_failed || !nr_tests;
}
