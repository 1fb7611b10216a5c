// SPDX-License-Identifier: GPL-2.0-only
/* What an administrator reads to learn why something does not count. See Documentation/ABI. */
#include <linux/module.h>
#include <linux/slab.h>

#include "uncore.h"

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
	journal_add(&refusals, "%s config=%#llx pid=%d: %s", pmu->name, perf->attr.config,
		    task_tgid_nr(current), pmu->refusal);
	spin_unlock(&journal_lock);
	return error;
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

/* A full page ends in a line that says so, and not in half of one. */
static ssize_t end_page(char *page, int length)
{
	static const char more[] = "...\n";

	if (length < PAGE_SIZE - 1)
		return length;
	for (length -= sizeof(more); page[length - 1] != '\n'; length--)
		;
	return length + sysfs_emit_at(page, length, more);
}

static ssize_t refusal_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	const char *refusal = uncore_pmu_of(dev)->refusal;
	int length = 0;

	spin_lock(&journal_lock);
	if (*refusal)
		length = sysfs_emit(page, "%s\n", refusal);
	spin_unlock(&journal_lock);
	return length;
}
static DEVICE_ATTR_ADMIN_RO(refusal);

static int emit_state(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	int id = pmu->id;
	const char *flaw = id == UNCORE_ALL_BOXES ? uncore_sum_flaw(die, pmu->type, &id) :
						    uncore_box_flaw(die, pmu->type, id);

	if (READ_ONCE(die->cpu) < 0)
		return sysfs_emit_at(page, at, "die%u offline\n", die->id);
	if (flaw && id != pmu->id)
		return sysfs_emit_at(page, at, "die%u broken: box %d: %s\n", die->id, id, flaw);
	if (flaw)
		return sysfs_emit_at(page, at, "die%u broken: %s\n", die->id, flaw);
	return sysfs_emit_at(page, at, "die%u %s\n", die->id,
			     uncore_pmu_covers(pmu, die) ? "ok" : "none");
}

static int emit_tallies(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);

	if (!box)
		return 0;
	return sysfs_emit_at(page, at, "die%u bad_reads=%lu faults=%lu\n", die->id,
			     READ_ONCE(box->bad_reads), READ_ONCE(box->faults));
}

static int emit_holder(struct uncore_event *event, struct uncore_box *box, char *page, int at)
{
	struct uncore_counter held[ARRAY_SIZE(event->encoding.requests)];
	unsigned long flags = uncore_lock(event->die);
	unsigned int i, nr = 0;
	int length = 0;

	for (i = 0; event->phase == UNCORE_COUNTING && i < event->nr_counters; i++)
		if (event->counters[i]->box == box)
			held[nr++] = *event->counters[i];
	uncore_unlock(event->die, flags);

	for (i = 0; i < nr; i++)
		length += sysfs_emit_at(page, at + length,
					"die%u counter=%d config=%#llx config1=%#llx config2=%#llx pid=%d comm=%*pE\n",
					box->die->id, held[i].slot, held[i].request.control,
					held[i].request.filter[0], held[i].request.filter[1],
					event->pid, (int)strlen(event->comm), event->comm);
	return length;
}

static int emit_holders(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);
	struct uncore_event *event;
	int length = 0;

	mutex_lock(&uncore_events_mutex);
	uncore_for_each_event(die, event)
		if (event->boxes[0]->type == pmu->type)
			length += emit_holder(event, box, page, at + length);
	mutex_unlock(&uncore_events_mutex);
	return length;
}

/* A file with a part for each die that has had a CPU. */
struct per_die_file {
	struct device_attribute attribute;
	int (*emit)(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at);
};

static ssize_t per_die_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	struct per_die_file *file = container_of(attribute, struct per_die_file, attribute);
	struct uncore_die *die;
	int length = 0;

	uncore_for_each_die(die)
		if (READ_ONCE(die->probed))
			length += file->emit(uncore_pmu_of(dev), die, page, length);
	return end_page(page, length);
}

static struct per_die_file state = { __ATTR(state, 0444, per_die_show, NULL), emit_state };
static struct per_die_file tallies = { __ATTR(tallies, 0444, per_die_show, NULL), emit_tallies };
static struct per_die_file holders = { __ATTR(holders, 0400, per_die_show, NULL), emit_holders };

static struct attribute *pmu_files[] = {
	&dev_attr_refusal.attr, &state.attribute.attr, &tallies.attribute.attr,
	&holders.attribute.attr, NULL
};

static umode_t pmu_file_is_visible(struct kobject *kobj, struct attribute *attribute, int n)
{
	bool of_box = attribute == &tallies.attribute.attr || attribute == &holders.attribute.attr;
	bool on_sum = uncore_pmu_of(kobj_to_dev(kobj))->id == UNCORE_ALL_BOXES;

	return of_box && on_sum ? 0 : attribute->mode;
}

const struct attribute_group uncore_status_group = {
	.attrs = pmu_files,
	.is_visible = pmu_file_is_visible,
};

static ssize_t platform_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n", uncore_machine.name);
}

static ssize_t missing_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	struct uncore_type *type;
	struct uncore_die *die;
	struct uncore_box *box;
	unsigned long key;
	char name[40];
	int length = 0;

	uncore_for_each_die(die) {
		const char *flaw = uncore_die_flaw(die, true);

		if (!READ_ONCE(die->probed))
			continue;
		if (flaw)
			length += sysfs_emit_at(page, length, "all die%u broken: %s\n", die->id,
						flaw);
		uncore_for_each_type(type) {
			if (flaw || !uncore_lists_too_few(die, type))
				continue;
			uncore_box_name(type, UNCORE_ALL_BOXES, name, sizeof(name));
			length += sysfs_emit_at(page, length, "%s die%u broken: %s\n", name,
						die->id, UNCORE_TOO_FEW);
		}
		xa_for_each(&die->boxes, key, box) {
			if (box->state == UNCORE_BOX_WORKS)
				continue;
			uncore_box_name(box->type, box->id, name, sizeof(name));
			length += sysfs_emit_at(page, length, "%s die%u %s: %s\n", name, die->id,
						uncore_box_flaw(die, box->type, box->id) ?
						"broken" : "absent", box->flaw);
		}
	}
	return end_page(page, length);
}

static ssize_t refusals_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return journal_show(&refusals, page);
}

static ssize_t faults_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return journal_show(&faults, page);
}

static struct kobj_attribute platform_file = __ATTR_RO(platform);
static struct kobj_attribute missing_file = __ATTR_RO(missing);
static struct kobj_attribute refusals_file = __ATTR_RO_MODE(refusals, 0400);
static struct kobj_attribute faults_file = __ATTR_RO(faults);

static struct attribute *module_files[] = {
	&platform_file.attr, &missing_file.attr, &refusals_file.attr, &faults_file.attr, NULL
};

static const struct attribute_group module_group = { .attrs = module_files };
static struct kobject *status_folder;

/* A folder of its own: the module's folder would hand these files to module attribute code. */
int uncore_status_create(void)
{
	int error;

	status_folder = kobject_create_and_add("status", &THIS_MODULE->mkobj.kobj);
	if (!status_folder)
		return -ENOMEM;
	error = sysfs_create_group(status_folder, &module_group);
	if (error)
		kobject_put(status_folder);
	return error;
}

void uncore_status_remove(void)
{
	sysfs_remove_group(status_folder, &module_group);
	kobject_put(status_folder);
}
