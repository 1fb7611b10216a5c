// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the latest refusals and faults, for the files of status.c. */
#include "sysfs.h"

/* The newest lines, as many as a sysfs file holds. Users cause refusals, so none is logged. */
#define JOURNAL_LINES	16

struct journal {
	unsigned long next;
	struct journal_line {
		time64_t when;
		char text[PAGE_SIZE / JOURNAL_LINES - 24];
	} lines[JOURNAL_LINES];
};

static struct journal refusals, faults;
static DEFINE_SPINLOCK(journal_lock);

/* perf tries a refused event again in other ways, and a repeat would push the others out. */
static __printf(2, 3) void journal_add(struct journal *journal, const char *format, ...)
{
	struct journal_line line = { .when = ktime_get_real_seconds() };
	va_list args;

	lockdep_assert_held(&journal_lock);
	va_start(args, format);
	vsnprintf(line.text, sizeof(line.text), format, args);
	va_end(args);

	if (strcmp(line.text, journal->lines[(journal->next - 1) % JOURNAL_LINES].text))
		journal->next++;
	journal->lines[(journal->next - 1) % JOURNAL_LINES] = line;
}

static ssize_t journal_show(struct journal *journal, char *page)
{
	int i, length = 0;

	spin_lock(&journal_lock);
	for (i = 0; i < JOURNAL_LINES; i++) {
		struct journal_line *line = &journal->lines[(journal->next + i) % JOURNAL_LINES];

		if (line->text[0])
			length += sysfs_emit_at(page, length, "%ptT %s\n", &line->when, line->text);
	}
	spin_unlock(&journal_lock);
	return length;
}

int uncore_refuse(struct perf_event *perf, int error, const char *format, ...)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	va_list args;

	spin_lock(&journal_lock);
	va_start(args, format);
	vsnprintf(pmu->refusal, sizeof(pmu->refusal), format, args);
	va_end(args);
	pmu->refused_pid = task_tgid_nr(current);
	pmu->refused_config = perf->attr.config;
	pmu->refused_period = perf->attr.sample_period;
	journal_add(&refusals, "%s config=%#llx pid=%d: %s", pmu->name, perf->attr.config,
		    pmu->refused_pid, pmu->refusal);
	spin_unlock(&journal_lock);
	return error;
}

/* Whether the PMU's last refusal was of this event, to this process. */
bool uncore_was_refused(struct perf_event *perf)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	bool same;

	spin_lock(&journal_lock);
	same = pmu->refused_pid == task_tgid_nr(current) &&
	       pmu->refused_config == perf->attr.config &&
	       pmu->refused_period == perf->attr.sample_period;
	spin_unlock(&journal_lock);
	return same;
}

void uncore_report_fault(const char *format, ...)
{
	char text[sizeof_field(struct journal_line, text)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	pr_warn_ratelimited("%s\n", text);
	spin_lock(&journal_lock);
	journal_add(&faults, "%s", text);
	spin_unlock(&journal_lock);
}

ssize_t uncore_refusal_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	const char *refusal = uncore_pmu_of(dev)->refusal;
	int length = 0;

	spin_lock(&journal_lock);
	if (*refusal)
		length = sysfs_emit(page, "%s\n", refusal);
	spin_unlock(&journal_lock);
	return length;
}

ssize_t uncore_refusals_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return journal_show(&refusals, page);
}

ssize_t uncore_faults_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return journal_show(&faults, page);
}
