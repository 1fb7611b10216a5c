// SPDX-License-Identifier: GPL-2.0-only
/* Events on die 1 while its two CPUs come and go. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "die_fixture.h"

#define A_SECOND	1000000000ull
/* The core's clock starts a little before the counter does. */
#define SLACK_NS	500000

static int steady(const struct lab_box *box, uint64_t a_second)
{
	struct lab_packet packet = { .config = FIRST, .count = a_second, .flags = LAB_EVEN };

	return lab_flow(box->name, box->die, &packet);
}

TEST_F(die, a_sum_takes_one_ipi_from_another_socket_and_none_from_its_own)
{
	int fd = open_sum(self->box, NO_GROUP, FIRST), readers[] = { self->spare, 0 };
	struct lab_tally tally;

	for (int remote = 0; remote < 2; remote++) {
		int as_expected = 0;

		move_to_cpu(readers[remote]);
		/* The rest of the kernel sends such IPIs too, and a CPU that polls needs none. */
		for (int read = 0; read < 10; read++) {
			usleep(1000);
			lab_tally_reset();
			EXPECT_EQ(0, event_count(fd));
			lab_tally(&tally);
			as_expected += tally.call_ipis == remote;
		}
		EXPECT_GE(as_expected, 3);
	}
}

TEST_F(die, the_gap_is_left_out_of_count_and_time)
{
	int flow = steady(self->box, A_SECOND);
	int fds[] = { open_box(self->box, NO_GROUP, FIRST), open_sum(self->box, NO_GROUP, FIRST) };
	struct reading reading;

	sleep(1);
	ASSERT_EQ(0, set_online(self->serving, false));
	sleep(1);
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		ASSERT_EQ(0, event_read(fds[i], &reading));
		EXPECT_GT(reading.count, 2 * A_SECOND);
		EXPECT_LT(llabs(reading.count - reading.running), SLACK_NS);
		EXPECT_LT(reading.enabled - reading.running, SLACK_NS);
	}
	lab_flow_stop(flow, NULL);
}

TEST_F_TIMEOUT(die, the_wrap_timer_moves_too, 300)
{
	int fd = open_box(self->box, NO_GROUP, FIRST), flow;
	static struct lab_sent sent;
	struct lab_tally tally;

	ASSERT_EQ(0, set_online(self->serving, false));
	flow = steady(self->box, (A_SECOND << (self->box->width - 36)));
	lab_tally_reset();
	sleep(150);
	lab_tally(&tally);
	lab_flow_stop(flow, &sent);
	EXPECT_EQ(tally.reads, tally.cpu_accesses[self->spare]);
	EXPECT_GT(sent.total >> self->box->width, 1);
	EXPECT_EQ(sent.total, event_count(fd));
}

TEST_F(die, groups_move_and_disabled_events_stay_so)
{
	int leader = open_box(self->box, NO_GROUP, FIRST);
	int sibling = open_box(self->box, leader, SECOND);
	int software = open_software(self->serving), member = open_sum(self->box, software, SECOND);
	int disabled = open_box(self->box, NO_GROUP, THIRD);
	uint64_t sent = send_to(self->box, THIRD);

	event_disable(disabled);
	ASSERT_EQ(0, set_online(self->serving, false));
	for (int code = FIRST; code <= THIRD; code++)
		send_to(self->box, code);
	EXPECT_EQ(sent, event_count(leader));
	EXPECT_EQ(sent, event_count(sibling));
	EXPECT_EQ(sent, event_count(member));
	EXPECT_EQ(sent, event_count(disabled));

	event_enable(disabled);
	sent += send_to(self->box, THIRD);
	EXPECT_EQ(sent, event_count(disabled));
}

/* Some kernels move only the oldest pinned and the oldest flexible group at a time. */
TEST_F(die, disabled_events_stay_so_beside_pinned_ones)
{
	struct perf_event_attr attr;
	uint64_t sent;
	int fds[8];

	ASSERT_EQ(0, event_encode(&attr, "%s/config=%d/", self->box->name, FIRST));
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		attr.pinned = i < ARRAY_SIZE(fds) / 2;
		attr.disabled = i % 3 != 2;
		fds[i] = event_open_attr(&attr, self->serving, NO_GROUP);
	}
	ASSERT_EQ(0, set_online(self->serving, false));
	sent = send_to(self->box, FIRST);
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_EQ(i % 3 != 2 ? 0 : sent, event_count(fds[i]))
			TH_LOG("event %d", i);
		event_enable(fds[i]);
	}
	send_to(self->box, FIRST);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(i % 3 != 2 ? sent : 2 * sent, event_count(fds[i]));
}

