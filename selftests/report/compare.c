// SPDX-License-Identifier: GPL-2.0-only
/* Runs the same workloads under both drivers, and compares their PMUs and their counts. */
#include <math.h>

#include "checks.h"
#include "drivers.h"

/* Two runs differ somewhat, since the uncore's frequency and the prefetchers adapt. */
#define TOLERANCE	0.15
/* Fewer counts than this part of the lines moved are mostly other work. */
#define TRAFFIC_PART	8
#define SOME_EVENT	0x01

enum measure { CLOCK, TRAFFIC, NR_MEASURES };
enum side { OURS, THEIRS, NR_SIDES };

/* A box, as either driver shows it. Clocks are in GHz, and traffic in counts for each line. */
struct pair {
	const struct box_type *type;
	const struct box *boxes[NR_SIDES];
	struct event events[NR_MEASURES];
	double values[NR_SIDES][NR_MEASURES];
};

static struct pair *pairs;
static size_t nr_pairs;
static bool measured;

#define for_each_pair(pair)	for_each_in(pair, pairs, nr_pairs)

/* The in-tree driver cannot add a second event, so neither side does. */
static struct event traffic_event(const struct box_type *type)
{
	static const char *const names[] = { "dram_read", "llc_misses", "local_reads" };
	struct event event = {};

	for (size_t i = 0; i < ARRAY_SIZE(names) && !*event.name; i++)
		event = event_like(type, names[i]);
	event.attr.config2 = 0;
	return event;
}

static void pair_ours(const struct boxes *ours)
{
	for_each_type(type, ours) {
		struct event traffic = traffic_event(type);

		for_each_box(box, type)
			*append(pairs, nr_pairs) = (struct pair){
				.type = type, .boxes[OURS] = box,
				.events = { [CLOCK] = type->clock, [TRAFFIC] = traffic },
			};
	}
}

/* The in-tree driver goes by the table's numbers where it has no name for a type. */
static bool is_same_box(const struct box *ours, const struct box *theirs)
{
	g_autofree char *first = g_strconcat(theirs->pmu, "_0", NULL);

	return ours->die == theirs->die &&
	       (!strcmp(ours->pmu, theirs->pmu) || !strcmp(ours->pmu, first) ||
		!strcmp(ours->alias, theirs->pmu) || !strcmp(ours->alias, first));
}

static void pair_theirs(const struct box_type *type, const struct box *box)
{
	struct pair new = { .type = type, .boxes[THEIRS] = box, .events[CLOCK] = type->clock };

	for_each_pair(pair) {
		if (!pair->boxes[OURS])
			continue;
		if (is_same_box(pair->boxes[OURS], box)) {
			pair->boxes[THEIRS] = box;
			return;
		}
		if (!strcmp(pair->type->name, type->name)) {
			new.type = pair->type;
			memcpy(new.events, pair->events, sizeof(new.events));
		}
	}
	if (!*new.events[CLOCK].name && !type->free_running)
		new.events[CLOCK] = raw_event(SOME_EVENT);
	*append(pairs, nr_pairs) = new;
}

/* Only the die that has the load is measured. The others sleep as they please. */
static bool measure_die(enum side side, const struct node *node)
{
	struct workload workload;
	struct meter meter = {};
	double moved, noise;

	if (!workload_start(&workload, node))
		return false;
	for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
		g_autoptr(GPtrArray) owners = g_ptr_array_new();

		for_each_pair(pair) {
			if (pair->boxes[side] && pair->boxes[side]->die == node->die)
				meter_add(&meter, pair->type, pair->boxes[side],
					  &pair->events[measure]);
			if (meter.nr_gauges > owners->len)
				g_ptr_array_add(owners, pair);
		}
		moved = measure == CLOCK ? workload_run(&workload, "read", &meter) :
					   workload_run_net(&workload, "read", &meter, &noise);
		for_each_gauge(gauge, &meter) {
			struct pair *pair = owners->pdata[gauge - meter.gauges];

			pair->values[side][measure] = measure == CLOCK ? gauge_rate(gauge) :
						      gauge->count / moved / LINES_IN_MIB;
		}
		if (side == OURS)
			meter_verify(&meter);
		meter_clear(&meter);
	}
	workload_stop(&workload);
	return true;
}

static bool measure_dies(enum side side)
{
	for_each_die(die) {
		const struct node *node = machine.nodes;

		while (node->die != die)
			node++;
		if (!measure_die(side, node))
			return false;
	}
	return true;
}

