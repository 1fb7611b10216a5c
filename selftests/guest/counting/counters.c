// SPDX-License-Identifier: GPL-2.0-only
/* How events get counters and keep their counts, and which events are refused. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "traffic.h"

#define IMC		"uncore_imc_1"
#define ONLY_COUNTER0	0x0111	/* ingress occupancy, on every CBox and CHA */
#define ALSO_COUNTER0	0x0836	/* TOR occupancy */
#define DRIVERS_BITS	(1ull << 17 | 1ull << 20 | 1ull << 22)
#define RAW		"%s/config=%#x/"

FIXTURE(box) {
	char cache[32];
};

FIXTURE_SETUP(box)
{
	NEED(cache_type() && pmu_type(IMC) >= 0, "needs uncore_pmu, a CBox or CHA, and " IMC);
	sprintf(self->cache, "uncore_%s_1", cache_type());
}

FIXTURE_TEARDOWN(box) {}

TEST_F(box, constraints_bind_raw_encodings)
{
	int leader = OPEN(NO_GROUP, RAW, self->cache, ONLY_COUNTER0);

	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, self->cache, ALSO_COUNTER0));
	EXPECT_TRUE(refused_for(self->cache, "can use (mask 0x1)"));
	/* No event is published with this umask. */
	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, self->cache, 0x8711));
}

TEST_F(box, a_raw_encoding_gets_an_upper_counter)
{
	bool ring = among(platform(), "snbep ivt");
	const char *pmu = ring ? self->cache : "uncore_iio_1";
	int config = ring ? 0x031b : 0x03c0, fd;
	int64_t sent;

	NEED_MODEL();
	NEED(pmu_type(pmu) >= 0, "no event here needs an upper counter");
	fd = OPEN(NO_GROUP, RAW, pmu, config);
	sent = burst(pmu, config, 0, 0);
	EXPECT_EQ(sent, event_count(fd));
	EXPECT_LE(2, counter_of(pmu, 0, config));
}

TEST_F(box, a_moved_event_keeps_its_count)
{
	int fds[3], before[3], newcomer, moved = 0;
	int64_t sent[3], its;

	NEED_MODEL();
	for (int i = 0; i < 3; i++) {
		fds[i] = OPEN(NO_GROUP, RAW, self->cache, PLAIN_EVENT + i);
		sent[i] = burst(self->cache, PLAIN_EVENT + i, 0, 0);
		before[i] = counter_of(self->cache, 0, PLAIN_EVENT + i);
	}
	ASSERT_TRUE(!before[0] || !before[1] || !before[2]);
	newcomer = OPEN(NO_GROUP, RAW, self->cache, ONLY_COUNTER0);
	its = burst(self->cache, ONLY_COUNTER0, 0, 0);
	for (int i = 0; i < 3; i++) {
		sent[i] += burst(self->cache, PLAIN_EVENT + i, 0, 0);
		moved += counter_of(self->cache, 0, PLAIN_EVENT + i) != before[i];
		EXPECT_EQ(sent[i], event_count(fds[i]));
		EXPECT_TRUE(always_ran(fds[i]));
	}
	EXPECT_EQ(its, event_count(newcomer));
	EXPECT_EQ(1, moved);
}

TEST_F(box, disabling_and_resetting)
{
	int64_t sent;
	int fd;

	NEED_MODEL();
	fd = OPEN(NO_GROUP, RAW, IMC, PLAIN_EVENT);
	sent = burst(IMC, PLAIN_EVENT, 0, 0);
	ASSERT_EQ(0, event_disable(fd));
	burst(IMC, PLAIN_EVENT, 0, 0);
	EXPECT_EQ(sent, event_count(fd));
	ASSERT_EQ(0, event_enable(fd));
	sent += burst(IMC, PLAIN_EVENT, 0, 0);
	EXPECT_EQ(sent, event_count(fd));
	burst(IMC, PLAIN_EVENT, 0, 0);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	sent = burst(IMC, PLAIN_EVENT, 0, 0);
	EXPECT_EQ(sent, event_count(fd));
}

