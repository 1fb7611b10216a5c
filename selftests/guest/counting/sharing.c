// SPDX-License-Identifier: GPL-2.0-only
/* Box events and sums that want the same counters. Needs two dies of two CPUs. */
#include <math.h>

#include "kselftest_harness.h"
#include "faults.h"
#include "traffic.h"

#define COUNTERS	4
#define RATE		10000000
#define RUN_US		2000000
#define MOST_ERROR	0.01
#define MOST_USERS	16

/* An event with steady traffic of its own. */
struct user {
	int fd, flow;
	struct reading before, after;
	double share, error;
};

FIXTURE(sharing) {
	const struct lab_box *box;
	char sum[48];
	struct user users[MOST_USERS];
	int nr_users;
};

FIXTURE_VARIANT(sharing) {
	bool sums_first;
};

FIXTURE_VARIANT_ADD(sharing, sums_first) { true };
FIXTURE_VARIANT_ADD(sharing, boxes_first) { false };

FIXTURE_SETUP(sharing)
{
	self->box = box_in(LAB_MSR, 1);
	if (!self->box)
		SKIP(return, "needs two dies in the lab");
	snprintf(self->sum, sizeof(self->sum), "uncore_sum_%s", self->box->type);
	move_to_cpu(0);
}

FIXTURE_TEARDOWN(sharing)
{
	for (int i = 0; i < self->nr_users; i++)
		lab_flow_stop(self->users[i].flow, NULL);
	set_online(self->box->cpu, true);
}

struct wish {
	bool sum, pinned, grouped;
	int count;
	/* For a box event, or for nth_box. Others cover all boxes. */
	const struct lab_box *box;
	uint64_t config, filter;
};

static void add_users(struct __test_metadata *_metadata, FIXTURE_DATA(sharing) * self,
		      struct wish wish)
{
	const char *pmu = wish.sum ? self->sum : wish.box->name;
	int leader = NO_GROUP;

	for (int i = 0; i < wish.count; i++) {
		struct user *user = &self->users[self->nr_users];
		struct lab_packet packet = {
			.config = wish.config ?: PLAIN_EVENT + self->nr_users,
			.attr = { wish.filter }, .count = RATE,
		};
		struct perf_event_attr attr;
		char nth[24] = "";

		if (wish.sum && wish.box)
			snprintf(nth, sizeof(nth), ",nth_box=%d", wish.box->index + 1);
		ASSERT_EQ(0, event_encode(&attr, "%s/config=%#lx,config1=%#lx%s/", pmu,
					  packet.config, wish.filter, nth));
		attr.pinned = wish.pinned;
		ASSERT_LE(0, user->fd = event_open_attr(&attr, self->box->cpu, leader));
		ASSERT_LE(0, user->flow = lab_flow(wish.box ? wish.box->name : self->box->type, 1,
						   &packet));
		leader = wish.grouped && !i ? user->fd : leader;
		self->nr_users++;
	}
}

/* The sums come first among the users, whichever kind starts first. */
static void start(struct __test_metadata *_metadata, FIXTURE_DATA(sharing) * self,
		  bool sums_first, struct wish sums, struct wish boxes)
{
	self->nr_users = sums_first ? 0 : sums.count;
	add_users(_metadata, self, sums_first ? sums : boxes);
	usleep(50000);
	self->nr_users = sums_first ? sums.count : 0;
	add_users(_metadata, self, sums_first ? boxes : sums);
	self->nr_users = sums.count + boxes.count;
}

#define START(...) start(_metadata, self, variant->sums_first, __VA_ARGS__)

/* Lets all run, and demands that each scaled count is near the truth. */
static void run(struct __test_metadata *_metadata, FIXTURE_DATA(sharing) * self)
{
	struct user *user, *end = self->users + self->nr_users;
	uint64_t earlier[MOST_USERS];
	static struct lab_sent sent;

	for (user = self->users; user < end; user++) {
		ASSERT_EQ(0, event_read(user->fd, &user->before));
		ASSERT_EQ(0, lab_flow_sent(user->flow, &sent));
		earlier[user - self->users] = sent.total;
	}
	usleep(RUN_US);
	for (user = self->users; user < end; user++) {
		ASSERT_EQ(0, event_read(user->fd, &user->after));
		ASSERT_EQ(0, lab_flow_sent(user->flow, &sent));
		user->share = (double)(user->after.running - user->before.running) /
			      (user->after.enabled - user->before.enabled);
		user->error = (user->after.count - user->before.count) / user->share /
			      (sent.total - earlier[user - self->users]) - 1;
		EXPECT_TRUE(fabs(user->error) < MOST_ERROR)
			TH_LOG("event %td is off by %.4f", user - self->users, user->error);
	}
}

static void expect_shares(struct __test_metadata *_metadata, const struct user *users, int count,
			  double least, double most)
{
	for (int i = 0; i < count; i++) {
		EXPECT_TRUE(users[i].share >= least && users[i].share <= most)
			TH_LOG("event %d of %d ran %.3f of the time", i, count, users[i].share);
	}
}

