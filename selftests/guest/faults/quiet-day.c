// SPDX-License-Identifier: GPL-2.0-only
/*
 * quiet-day [SECONDS]: boxes that idle, burst and sleep raise no alarm, nor does
 * a clock that stops and starts. Readers come at every pace, and counts are exact.
 */
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "kselftest.h"

#define A_DAY		86400
#define CLOCK_RATE	2400000000ull

static const struct lab_box *box;
static uint64_t sent_to_box, sent_to_all;

static void send(const char *target, uint64_t count)
{
	struct lab_packet packet = { .config = FIRST, .count = count, .flags = LAB_EVEN };
	static struct lab_sent sent;

	if (lab_inject(target, box->die, &packet, &sent))
		ksft_exit_fail_msg("the model has no %s\n", target);
	sent_to_all += sent.total;
	sent_to_box += strcmp(target, box[1].name) ? count : 0;
}

/* Returns how long it slept, in microseconds. */
static long live_a_while(void)
{
	static const long paces[] = { 500, 20000, 1000000, 15000000, 200000000 };
	long pace = paces[lrand48() % ARRAY_SIZE(paces)];

	if (lrand48() % 2)
		send(box->type, lrand48() % (1 << lrand48() % 28));
	if (lrand48() % 4 == 0)
		send(box[lrand48() % 2].name, lrand48() % 100000);
	if (lrand48() % 8 == 0)
		lab_say("clock ubox %llu", lrand48() % 2 ? CLOCK_RATE : 0);
	sleep(pace / 1000000);
	usleep(pace % 1000000);
	return pace;
}

int main(int argc, char **argv)
{
	long seconds = argc > 1 ? atol(argv[1]) : A_DAY, reads = 0, wrong = 0;
	int on_box, on_sum, unread;
	const char *faults;

	ksft_print_header();
	box = box_in(LAB_MSR, 0);
	if (!box)
		ksft_exit_skip("needs the lab's model\n");
	ksft_set_plan(3);
	on_box = open_box(box, NO_GROUP, FIRST);
	on_sum = open_sum(box, NO_GROUP, FIRST);
	unread = open_sum(box, NO_GROUP, SECOND);

	srand48(1);
	for (long lived = 0; lived / 1000000 < seconds; reads++) {
		lived += live_a_while();
		wrong += event_count(on_sum) != sent_to_all;
		wrong += lrand48() % 2 && event_count(on_box) != sent_to_box;
	}

	lab_say("clock ubox %llu", CLOCK_RATE);
	faults = pmu_text("/sys/module/uncore_pmu/status/faults");
	ksft_test_result(faults && !*faults, "no fault in %ld s %s\n", seconds, faults);
	ksft_test_result(sent_to_box && !wrong, "%ld of %ld reads were wrong\n", wrong, reads);
	ksft_test_result(!event_count(unread), "an idle event that nobody read counts 0\n");
	ksft_finished();
}
