// SPDX-License-Identifier: GPL-2.0-only
/* Streams each node's memory, and checks how much is counted and which boxes count it. */
#include "checks.h"

/* The caches may keep an eighth. Prefetches and directory updates add a little. */
#define LEAST_RATIO	0.85
#define MOST_RATIO	1.2
#define MOST_NOISE	0.5

/* A box belongs to the node for which it counts this many times more than for any other. */
#define CLEAR_LEAD	4
/* It is idle if it counts less than this part of what the busiest of its die does. */
#define IDLE_PART	16
#define MAX_CLUSTERS	10

#define UNUSED		'-'
#define IDLE		'.'
#define SHARED		'?'

/* Opens the event on every sum that has it, and returns its scale. */
static double add_sums(struct meter *meter, const char *name)
{
	double scale = 0;
	glob_t found;

	pmu_glob(&found, "uncore_sum*/events/%s.scale", name);
	for_each_in(path, found.gl_pathv, found.gl_pathc) {
		struct box sum = { .works = true };
		int cpus[PMU_MAX_CPUS], nr;
		struct event event;

		scale = atof(pmu_text("%s", *path) ?: "0");
		g_strlcpy(sum.pmu, strtok(*path, "/"), sizeof(sum.pmu));
		g_strlcpy(event.name, name, sizeof(event.name));
		nr = event_encode(&event.attr, "%s/%s/", sum.pmu, name) ? 0 : pmu_cpus(sum.pmu, cpus);
		for (int i = 0; i < nr; i++) {
			sum.cpu = cpus[i];
			sum.die = die_of_cpu(sum.cpu);
			meter_add(meter, NULL, &sum, &event);
		}
	}
	globfree(&found);
	return scale;
}

static void check_direction(struct workload *workload, const struct node *node, const char *order)
{
	g_autofree char *name = g_strconcat("dram_", order, NULL);
	struct meter meter = {};
	double scale = add_sums(&meter, name), counted = 0, noise, moved;
	bool starved = false;

	if (!meter.nr_gauges) {
		finding(SKIPPED, "this machine has no event %s", name);
		return;
	}
	moved = workload_run_net(workload, order, &meter, &noise);
	for_each_gauge(gauge, &meter) {
		counted += gauge->count * scale;
		starved |= !gauge->ns;
	}
	if (!meter_verify(&meter))
		detail("node %d: %s gives no count", node->id, name);
	else if (starved || noise * scale > MOST_NOISE * moved)
		finding(SKIPPED, "node %d: the machine is too busy to check %s", node->id, name);
	else
		finding(counted >= LEAST_RATIO * moved && counted <= MOST_RATIO * moved ?
			PASSED : FAILED,
			"node %d: %s counted %.1f MiB of %.0f, a ratio of %.3f, beside %.1f of other work",
			node->id, name, counted, moved, counted / moved, noise * scale);
	meter_clear(&meter);
}

void check_dram(const struct boxes *all)
{
	struct workload workload;

	for_each_node(node) {
		if (!workload_start(&workload, node))
			continue;
		check_direction(&workload, node, "read");
		check_direction(&workload, node, "write");
		workload_stop(&workload);
	}
}

/* What the boxes of one die counted for each of its clusters. */
struct census {
	struct meter meter;
	double (*counts)[MAX_CLUSTERS];	/* by gauge */
	int nodes[MAX_CLUSTERS];
	unsigned int nr_clusters;
};

/* The types that sub-NUMA clustering divides have one of these events. */
static struct event event_of_cluster(const struct box_type *type)
{
	struct event event = event_like(type, "dram_read");

	return *event.name ? event : event_like(type, "llc_misses");
}

static bool take_census(struct census *census, const struct boxes *all, int die)
{
	struct workload workload;
	double noise, moved;

	for_each_type(type, all) {
		struct event event = event_of_cluster(type);

		for_each_box(box, type)
			if (box->die == die)
				meter_add(&census->meter, type, box, &event);
	}
	census->counts = g_malloc0_n(census->meter.nr_gauges, sizeof(*census->counts));

	for_each_node(node) {
		if (node->die != die)
			continue;
		if (census->nr_clusters == MAX_CLUSTERS) {
			finding(SKIPPED, "die %d has more than %d nodes", die, MAX_CLUSTERS);
			return false;
		}
		if (!workload_start(&workload, node))
			return false;
		moved = workload_run_net(&workload, "read", &census->meter, &noise);
		workload_stop(&workload);
		if (noise > moved * LINES_IN_MIB) {
			finding(SKIPPED, "node %d: the machine is too busy", node->id);
			return false;
		}
		for_each_gauge(gauge, &census->meter)
			census->counts[gauge - census->meter.gauges][census->nr_clusters] =
				gauge->count;
		census->nodes[census->nr_clusters++] = node->id;
	}
	return meter_verify(&census->meter);
}

static char cluster_by_counts(const double *counts, unsigned int nr, double busiest)
{
	unsigned int best = 0;

	for (unsigned int i = 0; i < nr; i++)
		if (counts[i] > counts[best])
			best = i;
	if (counts[best] * IDLE_PART <= busiest)
		return IDLE;
	for (unsigned int i = 0; i < nr; i++)
		if (i != best && counts[i] * CLEAR_LEAD > counts[best])
			return SHARED;
	return '0' + best;
}

