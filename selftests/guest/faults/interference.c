// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hardware breaks, or another tool takes it, while an event counts. Needs a
 * machine with two dies; a kind of box that it lacks is skipped.
 */
#include <sched.h>
#include <sys/klog.h>

#include "kselftest_harness.h"
#include "faults.h"

#define PERIOD_US	5100000
#define LOG_READ_ALL	3
#define LOG_CLEAR	5

enum harm {
	REPROGRAM, STOP, CLEAR, CLEAR_UNREAD, JUMP, FREEZE, FREEZE_DIE, FAULT, ONES, ZERO, HARMS
};

static const char *const harm_names[HARMS] = {
	"reprogram", "stop", "clear", "clear before a reading", "jump", "freeze", "freeze the die",
	"fault", "ones", "zero",
};

static void poke_counters(const struct lab_box *box, int first, uint64_t value)
{
	for (int i = 0; i < box->counters; i++)
		lab_poke(box->name, box->die, first + i, value);
}

static void harm(const struct lab_box *box, enum harm how)
{
	static const char *const faults[HARMS] = {
		[FAULT] = "gp", [ONES] = "ones", [ZERO] = "zero"
	};

	if (how == REPROGRAM || how == STOP)
		poke_counters(box, LAB_REG_CTL, how == STOP ? 0 : 0x400001);
	else if (how == CLEAR || how == CLEAR_UNREAD || how == JUMP)
		poke_counters(box, LAB_REG_CTR, how == JUMP ? 15ull << (box->width - 4) : 0);
	else if (how == FREEZE || how == FREEZE_DIE)
		lab_freeze(how == FREEZE ? box->name : "global", box->die, true);
	else
		lab_say("fault %s %s die=%d", box->name, faults[how], box->die);
}

static long statistic(const struct lab_box *box, const char *name)
{
	const char *line = strstr(pmu_text("%s/tallies", box->name), "die1");

	return atol(strstr(line, name) + strlen(name) + 1);
}

FIXTURE(box) {
	const struct lab_box *it;
	int cpu;
};

FIXTURE_VARIANT(box) {
	enum lab_space space;
};

FIXTURE_VARIANT_ADD(box, msr) { LAB_MSR };
FIXTURE_VARIANT_ADD(box, memory) { LAB_MMIO };
FIXTURE_VARIANT_ADD(box, pci) { LAB_PCI };

FIXTURE_SETUP(box)
{
	self->it = box_in(variant->space, 1);
	if (!self->it)
		SKIP(return, "needs such a box on die 1 of the lab");
	self->cpu = self->it->cpu;
	move_to_cpu(0);
}

FIXTURE_TEARDOWN(box)
{
	lab_say("restore");
}

static void suffer(struct __test_metadata *_metadata, const struct lab_box *box, enum harm how,
		   bool on_sum, bool stops)
{
	int victim = on_sum ? open_sum(box, NO_GROUP, FIRST) : open_box(box, NO_GROUP, FIRST);
	int elsewhere = event_open(0, NO_GROUP, "%s/config=%d/", box->name, FIRST);
	long faults = statistic(box, "faults");
	uint64_t sent = send_to(box, FIRST);
	struct reading good = {};

	ASSERT_GE(victim, 0);
	if (how != CLEAR_UNREAD) {
		ASSERT_EQ(0, event_read(victim, &good));
		ASSERT_EQ(sent, good.count);
	}
	harm(box, how);
	/* A read looks at one box of a sum, and at all within 5 s. */
	usleep(on_sum && !stops ? PERIOD_US : 2000);

	/* On the serving CPU, as perf is, and with no chance for a work item to run. */
	if (stops) {
		move_to_cpu(box->cpu);
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
		event_disable(victim);
	}
	EXPECT_TRUE(stops ? read_fails(victim) : shows_fault(victim, &good))
	TH_LOG("%s, %s, %s", harm_names[how], on_sum ? "sum" : "box", stops ? "stop" : "read");
	EXPECT_TRUE(read_fails(victim));
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	move_to_cpu(0);
	EXPECT_EQ(faults + 1, statistic(box, "faults"));
	EXPECT_EQ(0, event_count(elsewhere));
	close(victim);
	close(elsewhere);

	/* A freeze is left as it is, for the next event to lift. */
	lab_say("restore");
	victim = open_box(box, NO_GROUP, FIRST);
	sent = send_to(box, FIRST);
	event_disable(victim);
	let_failures_land();
	EXPECT_EQ(sent, event_count(victim)) TH_LOG("after %s", harm_names[how]);
	close(victim);
}

