// SPDX-License-Identifier: GPL-2.0-only
/*
 * same-totals [-k TYPE]... [SEED ROUNDS]: on each die, the sum PMU of each type, our box
 * PMUs and the in-tree driver's all add up to what the boxes in use were sent.
 *
 * With a seed, each round first makes another healthy machine of the one that was booted.
 * -k names a type that the in-tree driver is known to get wrong.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest.h"
#include "traffic.h"

#define MAY_BE_UNUSED \
	"imc hbm m2m b2cmi ha qpi upi r3qpi m3upi b2upi iio irp m2pcie b2hot pciex16 pciex8 " \
	"cxlcm cxldp b2cxl m2hbm hamvf ula ubr itc otc pcie4 pcie6"
/* Our driver finds these by PCI id on Sapphire Rapids, whatever the table says. */
#define LINKS		"upi m3upi"
/* Diamond Rapids sets this bit in the ids of one hub's boxes. */
#define SECOND_HUB	0x8000
#define PCI_FUNCTION_BITS	0x7000ull
#define ONES		"0xffffffffffffffff"
/* Edge, invert and the upper bits of the threshold. */
#define RARE_BITS	0xf8840000u

enum view { SUM, OUR_BOXES, IN_TREE_BOXES, VIEWS };

static const char *const view_names[VIEWS] = { "our sum", "our boxes", "the in-tree boxes" };

static const struct lab_box *boxes;
static int nr_boxes;
static bool unused[LAB_MAX_BOXES];
static char known[256], story[1 << 16];
static bool hides_functions;

static struct opened {
	int fd, die;
	enum view view;
} events[2 * LAB_MAX_BOXES];
static int nr_events;

static bool chance(int percent)
{
	return random() % 100 < percent;
}

/* Changes the machine, and keeps the statement for the report of a failure. */
#define change(format, ...) do { \
	snprintf(story + strlen(story), sizeof(story) - strlen(story), "#   " format "\n", \
		 __VA_ARGS__); \
	if (lab_say(format, __VA_ARGS__)) \
		ksft_exit_fail_msg("the model refused a statement\n%s", story); \
} while (0)

static bool goes_by_table(const struct lab_box *box)
{
	return box->unit >= 0 && !among(box->type, LINKS);
}

/* No firmware hides function 0 of a device and shows its others. */
static bool can_be_hidden(const struct lab_box *box)
{
	for (const struct lab_box *other = boxes; other < boxes + nr_boxes; other++)
		if (other != box && other->space == LAB_PCI &&
		    (other->address & ~PCI_FUNCTION_BITS) == box->address)
			return false;
	return true;
}

static void disuse(const struct lab_box *box)
{
	const char *vacant = chance(50) ? "0" : ONES;

	if (goes_by_table(box) && chance(50)) {
		change("unit %s die=%d word0=%s word1=%s word2=%s", box->name, box->die, vacant,
		       vacant, vacant);
	} else if (box->space == LAB_PCI && chance(50) && can_be_hidden(box)) {
		change("fault %s hidden die=%d", box->name, box->die);
		hides_functions = true;
	} else {
		change("fault %s ones die=%d", box->name, box->die);
	}
	unused[box - boxes] = true;
}

static void vary_type(const struct lab_box *first, int percent)
{
	/* The in-tree driver overruns an array if Diamond Rapids' ITC ids have gaps. */
	bool may_have_gaps = goes_by_table(first) && strcmp(first->type, "itc");
	int stride = may_have_gaps && chance(30) ? 2 + random() % 2 : 1;
	int offset = stride > 1 ? random() % 3 : 0;
	/* A socket may have no memory at all, or no cards. */
	int bare_die = chance(percent / 2) ? boxes[random() % nr_boxes].die : -1;

	for (const struct lab_box *box = first; box < boxes + nr_boxes; box++) {
		if (strcmp(box->type, first->type))
			continue;
		if (stride > 1)
			change("unit %s die=%d id=%d", box->name, box->die,
			       (box->index & SECOND_HUB) +
			       (box->index & ~SECOND_HUB) * stride + offset);
		if (among(box->type, MAY_BE_UNUSED) && (box->die == bare_die || chance(percent)))
			disuse(box);
	}
	if (chance(20))
		change("blind %s control=%#lx reads=%d", first->type, random() << 1 & RARE_BITS,
		       chance(50));
}

static void vary_machine(void)
{
	static const int percents[] = { 3, 15, 40 };
	int percent = percents[random() % ARRAY_SIZE(percents)];
	bool hid_functions = hides_functions;

	load_driver("none");
	lab_say("restore");
	story[0] = '\0';
	hides_functions = false;
	for (int n = 0; n < nr_boxes; n++)
		unused[n] = boxes[n].unused;
	for_each_type(first)
		if (!first->free_running)
			vary_type(first, percent);
	if ((hid_functions || hides_functions) && system(". faults.sh; rescan"))
		errx(1, "the rescan failed");
}

static bool has_global_control(void)
{
	uint64_t value;

	return !lab_peek(boxes->name, boxes->die, LAB_REG_GLOBAL, &value);
}

static int die_of(int cpu)
{
	for (int n = 0; n < nr_boxes; n++)
		if (boxes[n].cpu == cpu)
			return boxes[n].die;
	errx(1, "CPU %d is no die's first", cpu);
}

