// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parameters that tell the driver about boxes: which to do without, so that no
 * refusal is final, and which sub-NUMA cluster each is in. One setting may serve a
 * fleet of different machines, so a name that matches nothing is no error.
 */
#include <linux/ctype.h>
#include <linux/moduleparam.h>

#include "probe.h"

#define MAX_ITEMS	64
#define PREFIX		UNCORE_BOX_STEM "_"
#define ON_DIE		":die"
#define UNLISTED	"unlisted"
#define ALL_DIES	(-1)

/* NAME or NAME:dieN, and in a list of maps =MAP after that. All in lower case. */
struct item {
	const char *text;
	const char *map;
	size_t name_length;
	int die;
	bool matched;
};

struct list {
	struct item items[MAX_ITEMS];
	unsigned int nr;
	char store[4000];		/* the items' texts, which must fit in a page of sysfs */
	size_t stored;
};

static struct list left_out, cluster_maps;

#define for_each_item(list, item) \
	for (item = (list)->items; item < (list)->items + (list)->nr; item++)

static bool is_map(const char *map)
{
	return !strcmp(map, UNCORE_CLUSTERS_EVEN) || !strcmp(map, UNCORE_CLUSTERS_NONE) ||
	       (*map && !map[strspn(map, "0123456789-")]);
}

static bool parse_item(struct item *item, char *text, bool needs_map)
{
	const char *rest = strsep(&text, "=");
	u16 die;

	*item = (struct item){ .text = rest, .map = text, .die = ALL_DIES };
	while (isalnum(*rest) || *rest == '_')
		rest++;
	item->name_length = rest - item->text;
	if (*rest) {
		if (!str_has_prefix(rest, ON_DIE) || kstrtou16(rest + strlen(ON_DIE), 10, &die))
			return false;
		item->die = die;
	}
	return item->name_length && item->name_length < UNCORE_NAME_SIZE &&
	       (needs_map ? item->map && is_map(item->map) : !item->map);
}

/* Each use of the parameter adds to the list. */
static int set_list(const char *text, const struct kernel_param *param)
{
	static const char separators[] = ", \t\r\n";
	struct list *list = param->arg;
	bool maps = list == &cluster_maps;
	size_t length, i;

	for (; *(text += strspn(text, separators)); text += length) {
		char *copy = list->store + list->stored;

		length = strcspn(text, separators);
		if (list->nr == MAX_ITEMS || length >= sizeof(list->store) - list->stored) {
			pr_err("not loading: %s takes at most %d %s and %zu characters\n",
			       param->name, MAX_ITEMS, maps ? "maps" : "names",
			       sizeof(list->store) - 1);
			return -EINVAL;
		}
		for (i = 0; i < length; i++)
			copy[i] = tolower(text[i]);
		list->stored += length + 1;
		if (!parse_item(&list->items[list->nr], copy, maps)) {
			pr_err("not loading: %s takes %s, not '%.*s'\n", param->name,
			       maps ? "TYPE=MAP or TYPE:dieN=MAP, where MAP is digits, even or none" :
				      "PMU or PMU:dieN", (int)length, text);
			return -EINVAL;
		}
		list->nr++;
	}
	return 0;
}

static int get_list(char *page, const struct kernel_param *param)
{
	const struct list *list = param->arg;
	const struct item *item;
	int length = 0;

	for_each_item(list, item)
		length += scnprintf(page + length, PAGE_SIZE - length, "%s%s%s%s", length ? "," : "",
				    item->text, item->map ? "=" : "", item->map ?: "");
	return length + scnprintf(page + length, PAGE_SIZE - length, "\n");
}

static const struct kernel_param_ops list_ops = { .set = set_list, .get = get_list };
module_param_cb(leave_out, &list_ops, &left_out, 0444);
MODULE_PARM_DESC(leave_out, "Boxes that totals do without, such as uncore_imc_3:die1,uncore_upi");
module_param_cb(clusters, &list_ops, &cluster_maps, 0444);
MODULE_PARM_DESC(clusters, "The sub-NUMA cluster of each box, such as imc=00110011,cha=even");

/* Either name may lack the prefix of PMUs. */
static bool has_name(const struct item *item, const char *name)
{
	size_t prefix = str_has_prefix(item->text, PREFIX);

	name += str_has_prefix(name, PREFIX);
	return prefix + strlen(name) == item->name_length &&
	       str_has_prefix(item->text + prefix, name);
}

/* Returns NULL if no item applies. A die's own beats a general one, and a later an earlier. */
static const struct item *find_item(struct list *list, const struct uncore_die *die,
				    const char *name)
{
	struct item *item, *found = NULL;

	for_each_item(list, item) {
		if ((item->die != ALL_DIES && item->die != die->id) || !has_name(item, name))
			continue;
		item->matched = true;
		if (!found || found->die == ALL_DIES || item->die != ALL_DIES)
			found = item;
	}
	return found;
}

bool uncore_box_is_left_out(const struct uncore_box *box)
{
	char name[UNCORE_NAME_SIZE], type_name[UNCORE_NAME_SIZE];
	bool named;

	if (!left_out.nr)
		return false;
	uncore_format_pmu_name(name, box->type->desc.name, false, box->id);
	uncore_format_pmu_name(type_name, box->type->desc.name, false, UNCORE_UNNUMBERED);
	named = find_item(&left_out, box->die, name);
	return find_item(&left_out, box->die, type_name) || named;
}

/* Whether totals may go on although the die's tables seem to lack boxes. */
bool uncore_unlisted_are_left_out(const struct uncore_die *die)
{
	return find_item(&left_out, die, UNLISTED);
}

/* Returns NULL if there is none. */
const char *uncore_cluster_map_given(const struct uncore_die *die, const struct uncore_type *type)
{
	const struct item *item = find_item(&cluster_maps, die, type->desc.name);

	return item ? item->map : NULL;
}

void __init uncore_report_unmatched(void)
{
	const struct item *item;
	struct uncore_type *type;
	struct uncore_die *die;

	for_each_item(&left_out, item)
		if (!item->matched)
			pr_warn("leave_out: no die that is online has a box '%s'\n", item->text);

	/* No map has been looked up on a machine without clusters, or for a die that is offline. */
	uncore_for_each_die(die)
		uncore_for_each_type(type)
			uncore_cluster_map_given(die, type);
	for_each_item(&cluster_maps, item)
		if (!item->matched)
			pr_warn("clusters: no die has a box type '%s'\n", item->text);
}
