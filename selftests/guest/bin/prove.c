// SPDX-License-Identifier: GPL-2.0-only
/*
 * prove [-k WHAT | -t TRIAL]...: every counter of every box of the model counts its own
 * traffic exactly, through whichever driver is loaded. With the in-tree driver,
 * this shows that the model is what that driver knows as the hardware.
 *
 * -t adds an event with upper control bits or a filter, which must count its own
 * packets and not those with other attributes. -k names a type, a trial or a
 * check that the driver is known to get wrong: it must then fail.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest.h"
#include "lab.h"
#include "pmu.h"

#define FIXED_EVENT	0xff
#define PLAIN_EVENT	0x4070	/* no machine limits or filters the eight codes from here */
#define BURST		0x123456789ull	/* reaches into a counter's upper half */

static const struct lab_box *boxes;
static int nr_boxes;
static int fds[LAB_MAX_BOXES][LAB_MAX_CTRS + 1];

/* A driver that has no name for a discovered type uses its number. */
static int box_type(const struct lab_box *box)
{
	int type = pmu_type(box->name);
	char name[64];

	if (type < 0 && box->unit >= 0) {
		sprintf(name, "uncore_type_%d%s", box->unit,
			box->name + strlen("uncore_") + strlen(box->type));
		type = pmu_type(name);
	}
	return type;
}

static int nr_events(const struct lab_box *box)
{
	/* The in-tree driver knows no fixed counter of a listed box in MSRs. */
	return box->counters + (box->has_fixed && (box->unit < 0 || box->space != LAB_MSR));
}

static uint64_t burst_for(const struct lab_box *box)
{
	return box->width > 32 ? BURST : (uint32_t)BURST;
}

static uint64_t config_of(const struct lab_box *box, int i)
{
	if (box->free_running)
		return box->config[i];
	return i < box->counters ? (PLAIN_EVENT + i) & box->control_bits : FIXED_EVENT;
}

static void open_box(int number)
{
	const struct lab_box *box = &boxes[number];
	struct perf_event_attr attr = { .size = sizeof(attr), .type = box_type(box) };

	move_to_cpu(box->cpu);
	for (int i = 0; i < nr_events(box); i++) {
		attr.config = config_of(box, i);
		fds[number][i] = event_open_attr(&attr, box->cpu, NO_GROUP);
	}
}

#define for_each_of_type(n, first) \
	for (int n = 0; n < nr_boxes; n++) \
		if (!strcmp(boxes[n].type, (first)->type))

/* Returns how many counters are wrong. */
static int prove_type(const struct lab_box *first)
{
	static struct lab_sent sent[LAB_MAX_CTRS + 1];
	int wrong = 0;

	/* Those that the driver does not zero will wrap. */
	lab_preset(first->type, LAB_ALL_DIES, 1000);
	for_each_of_type(n, first)
		open_box(n);
	/* No driver should take the burst for an impossible jump. */
	sleep(2);
	for (int i = 0; i < nr_events(first); i++) {
		struct lab_packet packet = {
			.config = config_of(first, i), .count = burst_for(first) + i * 100000,
			.flags = LAB_EXACT,
		};

		lab_inject(first->type, LAB_ALL_DIES, &packet, &sent[i]);
	}
	for_each_of_type(n, first) {
		/* The in-tree driver reads whichever die of the package the reader is on. */
		move_to_cpu(boxes[n].cpu);
		for (int i = 0; i < nr_events(&boxes[n]); i++) {
			uint64_t count = 0;
			bool counted = read(fds[n][i], &count, sizeof(count)) == sizeof(count);

			if ((!counted || count != sent[i].box[n]) && wrong++ < 2)
				ksft_print_msg("%s, die %d, event %#" PRIx64 ": %s %" PRIu64
					       ", sent %" PRIu64 "\n", boxes[n].name, boxes[n].die,
					       config_of(first, i), counted ? "counted" : "failed,",
					       count, sent[i].box[n]);
		}
	}
	for_each_of_type(n, first)
		for (int i = 0; i < nr_events(&boxes[n]); i++)
			close(fds[n][i]);
	return wrong;
}

