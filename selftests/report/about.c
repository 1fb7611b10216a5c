// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the report says of the processor, the firmware and the software. Everything
 * is picked by name, so that no serial number, address or command line gets in.
 */
#include <sys/klog.h>
#include <sys/utsname.h>

#include "checks.h"
#include "drivers.h"
#include "lib/files.h"

#define SYSLOG_READ_ALL		3
#define SYSLOG_SIZE_BUFFER	10
#define LOG_LINES		100

/* The first group of each match of @pattern in @text, which this frees. */
static GPtrArray *pick(char *text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	GMatchInfo *match;

	g_regex_match(regex, text ?: "", 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		g_ptr_array_add(lines, g_match_info_fetch(match, 1));
	g_match_info_free(match);
	g_free(text);
	return lines;
}

static void print_first(const char *path, const char *key)
{
	g_autofree char *pattern = g_strdup_printf("^(%s\\s*[:=].*)", key);
	g_autoptr(GPtrArray) lines = pick(read_text("%s", path), pattern);

	if (lines->len)
		detail("%s", (char *)lines->pdata[0]);
}

static void print_files(const char *pattern)
{
	glob_t found = {};

	glob(pattern, GLOB_BRACE, NULL, &found);
	for_each_in(path, found.gl_pathv, found.gl_pathc) {
		g_autofree char *text = read_text("%s", *path);

		if (text && *text)
			detail("%s:%s", *path, text);
	}
	globfree(&found);
}

void print_about(void)
{
	struct utsname system;

	detail("== processor");
	print_first("/proc/cpuinfo", "model name");
	print_first("/proc/cpuinfo", "model");
	print_first("/proc/cpuinfo", "microcode");
	print_first("/proc/meminfo", "MemTotal");
	detail("== board");
	print_files("/sys/class/dmi/id/{sys_vendor,product_name,bios_version}");
	detail("== software");
	detail("uncore-pmu-report " UNCORE_VERSION);
	if (!uname(&system))
		detail("Linux %s", system.release);
	print_first("/etc/os-release", "PRETTY_NAME");
	print_files("/sys/kernel/security/lockdown");
	print_files("/sys/module/{" OUR_DRIVER "," IN_TREE ",ibs_nb}/{version,parameters/*}");
}

/* A line that merely mentions a driver may be the kernel's command line. */
static GPtrArray *log_of(const char *drivers)
{
	g_autofree char *pattern = g_strdup_printf("^<\\d+>(?:\\[[^]]*\\])* ?((?:%s): .*)", drivers);
	int size = MAX(klogctl(SYSLOG_SIZE_BUFFER, NULL, 0), 0);
	char *log = g_malloc0(size + 1);

	klogctl(SYSLOG_READ_ALL, log, size);
	return pick(log, pattern);
}

char *driver_refusal(void)
{
	g_autoptr(GPtrArray) lines = log_of(OUR_DRIVER);
	const char *last = lines->len ? lines->pdata[lines->len - 1] : "";

	return strstr(last, "not loading") ? g_strdup(last) : NULL;
}

void print_logs(void)
{
	g_autoptr(GPtrArray) lines = log_of(OUR_DRIVER "|" IN_TREE "|ibs_nb");

	detail("== kernel log");
	for (guint i = MAX(lines->len, LOG_LINES) - LOG_LINES; i < lines->len; i++)
		detail("%s", (char *)lines->pdata[i]);
}
