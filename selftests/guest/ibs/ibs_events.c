// SPDX-License-Identifier: GPL-2.0-only
/* ibs_nb through the system call, on the lab's zen2 with the module loaded. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lab.h"
#include "pmu.h"

#define CPUS		4
#define PERIOD		500000L
#define LOADS		0x1
#define FROM_L3		0x100
#define FROM_DRAM	0x400
#define FROM_CXL	0x2000
#define MODIFIED	0x4
#define MISSED_LOAD	0x100081
#define REMOTE_DRAM	0x13
#define MAX_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

static bool put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool done = write(fd, text, strlen(text)) > 0;

	close(fd);
	return done;
}

static bool set_online(int cpu, bool online)
{
	char path[80];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return put(path, online ? "1" : "0");
}

static int open_attr(struct perf_event_attr attr, int cpu, int group)
{
	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return event_open_attr(&attr, cpu, group);
}

#define NB(...) ((struct perf_event_attr){ .type = pmu_type("ibs_nb"), __VA_ARGS__ })
#define OP(...) ((struct perf_event_attr){ .type = pmu_type("ibs_op"), .sample_period = PERIOD, \
					   __VA_ARGS__ })
#define CPU_CLOCK ((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE })

static int open_loads(int cpu, int group)
{
	return open_attr(NB(.config = LOADS), cpu, group);
}

static struct reading take(int fd)
{
	struct reading reading;

	if (event_read(fd, &reading))
		abort();
	return reading;
}

static double rate(const struct reading *reading)
{
	return (double)reading->count / reading->running;
}

static void dispatch(int cpu, int samples, bool loop)
{
	if (lab_say("ibs clear %d", cpu) ||
	    lab_say("ibs sample %d %d %d count=%d", cpu, REMOTE_DRAM, MISSED_LOAD, samples) ||
	    lab_say("ibs play %d rate=1000 loop=%d", cpu, loop))
		abort();
	if (!loop)
		usleep(samples * 500 + 20000);
}

static bool sampler_is(int cpu, bool enabled)
{
	usleep(50000);
	return !lab_say("ibs expect %d enabled=%d", cpu, enabled);
}

TEST(refuses_what_it_cannot_count)
{
	const struct perf_event_attr bad[] = {
		NB(.config = 4),
		NB(.config = FROM_DRAM),
		NB(.config = LOADS | 1ULL << 15),
		NB(.config = LOADS, .config1 = 1 << 4),
		NB(.config = LOADS, .config2 = 1),
		NB(.config = LOADS | FROM_L3),
		NB(.config = LOADS | FROM_DRAM | FROM_CXL),
		NB(.config = LOADS | FROM_DRAM, .config1 = MODIFIED),
		NB(.config = LOADS, .sample_period = 1000),
		NB(.config = LOADS, .exclude_kernel = 1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, open_attr(bad[i], 1, NO_GROUP))
			TH_LOG("case %zu", i);
	}
	for (int cpu = -1; cpu <= 1; cpu++) {
		EXPECT_EQ(-1, syscall(SYS_perf_event_open, &NB(.config = LOADS), 0, cpu, -1, 0));
		EXPECT_EQ(EINVAL, errno);
	}
	EXPECT_TRUE(sampler_is(1, false));
}

TEST(needs_privilege_even_if_the_sampler_runs)
{
	ASSERT_LE(0, open_loads(1, NO_GROUP));
	ASSERT_EQ(0, setuid(65534));
	EXPECT_EQ(-EACCES, open_loads(1, NO_GROUP));
	EXPECT_EQ(-EACCES, open_loads(2, NO_GROUP));
}

TEST(one_sampler_runs_from_first_open_to_last_close)
{
	int first = open_loads(1, NO_GROUP), second;

	dispatch(1, 10, false);
	second = open_loads(1, NO_GROUP);
	dispatch(1, 7, false);
	event_disable(second);
	dispatch(1, 5, false);
	event_enable(second);
	EXPECT_EQ(22 * PERIOD, event_count(first));
	close(first);
	dispatch(1, 3, false);
	EXPECT_EQ(10 * PERIOD, event_count(second));
	EXPECT_TRUE(sampler_is(2, false));
	close(second);
	EXPECT_TRUE(sampler_is(1, false));
}

TEST(munmap_can_be_the_last_close)
{
	int fd = open_loads(1, NO_GROUP);
	void *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);

	ASSERT_NE(MAP_FAILED, page);
	close(fd);
	EXPECT_TRUE(sampler_is(1, true));
	munmap(page, 4096);
	EXPECT_TRUE(sampler_is(1, false));
}

TEST(a_group_counts_and_can_outlive_its_leader)
{
	int leader = open_loads(1, NO_GROUP), sibling = open_loads(1, leader);

	ASSERT_LE(0, sibling);
	dispatch(1, 9, false);
	EXPECT_EQ(9 * PERIOD, event_count(leader));
	EXPECT_EQ(9 * PERIOD, event_count(sibling));
	close(leader);
	EXPECT_TRUE(sampler_is(1, true));
	close(sibling);
	EXPECT_TRUE(sampler_is(1, false));
}

TEST(mixed_groups_do_not_count_or_deadlock)
{
	int leader = open_attr(NB(.config = LOADS, .disabled = 1), 1, NO_GROUP);

	EXPECT_EQ(-EINVAL, open_loads(2, leader));
	EXPECT_EQ(-EINVAL, open_loads(2, open_attr(CPU_CLOCK, 2, NO_GROUP)));
	EXPECT_EQ(-EINVAL, open_loads(2, open_attr(OP(), 2, NO_GROUP)));

	ASSERT_LE(0, open_attr(CPU_CLOCK, 1, leader));
	event_enable(leader);
	dispatch(1, 5, false);
	EXPECT_EQ(0, take(leader).running);
}

TEST(time_stops_while_a_pinned_user_has_ibs)
{
	struct reading before, during, after;
	int fd, rival;

	dispatch(1, 1, true);
	fd = open_loads(1, NO_GROUP);
	usleep(100000);
	rival = open_attr(OP(.pinned = 1), 1, NO_GROUP);
	before = take(fd);
	usleep(200000);
	during = take(fd);
	EXPECT_EQ(before.count, during.count);
	EXPECT_EQ(before.running, during.running);

	close(rival);
	usleep(100000);
	event_disable(fd);
	after = take(fd);
	EXPECT_LT(before.count * 3 / 2, after.count);
	EXPECT_TRUE(fabs(rate(&after) / rate(&before) - 1) < 0.05)
		TH_LOG("%f loads a nanosecond, then %f", rate(&before), rate(&after));
}

TEST(throttling_lengthens_the_period_and_shows_in_the_time)
{
	char *usual = strdup(pmu_text(MAX_RATE));
	int fd = open_loads(1, NO_GROUP), samples = open_attr(NB(), 1, NO_GROUP);
	struct reading loads;

	ASSERT_TRUE(put(MAX_RATE, "500"));
	dispatch(1, 1, true);
	usleep(500000);
	loads = take(fd);
	put(MAX_RATE, usual);
	free(usual);

	EXPECT_LT(loads.running, loads.enabled);
	EXPECT_LT(event_count(samples) * PERIOD * 2, loads.count);
	/* The model plays one load a nanosecond. */
	EXPECT_TRUE(fabs(rate(&loads) - 1) < 0.15);
}

