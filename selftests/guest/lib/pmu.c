// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu.h"

#define MAX_TEXT 512

#define EXPAND(buffer, format) do {					\
	va_list args;							\
									\
	va_start(args, format);						\
	vsnprintf(buffer, MAX_TEXT, format, args);			\
	va_end(args);							\
} while (0)

char *pmu_text(const char *path, ...)
{
	static char text[4096 + 1];
	char full[sizeof(PMU_DEVICES) + MAX_TEXT] = PMU_DEVICES;
	char *given = full + strlen(PMU_DEVICES);
	ssize_t size;
	int fd;

	EXPAND(given, path);
	fd = open(*given == '/' ? given : full, O_RDONLY);
	if (fd < 0)
		return NULL;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (size < 0)
		return NULL;
	text[size - (size && text[size - 1] == '\n')] = '\0';
	return text;
}

char *pmu_event_terms(const char *pmu, const char *name)
{
	char *capitals = strdupa(name);

	for (char *letter = capitals; *letter; letter++)
		*letter = toupper(*letter);
	return pmu_text("%s/events/%s", pmu, name) ?: pmu_text("%s/events/%s", pmu, capitals);
}

int pmu_type(const char *pmu)
{
	const char *text = pmu_text("%s/type", pmu);

	return text ? atoi(text) : -ENOENT;
}

/* Takes the next "N" or "N-M" of a list. */
static bool next_range(char **list, int *first, int *last)
{
	char *range = strsep(list, ",");

	if (!range || !*range)
		return false;
	*first = strtol(range, &range, 10);
	*last = *range == '-' ? atoi(range + 1) : *first;
	return true;
}

int pmu_cpus(const char *pmu, int cpus[PMU_MAX_CPUS])
{
	char *list = pmu_text("%s/cpumask", pmu);
	int count = 0, cpu, last;

	if (!list)
		return -ENOENT;
	while (next_range(&list, &cpu, &last))
		while (cpu <= last && count < PMU_MAX_CPUS)
			cpus[count++] = cpu++;
	return count;
}

size_t pmu_glob(glob_t *found, const char *pattern, ...)
{
	char full[sizeof(PMU_DEVICES) + MAX_TEXT] = PMU_DEVICES;
	size_t prefix = strlen(PMU_DEVICES);

	EXPAND(full + prefix, pattern);
	*found = (glob_t){};
	glob(full, 0, NULL, found);
	for (size_t i = 0; i < found->gl_pathc; i++) {
		char *path = found->gl_pathv[i];

		memmove(path, path + prefix, strlen(path + prefix) + 1);
	}
	return found->gl_pathc;
}

static __u64 *word_named(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is as in sysfs: "config:8-15,32-55". */
static int set_field(struct perf_event_attr *attr, char *format, uint64_t value)
{
	__u64 *word = word_named(attr, strsep(&format, ":"));
	int bit, last;

	if (!word)
		return -EINVAL;
	while (next_range(&format, &bit, &last))
		for (; bit <= last; bit++, value >>= 1)
			*word = (*word & ~(1ull << bit)) | (value & 1) << bit;
	return value ? -ERANGE : 0;
}

static int apply_terms(struct perf_event_attr *attr, const char *pmu, const char *terms);

/* A "term=?" stays zero, so that tests can see the driver refuse it. */
static int apply_term(struct perf_event_attr *attr, const char *pmu, char *term)
{
	const char *name = strsep(&term, "=");
	uint64_t value = term ? strtoull(term, NULL, 0) : 1;
	__u64 *word = word_named(attr, name);
	char *text;

	if (word) {
		*word |= value;
		return 0;
	}
	text = term ? NULL : pmu_event_terms(pmu, name);
	if (text)
		return apply_terms(attr, pmu, text);
	text = pmu_text("%s/format/%s", pmu, name);
	return text ? set_field(attr, text, value) : -ENOENT;
}

static int apply_terms(struct perf_event_attr *attr, const char *pmu, const char *terms)
{
	char *rest = strdupa(terms), *term;
	int ret = 0;

	while (!ret && (term = strsep(&rest, ",")) && *term)
		ret = apply_term(attr, pmu, term);
	return ret;
}

static int encode(struct perf_event_attr *attr, char *event)
{
	const char *pmu = strsep(&event, "/"), *terms = strsep(&event, "/");
	int type;

	if (!terms) {
		glob_t found;

		terms = pmu;
		if (pmu_glob(&found, "uncore_sum*/events/%s", terms))
			pmu = strndupa(found.gl_pathv[0], strcspn(found.gl_pathv[0], "/"));
		globfree(&found);
	}
	type = pmu_type(pmu);
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr), .type = type,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	return type < 0 ? type : apply_terms(attr, pmu, terms);
}

int event_encode(struct perf_event_attr *attr, const char *event, ...)
{
	char text[MAX_TEXT];

	EXPAND(text, event);
	return encode(attr, text);
}

int event_open_attr(const struct perf_event_attr *attr, int cpu, int group)
{
	int fd = syscall(SYS_perf_event_open, attr, -1, cpu, group, 0);

	return fd < 0 ? -errno : fd;
}

int event_open(int cpu, int group, const char *event, ...)
{
	struct perf_event_attr attr;
	char text[MAX_TEXT];

	EXPAND(text, event);
	return encode(&attr, text) ?: event_open_attr(&attr, cpu, group);
}

int event_read(int fd, struct reading *reading)
{
	ssize_t size = read(fd, reading, sizeof(*reading));

	if (size < 0)
		return -errno;
	return size ? 0 : -ENODATA;
}

int64_t event_count(int fd)
{
	struct reading reading;

	return event_read(fd, &reading) ?: (int64_t)reading.count;
}

int event_enable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) ? -errno : 0;
}

int event_disable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP) ? -errno : 0;
}

int move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}
