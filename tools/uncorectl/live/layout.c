// SPDX-License-Identifier: GPL-2.0-only
/* Decides on which PMUs of sysfs and on which CPUs each group is opened. */
#include "pcie.h"
#include "session.h"

/* What sysfs says of a box PMU or sum PMU, read once for each layout. */
struct whereabouts {
	GArray *cpus;
	char **nodes;		/* lines of "dieN NODE" */
};

struct layout {
	struct session *session;
	const struct topology *topology;
	GHashTable *boxes;	/* struct whereabouts, by struct box */
	GHashTable *earlier;	/* an index of the session's openings by their keys */
};

static void free_whereabouts(void *data)
{
	struct whereabouts *whereabouts = data;

	if (whereabouts->cpus)
		g_array_unref(whereabouts->cpus);
	g_strfreev(whereabouts->nodes);
	g_free(whereabouts);
}

static const struct whereabouts *locate(struct layout *layout, const struct box *box)
{
	struct whereabouts *found = g_hash_table_lookup(layout->boxes, box);

	if (!found) {
		found = g_new(struct whereabouts, 1);
		found->cpus = cpus_of(layout->topology, box->name);
		found->nodes = lines_of(PMU_DIRECTORY "/%s/node", box->name);
		g_hash_table_insert(layout->boxes, (void *)box, found);
	}
	return found;
}

/* The driver's line for a die is the one that names a node of that die. */
static int node_of_box(struct layout *layout, const struct box *box, const struct die *die)
{
	const struct cpu *cpu;
	int node;

	if (die->node != NOWHERE)
		return die->node;
	for (char **line = locate(layout, box)->nodes; *line; line++)
		if (sscanf(*line, "die%*d %d", &node) == 1)
			for_each_in(cpu, layout->topology->cpus)
				if (cpu->node == node && topology_die(layout->topology, cpu) == die)
					return node;
	return NOWHERE;
}

/*
 * The openings of a box and die stay the same when another CPU takes over. So does the division
 * of a stack among its devices.
 */
static char *key_of(const struct opening *opening)
{
	return g_strdup_printf("%p %p %d %d %d", opening->group, opening->box, opening->cpu.socket,
			       opening->cpu.die,
			       opening_pmu(opening)->per_die ? 0 : opening->cpu.number);
}

/* Takes over @opening. */
static void submit(struct layout *layout, struct opening *opening)
{
	g_autofree char *key = key_of(opening);
	const GPtrArray *earlier = g_hash_table_lookup(layout->earlier, key);
	struct opening *kept;

	opening->wanted = true;
	for_each_item(kept, earlier) {
		kept->cpu = opening->cpu;
		kept->vacant = opening->vacant;
		kept->wanted = true;
	}
	if (earlier || !opening->events->len)
		opening_free(opening);
	else
		g_ptr_array_add(layout->session->openings, opening);
}

static void set_term(u64 *config, const struct uncore_format *format, u64 value)
{
	config[format->word] &= ~format->mask;
	deposit_bits(&config[format->word], format->mask, value);
}

static bool is_split(const struct layout *layout, const struct pmu *pmu)
{
	return pmu->level != LEVEL_SOCKET && layout->session->levels & BIT(pmu->level);
}

/* With a @device, only its parts of an I/O stack are counted. */
static void lay_out_box(struct layout *layout, const struct group *group, const struct box *box,
			const struct cpu *cpu, const struct pcie_device *device)
{
	const struct pmu *pmu = group->members[0].pmu;
	const struct die *die = topology_die(layout->topology, cpu);
	bool per_cpu = pmu->in_node_of_cpu || !locate(layout, box)->cpus;
	bool split = is_split(layout, pmu);
	struct opening *opening = opening_new(group, box, cpu,
					      per_cpu ? cpu->node : node_of_box(layout, box, die));
	struct place *place = &opening->place;

	if (split) {
		place->level = pmu->level;
		place->box = box->number - box->first_of_socket;
	}
	if (device) {
		g_strlcpy(place->address, device->address, sizeof(place->address));
		g_strlcpy(place->device, device->name, sizeof(place->device));
	}
	for (size_t m = 0; m < group->nr_members; m++) {
		struct counter counter = group->members[m];

		if (device)
			set_term(counter.config, pmu_format(pmu, "ch_mask"), device->parts);
		if (box->code)
			set_term(counter.config, pmu_format(pmu, "event"), box->code);
		if (counter.box == EVERY_BOX || counter.box == box->number ||
		    (counter.any_box && split))
			opening_add(opening, m, counter.config, 1);
	}
	submit(layout, opening);
}