TEST_F(box, a_group_holds_as_many_events_as_its_box_has_counters)
{
	NEED_MODEL();
	for_each_type(box) {
		const char *pmu = pmu_of(box);
		int leader = NO_GROUP, fds[LAB_MAX_CTRS], fixed;

		if (box->free_running)
			continue;
		for (int i = 0; i < box->counters; i++) {
			fds[i] = OPEN(leader, RAW, pmu, PLAIN_EVENT + i);
			leader = fds[0];
		}
		EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, pmu, PLAIN_EVENT + box->counters))
			TH_LOG("%s", pmu);
		fixed = event_open(0, leader, RAW, pmu, FIXED_EVENT);
		EXPECT_EQ(!!box->has_fixed, fixed >= 0)
			TH_LOG("%s", pmu);
		EXPECT_TRUE(always_ran(leader));
		close(fixed);
		for (int i = box->counters; i--;)
			close(fds[i]);
	}
}

TEST_F(box, disabled_members_count_against_a_group)
{
	struct perf_event_attr attr;
	int leader = NO_GROUP, fd;

	for (int i = 0; i < 5; i++) {
		ASSERT_EQ(0, event_encode(&attr, RAW, IMC, PLAIN_EVENT + i));
		attr.disabled = 1;
		fd = event_open_attr(&attr, 0, leader);
		EXPECT_EQ(i < 4, fd >= 0);
		leader = i ? leader : fd;
	}
}

TEST_F(box, a_group_keeps_to_one_pmu)
{
	int leader = OPEN(NO_GROUP, RAW, IMC, PLAIN_EVENT);

	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, self->cache, PLAIN_EVENT));
	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, "uncore_sum_imc", PLAIN_EVENT));
	EXPECT_LE(0, event_open(0, leader, "software/config=%d/", PERF_COUNT_SW_CPU_CLOCK));
	leader = OPEN(NO_GROUP, "software/config=%d/", PERF_COUNT_SW_CPU_CLOCK);
	EXPECT_TRUE(always_ran(OPEN(leader, RAW, IMC, PLAIN_EVENT)));
}

/* CPU 0 serves the first die, and the core keeps a group on one CPU. */
TEST_F(box, a_group_on_a_cpu_that_does_not_serve_is_refused_with_a_reason)
{
	struct perf_event_attr attr;
	int leader;

	ASSERT_EQ(0, event_encode(&attr, "software/config=%d/", PERF_COUNT_SW_CPU_CLOCK));
	leader = event_open_attr(&attr, 1, NO_GROUP);
	ASSERT_LE(0, leader);
	ASSERT_EQ(0, event_encode(&attr, RAW, IMC, PLAIN_EVENT));
	EXPECT_EQ(-EINVAL, event_open_attr(&attr, 1, leader));
	EXPECT_TRUE(refused_for(IMC, "its group is on CPU 1, but CPU 0 serves die 0"));
}

TEST_F(box, multiplexing_reports_true_times)
{
	struct contender events[5];

	for (int i = 0; i < 5; i++)
		events[i] = (struct contender){ OPEN(NO_GROUP, RAW, IMC, PLAIN_EVENT + i),
						PLAIN_EVENT + i };
	multiplex(IMC, events, 5);
	for (int i = 0; i < 5; i++) {
		EXPECT_TRUE(events[i].share > 0.75 && events[i].share < 0.85);
		EXPECT_TRUE(events[i].error < 0.01);
	}
}

TEST_F(box, groups_are_multiplexed_whole)
{
	struct contender events[6];

	for (int i = 0; i < 6; i++) {
		int leader = i % 3 ? events[i - i % 3].fd : NO_GROUP;

		events[i] = (struct contender){ OPEN(leader, RAW, IMC, PLAIN_EVENT + i),
						PLAIN_EVENT + i };
	}
	multiplex(IMC, events, 6);
	for (int i = 0; i < 6; i++) {
		EXPECT_TRUE(events[i].share > 0.45 && events[i].share < 0.55);
		EXPECT_TRUE(events[i].error < 0.01);
	}
}

