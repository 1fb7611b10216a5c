// SPDX-License-Identifier: GPL-2.0-only
/* What an administrator reads to learn why something does not count. See Documentation/ABI. */
#include <linux/module.h>
#include <linux/slab.h>

#include "sysfs.h"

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

static int emit_state(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	int id = pmu->id;
	enum uncore_cause cause = uncore_cause_of(die, pmu->type, &id);

	if (READ_ONCE(die->cpu) < 0)
		return sysfs_emit_at(page, at, "die%u offline\n", die->id);
	if (cause && id != pmu->id)
		return sysfs_emit_at(page, at, "die%u broken: box %d: %s\n", die->id, id,
				     uncore_cause_text(cause));
	if (cause)
		return sysfs_emit_at(page, at, "die%u broken: %s\n", die->id,
				     uncore_cause_text(cause));
	return sysfs_emit_at(page, at, "die%u %s\n", die->id,
			     uncore_pmu_covers(pmu, die) ? "ok" : "none");
}

static int emit_cause(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	int id = pmu->id;
	enum uncore_cause cause = READ_ONCE(die->cpu) < 0 ? UNCORE_CAUSE_OFFLINE :
				  uncore_cause_of(die, pmu->type, &id);

	return cause ? sysfs_emit_at(page, at, "die%u %s\n", die->id, uncore_cause_code(cause)) : 0;
}

static int emit_tallies(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);

	if (!box)
		return 0;
	return sysfs_emit_at(page, at, "die%u bad_reads=%lu faults=%lu\n", die->id,
			     READ_ONCE(box->bad_reads), READ_ONCE(box->faults));
}

/* The bits of any filter register that did not read back, as they lie in that register. */
static u64 blind_filter_bits(const struct uncore_box *box)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	const struct uncore_filter_register *filter;
	u64 blind = 0;

	uncore_for_each(filter, desc->filter_registers, bits)
		blind |= (filter->bits & box->type->rules.format_bits[filter->word] &
			  ~box->filter_masks[filter - desc->filter_registers]) >> filter->shift;
	return box->filter_io.removed ? 0 : blind;
}

static int emit_traits(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);
	u64 control = 0, box_control = 0, fixed = 0;

	if (!box || box->state != UNCORE_BOX_WORKS)
		return 0;
	if (box->control_mask)
		control = (pmu->type->rules.format_bits[UNCORE_CONFIG] | box->controls->enable) &
			  ~box->control_mask & (box->wide_controls ? U64_MAX : U32_MAX);
	if (box->controls->has_box_control)
		box_control = box->controls->watched & ~box->box_control_mask;
	if (box->counter_mask & BIT(UNCORE_FIXED))
		fixed = box->controls->fixed_enable & ~box->fixed_mask;
	return sysfs_emit_at(page, at,
			     "die%u top_rate=%lu presets=%d blind_control=%#llx blind_box=%#llx blind_fixed=%#llx blind_filter=%#llx\n",
			     die->id, BIT(box->rate_shift), box->presets, control, box_control,
			     fixed, blind_filter_bits(box));
}

ssize_t uncore_die_file_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	struct uncore_die_file *file = container_of(attribute, struct uncore_die_file, attribute);
	struct uncore_die *die;
	int length = 0;

	uncore_for_each_die(die)
		if (READ_ONCE(die->probed))
			length += file->emit(uncore_pmu_of(dev), die, page, length);
	return end_page(page, length);
}

static struct device_attribute refusal = __ATTR(refusal, 0400, uncore_refusal_show, NULL);
static UNCORE_DIE_FILE(state, 0444);
static UNCORE_DIE_FILE(cause, 0444);
static UNCORE_DIE_FILE(tallies, 0444);
static UNCORE_DIE_FILE(traits, 0444);

static struct attribute *pmu_files[] = {
	&refusal.attr, &state.attribute.attr, &cause.attribute.attr, &tallies.attribute.attr,
	&traits.attribute.attr, NULL
};

