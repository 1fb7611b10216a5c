// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl status: the findings, for people to read. */
#include "commands.h"
#include "live/examine.h"
#include "live/pmu.h"

#define LABEL_WIDTH	14
#define PAGE_WIDTH	100

static const char *string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static long long number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Breaks the text at blanks. */
static __printf(2, 3) void print_line(const char *label, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	for (const char *rest = text; *rest; label = "") {
		size_t length = strlen(rest);
		const char *blank = length > PAGE_WIDTH - LABEL_WIDTH ?
				    memrchr(rest, ' ', PAGE_WIDTH - LABEL_WIDTH) : NULL;

		length = blank ? (size_t)(blank - rest) : length;
		printf("%-*s%.*s\n", LABEL_WIDTH, label, (int)length, rest);
		rest += length + !!blank;
	}
}

static void describe_boxes(GString *text, const json_t *entry)
{
	g_string_printf(text, "%-18s %3lld PMU%s", string(entry, "type"), number(entry, "pmus"),
			number(entry, "pmus") == 1 ? " " : "s");
	if (json_object_get(entry, "working"))
		g_string_append_printf(text, " %4lld working", number(entry, "working"));
	if (number(entry, "bad_reads") || number(entry, "faults"))
		g_string_append_printf(text, ", %lld bad reads, %lld faults",
				       number(entry, "bad_reads"), number(entry, "faults"));
}

static void describe_missing(GString *text, const json_t *entry)
{
	json_t *box;
	size_t i;

	json_array_foreach(json_object_get(entry, "boxes"), i, box)
		g_string_append_printf(text, "%s%s on die %lld", i ? ", " : "", string(box, "pmu"),
				       number(box, "die"));
	g_string_append_printf(text, ": %s", string(entry, "cause"));
}

static void describe_holder(GString *text, const json_t *entry)
{
	const char *term;
	json_t *value;

	g_string_printf(text, "%s[%lld] has ", string(entry, "command"), number(entry, "pid"));
	if (number(entry, "counter") == UNCORE_FIXED)
		g_string_append(text, "the fixed counter");
	else
		g_string_append_printf(text, "counter %lld", number(entry, "counter"));
	g_string_append_printf(text, " of %lld %s box%s: config %s", number(entry, "boxes"),
			       string(entry, "type"), number(entry, "boxes") == 1 ? "" : "es",
			       string(entry, "config"));
	json_object_foreach(json_object_get(entry, "filters"), term, value)
		g_string_append_printf(text, ", %s=%s", term, json_string_value(value));
}

static void describe_journal(GString *text, const json_t *entry)
{
	g_string_printf(text, "%s %s", string(entry, "time"), string(entry, "text"));
}

static void print_list(const char *label, const json_t *list,
		       void (*describe)(GString *text, const json_t *entry))
{
	json_t *entry;
	size_t i;

	if (!json_array_size(list))
		print_line(label, json_is_null(list) ? "(only root may see)" : "none");
	json_array_foreach(list, i, entry) {
		g_autoptr(GString) text = g_string_new(NULL);

		describe(text, entry);
		print_line(i ? "" : label, "%s", text->str);
	}
}

static void print_report(const json_t *report)
{
	const json_t *cpu = json_object_get(report, "cpu"), *entry;
	const json_t *permissions = json_object_get(report, "permissions");
	const json_t *secure_boot = json_object_get(report, "secure_boot");
	const char *driver = string(report, "driver") ?: "none";
	size_t i;

	print_line("CPU", "%s; %lld die%s online%s", string(cpu, "name"), number(cpu, "dies"),
		   number(cpu, "dies") == 1 ? "" : "s", flag(cpu, "virtual") ? "; virtual" : "");
	if (number(cpu, "family") >= 0)
		print_line("", "family %lld, model %#llx, stepping %lld",
			   number(cpu, "family"), number(cpu, "model"),
			   number(cpu, "stepping"));
	if (string(cpu, "platform"))
		print_line("Platform", "%s (%s)", string(cpu, "title"),
			   string(cpu, "platform"));
	print_line("Driver", "%s, on Linux %s", driver, string(report, "kernel"));
	if (string(report, "last_message"))
		print_line("Last logged", "%s", string(report, "last_message"));
	print_list("Boxes", json_object_get(report, "boxes"), describe_boxes);
	if (!strcmp(driver, DRIVER_OURS)) {
		print_list("Missing", json_object_get(report, "missing"), describe_missing);
		print_list("Holders", json_object_get(report, "holders"), describe_holder);
		print_list("Refusals", json_object_get(report, "refusals"), describe_journal);
		print_list("Interference", json_object_get(report, "faults"), describe_journal);
	}
	print_line("Permissions", "you may %scount; perf_event_paranoid is %lld",
		   flag(permissions, "may_count") ? "" : "not ",
		   number(permissions, "perf_event_paranoid"));
	print_line("Secure Boot", "%s; lockdown %s; modules need %s",
		   flag(secure_boot, "enabled") ? "on" : "off",
		   string(secure_boot, "lockdown") ?: "unknown",
		   flag(secure_boot, "signatures_required") ? "an enrolled key" : "no signature");

	if (!json_array_size(json_object_get(report, "problems")))
		puts("\nNo problems found.");
	json_array_foreach(json_object_get(report, "problems"), i, entry) {
		putchar('\n');
		print_line("Problem", "%s", string(entry, "problem"));
		print_line("Remedy", "%s", string(entry, "remedy"));
	}
}

int run_status(struct options *options)
{
	json_t *report = examine_machine();

	if (options->report.format == FORMAT_JSON) {
		json_dumpf(report, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		print_report(report);
	}
	return json_array_size(json_object_get(report, "problems")) ? EXIT_FAILURE : EXIT_SUCCESS;
}