TEST_F_TIMEOUT(box, each_harm_ends_the_event, 1000)
{
	for (enum harm how = 0; how < HARMS; how++)
		for (int way = 0; way < 4 && (how != FREEZE_DIE || self->it->unit >= 0); way++)
			suffer(_metadata, self->it, how, way & 1, way & 2);
}

static uint64_t accesses_while_sleeping(int seconds)
{
	struct lab_tally tally;

	lab_tally_reset();
	sleep(seconds);
	lab_tally(&tally);
	return tally.reads + tally.writes;
}

TEST_F_TIMEOUT(box, an_unread_event_costs_only_a_look_for_a_freeze, 200)
{
	int fd = open_box(self->it, NO_GROUP, FIRST);

	usleep(PERIOD_US);
	EXPECT_GE(8 * 3, accesses_while_sleeping(40));
	harm(self->it, FREEZE);
	usleep(PERIOD_US);
	EXPECT_EQ(-ENODATA, event_count(fd));
}

TEST_F_TIMEOUT(box, a_steady_reader_finds_the_event_ended, 200)
{
	int fd = open_box(self->it, NO_GROUP, FIRST);

	for (int i = 0; i < 3; i++) {
		sleep(17);
		ASSERT_EQ(0, event_count(fd));
	}
	sleep(11);
	harm(self->it, STOP);
	sleep(6);
	EXPECT_EQ(-ENODATA, event_count(fd));
}

TEST_F(box, an_unexpected_reader_gets_no_unchecked_count)
{
	int fd = open_box(self->it, NO_GROUP, FIRST);
	struct reading reading;

	usleep(PERIOD_US);
	send_to(self->it, FIRST);
	harm(self->it, STOP);
	usleep(PERIOD_US);
	if (!event_read(fd, &reading))
		EXPECT_EQ(0, reading.running);
	let_failures_land();
	EXPECT_EQ(-ENODATA, event_count(fd));
}

TEST_F(box, a_reader_without_times_finds_the_event_ended)
{
	struct perf_event_attr attr;
	uint64_t count;
	int fd;

	ASSERT_EQ(0, event_encode(&attr, "%s/config=%d/", self->it->name, FIRST));
	attr.read_format = 0;
	fd = event_open_attr(&attr, self->cpu, NO_GROUP);
	usleep(PERIOD_US);
	harm(self->it, STOP);
	usleep(PERIOD_US);
	EXPECT_EQ(0, read(fd, &count, sizeof(count)));
}

/* After a clear, the next reading must not pass for a wrap, however late it comes. */
TEST_F_TIMEOUT(box, a_clear_is_seen_wherever_the_counter_stands, 1000)
{
	struct lab_packet packet = {
		.config = FIRST, .count = 1ull << (self->it->width - 8), .flags = LAB_EVEN,
	};
	static struct lab_sent sent;

	for (int seconds = 1; seconds < 200; seconds += 60) {
		int fd = open_box(self->it, NO_GROUP, FIRST);
		int flow = lab_flow(self->it->name, 1, &packet);

		sleep(seconds);
		lab_flow_stop(flow, &sent);
		ASSERT_EQ(sent.total, event_count(fd));
		sleep(6);
		harm(self->it, CLEAR);
		sleep(70);
		EXPECT_EQ(-ENODATA, event_count(fd)) TH_LOG("after %d s", seconds);
		close(fd);
	}
}

TEST_F(box, ignored_writes_end_the_event)
{
	int fd;

	lab_say("fault %s stuck die=1", self->it->name);
	fd = open_box(self->it, NO_GROUP, FIRST);
	send_to(self->it, FIRST);
	event_disable(fd);
	let_failures_land();
	EXPECT_EQ(-ENODATA, event_count(fd));
}

TEST_F(box, one_bad_read_is_taken_again)
{
	static const char *const faults[] = { "ones", "zero", "gp" };
	int fd = open_box(self->it, NO_GROUP, FIRST);
	long bad_reads = statistic(self->it, "bad_reads");
	uint64_t sent = send_to(self->it, FIRST);

	EXPECT_EQ(sent, event_count(fd));
	for (int i = 0; i < 2 * ARRAY_SIZE(faults); i++) {
		sent += send_to(self->it, FIRST);
		lab_say("fault %s %s die=1 after=%d times=1", self->it->name, faults[i / 2], i % 2);
		EXPECT_EQ(sent, event_count(fd)) TH_LOG("%s after %d", faults[i / 2], i % 2);
		EXPECT_EQ(sent, event_count(fd));
	}
	EXPECT_LE(bad_reads + 3, statistic(self->it, "bad_reads"));
}

