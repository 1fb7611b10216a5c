// SPDX-License-Identifier: GPL-2.0-only
/*
 * Traffic for the tests of uncore-pmu-report.
 *
 * report-traffic clocks        lets every clock event tick at 1 GHz, and prints TYPE FLOW
 * report-traffic counts        sends each box a number of its own, and prints what is counted
 * report-traffic hold          keeps an event open
 * report-traffic CPU NODE MIB  stands in for the workload. It sends PERCENT (100) of what it
 *                              claims, or IN_TREE_PERCENT under that driver. With MAP_type
 *                              or MAP_type_die, only the boxes whose digit is the node's
 *                              cluster get any.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "traffic.h"

#define CLAIMED_MIB	1200
#define LINES_IN_MIB	16384
#define GHZ		1000000000
#define MAX_CLOCKS	16

/* "clocks" leaves the encodings here, since the in-tree driver lacks the names. */
#define ENCODINGS	"/tmp/encodings"

static const char *const memory_events[] = { "dram_read", "llc_misses", "local_reads", "dram_write" };

static bool encode_on_sum(struct perf_event_attr *attr, const char *path)
{
	char *pmu = strndupa(path, strcspn(path, "/"));

	return !strstr(path, ".scale") && !strstr(path, ".unit") && !strstr(path, ".per-pkg") &&
	       !event_encode(attr, "%s/%s/", pmu, basename(path));
}

static size_t events_of(glob_t *found, const struct lab_box *box, const char *pattern)
{
	if (!strcmp(box->type, "uncore"))
		return pmu_glob(found, "uncore_sum/events/%s", pattern);
	return pmu_glob(found, "uncore_sum_%s/events/%s", box->type, pattern) ?:
	       pmu_glob(found, "uncore_sum_%s_0/events/%s", box->type, pattern);
}

static void start_clocks(const struct lab_box *box)
{
	uint64_t configs[MAX_CLOCKS] = { 0x01 };
	int nr = box->unit >= 0;
	struct perf_event_attr attr;
	glob_t found;

	for (size_t i = events_of(&found, box, box->free_running ? "*clk*" : "*clockticks*"); i--;) {
		int at = 0;

		if (!encode_on_sum(&attr, found.gl_pathv[i]))
			continue;
		while (at < nr && configs[at] != attr.config)
			at++;
		if (at == nr && nr < MAX_CLOCKS)
			configs[nr++] = attr.config;
	}
	globfree(&found);
	while (nr--) {
		struct lab_packet packet = { configs[nr], {}, GHZ, LAB_EXACT | LAB_EVEN };

		printf("%s %d\n", box->type, lab_flow(box->type, LAB_ALL_DIES, &packet));
	}
}

static void save_encodings(const struct lab_box *box, FILE *file)
{
	struct perf_event_attr attr;
	glob_t found;

	for (size_t i = 0; i < sizeof(memory_events) / sizeof(*memory_events); i++) {
		if (events_of(&found, box, memory_events[i]) &&
		    encode_on_sum(&attr, found.gl_pathv[0]))
			fprintf(file, "%s %s %llx\n", memory_events[i], box->type, attr.config);
		globfree(&found);
	}
}

static void send_lines(const char *type, uint64_t config, int die, int cluster, uint64_t lines)
{
	struct lab_packet packet = { .config = config, .flags = LAB_EXACT | LAB_EVEN };
	const struct lab_box *boxes, *chosen[LAB_MAX_BOXES];
	int nr_boxes = lab_boxes(&boxes), nr = 0;
	char variable[40], *map;

	sprintf(variable, "MAP_%s_%d", type, die);
	map = getenv(variable);
	sprintf(variable, "MAP_%s", type);
	map = map ?: getenv(variable);
	for (const struct lab_box *box = boxes; box < boxes + nr_boxes; box++)
		if (box->die == die && !box->unused && !strcmp(box->type, type) &&
		    (!map || (box->index < strlen(map) && map[box->index] == '0' + cluster)))
			chosen[nr++] = box;
	for (int i = 0; i < nr; i++) {
		packet.count = lines / nr;
		lab_inject(chosen[i]->name, die, &packet, NULL);
	}
}