TEST_F(box, sampling_tasks_and_exclusions_are_refused)
{
	struct perf_event_attr plain, attr;

	ASSERT_EQ(0, event_encode(&plain, IMC "/cas_count_read/"));
#define EXPECT_REFUSED(field) do {					\
	attr = plain;							\
	attr.field = 1;							\
	EXPECT_EQ(-EINVAL, event_open_attr(&attr, 0, NO_GROUP));	\
} while (0)
	EXPECT_REFUSED(exclude_user);
	EXPECT_REFUSED(exclude_kernel);
	EXPECT_REFUSED(exclude_hv);
	EXPECT_REFUSED(exclude_idle);
	EXPECT_REFUSED(exclude_host);
	EXPECT_REFUSED(exclude_guest);
	EXPECT_REFUSED(sample_period);
	EXPECT_TRUE(refused_for(IMC, "sample"));
	for (int cpu = -1; cpu <= 0; cpu++) {
		EXPECT_EQ(-1, syscall(SYS_perf_event_open, &plain, 0, cpu, -1, 0));
		EXPECT_TRUE(refused_for(IMC, "task"));
	}
	EXPECT_LE(0, event_open_attr(&plain, 0, NO_GROUP));
}

/* Sets every bit that a term of the PMU covers. */
static void cover_formats(const char *pmu, struct perf_event_attr *covered)
{
	struct perf_event_attr attr;
	glob_t formats;

	*covered = (struct perf_event_attr){ .config = DRIVERS_BITS };
	for (size_t i = pmu_glob(&formats, "%s/format/*", pmu); i--;) {
		/* The value is too wide, but fills the field first. */
		event_encode(&attr, "%s/%s=%#lx/", pmu, basename(formats.gl_pathv[i]), UINT64_MAX);
		covered->config |= attr.config;
		covered->config1 |= attr.config1;
		covered->config2 |= attr.config2;
	}
	globfree(&formats);
}

TEST_F(box, bits_outside_the_formats_are_refused)
{
	const char *const pmus[] = { self->cache, IMC, "uncore_sum_imc", "uncore_sum_pcu" };
	struct perf_event_attr covered, plain;

	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		cover_formats(pmus[i], &covered);
		ASSERT_EQ(0, event_encode(&plain, "%s/event=0x70/", pmus[i]));
		for (int bit = 0; bit < 3 * 64; bit++) {
			struct perf_event_attr attr = plain;
			__u64 *words[] = { &attr.config, &attr.config1, &attr.config2 };
			__u64 allowed[] = { covered.config, covered.config1, covered.config2 };

			if (allowed[bit / 64] >> bit % 64 & 1)
				continue;
			*words[bit / 64] |= 1ull << bit % 64;
			EXPECT_EQ(-EINVAL, event_open_attr(&attr, 0, NO_GROUP))
				TH_LOG("%s, bit %d of word %d", pmus[i], bit % 64, bit / 64);
		}
		EXPECT_TRUE(refused_for(pmus[i], "reserved"));
	}
}

TEST_F(box, the_drivers_own_bits_are_ignored)
{
	int fd = OPEN(NO_GROUP, "%s/config=%#llx/", IMC, PLAIN_EVENT | DRIVERS_BITS);
	int64_t sent;

	if (!lab_present())
		return;
	sent = burst(IMC, PLAIN_EVENT, 0, 0);
	EXPECT_EQ(sent, event_count(fd));
	EXPECT_LE(0, counter_of(IMC, 0, PLAIN_EVENT));
}

FIXTURE(model) {};

FIXTURE_SETUP(model)
{
	NEED(*platform(), "needs uncore_pmu");
	NEED_MODEL();
}

FIXTURE_TEARDOWN(model) {}

#define WRAP_SECONDS	80	/* for counters of up to 44 bits; 48 take 16 times as long */
#define UNREAD_SECONDS	4000

TEST_F_TIMEOUT(model, counts_survive_wraps_with_nobody_reading, 2 * UNREAD_SECONDS)
{
	struct {
		const struct lab_box *box;
		int fd, flow;
	} cases[64], *each = cases;
	static struct lab_sent sent;

	for_each_type(box) {
		struct lab_packet packet = {
			.config = box->free_running ? box->config[1] :
				  box->counters ? PLAIN_EVENT & box->control_bits : FIXED_EVENT,
			.count = (1ull << (box->width < 44 ? box->width : 44)) / WRAP_SECONDS,
		};

		for (int i = !box->counters; i <= box->has_fixed;
		     i++, each++, packet.config = FIXED_EVENT) {
			each->box = box;
			each->fd = OPEN(NO_GROUP, RAW, pmu_of(box), (int)packet.config);
			each->flow = lab_flow(box->name, 0, &packet);
		}
	}
	sleep(UNREAD_SECONDS);
	while (each-- > cases) {
		ASSERT_EQ(0, lab_flow_stop(each->flow, &sent));
		/* No lifetime is long enough for 64 bits. */
		if (each->box->width < 64)
			EXPECT_LE(3, sent.total >> each->box->width);
		EXPECT_EQ((int64_t)sent.total, event_count(each->fd))
			TH_LOG("%s, of %d bits", each->box->name, each->box->width);
	}
}