/* Returns the parts of an I/O stack that each event of @group counts, or 0 if they differ. */
static u64 parts_counted(const struct group *group)
{
	const struct uncore_format *format = pmu_format(group->members[0].pmu, "ch_mask");
	u64 parts = format ? extract_bits(group->members[0].config[format->word], format->mask) : 0;

	for (size_t m = 1; m < group->nr_members && parts; m++)
		if (extract_bits(group->members[m].config[format->word], format->mask) != parts)
			return 0;
	return parts;
}

/* The parts that no device is known to have are counted too, so that the total is whole. */
static void lay_out_stack(struct layout *layout, const struct group *group, const struct box *box,
			  const struct cpu *cpu)
{
	g_autoptr(GArray) devices = pcie_devices(layout->topology, box->name, cpu);
	struct pcie_device rest = { .parts = parts_counted(group) }, *device;

	if (!rest.parts) {
		lay_out_box(layout, group, box, cpu, NULL);
		return;
	}
	for_each_in(device, devices) {
		device->parts &= rest.parts;
		rest.parts &= ~device->parts;
		if (device->parts)
			lay_out_box(layout, group, box, cpu, device);
	}
	if (rest.parts)
		lay_out_box(layout, group, box, cpu, &rest);
}

static void lay_out_boxes(struct layout *layout, const struct group *group)
{
	const struct pmu *pmu = group->members[0].pmu;
	const struct box *box;
	const struct cpu *cpu;

	for_each_in(box, pmu->boxes) {
		const GArray *cpus = locate(layout, box)->cpus ?: layout->topology->cpus;

		for_each_in(cpu, cpus) {
			if (pmu->level == LEVEL_DEVICE && is_split(layout, pmu))
				lay_out_stack(layout, group, box, cpu);
			else
				lay_out_box(layout, group, box, cpu, NULL);
		}
	}
}

/* Counting the boxes takes a file of each, so it is done only for formulas that ask. */
static bool needs_box_count(const struct metrics *metrics, int slot)
{
	const struct operand *operand;

	for (size_t m = 0; m < metrics->nr; m++)
		for_each_operand(operand, metrics->list[m])
			if (operand->slot == slot &&
			    (operand->use == USE_SOURCE_COUNT || operand->use == USE_AGGR_NR))
				return true;
	return false;
}

/* Returns how many boxes a sum counts, and the first of them in @first. */
static int boxes_of_sum(struct layout *layout, const struct opening *opening, int *first)
{
	const struct die *die = topology_die(layout->topology, &opening->cpu);
	const struct pmu *pmu = opening_pmu(opening);
	bool by_node = pmu->sums->len > 1 && opening->place.node != NOWHERE;
	const struct box *box;
	int nr = 0;

	if (opening->further_cluster && !by_node)
		return 0;
	for_each_in(box, pmu->boxes)
		if (cpu_on_die(locate(layout, box)->cpus, &opening->cpu) &&
		    (!by_node || node_of_box(layout, box, die) == opening->place.node) && !nr++)
			*first = box->number;
	return nr;
}