TEST(events_fail_when_their_cpu_returns)
{
	int leader = open_loads(3, NO_GROUP), sibling = open_loads(3, leader), fresh;

	dispatch(3, 6, false);
	ASSERT_TRUE(set_online(3, false));
	EXPECT_EQ(6 * PERIOD, event_count(leader));
	EXPECT_EQ(-ENODEV, open_loads(3, NO_GROUP));
	ASSERT_TRUE(set_online(3, true));
	EXPECT_EQ(-ENODATA, event_count(leader));
	EXPECT_EQ(-ENODATA, event_count(sibling));
	EXPECT_EQ(-ENODEV, open_loads(3, leader));

	fresh = open_loads(3, NO_GROUP);
	close(leader);
	close(sibling);
	dispatch(3, 4, false);
	EXPECT_EQ(4 * PERIOD, event_count(fresh));
}

TEST(sampling_restarts_after_suspend)
{
	int fd = open_loads(0, NO_GROUP);

	if (!put("/sys/power/pm_test", "freezer"))
		SKIP(return, "this kernel cannot rehearse a suspend");
	put("/sys/module/suspend/parameters/pm_test_delay", "0");
	ASSERT_EQ(0, lab_say("ibs power-cycle 0"));
	ASSERT_TRUE(put("/sys/power/state", "freeze"));
	dispatch(0, 8, false);
	EXPECT_EQ(8 * PERIOD, event_count(fd));
}