static char cluster_by_driver(const struct census *census, const struct box *box)
{
	const char *node = box_line(box, "node");

	for (unsigned int i = 0; node && i < census->nr_clusters; i++)
		if (census->nodes[i] == atoi(node))
			return '0' + i;
	return UNUSED;
}

/* Both maps have a character for each box number, as the module's parameter does. */
static void draw_maps(const struct census *census, const struct box_type *type, GString *seen,
		      GString *assumed)
{
	double busiest = 0;

	for_each_gauge(gauge, &census->meter)
		for (unsigned int i = 0; gauge->type == type && i < census->nr_clusters; i++)
			busiest = MAX(busiest, census->counts[gauge - census->meter.gauges][i]);

	for_each_gauge(gauge, &census->meter) {
		if (gauge->type != type)
			continue;
		while ((int)seen->len < gauge->box.number) {
			g_string_append_c(seen, UNUSED);
			g_string_append_c(assumed, UNUSED);
		}
		g_string_append_c(seen,
				  cluster_by_counts(census->counts[gauge - census->meter.gauges],
						    census->nr_clusters, busiest));
		g_string_append_c(assumed, cluster_by_driver(census, &gauge->box));
	}
}

/* A channel without memory counts nothing, so any cluster may have it. */
static void settle_idle_boxes(char *seen, const char *assumed)
{
	char neighbour = *strpbrk(seen, G_CSET_DIGITS);

	for (; *seen; seen++, assumed++) {
		if (*seen == IDLE)
			*seen = *assumed == UNUSED ? neighbour : *assumed;
		if (*seen != UNUSED)
			neighbour = *seen;
	}
}

/* Sets @map to the one that was seen, and returns how the driver's compares with it. */
static enum outcome judge_map(const struct census *census, const struct box_type *type, int die,
			      char **map)
{
	g_autoptr(GString) seen = g_string_new(NULL);
	g_autoptr(GString) assumed = g_string_new(NULL);
	bool has_map, clear;

	draw_maps(census, type, seen, assumed);
	if (!seen->len)
		return PASSED;
	has_map = strpbrk(assumed->str, G_CSET_DIGITS);
	clear = !strchr(seen->str, SHARED);
	for (unsigned int i = 0; i < census->nr_clusters; i++)
		clear &= !!strchr(seen->str, '0' + i);
	if (!clear) {
		finding(has_map ? FAILED : NOTED,
			"%s, die %d: the boxes do not divide among the nodes: %s (%c counts for several, %c for none)",
			type->name, die, seen->str, SHARED, IDLE);
		*map = g_strdup(UNCORE_CLUSTERS_NONE);
		return has_map ? FAILED : PASSED;
	}

	settle_idle_boxes(seen->str, assumed->str);
	*map = g_strdup(seen->str);
	if (!has_map) {
		finding(NOTED, "%s, die %d: the driver has no map, and the counts show %s",
			type->name, die, seen->str);
		return NOTED;
	}
	if (!g_string_equal(seen, assumed)) {
		finding(FAILED, "%s, die %d: the driver's map is %s, but the counts show %s",
			type->name, die, assumed->str, seen->str);
		return FAILED;
	}
	finding(PASSED, "%s, die %d: the counts confirm the driver's map, %s", type->name, die,
		seen->str);
	return PASSED;
}

/* @maps has one for each die, or NULL where none was seen. */
static void add_to_parameter(GString *parameter, const struct box_type *type, char **maps)
{
	bool alike = maps[0];

	for_each_die(die)
		alike &= !g_strcmp0(maps[0], maps[die]);
	if (alike)
		g_string_append_printf(parameter, ",%s=%s", type->name, maps[0]);
	for_each_die(die) {
		if (!alike && maps[die])
			g_string_append_printf(parameter, ",%s:die%d=%s", type->name, die,
					       maps[die]);
	}
}

void check_clusters(const struct boxes *all)
{
	g_autoptr(GString) parameter = g_string_new(NULL);
	g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
	enum outcome gravest = PASSED, outcome;
	char *(*maps)[machine.nr_dies];

	g_ptr_array_set_size(seen, all->nr_types * machine.nr_dies);
	maps = (void *)seen->pdata;
	if (machine.nr_nodes == machine.nr_dies)
		finding(PASSED, "no die is divided into nodes");
	for_each_die(die) {
		struct census census = {};

		if (machine.dies[die].nr_nodes > 1 && take_census(&census, all, die)) {
			for_each_type(type, all) {
				outcome = judge_map(&census, type, die,
						    &maps[type - all->types][die]);
				gravest = MAX(gravest, outcome);
			}
		}
		meter_clear(&census.meter);
		g_free(census.counts);
	}
	for_each_type(type, all)
		add_to_parameter(parameter, type, maps[type - all->types]);
	if (gravest != PASSED)
		finding(gravest, "for right sums by node, put this line in /etc/modprobe.d/uncore-pmu-clusters.conf and reload: options uncore_pmu clusters=%s",
			parameter->str + strlen(","));
}