/* Those kernels never move a group whose leader is in a cgroup. */
TEST_F(die, a_group_in_a_cgroup_moves_or_ends)
{
	int plain = open_box(self->box, NO_GROUP, FIRST), cgroup, leader, member;
	struct perf_event_attr attr;
	char path[] = "/tmp/cgroup-XXXXXX";
	int64_t sent, count;

	ASSERT_NE(NULL, mkdtemp(path));
	if (mount("none", path, "cgroup2", 0, NULL))
		SKIP(return, "needs cgroups");
	cgroup = open(path, O_RDONLY);
	ASSERT_EQ(0, event_encode(&attr, "software/config=%d/", PERF_COUNT_SW_DUMMY));
	leader = syscall(SYS_perf_event_open, &attr, cgroup, self->serving, NO_GROUP,
			 PERF_FLAG_PID_CGROUP);
	ASSERT_GE(leader, 0);
	/* With the same code, the two would be one figure and fail together. */
	member = open_box(self->box, leader, SECOND);
	ASSERT_GE(member, 0);

	ASSERT_EQ(0, set_online(self->serving, false));
	sent = send_to(self->box, FIRST);
	send_to(self->box, SECOND);
	EXPECT_EQ(sent, event_count(plain));
	count = event_count(member);
	EXPECT_EQ(count < 0 ? -ENODATA : sent, count);
}

TEST_F(die, a_reader_of_a_disabled_event_is_not_disturbed)
{
	int fd = open_box(self->box, NO_GROUP, FIRST), status;
	uint64_t sent = send_to(self->box, FIRST);
	pid_t child;

	event_disable(fd);
	child = fork();
	if (!child)
		_exit(move_to_cpu(1) || set_online(self->serving, false));
	while (!waitpid(child, &status, WNOHANG)) {
		ASSERT_EQ(sent, event_count(fd));
		usleep(100);
	}
	EXPECT_EQ(0, status);
}

/* Each PMU moves by itself, so the last is still there when the first has gone. */
TEST_F(die, closing_one_event_meanwhile_ends_no_other)
{
	int kept = open_box(self->box, NO_GROUP, FIRST), closed;

	if (!fork()) {
		usleep(100000);
		_exit(move_to_cpu(1) || set_online(self->serving, false));
	}
	closed = open_box(self->box + 1, NO_GROUP, FIRST);
	while (strtol(strchr(pmu_text("%s/cpumask", self->box->name), ',') + 1, NULL, 10) ==
	       self->serving)
		usleep(50);
	close(closed);
	EXPECT_EQ(0, child_status());
	EXPECT_EQ(0, event_count(kept));
}

TEST_F(die, a_failed_event_stays_failed)
{
	int fd = open_box(self->box, NO_GROUP, FIRST);

	lab_poke(self->box->name, 1, control_running(self->box, FIRST), 0);
	find_fault(fd);
	ASSERT_EQ(0, set_online(self->serving, false));
	EXPECT_EQ(-ENODATA, event_count(fd));
}

TEST_F(die, the_last_cpu_takes_the_events_along)
{
	int leader = open_sum(self->box, NO_GROUP, FIRST);
	int sibling = open_sum(self->box, leader, SECOND);
	int disabled = open_box(self->box, NO_GROUP, THIRD), fresh;
	const struct lab_box *other = box_in(LAB_MSR, 0);
	int elsewhere = open_box(other, NO_GROUP, THIRD);
	uint64_t sent = send_to(other, THIRD);
	struct reading reading;

	event_disable(disabled);
	ASSERT_EQ(0, set_online(self->serving, false));
	ASSERT_EQ(0, set_online(self->spare, false));
	EXPECT_EQ(-ENODATA, event_count(leader));
	EXPECT_EQ(-ENODATA, event_count(sibling));
	EXPECT_EQ(-ENODATA, event_count(disabled));
	EXPECT_EQ(-ENOENT, control_running(self->box, FIRST));
	EXPECT_EQ(-ENODEV, open_box(self->box, NO_GROUP, FIRST));
	EXPECT_EQ(sent, event_count(elsewhere));

	ASSERT_EQ(0, set_online(self->serving, true));
	EXPECT_EQ(-ENODEV, open_sum(self->box, leader, THIRD));
	fresh = open_box(self->box, NO_GROUP, FIRST);
	sent = send_to(self->box, FIRST);
	EXPECT_EQ(sent, event_count(fresh));
	EXPECT_EQ(-ENODATA, event_count(leader));

	/* The core lets a user clear the error state. The event must not seem to run then. */
	event_enable(disabled);
	sleep(1);
	if (!event_read(disabled, &reading))
		EXPECT_LT(reading.running, A_SECOND / 2);
}

/* Up to 6.1, a detached sibling points at its freed leader, whose memory a new event may get. */
TEST_F(die, a_detached_sibling_ends_no_stranger)
{
	int leader = open_box(self->box, NO_GROUP, FIRST), strangers[200];
	int sibling = open_box(self->box, leader, SECOND);

	ASSERT_EQ(0, set_online(self->spare, false));
	ASSERT_EQ(0, set_online(self->serving, false));
	close(leader);
	sleep(1);
	for (int i = 0; i < ARRAY_SIZE(strangers); i++)
		strangers[i] = open_box(box_in(LAB_MSR, 0), NO_GROUP, FIRST);

	ASSERT_EQ(0, set_online(self->serving, true));
	ASSERT_EQ(0, set_online(self->serving, false));
	EXPECT_EQ(-ENODATA, event_count(sibling));
	for (int i = 0; i < ARRAY_SIZE(strangers); i++)
		ASSERT_EQ(0, event_count(strangers[i]));
}

TEST_HARNESS_MAIN