#define EXPECT_SHARES(first, ...) expect_shares(_metadata, self->users + (first), __VA_ARGS__)

TEST_F(sharing, one_box_event_beside_sums_that_fill_the_boxes)
{
	struct wish sums = { .sum = true, .count = COUNTERS };
	struct wish boxes = { .box = self->box + 1, .count = 1 };

	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, COUNTERS + 1, 0.4, 1);
}

TEST_F(sharing, each_kind_has_more_events_than_counters)
{
	struct wish sums = { .sum = true, .count = COUNTERS + 2 };
	struct wish boxes = { .box = self->box, .count = COUNTERS + 2 };

	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, self->nr_users, 0.25, 0.42);
}

TEST_F(sharing, events_that_fit_together_always_run_and_touch_no_register)
{
	struct wish sums = { .sum = true, .count = 2 };
	struct wish boxes = { .box = self->box, .count = COUNTERS - 2 };
	static struct lab_tally tally;

	START(sums, boxes);
	/* This one shares the counter of the first sum. */
	ASSERT_TRUE(always_ran(open_box(self->box, NO_GROUP, PLAIN_EVENT)));
	run(_metadata, self);
	EXPECT_SHARES(0, COUNTERS, 1, 1);

	lab_tally_reset();
	usleep(RUN_US / 10);
	lab_tally(&tally);
	EXPECT_EQ(0, tally.reads + tally.writes);
}

TEST_F(sharing, a_pinned_box_event_always_runs)
{
	struct wish sums = { .sum = true, .count = COUNTERS };
	struct wish boxes = { .box = self->box, .count = 1, .pinned = true };

	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, COUNTERS, 0.7, 0.8);
	EXPECT_SHARES(COUNTERS, 1, 1, 1);
}

TEST_F(sharing, a_pinned_sum_always_runs)
{
	struct wish sums = { .sum = true, .count = 1, .pinned = true };
	struct wish boxes = { .box = self->box, .count = COUNTERS };

	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, 1, 1, 1);
	EXPECT_SHARES(1, COUNTERS, 0.7, 0.8);
}

TEST_F(sharing, groups_stay_whole)
{
	struct wish sums = { .sum = true, .count = 3, .grouped = true };
	struct wish boxes = { .box = self->box, .count = 3, .grouped = true };

	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, 3, self->users[0].share - 0.001, self->users[0].share + 0.001);
	EXPECT_SHARES(3, 3, self->users[3].share - 0.001, self->users[3].share + 0.001);
	EXPECT_SHARES(0, 6, 0.4, 0.6);
}

TEST_F(sharing, nth_box_shares_only_its_own_box)
{
	struct wish sums = { .sum = true, .box = self->box, .count = COUNTERS };
	struct wish boxes = { .box = self->box, .count = COUNTERS };

	START(sums, boxes);
	add_users(_metadata, self, (struct wish){ .box = self->box + 1, .count = COUNTERS });
	run(_metadata, self);
	EXPECT_SHARES(0, 2 * COUNTERS, 0.4, 0.6);
	EXPECT_SHARES(2 * COUNTERS, COUNTERS, 1, 1);
}

TEST_F(sharing, filters_that_clash_alternate)
{
	/* Inserts into Sandy Bridge-EP's table of requests, with an opcode in the filter. */
	struct wish sums = { .sum = true, .count = 1, .config = 0x0135, .filter = 0x182ull << 23 };
	struct wish boxes = { .box = self->box, .count = 1, .config = 0x0135,
			      .filter = 0x180ull << 23 };

	if (!among(platform(), "snbep"))
		SKIP(return, "needs Sandy Bridge-EP");
	START(sums, boxes);
	run(_metadata, self);
	EXPECT_SHARES(0, 2, 0.4, 0.6);
}

TEST_F(sharing, both_kinds_go_on_when_their_cpu_goes_offline)
{
	struct wish sums = { .sum = true, .count = COUNTERS };
	struct wish boxes = { .box = self->box, .count = COUNTERS };

	START(sums, boxes);
	usleep(50000);
	ASSERT_EQ(0, set_online(self->box->cpu, false));
	run(_metadata, self);
	EXPECT_SHARES(0, 2 * COUNTERS, 0.4, 0.6);
}

TEST_F(sharing, sums_run_all_the_time_again_when_the_box_events_have_gone)
{
	struct wish sums = { .sum = true, .count = COUNTERS };
	struct wish boxes = { .box = self->box, .count = COUNTERS };

	START(sums, boxes);
	usleep(50000);
	while (self->nr_users > COUNTERS) {
		close(self->users[--self->nr_users].fd);
		lab_flow_stop(self->users[self->nr_users].flow, NULL);
	}
	usleep(50000);
	run(_metadata, self);
	EXPECT_SHARES(0, COUNTERS, 1, 1);
}

TEST_HARNESS_MAIN