/* A carry into the upper half comes after the first access, then after the second, and so on. */
TEST_F(model, split_reads_never_tear)
{
	const int accesses = 5, step = 0x200;
	bool tried = false;

	for_each_type(box) {
		int64_t total = 0, count;
		int fd, counter;
		uint64_t raw;

		if (box->space != LAB_PCI)
			continue;
		tried = true;
		fd = OPEN(NO_GROUP, RAW, pmu_of(box), PLAIN_EVENT);
		counter = counter_of(box->name, 0, PLAIN_EVENT);
		for (int after = 1; after <= accesses; after++) {
			struct lab_packet packet = { .config = PLAIN_EVENT, .flags = LAB_EVEN };

			ASSERT_EQ(0, lab_peek(box->name, 0, LAB_REG_CTR + counter, &raw));
			packet.count = (uint32_t)(-step / 2 - raw);
			lab_inject(box->name, 0, &packet, NULL);
			total += packet.count;
			/* With odd numbers, the driver's last reading is from long before. */
			if (after % 2 == 0)
				event_count(fd);
			packet.count = step;
			packet.after_reads = after;
			lab_inject(box->name, 0, &packet, NULL);
			for (int i = 0; i <= accesses; i++) {
				count = event_count(fd);
				EXPECT_TRUE(count == total || count == total + step)
					TH_LOG("%s: %#lx, not %#lx", box->name, count, total);
			}
			total += step;
			EXPECT_EQ(total, count);
		}
		close(fd);
	}
	NEED(tried, "needs a box in PCI space");
}

FIXTURE(subchannels) {};

FIXTURE_SETUP(subchannels)
{
	NEED(among(platform(), "grr gnr srf cwf"), "needs DDR5 subchannels with a code each");
}

FIXTURE_TEARDOWN(subchannels) {}

TEST_F(subchannels, one_event_counts_both)
{
	int reads, writes, plain;
	int64_t first, second, written;

	NEED_MODEL();
	reads = OPEN(NO_GROUP, IMC "/cas_count_read/");
	writes = OPEN(NO_GROUP, IMC "/cas_count_write/");
	plain = OPEN(NO_GROUP, IMC "/event=0x5,umask=0xcf/");
	first = burst(IMC, 0xcf05, 0, 0);
	second = burst(IMC, 0xcf06, 0, 0);
	written = burst(IMC, 0xf005, 0, 0) + burst(IMC, 0xf006, 0, 0);
	EXPECT_EQ(first + second, event_count(reads));
	EXPECT_EQ(written, event_count(writes));
	EXPECT_EQ(first, event_count(plain));
}

TEST_F(subchannels, it_takes_two_counters)
{
	int leader = OPEN(NO_GROUP, IMC "/cas_count_read/");

	OPEN(leader, IMC "/cas_count_write/");
	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, IMC, PLAIN_EVENT));
	EXPECT_TRUE(always_ran(OPEN(leader, IMC "/cas_count_write_sch1/")));
}

TEST_F(subchannels, it_never_runs_on_one)
{
	int leader = OPEN(NO_GROUP, RAW, IMC, PLAIN_EVENT);
	struct contender events[] = { { leader, PLAIN_EVENT }, { .config = 0xcf06 } };

	OPEN(leader, RAW, IMC, PLAIN_EVENT + 1);
	OPEN(leader, RAW, IMC, PLAIN_EVENT + 2);
	events[1].fd = OPEN(NO_GROUP, IMC "/cas_count_read/");
	multiplex(IMC, events, 2);
	EXPECT_TRUE(events[1].share > 0.45 && events[1].share < 0.55);
	EXPECT_TRUE(events[0].error < 0.01 && events[1].error < 0.01);
}

TEST_HARNESS_MAIN
