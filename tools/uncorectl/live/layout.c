// SPDX-License-Identifier: GPL-2.0-only
/* Decides on which PMUs of sysfs and on which CPUs each group is opened. */
#include "session.h"

/* What sysfs says of a box PMU, read once for each layout. */
struct whereabouts {
	GArray *cpus;
	char **nodes;		/* lines of "dieN NODE" */
};

struct layout {
	struct session *session;
	const struct topology *topology;
	GHashTable *boxes;	/* struct whereabouts, by struct box */
	GHashTable *earlier;	/* the session's openings, by their keys */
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

static struct opening *new_opening(const struct group *group, const struct box *box,
				   const struct cpu *cpu, int node)
{
	struct opening *opening = g_new(struct opening, 1);

	*opening = (struct opening){
		.group = group,
		.box = box,
		.cpu = *cpu,
		.place = { LEVEL_SOCKET, cpu->socket, cpu->die, node, NOWHERE },
		.events = g_array_new(false, true, sizeof(struct opened_event)),
		.state = VALUE_NOT_COUNTED,
	};
	return opening;
}

/* An opening for a die stays the same one when another CPU takes over. */
static char *key_of(const struct opening *opening)
{
	return g_strdup_printf("%p %p %d %d %d %s", opening->group, opening->box,
			       opening->cpu.socket, opening->cpu.die,
			       opening_pmu(opening)->per_die ? 0 : opening->cpu.number,
			       opening->place.address);
}

/* Takes over @opening. */
static void submit(struct layout *layout, struct opening *opening)
{
	g_autofree char *key = key_of(opening);
	struct opening *earlier = g_hash_table_lookup(layout->earlier, key);

	opening->wanted = true;
	if (earlier) {
		earlier->cpu = opening->cpu;
		earlier->vacant = opening->vacant;
		earlier->wanted = true;
	}
	if (earlier || !opening->events->len)
		opening_free(opening);
	else
		g_ptr_array_add(layout->session->openings, opening);
}

static void set_term(struct opened_event *event, const struct uncore_format *format, u64 value)
{
	event->config[format->word] &= ~format->mask;
	deposit_bits(&event->config[format->word], format->mask, value);
}

static bool is_split(const struct layout *layout, const struct pmu *pmu)
{
	return pmu->level != LEVEL_SOCKET && layout->session->levels & BIT(pmu->level);
}

static void lay_out_box(struct layout *layout, const struct group *group, const struct box *box,
			const struct cpu *cpu)
{
	const struct pmu *pmu = group->members[0].pmu;
	const struct die *die = topology_die(layout->topology, cpu);
	bool per_cpu = !locate(layout, box)->cpus, split = is_split(layout, pmu);
	struct opening *opening = new_opening(group, box, cpu,
					      per_cpu ? cpu->node : node_of_box(layout, box, die));

	if (split) {
		opening->place.level = pmu->level;
		opening->place.box = box->number;
	}
	for (size_t m = 0; m < group->nr_members; m++) {
		const struct counter *counter = &group->members[m];

		if (counter->box == EVERY_BOX || counter->box == box->number ||
		    (counter->any_box && split))
			opening_add(opening, m);
	}
	submit(layout, opening);
}

static void lay_out_boxes(struct layout *layout, const struct group *group)
{
	const struct box *box;
	const struct cpu *cpu;

	for_each_in(box, group->members[0].pmu->boxes) {
		const GArray *cpus = locate(layout, box)->cpus ?: layout->topology->cpus;

		for_each_in(cpu, cpus)
			lay_out_box(layout, group, box, cpu);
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
	const struct counter *counter = &opening->group->members[member];
	const struct uncore_format *nth_box = pmu_format(counter->pmu, "nth_box");
	struct opened_event *event = opening_add(opening, member);
	int box = counter->box, first;

	if (box == EVERY_BOX) {
		if (needs_box_count(layout->session->metrics, opening->group->slots[member]))
			event->boxes = boxes_of_sum(layout, opening, &first);
		return;
	}
	/* A node's clock is that of its own first box. */
	if (counter->any_box && opening->place.node != NOWHERE && counter->pmu->sums->len > 1 &&
	    layout->session->levels & BIT(LEVEL_NODE))
		boxes_of_sum(layout, opening, &box);
	else
		event->boxes = !opening->further_cluster;
	if (nth_box)
		set_term(event, nth_box, box + 1);
}

/* A cluster without an online CPU is served from another, whose node is then not its own. */
static bool clusters_have_own_cpus(struct layout *layout, const struct pmu *pmu,
				   const struct die *die)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	const struct box *sum;

	for_each_in(sum, pmu->sums) {
		const struct cpu *cpu = cpu_on_die(locate(layout, sum)->cpus, &die->first);

		if (!cpu || !g_hash_table_add(nodes, GINT_TO_POINTER(cpu->node + 1)))
			return false;
	}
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

/*
 * A sum is opened on every die: one that its cpumask leaves out must not pass for idle. Where the
 * boxes count one by one, the sum is only tried, since its refusal may tell of a box that is lost.
 */
static void lay_out_sums(struct layout *layout, const struct group *group, const struct die *die)
{
	const struct pmu *pmu = group->members[0].pmu;
	bool by_node = pmu->sums->len > 1 && clusters_have_own_cpus(layout, pmu, die);
	const struct box *sum;

	for_each_in(sum, pmu->sums) {
		const struct cpu *cpu = cpu_on_die(locate(layout, sum)->cpus, &die->first);
		struct opening *opening = new_opening(group, sum, cpu ?: &die->first,
						      by_node ? cpu->node : die->node);

		opening->trial = is_split(layout, pmu);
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
		.earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	const struct group *group;
	const struct die *die;

	for (guint i = 0; i < session->openings->len; i++) {
		struct opening *opening = session->openings->pdata[i];

		opening->wanted = false;
		g_hash_table_insert(layout.earlier, key_of(opening), opening);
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
