// SPDX-License-Identifier: GPL-2.0-only
/* The parameter that names boxes to do without, so that no refusal is final. */
#include <linux/ctype.h>
#include <linux/moduleparam.h>

#include "probe.h"

#define MAX_ITEMS	64
#define PREFIX		UNCORE_BOX_STEM "_"
#define ON_DIE		":die"
#define UNLISTED	"unlisted"
#define ALL_DIES	(-1)

/* NAME or NAME:dieN, in lower case. */
static struct item {
	char text[UNCORE_NAME_SIZE + sizeof(ON_DIE "65535")];
	u8 name_length;
	int die;
	bool matched;
} items[MAX_ITEMS];
static unsigned int nr_items;

#define for_each_item(item)	for (item = items; item < items + nr_items; item++)

static bool parse_item(struct item *item, const char *text, size_t length)
{
	const char *rest = item->text;
	size_t i;
	u16 die;

	if (length >= sizeof(item->text))
		return false;
	for (i = 0; i < length; i++)
		item->text[i] = tolower(text[i]);

	while (isalnum(*rest) || *rest == '_')
		rest++;
	item->name_length = rest - item->text;
	item->die = ALL_DIES;
	if (!*rest)
		return true;
	if (!item->name_length || !str_has_prefix(rest, ON_DIE) ||
	    kstrtou16(rest + strlen(ON_DIE), 10, &die))
		return false;
	item->die = die;
	return true;
}

/* Each use of the parameter adds to the list. */
static int set_items(const char *text, const struct kernel_param *param)
{
	static const char separators[] = ", \t\r\n";
	size_t length;

	for (; *(text += strspn(text, separators)); text += length) {
		length = strcspn(text, separators);
		if (nr_items == MAX_ITEMS) {
			pr_err("not loading: leave_out takes at most %d names\n", MAX_ITEMS);
			return -EINVAL;
		}
		if (!parse_item(&items[nr_items++], text, length)) {
			pr_err("not loading: leave_out takes PMU or PMU:dieN, not '%.*s'\n",
			       (int)length, text);
			return -EINVAL;
		}
	}
	return 0;
}

static int get_items(char *page, const struct kernel_param *param)
{
	const struct item *item;
	int length = 0;

	for_each_item(item)
		length += scnprintf(page + length, PAGE_SIZE - length, "%s%s", length ? "," : "",
				    item->text);
	return length + scnprintf(page + length, PAGE_SIZE - length, "\n");
}

static const struct kernel_param_ops item_ops = { .set = set_items, .get = get_items };
module_param_cb(leave_out, &item_ops, NULL, 0444);
MODULE_PARM_DESC(leave_out, "Boxes that totals do without, such as uncore_imc_3:die1,uncore_upi");

static bool has_name(const struct item *item, const char *name)
{
	return strlen(name) == item->name_length && !memcmp(name, item->text, item->name_length);
}

static bool is_named(const struct uncore_die *die, const char *name)
{
	struct item *item;
	bool named = false;

	for_each_item(item) {
		if ((item->die == ALL_DIES || item->die == die->id) &&
		    (has_name(item, name) || has_name(item, name + str_has_prefix(name, PREFIX)))) {
			item->matched = true;
			named = true;
		}
	}
	return named;
}

bool uncore_box_is_left_out(const struct uncore_box *box)
{
	char name[UNCORE_NAME_SIZE], type_name[UNCORE_NAME_SIZE];
	bool named;

	if (!nr_items)
		return false;
	uncore_format_pmu_name(name, box->type->desc.name, false, box->id);
	uncore_format_pmu_name(type_name, box->type->desc.name, false, UNCORE_UNNUMBERED);
	named = is_named(box->die, name);
	return is_named(box->die, type_name) || named;
}

/* Whether totals may go on although the die's tables seem to lack boxes. */
bool uncore_unlisted_are_left_out(const struct uncore_die *die)
{
	return is_named(die, UNLISTED);
}

/* This is no error, since one setting may serve a fleet of different machines. */
void __init uncore_report_unmatched(void)
{
	const struct item *item;

	for_each_item(item)
		if (!item->matched)
			pr_warn("leave_out: no die that is online has a box '%s'\n", item->text);
}
