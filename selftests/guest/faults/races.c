// SPDX-License-Identifier: GPL-2.0-only
/* Failure and hotplug beside other users. Needs two dies of two CPUs. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "die_fixture.h"

#define SHARERS		3000
#define LONGEST_WAIT_NS	2000000

static void become_real_time(void)
{
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 90 });
}

/* The disable runs on another CPU, and nothing else gets to run before the reads. */
TEST_F(die, no_read_succeeds_after_a_remote_disable_has_found_a_fault)
{
	become_real_time();
	for (int round = 0; round < 200; round++) {
		int part = open_box(self->box + 1, NO_GROUP, FIRST);
		int fd = open_box(self->box, NO_GROUP, FIRST);

		event_disable(part);
		lab_poke(self->box->name, 1, control_running(self->box, FIRST), 0);
		event_disable(fd);
		ASSERT_TRUE(read_fails(part));
		ASSERT_TRUE(read_fails(fd));
		close(fd);
		close(part);
		usleep(100);
	}
}

static atomic_bool stopping;
static atomic_llong longest_wait;

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ll + now.tv_nsec;
}

static void *time_wake_ups(void *cpu)
{
	move_to_cpu(*(int *)cpu);
	become_real_time();
	while (!stopping) {
		int64_t waited = -now_ns();

		usleep(100);
		waited += now_ns() - 100000;
		if (waited > longest_wait)
			longest_wait = waited;
	}
	return NULL;
}

/* In the lab, time is a count of instructions, so this does not depend on the host. */
TEST_F_TIMEOUT(die, thousands_of_failing_sums_do_not_stall_their_cpu, 200)
{
	static int fds[SHARERS];
	pthread_t thread;

	move_to_cpu(self->serving);
	for (int i = 0; i < SHARERS; i++)
		ASSERT_LE(0, fds[i] = open_sum(self->box, NO_GROUP, FIRST));
	ASSERT_EQ(0, pthread_create(&thread, NULL, time_wake_ups, &self->serving));
	usleep(10000);

	lab_poke(self->box->type, 1, LAB_REG_CTR, 0);
	event_count(fds[0]);
	sleep(1);
	stopping = true;
	pthread_join(thread, NULL);

	TH_LOG("the longest wait was %lld ns", longest_wait);
	EXPECT_GT(LONGEST_WAIT_NS, longest_wait);
	for (int i = 0; i < SHARERS; i++)
		ASSERT_EQ(-ENODATA, event_count(fds[i]));
}

/* Takes the die's serving CPU down and up, again and again, from a child. */
static pid_t keep_handing_over(int first_cpu, int times)
{
	pid_t child = fork();

	if (child)
		return child;
	move_to_cpu(1);
	for (int i = 0; i < times; i++)
		if (set_online(first_cpu + i % 2, false) || set_online(first_cpu + i % 2, true))
			_exit(1);
	_exit(0);
}

TEST_F_TIMEOUT(die, calls_during_a_hand_over_are_not_lost, 200)
{
	int fd = open_box(self->box, NO_GROUP, FIRST), status;
	pid_t child = keep_handing_over(self->serving, 10);
	struct reading first, second;

	/* A real-time caller that waits for the migration's mutex runs as soon as that is free. */
	become_real_time();
	while (!waitpid(child, &status, WNOHANG)) {
		int fresh = open_sum(self->box, NO_GROUP, SECOND);

		event_disable(fd);
		ASSERT_EQ(0, event_read(fd, &first));
		usleep(50);
		ASSERT_EQ(0, event_read(fd, &second));
		ASSERT_EQ(first.enabled, second.enabled);
		event_enable(fd);
		usleep(50);
		if (fresh >= 0)
			ASSERT_EQ(0, event_count(fresh));
		close(fresh);
	}
	EXPECT_EQ(0, status);
}

TEST_F(die, a_disabled_software_leader_stays_so)
{
	int leader = open_software(self->serving);
	int member = open_box(self->box, leader, FIRST);

	ASSERT_EQ(0, ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, set_online(self->serving, false));
	send_to(self->box, FIRST);
	EXPECT_EQ(0, event_count(member));
	event_enable(leader);
	EXPECT_EQ(send_to(self->box, FIRST), event_count(member));
}

TEST_F(die, an_event_that_only_a_mapping_holds_moves_and_closes)
{
	int fd = open_box(self->box, NO_GROUP, FIRST);
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	ASSERT_NE(MAP_FAILED, page);
	close(fd);
	ASSERT_EQ(0, set_online(self->serving, false));
	EXPECT_LE(0, control_running(self->box, FIRST));
	ASSERT_EQ(0, munmap(page, getpagesize()));
	EXPECT_EQ(-ENOENT, control_running(self->box, FIRST));
}

TEST_F(die, a_group_on_another_cpu_is_told_where_to_go)
{
	int leader = open_software(self->spare);

	EXPECT_EQ(-EINVAL, event_open(self->spare, leader, "%s/config=%d/", self->box->name, FIRST));
	EXPECT_NE(NULL, strstr(pmu_text("/sys/module/uncore_pmu/status/refusals"),
			       "its group is on CPU 3, but CPU 2 serves die 1"));
}

TEST_HARNESS_MAIN
