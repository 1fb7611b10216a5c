// SPDX-License-Identifier: GPL-2.0-only
/* week [SECONDS]: each kind of counter at the highest rate that it is trusted with, unread. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "kselftest.h"

#define A_WEEK		(7 * 24 * 3600)
#define A_SECOND	1000000000ull
#define MOST_RUNS	64

struct run {
	const struct lab_box *box;
	int fd, flow;
};

/* What a counter is trusted to count in a nanosecond. */
static uint64_t top_rate(const struct lab_box *box)
{
	if (box->space == LAB_PCI && !strcmp(box->type, "irp"))
		return 1024;
	return box->width == 36 ? 4 : box->width == 44 ? 256 : 4096;
}

static bool same_kind(const struct lab_box *a, const struct lab_box *b)
{
	return a->space == b->space && a->width == b->width && top_rate(a) == top_rate(b) &&
	       !a->free_running == !b->free_running;
}

static struct run start(const struct lab_box *box)
{
	struct lab_packet packet = {
		.config = box->free_running ? box->config[0] : FIRST,
		.count = A_SECOND * top_rate(box),
		.flags = LAB_EVEN,
	};
	int fd = open_box(box, NO_GROUP, packet.config);

	return (struct run){ box, fd, lab_flow(box->name, box->die, &packet) };
}

int main(int argc, char **argv)
{
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes), nr = 0, i;
	static struct lab_sent sent;
	struct run runs[MOST_RUNS];

	ksft_print_header();
	if (count < 0)
		ksft_exit_skip("needs the lab\n");
	for (const struct lab_box *box = boxes; box < boxes + count; box++) {
		for (i = 0; i < nr && !same_kind(runs[i].box, box); i++)
			;
		if (i == nr)
			runs[nr++] = start(box);
	}
	ksft_set_plan(nr);
	sleep(argc > 1 ? atoi(argv[1]) : A_WEEK);

	for (i = 0; i < nr; i++) {
		const struct lab_box *box = runs[i].box;

		lab_flow_stop(runs[i].flow, &sent);
		ksft_test_result(sent.total >> box->width && event_count(runs[i].fd) == sent.total,
				 "%s counts %" PRIu64 " in %" PRIu64 " wraps of %d bits\n",
				 box->name, sent.total, sent.total >> box->width, box->width);
	}
	ksft_finished();
}