static void stand_in(int node)
{
	bool in_tree = !access("/sys/module/intel_uncore/initstate", F_OK);
	int percent = atoi(getenv(in_tree ? "IN_TREE_PERCENT" : "PERCENT") ?: "100");
	int nodes = atoi(getenv("NODES") ?: "1");
	char order[16], name[32], type[24];
	uint64_t config;

	/* A test acts here, while the report is at a known point. */
	if (system(getenv(in_tree ? "WHEN_IN_TREE" : "WHEN_OURS") ?: ":"))
		errx(1, "the test's command failed");
	puts("ready");
	while (fgets(order, sizeof(order), stdin)) {
		FILE *file = fopen(ENCODINGS, "r");

		while (file && fscanf(file, "%31s %23s %" SCNx64, name, type, &config) == 3)
			if (!strcmp(order, "write\n") == !strcmp(name, "dram_write"))
				send_lines(type, config, node / nodes, node % nodes,
					   (uint64_t)CLAIMED_MIB * LINES_IN_MIB * percent / 100);
		if (file)
			fclose(file);
		usleep(10000);
		printf("%d\n", CLAIMED_MIB);
	}
}

/* The lab sends a box 1000, plus its number, plus 256 for each die before its own. */
static void print_counts(const struct lab_box *first)
{
	struct lab_packet packet = {
		.config = first->free_running ? first->config[0] :
			  first->counters ? PLAIN_EVENT & first->control_bits : FIXED_EVENT,
		.count = 1000, .flags = LAB_EXACT,
	};
	static int fds[LAB_MAX_BOXES];
	const struct lab_box *boxes;
	int nr = lab_boxes(&boxes);

	for (int i = 0; i < nr; i++)
		if (!strcmp(boxes[i].type, first->type))
			fds[i] = event_open(boxes[i].cpu, NO_GROUP, "%s/config=%#" PRIx64 "/",
					    pmu_of(&boxes[i]), packet.config);
	lab_inject(first->type, LAB_ALL_DIES, &packet, NULL);
	for (int i = 0; i < nr; i++) {
		if (strcmp(boxes[i].type, first->type) || fds[i] < 0)
			continue;
		printf("count %d %s %" PRId64 "\n", boxes[i].die, pmu_of(&boxes[i]),
		       event_count(fds[i]));
		close(fds[i]);
	}
}

/* A machine that was built from a shape does not have its boxes in the order of the dies. */
static void print_all_counts(void)
{
	const struct lab_box *boxes, *first;
	int nr = lab_boxes(&boxes);

	for (int i = 0; i < nr; i++) {
		for (first = boxes; strcmp(first->type, boxes[i].type); first++)
			;
		if (first == &boxes[i])
			print_counts(first);
	}
}

int main(int argc, char **argv)
{
	FILE *file;

	setlinebuf(stdout);
	if (argc == 4) {
		stand_in(atoi(argv[2]));
	} else if (argc == 2 && !strcmp(argv[1], "counts")) {
		print_all_counts();
	} else if (argc == 2 && !strcmp(argv[1], "hold")) {
		if (event_open(0, NO_GROUP, "dram_read") < 0)
			errx(1, "cannot open dram_read");
		pause();
	} else if (argc == 2 && !strcmp(argv[1], "clocks")) {
		file = fopen(ENCODINGS, "w");
		if (!file)
			err(1, ENCODINGS);
		for_each_type(box) {
			start_clocks(box);
			save_encodings(box, file);
		}
	} else {
		errx(2, "usage: report-traffic clocks | counts | hold | CPU NODE MIB");
	}
	return 0;
}