TEST_F(box, a_group_fails_as_one_and_for_good)
{
	int leader = open_box(self->it, NO_GROUP, FIRST);
	int sibling = open_box(self->it, leader, SECOND);
	int apart = open_box(self->it, NO_GROUP, THIRD);
	uint64_t sent;

	lab_poke(self->it->name, 1, control_running(self->it, SECOND), 0);
	find_fault(sibling);
	EXPECT_EQ(-ENODATA, event_count(leader));
	EXPECT_EQ(-ENODATA, event_count(sibling));

	/* The core enables a sibling of a stopped leader without asking the driver. */
	event_enable(sibling);
	EXPECT_TRUE(read_fails(sibling));

	event_enable(leader);
	EXPECT_EQ(-ENODATA, event_count(leader));
	close(leader);
	event_enable(sibling);
	let_failures_land();
	EXPECT_EQ(-ENODATA, event_count(sibling));

	sent = send_to(self->it, THIRD);
	EXPECT_EQ(sent, event_count(apart));
}

TEST_F(box, a_software_leader_ends_too_and_holds_nobody_back)
{
	int leader = open_software(self->cpu), member = open_box(self->it, leader, FIRST);
	int other = open_box(self->it, NO_GROUP, SECOND);
	struct reading reading;

	ASSERT_GE(member, 0);
	lab_poke(self->it->name, 1, control_running(self->it, FIRST), 0);
	find_fault(member);
	for (int again = 0; again < 2; again++) {
		EXPECT_EQ(-ENODATA, event_count(leader));
		EXPECT_TRUE(read_fails(member));
		event_enable(leader);
	}
	sleep(1);
	ASSERT_EQ(0, event_read(other, &reading));
	EXPECT_LT(reading.enabled - reading.running, 100000);
}

TEST_F(box, a_read_of_a_group_fails_at_once)
{
	struct perf_event_attr attr;
	uint64_t values[2];
	int fd;

	ASSERT_EQ(0, event_encode(&attr, "%s/config=%d/", self->it->name, FIRST));
	attr.read_format = PERF_FORMAT_GROUP;
	fd = event_open_attr(&attr, self->cpu, NO_GROUP);
	ASSERT_EQ(sizeof(values), read(fd, values, sizeof(values)));
	harm(self->it, REPROGRAM);
	EXPECT_EQ(-1, read(fd, values, sizeof(values)));
	EXPECT_EQ(EIO, errno);
}

TEST_F(box, all_that_share_a_counter_fail)
{
	int on_box = open_box(self->it, NO_GROUP, FIRST);
	int on_sum = open_sum(self->it, NO_GROUP, FIRST);

	harm(self->it, REPROGRAM);
	event_disable(on_box);
	let_failures_land();
	EXPECT_EQ(-ENODATA, event_count(on_sum));
}

TEST_F(box, another_process_keeps_the_other_boxes)
{
	const struct lab_box *next = self->it + 1;
	int fd;

	if (strcmp(next->type, self->it->type) || next->die != 1)
		SKIP(return, "needs two such boxes");
	fd = open_box(next, NO_GROUP, FIRST);
	if (!fork()) {
		int victim = open_box(self->it, NO_GROUP, FIRST);
		int part = open_box(next, NO_GROUP, FIRST);

		harm(self->it, STOP);
		find_fault(victim);
		_exit(event_count(victim) != -ENODATA || event_count(part) != -ENODATA);
	}
	EXPECT_EQ(0, child_status());
	EXPECT_EQ(0, event_count(fd));
}

TEST_F(box, the_log_is_not_flooded)
{
	static char log[1 << 16];
	int lines = 0;

	ASSERT_EQ(0, klogctl(LOG_CLEAR, NULL, 0));
	for (int i = 0; i < 50; i++) {
		int fd = open_box(self->it, NO_GROUP, FIRST);

		harm(self->it, STOP);
		event_disable(fd);
		usleep(1000);
		ASSERT_EQ(-ENODATA, event_count(fd));
		close(fd);
		EXPECT_EQ(-EINVAL,
			  event_open(self->cpu, NO_GROUP, "%s/config2=0x100/", self->it->name));
	}
	ASSERT_LE(0, klogctl(LOG_READ_ALL, log, sizeof(log) - 1));
	for (char *at = log; (at = strstr(at, "uncore_pmu")); at++)
		lines++;
	EXPECT_LE(lines, 11);
}

TEST_HARNESS_MAIN