static umode_t pmu_file_is_visible(struct kobject *kobj, struct attribute *attribute, int n)
{
	bool of_box = attribute == &tallies.attribute.attr || attribute == &traits.attribute.attr;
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

/* The files "missing" and "causes", which have the same lines in the same order. */
struct listing {
	char *page;
	int length;
	bool codes;
	bool broken;			/* which lines are being written */
};

static void list_cause(struct listing *listing, struct uncore_die *die, const char *name,
		       bool broken, enum uncore_cause cause)
{
	if (broken != listing->broken)
		return;
	listing->length += sysfs_emit_at(listing->page, listing->length, "%s die%u %s%s %s\n", name,
					 die->id, broken ? "broken" : "absent",
					 listing->codes ? "" : ":", listing->codes ?
					 uncore_cause_code(cause) : uncore_cause_text(cause));
}

/* For boxes that the die may have although its tables do not list them. */
static void list_unknown(struct listing *listing, struct uncore_die *die, const char *name,
			 enum uncore_cause cause)
{
	if (die->unlisted_left_out && !die->cause)
		list_cause(listing, die, name, false, UNCORE_CAUSE_LEFT_OUT);
	else
		list_cause(listing, die, name, true, cause);
}

/* For boxes that only other dies list. */
static void list_unlisted(struct listing *listing, struct uncore_die *die,
			  struct uncore_type *type)
{
	char name[UNCORE_NAME_SIZE];
	unsigned long id;
	void *entry;

	if (uncore_lists_too_few(die, type)) {
		uncore_box_name(type, UNCORE_ALL_BOXES, name);
		list_unknown(listing, die, name, UNCORE_CAUSE_TABLE_TOO_FEW);
	}
	if (!(type->desc.flags & UNCORE_MAY_BE_UNUSED) || type->sources & die->shared_sources ||
	    type->desc.finder == UNCORE_IN_FIXED_WINDOW)
		return;
	xa_for_each(&type->ids, id, entry) {
		if (uncore_box_find(die, type, id))
			continue;
		uncore_box_name(type, id, name);
		list_cause(listing, die, name, false, UNCORE_CAUSE_UNLISTED);
	}
}

static void list_die(struct listing *listing, struct uncore_die *die)
{
	enum uncore_cause cause = uncore_die_cause(die, true);
	char name[UNCORE_NAME_SIZE];
	struct uncore_type *type;
	struct uncore_box *box;
	unsigned long key;

	if (cause)
		list_unknown(listing, die, "all", cause);
	else
		uncore_for_each_type(type)
			list_unlisted(listing, die, type);

	xa_for_each(&die->boxes, key, box) {
		if (box->state == UNCORE_BOX_WORKS)
			continue;
		uncore_box_name(box->type, box->id, name);
		list_cause(listing, die, name, uncore_box_cause(die, box->type, box->id),
			   box->cause);
	}
}

static void list_dies(struct listing *listing, bool broken)
{
	struct uncore_die *die;

	listing->broken = broken;
	uncore_for_each_die(die)
		if (READ_ONCE(die->probed))
			list_die(listing, die);
}

/* The broken come first, so that a full page does not hide them. */
static ssize_t list_missing(char *page, bool codes)
{
	struct listing listing = { .page = page, .codes = codes };

	list_dies(&listing, true);
	list_dies(&listing, false);
	return end_page(page, listing.length);
}

static ssize_t missing_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return list_missing(page, false);
}

static ssize_t causes_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page)
{
	return list_missing(page, true);
}

static struct kobj_attribute platform_file = __ATTR_RO(platform);
static struct kobj_attribute missing_file = __ATTR_RO(missing);
static struct kobj_attribute causes_file = __ATTR_RO(causes);
static struct kobj_attribute refusals_file = __ATTR(refusals, 0400, uncore_refusals_show, NULL);
static struct kobj_attribute faults_file = __ATTR(faults, 0444, uncore_faults_show, NULL);

static struct attribute *module_files[] = {
	&platform_file.attr, &missing_file.attr, &causes_file.attr, &refusals_file.attr,
	&faults_file.attr, NULL
};

static const struct attribute_group module_group = { .attrs = module_files };
static struct kobject *status_directory;

/* The module's own directory would hand these files to the code for module attributes. */
int uncore_status_create(void)
{
	int error;

	status_directory = kobject_create_and_add("status", &THIS_MODULE->mkobj.kobj);
	if (!status_directory)
		return -ENOMEM;
	error = sysfs_create_group(status_directory, &module_group);
	if (error)
		kobject_put(status_directory);
	return error;
}

void uncore_status_remove(void)
{
	sysfs_remove_group(status_directory, &module_group);
	kobject_put(status_directory);
}