static void add_to_sum(struct layout *layout, struct opening *opening, size_t member)
{
	struct counter counter = opening->group->members[member];
	const struct uncore_format *nth_box = pmu_format(counter.pmu, "nth_box");
	int boxes = !opening->further_cluster, first = counter.box;

	if (counter.box == EVERY_BOX) {
		if (needs_box_count(layout->session->metrics, opening->group->slots[member]))
			boxes = boxes_of_sum(layout, opening, &first);
	} else if (nth_box) {
		/* A node's clock is that of its own first box. */
		if (counter.any_box && layout->session->levels & BIT(LEVEL_NODE))
			boxes = !!boxes_of_sum(layout, opening, &first);
		set_term(counter.config, nth_box, first + 1);
	}
	opening_add(opening, member, counter.config, boxes);
}

static bool clusters_have_nodes(struct layout *layout, const struct pmu *pmu, const struct die *die)
{
	const struct box *sum;

	for_each_in(sum, pmu->sums)
		if (node_of_box(layout, sum, die) == NOWHERE)
			return false;
	return true;
}

/* Whether the driver says of each online die that a sum leaves out that it has no such box. */
static bool lacks_only_vacant_dies(struct layout *layout, const struct box *sum)
{
	g_auto(GStrv) states = lines_of(PMU_DIRECTORY "/%s/state", sum->name);
	const struct die *die;
	int left_out = 0;

	for_each_in(die, layout->topology->dies)
		left_out += die->online && !cpu_on_die(locate(layout, sum)->cpus, &die->first);
	for (char **state = states; *state; state++)
		left_out -= ends_with(*state, " none");
	return !left_out;
}

/* Whether the sum of @group would share the counters that its boxes' openings have anyway. */
static bool shares_counters(const struct layout *layout, const struct group *group)
{
	const struct group *other;

	for_each_in(other, layout->session->plan.groups)
		if (other != group && other->members[0].pmu == group->members[0].pmu)
			return false;
	return group->members[0].pmu->level != LEVEL_DEVICE;
}

/*
 * A sum is opened on every die: one that its cpumask leaves out must not pass for idle. Where the
 * boxes count one by one, the sum is a trial. Its refusal may tell of a box that has no PMU, and
 * its reads verify the registers, which those of box PMUs do not.
 */
static void lay_out_sums(struct layout *layout, const struct group *group, const struct die *die)
{
	const struct pmu *pmu = group->members[0].pmu;
	bool by_node = clusters_have_nodes(layout, pmu, die);
	const struct box *sum;

	for_each_in(sum, pmu->sums) {
		const struct cpu *cpu = cpu_on_die(locate(layout, sum)->cpus, &die->first);
		int node = by_node ? node_of_box(layout, sum, die) : NOWHERE;
		struct opening *opening = opening_new(group, sum, cpu ?: &die->first, node);

		opening->trial = is_split(layout, pmu);
		opening->brief = opening->trial && !shares_counters(layout, group);
		opening->vacant = !cpu && lacks_only_vacant_dies(layout, sum);
		opening->further_cluster = sum != (struct box *)pmu->sums->data;
		for (size_t m = 0; m < group->nr_members; m++)
			add_to_sum(layout, opening, m);
		submit(layout, opening);
	}
}

void layout_openings(struct session *session)
{
	struct layout layout = {
		.session = session,
		.topology = &session->topology,
		.boxes = g_hash_table_new_full(NULL, NULL, NULL, free_whereabouts),
		.earlier = index_new(),
	};
	const struct group *group;
	const struct die *die;

	for (guint i = 0; i < session->openings->len; i++) {
		struct opening *opening = session->openings->pdata[i];
		g_autofree char *key = key_of(opening);

		opening->wanted = false;
		index_add(layout.earlier, key, opening);
	}
	for_each_in(group, session->plan.groups) {
		const struct pmu *pmu = group->members[0].pmu;

		if (!pmu->sums->len || is_split(&layout, pmu))
			lay_out_boxes(&layout, group);
		for_each_in(die, session->topology.dies)
			if (die->online)
				lay_out_sums(&layout, group, die);
	}
	g_hash_table_unref(layout.boxes);
	g_hash_table_unref(layout.earlier);
}
