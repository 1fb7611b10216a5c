// SPDX-License-Identifier: GPL-2.0-only
/*
 * bpf-timers [SECONDS]: the serving CPU switches a die's only event on and off, so that the
 * driver starts and cancels its timer. Its neighbour cancels another timer of that CPU, and
 * BPF reads the event while the neighbour holds the timers' lock. A driver that takes that lock
 * inside its own hangs here. Needs Linux 6.7 and "lab/run --parallel".
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <time.h>

#include "bpf_reader.h"
#include "faults.h"
#include "kselftest.h"

static const struct lab_box *box;
static atomic_bool armed, done;
static long cancelled;
static int timer;

static void *cancel_timers(void *unused)
{
	struct itimerspec before;

	if (move_to_cpu(box->cpu + 1))
		ksft_exit_fail_msg("needs two CPUs on a die\n");
	while (!done) {
		if (!armed) {
			__builtin_ia32_pause();
			continue;
		}
		timerfd_settime(timer, 0, &(struct itimerspec){}, &before);
		cancelled += !!before.it_value.tv_sec;
		armed = false;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long seconds = argc > 1 ? atol(argv[1]) : 5, rounds = 0;
	const struct itimerspec in_an_hour = { .it_value.tv_sec = 3600 };
	struct reading reading;
	pthread_t neighbour;
	uint64_t sent = 0;
	int fd;

	ksft_print_header();
	box = box_in(LAB_MSR, 0);
	if (!box)
		ksft_exit_skip("needs the lab\n");
	ksft_set_plan(3);
	fflush(stdout);
	fd = open_sum(box, NO_GROUP, FIRST);
	timer = timerfd_create(CLOCK_MONOTONIC, 0);
	if (fd < 0 || timer < 0 || move_to_cpu(box->cpu))
		ksft_exit_fail_msg("cannot open the event and the timer\n");
	bpf_reader_start();
	for (int index = 0; index < BPF_READER_EVENTS; index++)
		bpf_reader_watch(index, fd);

	pthread_create(&neighbour, NULL, cancel_timers, NULL);
	for (time_t end = time(NULL) + seconds; time(NULL) <= end; rounds++) {
		if (!armed) {
			timerfd_settime(timer, 0, &in_an_hour, NULL);
			armed = true;
		}
		event_disable(fd);
		event_enable(fd);
		sent += send_to(box, FIRST);
	}
	done = true;
	pthread_join(neighbour, NULL);

	ksft_test_result(cancelled, "the neighbour cancelled %ld timers in %ld rounds\n", cancelled,
			 rounds);
	ksft_test_result(!move_to_cpu(box->cpu + 1) && !bpf_reader_read(0, &reading) &&
			 reading.count == sent, "BPF reads all that was sent, from the neighbour\n");
	ksft_test_result(sent && event_count(fd) == sent, "read() gives %" PRIu64 " too\n", sent);
	ksft_finished();
}