/* @trial is TYPE,CONFIG,CONFIG1,CONFIG2,OTHER. */
static bool prove_trial(const char *trial)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct lab_packet packet = { .count = 1000, .flags = LAB_EXACT };
	static struct lab_sent sent;
	struct lab_box like = { };
	unsigned long long other;
	bool good = true;

	if (sscanf(trial, "%23[^,],%llx,%llx,%llx,%llx", like.type, &attr.config, &attr.config1,
		   &attr.config2, &other) != 5)
		ksft_exit_fail_msg("cannot read '%s'\n", trial);
	packet.config = attr.config;
	for_each_of_type(n, &like) {
		move_to_cpu(boxes[n].cpu);
		attr.type = box_type(&boxes[n]);
		fds[n][0] = event_open_attr(&attr, boxes[n].cpu, NO_GROUP);
	}
	packet.attr[0] = other;
	if (other)
		lab_inject(like.type, LAB_ALL_DIES, &packet, NULL);
	packet.attr[0] = attr.config1;
	packet.attr[1] = attr.config2;
	if (lab_inject(like.type, LAB_ALL_DIES, &packet, &sent))
		return false;
	for_each_of_type(n, &like) {
		uint64_t count = 0;

		move_to_cpu(boxes[n].cpu);
		if (read(fds[n][0], &count, sizeof(count)) < 0 || count != sent.box[n]) {
			ksft_print_msg("%s, die %d: counted %" PRIu64 ", sent %" PRIu64 "\n",
				       boxes[n].name, boxes[n].die, count, sent.box[n]);
			good = false;
		}
		close(fds[n][0]);
	}
	return good;
}

/* A smaller part of a family lacks some of its types. */
static bool is_trial(char **option)
{
	for (int n = 0; !strcmp(option[0], "-t") && n < nr_boxes; n++)
		if (!strncmp(option[1], boxes[n].type, strcspn(option[1], ",")))
			return true;
	return false;
}

static bool first_of_type(int number)
{
	for (int i = 0; i < number; i++)
		if (!strcmp(boxes[i].type, boxes[number].type))
			return false;
	return true;
}

static bool known(char **argv, const char *what)
{
	for (argv++; argv[0] && argv[1]; argv += 2)
		if (!strcmp(argv[0], "-k") && !strcmp(argv[1], what))
			return true;
	return false;
}

static void report(char **argv, const char *what, bool good)
{
	const char *machine = getenv("LAB_MACHINE") ?: "lab";

	if (known(argv, what))
		ksft_test_result(!good, "%s: %s, a known fault of this driver\n", machine, what);
	else
		ksft_test_result(good, "%s: %s\n", machine, what);
}

/* The model must not lack a box that the driver expects. */
static bool all_pmus_modelled(void)
{
	static int types[LAB_MAX_BOXES];
	bool good = true;
	glob_t found;

	for (int n = 0; n < nr_boxes; n++)
		types[n] = boxes[n].die ? -1 : box_type(&boxes[n]);
	if (!pmu_glob(&found, "uncore*"))
		return false;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = found.gl_pathv[i];
		int type = pmu_type(name), n = 0;

		while (n < nr_boxes && types[n] != type)
			n++;
		if (n == nr_boxes && !strstr(name, "_sum")) {
			ksft_print_msg("no box for %s\n", name);
			good = false;
		}
	}
	globfree(&found);
	return good;
}

int main(int argc, char **argv)
{
	struct lab_tally tally;
	int nr_tests = 0;

	ksft_print_header();
	nr_boxes = lab_boxes(&boxes);
	if (nr_boxes < 0)
		ksft_exit_skip("needs the lab's model\n");
	for (int n = 0; n < nr_boxes; n++)
		nr_tests += first_of_type(n);
	for (int i = 1; i < argc - 1; i += 2)
		nr_tests += is_trial(argv + i);
	ksft_set_plan(nr_tests + 2);

	for (int n = 0; n < nr_boxes; n++)
		if (first_of_type(n))
			report(argv, boxes[n].type, !prove_type(&boxes[n]));
	for (int i = 1; i < argc - 1; i += 2)
		if (is_trial(argv + i))
			report(argv, argv[i + 1], prove_trial(argv[i + 1]));
	report(argv, "no-other-pmu", all_pmus_modelled());
	lab_tally(&tally);
	if (tally.violations)
		ksft_print_msg("%" PRIu64 " violations, the last: %s\n", tally.violations,
			       tally.last_violation);
	report(argv, "no-violation", !tally.violations);
	ksft_finished();
}
