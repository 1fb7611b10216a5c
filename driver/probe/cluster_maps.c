// SPDX-License-Identifier: GPL-2.0-only
/* The parameter that says which sub-NUMA cluster each box is in. */
#include <linux/ctype.h>
#include <linux/moduleparam.h>

#include "probe.h"

#define MAX_ITEMS	64
#define PREFIX		UNCORE_BOX_STEM "_"
#define ON_DIE		"die"
#define ALL_DIES	(-1)

/* TYPE=MAP or TYPE:dieN=MAP. The texts lie in the store, in lower case. */
static struct item {
	const char *type;
	const char *map;
	int die;
} items[MAX_ITEMS];
static unsigned int nr_items;

static char store[4000];
static size_t stored;

#define for_each_item(item)	for (item = items; item < items + nr_items; item++)

static bool is_map(const char *map)
{
	return !strcmp(map, UNCORE_CLUSTERS_EVEN) || !strcmp(map, UNCORE_CLUSTERS_NONE) ||
	       (*map && !map[strspn(map, "0123456789-")]);
}

static bool parse_item(struct item *item, char *text)
{
	char *place = strsep(&text, "=");
	const char *type = strsep(&place, ":");
	u16 die;

	item->type = type + str_has_prefix(type, PREFIX);
	item->map = text;
	item->die = ALL_DIES;
	if (place) {
		if (!str_has_prefix(place, ON_DIE) || kstrtou16(place + strlen(ON_DIE), 10, &die))
			return false;
		item->die = die;
	}
	return *item->type && item->map && is_map(item->map);
}

/* Each use of the parameter adds to the list. */
static int set_items(const char *text, const struct kernel_param *param)
{
	static const char separators[] = ", \t\r\n";
	size_t length, i;

	for (; *(text += strspn(text, separators)); text += length) {
		char *copy = store + stored;

		length = strcspn(text, separators);
		if (nr_items == MAX_ITEMS || length >= sizeof(store) - stored) {
			pr_err("not loading: clusters takes at most %d maps and %zu characters\n",
			       MAX_ITEMS, sizeof(store) - 1);
			return -EINVAL;
		}
		for (i = 0; i < length; i++)
			copy[i] = tolower(text[i]);
		stored += length + 1;
		if (!parse_item(&items[nr_items], copy)) {
			pr_err("not loading: clusters takes TYPE=MAP or TYPE:dieN=MAP, where MAP is digits, even or none, not '%.*s'\n",
			       (int)length, text);
			return -EINVAL;
		}
		nr_items++;
	}
	return 0;
}

static int get_items(char *page, const struct kernel_param *param)
{
	const struct item *item;
	int length = 0;

	for_each_item(item) {
		char die[sizeof(":" ON_DIE "65535")] = "";

		if (item->die != ALL_DIES)
			snprintf(die, sizeof(die), ":" ON_DIE "%u", (u16)item->die);
		length += scnprintf(page + length, PAGE_SIZE - length, "%s%s%s=%s",
				    length ? "," : "", item->type, die, item->map);
	}
	return length + scnprintf(page + length, PAGE_SIZE - length, "\n");
}

static const struct kernel_param_ops item_ops = { .set = set_items, .get = get_items };
module_param_cb(clusters, &item_ops, NULL, 0444);
MODULE_PARM_DESC(clusters, "The sub-NUMA cluster of each box, such as imc=00110011,cha=even");

/* Returns NULL if there is none. A die's own map beats a general one, and a later an earlier. */
const char *uncore_cluster_map_given(const struct uncore_die *die, const struct uncore_type *type)
{
	const char *own = NULL, *general = NULL;
	const struct item *item;

	for_each_item(item) {
		if (strcmp(item->type, type->desc.name))
			continue;
		if (item->die == ALL_DIES)
			general = item->map;
		else if (item->die == die->id)
			own = item->map;
	}
	return own ?: general;
}

/* This is no error, since one setting may serve a fleet of different machines. */
void __init uncore_report_unmatched_cluster_maps(void)
{
	const struct item *item;
	struct uncore_type *type;

	for_each_item(item) {
		bool known = false;

		uncore_for_each_type(type)
			known |= !strcmp(item->type, type->desc.name);
		if (!known)
			pr_warn("clusters: there is no box type '%s'\n", item->type);
		if (item->die >= (int)uncore_machine.nr_dies)
			pr_warn("clusters: there is no die %d\n", item->die);
	}
}
