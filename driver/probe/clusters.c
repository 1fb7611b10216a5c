// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sub-NUMA clustering gives a die several NUMA nodes. Its clusters are numbered
 * in the order of those nodes. No known register says which cluster a box is in,
 * so that comes from the platform's maps or the user's, and is never guessed.
 *
 * All under the CPU hotplug lock, but for the functions that give a node.
 */
#include <linux/ctype.h>

#include "probe.h"

/* For a CPU that is online, or has been. */
void uncore_clusters_add_cpu(unsigned int cpu)
{
	struct uncore_die *die = uncore_die_of(cpu);

	if (die && cpu_to_node(cpu) != NUMA_NO_NODE)
		node_set(cpu_to_node(cpu), die->nodes);
}

/*
 * Nothing tells the die of a CPU that has never been online. If it is alone in its node, the
 * number of clusters is certain only if the dies that are yet to come account for such nodes.
 */
static unsigned int __init count_clusters(void)
{
	static nodemask_t unplaced __initdata;
	unsigned int cpu, nr_nodes, most = 0;
	struct uncore_die *die;

	for_each_present_cpu(cpu) {
		if (cpu_data(cpu).initialized)
			uncore_clusters_add_cpu(cpu);
		if (cpu_to_node(cpu) != NUMA_NO_NODE)
			node_set(cpu_to_node(cpu), unplaced);
	}
	nr_nodes = nodes_weight(unplaced);
	uncore_for_each_die(die) {
		most = max_t(unsigned int, most, nodes_weight(die->nodes));
		nodes_andnot(unplaced, unplaced, die->nodes);
	}
	return nodes_empty(unplaced) || most * uncore_machine.nr_dies == nr_nodes ? most : 0;
}

static bool is_even(const char *map)
{
	return !strcmp(map, UNCORE_CLUSTERS_EVEN);
}

/* @position is that of the box among the @total of its type on the die. */
static int cluster_in(const char *map, const struct uncore_box *box, unsigned int position,
		      unsigned int total)
{
	if (is_even(map))
		return position * uncore_machine.nr_clusters / total;
	return box->id < strlen(map) && isdigit(map[box->id]) ? map[box->id] - '0' :
								UNCORE_NO_CLUSTER;
}

/* Returns NULL, or why @map cannot be that of the die's boxes of @type. */
static const char *misfit(const char *map, struct uncore_die *die, struct uncore_type *type)
{
	unsigned int nr_clusters = uncore_machine.nr_clusters;
	struct uncore_box *box;
	const char *digit;
	unsigned long key;
	char highest = 0;

	if (is_even(map))
		return uncore_count_enlisted(die, type) % nr_clusters ?
		       "the boxes cannot be dealt out evenly" : NULL;

	for (digit = map; *digit; digit++)
		highest = max(highest, *digit);
	if (highest != '0' + nr_clusters - 1)
		return "it is for another number of clusters";
	uncore_for_each_box(die, type, key, box)
		if (box->state != UNCORE_BOX_ABSENT &&
		    cluster_in(map, box, 0, 0) == UNCORE_NO_CLUSTER)
			return "it leaves out a box";
	return NULL;
}

static const char *platform_map(const struct uncore_type *type)
{
	const struct uncore_cluster_map *entry;

	uncore_for_each(entry, uncore_machine.platform.cluster_maps, clusters)
		if (entry->clusters == uncore_machine.nr_clusters &&
		    !strcmp(entry->type, type->desc.name))
			return entry->map;
	return NULL;
}

/* A die with boxes that one of the platform's maps lacks is not the part that they describe. */
static bool platform_maps_hold(struct uncore_die *die)
{
	struct uncore_type *type;

	uncore_for_each_type(type) {
		const char *map = platform_map(type);

		if (map && !is_even(map) && misfit(map, die, type))
			return false;
	}
	return true;
}

/* Returns whether the boxes have got their clusters. */
static bool map_boxes(struct uncore_die *die, struct uncore_type *type)
{
	unsigned int total = uncore_count_enlisted(die, type), position = 0;
	const char *map = uncore_cluster_map_given(die, type), *why_not;
	struct uncore_box *box;
	unsigned long key;

	if (!map && platform_maps_hold(die))
		map = platform_map(type);
	if (!total || !map || !strcmp(map, UNCORE_CLUSTERS_NONE))
		return false;

	why_not = misfit(map, die, type);
	if (why_not) {
		pr_warn("clusters: die %u has %u NUMA nodes, and %s=%s does not fit: %s; totals stay by socket\n",
			die->id, uncore_machine.nr_clusters, type->desc.name, map, why_not);
		return false;
	}
	uncore_for_each_box(die, type, key, box)
		box->cluster = cluster_in(map, box, position++, total);
	return true;
}

/* Decides which types get a sum PMU for each cluster. */
void __init uncore_clusters_find(void)
{
	struct uncore_type *type;
	struct uncore_die *die;

	uncore_machine.nr_clusters = count_clusters();
	if (uncore_machine.nr_clusters < 2)
		return;
	uncore_for_each_type(type)
		uncore_for_each_die(die)
			if (die->probed && map_boxes(die, type))
				type->clustered = true;
}

/* For a die whose first CPU comes online after the load. */
void uncore_clusters_add_die(struct uncore_die *die)
{
	struct uncore_type *type;

	uncore_for_each_type(type)
		if (type->clustered)
			map_boxes(die, type);
}

/* The order of the nodes is not known until each has had a CPU online. */
static int node_of_cluster(const struct uncore_die *die, int cluster)
{
	int node;

	if (uncore_machine.nr_clusters == 1)
		cluster = 0;
	if (cluster == UNCORE_NO_CLUSTER || nodes_weight(die->nodes) != uncore_machine.nr_clusters)
		return NUMA_NO_NODE;
	for_each_node_mask(node, die->nodes)
		if (!cluster--)
			return node;
	return NUMA_NO_NODE;
}

/* The node of box @id, or else of the sum of @cluster. NUMA_NO_NODE if that is not known. */
int uncore_node_of(struct uncore_die *die, struct uncore_type *type, int id, int cluster)
{
	struct uncore_box *box;
	unsigned long key;

	/* Pairs with the release in uncore_cpu_online(). */
	if (!smp_load_acquire(&die->probed))
		return NUMA_NO_NODE;
	if (id != UNCORE_ALL_BOXES) {
		box = uncore_box_find(die, type, id);
		return box && box->state != UNCORE_BOX_ABSENT ? node_of_cluster(die, box->cluster) :
								NUMA_NO_NODE;
	}
	uncore_for_each_box(die, type, key, box)
		if (box->state != UNCORE_BOX_ABSENT)
			return node_of_cluster(die, box->cluster == UNCORE_NO_CLUSTER ?
						    UNCORE_NO_CLUSTER : cluster);
	return NUMA_NO_NODE;
}