/* The in-tree driver lists a box on every die, and refuses it where it is not. */
static bool open_pmus(enum view view, const char *stem, const char *type)
{
	int cpus[PMU_MAX_CPUS];
	bool good = true;
	glob_t found;

	if (!pmu_glob(&found, "uncore_%s%s_[0-9]*", stem, type) &&
	    !pmu_glob(&found, "uncore_%s%s", stem, type))
		return true;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr), .type = pmu_type(found.gl_pathv[i]),
			.config = PLAIN_EVENT,
		};

		for (int left = pmu_cpus(found.gl_pathv[i], cpus); left-- > 0;) {
			int fd = event_open_attr(&attr, cpus[left], NO_GROUP);

			if (fd >= 0) {
				events[nr_events++] = (struct opened){
					.fd = fd, .die = die_of(cpus[left]), .view = view,
				};
			} else if (view != IN_TREE_BOXES) {
				ksft_print_msg("%s: %s\n", found.gl_pathv[i],
					       pmu_text("%s/refusal", found.gl_pathv[i]));
				good = false;
			}
		}
	}
	globfree(&found);
	return good;
}

/* A driver that has no name for a discovered type uses its number. */
static bool open_type(enum view view, const struct lab_box *first)
{
	const char *stem = view == SUM ? "sum_" : "";
	int before = nr_events;
	char numbered[16];

	if (!open_pmus(view, stem, first->type))
		return false;
	sprintf(numbered, "type_%d", first->unit);
	return nr_events > before || open_pmus(view, stem, numbered);
}

static bool type_adds_up(const struct lab_box *first, enum view from, enum view to)
{
	struct lab_packet packet = { .config = PLAIN_EVENT, .count = 100000, .flags = LAB_EXACT };
	uint64_t totals[VIEWS][LAB_MAX_DIES] = { }, expected[LAB_MAX_DIES] = { };
	static struct lab_sent sent;
	bool good = true;

	nr_events = 0;
	for (enum view view = from; view <= to; view++)
		good &= open_type(view, first);
	if (lab_inject(first->type, LAB_ALL_DIES, &packet, &sent))
		errx(1, "nothing was sent to %s", first->type);
	for (int n = 0; n < nr_boxes; n++)
		if (!unused[n] && !strcmp(boxes[n].type, first->type))
			expected[boxes[n].die] += sent.box[n];

	for (struct opened *event = events; event < events + nr_events; event++) {
		uint64_t count = 0;

		/* Disabling makes the driver verify the registers. */
		event_disable(event->fd);
		if (read(event->fd, &count, sizeof(count)) == sizeof(count))
			totals[event->view][event->die] += count;
		close(event->fd);
	}

	for (enum view view = from; view <= to; view++) {
		for (int die = 0; die < LAB_MAX_DIES; die++) {
			if (totals[view][die] == expected[die])
				continue;
			ksft_print_msg("%s on die %d: %" PRIu64 " from %s, but %" PRIu64 " were sent\n",
				       first->type, die, totals[view][die], view_names[view],
				       expected[die]);
			good = false;
		}
	}
	return good;
}

static bool machine_adds_up(void)
{
	struct lab_tally tally;
	bool good = true;

	lab_tally_reset();
	load_driver("ours");
	for_each_type(first)
		if (!first->free_running)
			good &= type_adds_up(first, SUM, OUR_BOXES);
	lab_tally(&tally);
	if (tally.violations)
		ksft_print_msg("%s\n", tally.last_violation);

	load_driver("in-tree");
	for_each_type(first)
		if (!first->free_running && !among(first->type, known))
			good &= type_adds_up(first, IN_TREE_BOXES, IN_TREE_BOXES);
	return good && !tally.violations;
}

int main(int argc, char **argv)
{
	const char *machine = getenv("LAB_MACHINE");
	int option, seed, rounds;

	while ((option = getopt(argc, argv, "k:")) == 'k')
		snprintf(known + strlen(known), sizeof(known) - strlen(known), "%s ", optarg);
	if (option != -1 || (argc != optind && argc != optind + 2))
		errx(2, "usage: same-totals [-k TYPE]... [SEED ROUNDS]");

	ksft_print_header();
	nr_boxes = lab_boxes(&boxes);
	if (nr_boxes <= 0)
		ksft_exit_skip("needs the lab's model\n");
	for (int n = 0; n < nr_boxes; n++)
		unused[n] = boxes[n].unused;
	if (argc == optind) {
		ksft_set_plan(1);
		ksft_test_result(machine_adds_up(), "%s: both drivers count all\n", machine);
		ksft_finished();
	}

	seed = atoi(argv[optind]);
	rounds = atoi(argv[optind + 1]);
	ksft_set_plan(rounds);
	for (; rounds > 0; rounds--, seed++) {
		bool good;

		srandom(seed);
		vary_machine();
		if (chance(30) && has_global_control())
			lab_freeze("global", LAB_ALL_DIES, true);
		good = machine_adds_up();
		if (!good)
			fputs(story, stdout);
		ksft_test_result(good, "%s, seed %d: both drivers count all\n", machine, seed);
	}
	ksft_finished();
}