static void compare_pmus(void)
{
	g_autoptr(GString) ours_alone = g_string_new(NULL);
	g_autoptr(GString) silent = g_string_new(NULL);
	unsigned int common = 0;

	for_each_pair(pair) {
		const struct box *ours = pair->boxes[OURS], *theirs = pair->boxes[THEIRS];

		if (!theirs)
			g_string_append_printf(ours_alone, " %s:die%d", ours->pmu, ours->die);
		else if (ours && ours->works)
			common++;
		else if (pair->values[THEIRS][CLOCK] > 0)
			finding(FAILED, "%s of die %d counts under " IN_TREE ", and not under " OUR_DRIVER,
				theirs->pmu, theirs->die);
		else
			g_string_append_printf(silent, " %s:die%d", theirs->pmu, theirs->die);
	}
	detail("both drivers have %u boxes", common);
	if (ours_alone->len)
		finding(NOTED, "only " OUR_DRIVER " has:%s", ours_alone->str);
	if (silent->len)
		finding(NOTED, "only " IN_TREE " has these, and they count nothing:%s", silent->str);
}

void check_same_pmus(const struct boxes *all)
{
	static struct boxes in_tree;
	g_autofree char *error = NULL;

	pair_ours(all);
	if (!measure_dies(OURS))
		return;
	error = switch_driver(IN_TREE);
	if (error) {
		finding(SKIPPED, "%s", error);
		return;
	}
	in_tree = survey_boxes(true);
	for_each_type(type, &in_tree)
		for_each_box(box, type)
			pair_theirs(type, box);
	measured = measure_dies(THEIRS);
	if (measured)
		compare_pmus();
}

/* A box that is silent under one driver is told by name, and left out of the totals. */
static void compare_type(const struct box_type *type, enum measure measure)
{
	const struct pair *last = NULL, *silent[NR_SIDES] = {};
	double totals[NR_SIDES] = {}, most;
	unsigned int nr = 0;
	bool agree;

	for_each_pair(pair) {
		double ours = pair->values[OURS][measure], theirs = pair->values[THEIRS][measure];

		if (pair->type != type || !pair->boxes[OURS] || !pair->boxes[OURS]->works ||
		    !pair->boxes[THEIRS] || !*pair->events[measure].name)
			continue;
		last = pair;
		if (!ours != !theirs) {
			if (measure == CLOCK ||
			    MAX(ours, theirs) * type->nr_boxes * TRAFFIC_PART > 1)
				silent[ours ? THEIRS : OURS] = pair;
			continue;
		}
		totals[OURS] += ours;
		totals[THEIRS] += theirs;
		nr++;
	}
	for (enum side side = 0; side < NR_SIDES; side++)
		if (silent[side])
			finding(side == OURS ? FAILED : NOTED, "%s: only %s counts %s on %s of die %d",
				type->name, side == OURS ? IN_TREE : OUR_DRIVER,
				last->events[measure].name, silent[side]->boxes[OURS]->pmu,
				silent[side]->boxes[OURS]->die);
	if (!nr)
		return;

	most = MAX(totals[OURS], totals[THEIRS]);
	if (!most || (measure == TRAFFIC && most * TRAFFIC_PART < machine.nr_dies)) {
		finding(NOTED, "%s: %s counts too little under either driver to be compared",
			type->name, last->events[measure].name);
		return;
	}
	agree = fabs(totals[OURS] - totals[THEIRS]) <= TOLERANCE * most;
	for (enum side side = 0; side < NR_SIDES; side++)
		totals[side] /= measure == CLOCK ? nr : machine.nr_dies;
	finding(agree ? PASSED : FAILED,
		"%s: %s on %u boxes: %.3f %s under " OUR_DRIVER ", and %.3f under " IN_TREE,
		type->name, last->events[measure].name, nr, totals[OURS],
		measure == CLOCK ? "GHz" : "for each line read", totals[THEIRS]);
}

void check_same_counts(const struct boxes *all)
{
	if (!measured) {
		finding(SKIPPED, "the workloads did not run under both drivers");
		return;
	}
	for_each_type(type, all) {
		if (!*type->clock.name)
			detail("%s: it has no clock event", type->name);
		compare_type(type, CLOCK);
		compare_type(type, TRAFFIC);
	}
}
