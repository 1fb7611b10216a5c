// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl status: the findings, for people to read. */
#include "commands.h"
#include "live/pmu.h"
#include "live/status.h"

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

/* Breaks @text at blanks, and frees it. */
static void print_line(const char *label, char *text)
{
	for (const char *rest = text; *rest; label = "") {
		size_t length = strlen(rest);
		const char *blank = length > PAGE_WIDTH - LABEL_WIDTH ?
				    memrchr(rest, ' ', PAGE_WIDTH - LABEL_WIDTH) : NULL;

		length = blank ? (size_t)(blank - rest) : length;
		printf("%-*s%.*s\n", LABEL_WIDTH, label, (int)length, rest);
		rest += length + !!blank;
	}
	free(text);
}

static char *describe_boxes(const json_t *entry)
{
	char *text = text_of("%-18s %3lld PMU%s", string(entry, "type"), number(entry, "pmus"),
			     number(entry, "pmus") == 1 ? " " : "s"), *longer;

	if (!json_object_get(entry, "working"))
		return text;
	if (number(entry, "bad_reads") || number(entry, "faults"))
		longer = text_of("%s %4lld working, %lld bad reads, %lld faults", text,
				 number(entry, "working"), number(entry, "bad_reads"),
				 number(entry, "faults"));
	else
		longer = text_of("%s %4lld working", text, number(entry, "working"));
	free(text);
	return longer;
}

static char *describe_missing(const json_t *entry)
{
	char *text = NULL;
	size_t size, i;
	FILE *file = need(open_memstream(&text, &size));
	json_t *box;

	json_array_foreach(json_object_get(entry, "boxes"), i, box)
		fprintf(file, "%s%s on die %lld", i ? ", " : "", string(box, "pmu"),
			number(box, "die"));
	fprintf(file, ": %s", string(entry, "cause"));
	fclose(file);
	return text;
}

static char *describe_holder(const json_t *entry)
{
	char *text = NULL;
	const char *term;
	json_t *value;
	size_t size;
	FILE *file = need(open_memstream(&text, &size));

	fprintf(file, "%s[%lld] has ", string(entry, "command"), number(entry, "pid"));
	if (number(entry, "counter") == UNCORE_FIXED)
		fputs("the fixed counter", file);
	else
		fprintf(file, "counter %lld", number(entry, "counter"));
	fprintf(file, " of %lld %s box%s: config %s", number(entry, "boxes"), string(entry, "type"),
		number(entry, "boxes") == 1 ? "" : "es", string(entry, "config"));
	json_object_foreach(json_object_get(entry, "filters"), term, value)
		fprintf(file, ", %s=%s", term, json_string_value(value));
	fclose(file);
	return text;
}

static char *describe_journal(const json_t *entry)
{
	return text_of("%s %s", string(entry, "time"), string(entry, "text"));
}

static void print_list(const char *label, const json_t *list, char *(*describe)(const json_t *))
{
	json_t *entry;
	size_t i;

	if (!json_array_size(list))
		print_line(label, text_of(json_is_null(list) ? "(only root may see)" : "none"));
	json_array_foreach(list, i, entry)
		print_line(i ? "" : label, describe(entry));
}

static void print_report(const json_t *report)
{
	const json_t *cpu = json_object_get(report, "cpu"), *entry;
	const json_t *permissions = json_object_get(report, "permissions");
	const json_t *secure_boot = json_object_get(report, "secure_boot");
	const char *driver = string(report, "driver") ?: "none";
	size_t i;

	print_line("CPU", text_of("%s; %lld die%s online%s", string(cpu, "name"),
				  number(cpu, "dies"), number(cpu, "dies") == 1 ? "" : "s",
				  flag(cpu, "virtual") ? "; virtual" : ""));
	if (number(cpu, "family") >= 0)
		print_line("", text_of("family %lld, model %#llx, stepping %lld",
				       number(cpu, "family"), number(cpu, "model"),
				       number(cpu, "stepping")));
	if (string(cpu, "platform"))
		print_line("Platform", text_of("%s (%s)", string(cpu, "title"),
					       string(cpu, "platform")));
	print_line("Driver", text_of("%s, on Linux %s", driver, string(report, "kernel")));
	if (string(report, "last_message"))
		print_line("Last logged", text_of("%s", string(report, "last_message")));
	print_list("Boxes", json_object_get(report, "boxes"), describe_boxes);
	if (!strcmp(driver, "uncore_pmu")) {
		print_list("Missing", json_object_get(report, "missing"), describe_missing);
		print_list("Holders", json_object_get(report, "holders"), describe_holder);
		print_list("Refusals", json_object_get(report, "refusals"), describe_journal);
		print_list("Interference", json_object_get(report, "faults"), describe_journal);
	}
	print_line("Permissions", text_of("you may %scount; perf_event_paranoid is %lld",
					  flag(permissions, "may_count") ? "" : "not ",
					  number(permissions, "perf_event_paranoid")));
	print_line("Secure Boot", text_of("%s; lockdown %s; modules need %s",
					  flag(secure_boot, "enabled") ? "on" : "off",
					  string(secure_boot, "lockdown") ?: "unknown",
					  flag(secure_boot, "signatures_required") ?
					  "an enrolled key" : "no signature"));

	if (!json_array_size(json_object_get(report, "problems")))
		puts("\nNo problems found.");
	json_array_foreach(json_object_get(report, "problems"), i, entry) {
		putchar('\n');
		print_line("Problem", text_of("%s", string(entry, "problem")));
		print_line("Remedy", text_of("%s", string(entry, "remedy")));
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