TEST(an_open_survives_each_failed_allocation)
{
	struct perf_event_attr loads = NB(.config = LOADS);
	int control = open("/proc/self/fail-nth", O_RDWR), refusals = 0, fd;
	char text[16] = "0";

	if (control < 0)
		SKIP(return, "this kernel injects no faults");
	ASSERT_TRUE(put("/sys/kernel/debug/failslab/ignore-gfp-wait", "N"));
	ASSERT_TRUE(put("/sys/kernel/debug/failslab/verbose", "0"));

	/* The file reads 0 if the allocation was reached. */
	for (int nth = 1; text[0] == '0'; nth++) {
		ASSERT_LT(0, write(control, text, sprintf(text, "%d", nth)));
		fd = open_attr(loads, 1, NO_GROUP);
		ASSERT_LT(0, pread(control, text, sizeof(text), 0));
		ASSERT_EQ(1, write(control, "0", 1));
		if (fd < 0) {
			EXPECT_EQ(-ENOMEM, fd);
			refusals++;
		}
		close(fd);
		EXPECT_TRUE(sampler_is(1, false));
	}
	/* The two events, and the module's counter and sampler */
	EXPECT_LE(4, refusals);

	dispatch(1, 0, false);
	fd = open_loads(1, NO_GROUP);
	dispatch(1, 2, false);
	EXPECT_EQ(2 * PERIOD, event_count(fd));
}

/* Neither the count nor a time may fall, and the count may not exceed a load a nanosecond. */
static bool is_plausible(const struct reading *before, const struct reading *now)
{
	return now->count >= before->count && now->running >= before->running &&
	       now->running <= now->enabled && now->count <= now->enabled + 16 * PERIOD;
}

static int churn(int seed, int rounds)
{
	struct perf_event_attr loads = NB(.config = LOADS), op = OP();
	struct {
		int fd, cpu;
		struct reading last;
	} events[8], *event, *other;
	struct reading now;
	bool counted = false;

	srand(seed);
	for (event = events; event < events + ARRAY_SIZE(events); event++)
		event->fd = -1;

	while (rounds--) {
		event = &events[rand() % ARRAY_SIZE(events)];
		other = &events[rand() % ARRAY_SIZE(events)];
		if (event->fd < 0) {
			int group = other->fd >= 0 && rand() % 2 ? other->fd : NO_GROUP;

			event->cpu = group < 0 ? rand() % CPUS : other->cpu;
			event->fd = open_attr(loads, event->cpu, group);
			event->last = (struct reading){};
			continue;
		}

		switch (rand() % 6) {
		case 0:
			close(event->fd);
			event->fd = -1;
			break;
		case 1:
			ioctl(event->fd,
			      rand() % 2 ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      rand() % 2 ? PERF_IOC_FLAG_GROUP : 0);
			break;
		case 2: {
			int rival = open_attr(op, event->cpu, NO_GROUP);

			usleep(rand() % 6000);
			close(rival);
			break;
		}
		default:
			if (event_read(event->fd, &now))
				break;
			if (!is_plausible(&event->last, &now)) {
				printf("# seed %d: %lu in %lu of %lu ns after %lu in %lu\n",
				       seed, now.count, now.running, now.enabled,
				       event->last.count, event->last.running);
				return 1;
			}
			event->last = now;
			counted |= now.count > 0;
		}
	}
	return !counted;
}

TEST(survives_several_processes_and_hotplug)
{
	int workers = 3, status;

	for (int cpu = 0; cpu < CPUS; cpu++)
		dispatch(cpu, 1, true);
	for (int seed = 1; seed <= workers; seed++)
		if (!fork())
			exit(churn(seed, 400));

	for (int round = 0; workers; round++) {
		EXPECT_TRUE(set_online(1 + round % 3, false));
		usleep(20000);
		EXPECT_TRUE(set_online(1 + round % 3, true));
		usleep(50000);
		for (; waitpid(-1, &status, WNOHANG) > 0; workers--)
			EXPECT_EQ(0, status);
	}
	for (int cpu = 0; cpu < CPUS; cpu++) {
		EXPECT_TRUE(sampler_is(cpu, false));
		lab_say("ibs clear %d", cpu);
	}
}

TEST_HARNESS_MAIN
