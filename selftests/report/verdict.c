// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "verdict.h"

static const char *const words[] = {
	[PASSED] = "passed", [SKIPPED] = "skipped", [NOTED] = "noted", [FAILED] = "FAILED",
};

static unsigned int planned, number, totals[ARRAY_SIZE(words)];
static GString *summaries[ARRAY_SIZE(words)];

static struct {
	const char *name;
	enum outcome outcome;
	GString *reasons;		/* the findings that have that outcome */
} check;

/* On a terminal the report itself shows the progress and the verdict. */
static void tell(const char *text)
{
	if (!isatty(STDOUT_FILENO))
		fputs(text, stderr);
}

void detail(const char *format, ...)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	lines = g_strsplit(g_strchomp(text), "\n", 0);
	for (char **line = lines; *line; line++)
		printf("# %s\n", printable(*line));
}

void plan_checks(unsigned int nr)
{
	planned = nr;
	for (size_t i = 0; i < ARRAY_SIZE(summaries); i++)
		summaries[i] = g_string_new(NULL);
	check.reasons = g_string_new(NULL);
	printf("TAP version 13\n1..%u\n", nr);
}

void begin_check(const char *name)
{
	g_autofree char *progress = g_strdup_printf("[%2u/%u] %s ... ", ++number, planned, name);

	check.name = name;
	check.outcome = PASSED;
	g_string_truncate(check.reasons, 0);
	tell(progress);
	detail("== %s", name);
}

void finding(enum outcome outcome, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = printable(g_strdup_vprintf(format, arguments));
	va_end(arguments);
	detail("%s: %s", words[outcome], text);

	if (outcome > check.outcome) {
		check.outcome = outcome;
		g_string_truncate(check.reasons, 0);
	}
	if (outcome == check.outcome)
		g_string_append_printf(check.reasons, "    %s\n", text);
}

void end_check(void)
{
	static const char *const directives[] = {
		[PASSED] = "", [SKIPPED] = " # SKIP", [NOTED] = " (noted)", [FAILED] = "",
	};

	printf("%sok %u %s%s\n", check.outcome == FAILED ? "not " : "", number, check.name,
	       directives[check.outcome]);
	tell(words[check.outcome]);
	tell("\n");
	totals[check.outcome]++;
	g_string_append_printf(summaries[check.outcome], "  %s\n%s", check.name,
			       check.reasons->str);
}

int give_verdict(void)
{
	static const char *const headings[] = {
		[SKIPPED] = "Not checked", [NOTED] = "Worth knowing", [FAILED] = "Failed",
	};
	g_autoptr(GString) text = g_string_new(NULL);

	for (int outcome = SKIPPED; outcome <= FAILED; outcome++)
		if (totals[outcome])
			g_string_append_printf(text, "%s:\n%s", headings[outcome],
					       summaries[outcome]->str);
	g_string_append_printf(text, "Verdict: %s (%u passed, %u noted, %u failed, %u skipped).\n",
			       totals[FAILED] ? "something is wrong" :
			       totals[SKIPPED] ? "no fault in what was checked" : "no fault found",
			       totals[PASSED], totals[NOTED], totals[FAILED], totals[SKIPPED]);
	g_string_append(text, "Whatever it says, please attach the report to an issue in the project's tracker.\n");

	detail("== verdict\n%s", text->str);
	tell("\n");
	tell(text->str);
	return totals[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}
