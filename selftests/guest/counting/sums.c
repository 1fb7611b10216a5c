// SPDX-License-Identifier: GPL-2.0-only
/* Sum PMUs, the portable events on them, and counters that users share. */
#include <err.h>
#include <math.h>

#include "kselftest_harness.h"
#include "traffic.h"

#define EXPECTED_TRAFFIC "/root/expected/traffic"

#define SUM	"uncore_sum_imc"
#define IMC	"uncore_imc_1"
#define RAW	"%s/config=%#x/"

static struct lab_sent sent;

FIXTURE(sum) {
	char cache[32];
};

FIXTURE_SETUP(sum)
{
	NEED(cache_type() && pmu_type(IMC) >= 0, "needs uncore_pmu, a CBox or CHA, and " IMC);
	sprintf(self->cache, "uncore_sum_%s", cache_type());
}

FIXTURE_TEARDOWN(sum) {}

TEST_F(sum, any_cpu_gives_the_total_of_its_die)
{
	struct lab_packet packet = { .config = PLAIN_EVENT, .count = 5000 };
	int cpus[PMU_MAX_CPUS], fds[PMU_MAX_CPUS], dies = pmu_cpus(self->cache, cpus);
	int nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);

	NEED_MODEL();
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		fds[cpu] = event_open(cpu, NO_GROUP, RAW, self->cache, PLAIN_EVENT);
	lab_inject(cache_type(), LAB_ALL_DIES, &packet, &sent);
	for (int reader = 0; reader < nr_cpus; reader++) {
		ASSERT_EQ(0, move_to_cpu(reader));
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			EXPECT_EQ((int64_t)sent.die[cpu * dies / nr_cpus], event_count(fds[cpu]));
	}
}

TEST_F(sum, nth_box_picks_one)
{
	NEED_MODEL();
	for_each_type(first) {
		struct lab_packet packet = {
			.config = first->free_running ? 0x10ff : PLAIN_EVENT, .count = 5000,
		};
		const struct lab_box *boxes, *last = first;
		const char *event = "uncore_sum_%s/config=%#x,nth_box=%d/";
		const char *type = first->type;
		int fd;

		for (int n = 0; n < lab_boxes(&boxes); n++)
			if (!boxes[n].die && !strcmp(boxes[n].type, type))
				last = &boxes[n];
		fd = OPEN(NO_GROUP, event, type, (int)packet.config, last->index + 1);
		lab_inject(type, 0, &packet, &sent);
		EXPECT_EQ((int64_t)sent.box[last - boxes], event_count(fd))
			TH_LOG("%s", last->name);
		EXPECT_GT(0, event_open(0, NO_GROUP, event, type, (int)packet.config,
					last->index + 2));
		close(fd);
	}
}

TEST_F(sum, filters_and_constraints_hold_on_every_box)
{
	int64_t mine, occupancy;
	int thread, counter0;

	NEED_MODEL();
	thread = OPEN(NO_GROUP, "%s/config=%#x,tid_en,filter_tid=3/", self->cache, PLAIN_EVENT);
	mine = burst(cache_type(), PLAIN_EVENT, 3, 0);
	counter0 = OPEN(NO_GROUP, RAW, self->cache, 0x0111);
	mine += burst(cache_type(), PLAIN_EVENT, 3, 0);
	burst(cache_type(), PLAIN_EVENT, 2, 0);
	occupancy = burst(cache_type(), 0x0111, 0, 0);
	EXPECT_EQ(mine, event_count(thread));
	EXPECT_EQ(occupancy, event_count(counter0));
}

TEST_F(sum, a_group_is_read_at_once)
{
	struct perf_event_attr attr;
	int64_t values[1 + 4], expected[4];
	int leader;

	NEED_MODEL();
	ASSERT_EQ(0, event_encode(&attr, RAW, self->cache, PLAIN_EVENT));
	attr.read_format = PERF_FORMAT_GROUP;
	leader = event_open_attr(&attr, 0, NO_GROUP);
	for (int i = 1; i < 4; i++)
		OPEN(leader, RAW, self->cache, PLAIN_EVENT + i);
	for (int i = 0; i < 4; i++)
		expected[i] = burst(cache_type(), PLAIN_EVENT + i, 0, 0);
	ASSERT_EQ(sizeof(values), read(leader, values, sizeof(values)));
	EXPECT_EQ(0, memcmp(expected, values + 1, sizeof(expected)));
}

TEST_F(sum, a_group_must_fit_each_box)
{
	const char *one = SUM "/config=%#x,nth_box=%d/";
	int leader = OPEN(NO_GROUP, one, PLAIN_EVENT, 2);

	for (int i = 1; i < 4; i++)
		OPEN(leader, RAW, SUM, PLAIN_EVENT + i);
	EXPECT_EQ(-EINVAL, event_open(0, leader, RAW, SUM, PLAIN_EVENT + 4));
	EXPECT_EQ(-EINVAL, event_open(0, leader, one, PLAIN_EVENT + 4, 2));
	EXPECT_TRUE(always_ran(OPEN(leader, one, PLAIN_EVENT + 4, 1)));
}

TEST_F(sum, multiplexing_reports_true_times)
{
	struct contender events[6];

	for (int i = 0; i < 6; i++)
		events[i] = (struct contender){ OPEN(NO_GROUP, RAW, SUM, PLAIN_EVENT + i),
						PLAIN_EVENT + i };
	multiplex("imc", events, 6);
	for (int i = 0; i < 6; i++) {
		EXPECT_TRUE(events[i].share > 0.62 && events[i].share < 0.72);
		EXPECT_TRUE(events[i].error < 0.01);
	}
}

/* Four pinned events of @holder leave no counter for one of @waiter, until one of them goes. */
static void expect_to_wait(struct __test_metadata *_metadata, const char *holder,
			   const char *waiter, const char *target)
{
	const int config = PLAIN_EVENT + 4;
	struct reading reading;
	int64_t expected;
	int held, fd;

	for (int i = 0; i < 4; i++) {
		struct perf_event_attr attr;

		ASSERT_EQ(0, event_encode(&attr, RAW, holder, PLAIN_EVENT + i));
		attr.pinned = 1;
		held = event_open_attr(&attr, 0, NO_GROUP);
	}
	fd = OPEN(NO_GROUP, RAW, waiter, config);
	usleep(20000);
	if (lab_present())
		burst(target, config, 0, 0);
	ASSERT_EQ(0, event_read(fd, &reading));
	EXPECT_EQ(0, reading.running);
	EXPECT_EQ(0, reading.count);
	EXPECT_TRUE(always_ran(held));
	EXPECT_EQ(NULL, strstr(pmu_text("uncore_imc_0/holders"), "config=0x4074"));

	close(held);
	usleep(20000);
	expected = lab_present() ? burst(target, config, 0, 0) : 0;
	ASSERT_EQ(0, event_read(fd, &reading));
	EXPECT_LT(0, reading.running);
	EXPECT_TRUE(!expected || expected == reading.count);
}

TEST_F(sum, runs_on_all_boxes_or_none)
{
	expect_to_wait(_metadata, IMC, SUM, "imc");
}

TEST_F(sum, a_box_event_waits_for_pinned_sums)
{
	expect_to_wait(_metadata, SUM, IMC, IMC);
}

#define USERS 11

/* Every other user counts one box, and they come and go at different times. */
TEST_F(sum, identical_events_share_a_counter_but_not_a_count)
{
	int64_t expected[USERS][4] = {};
	int fds[USERS][4];

	for (int step = 0; step < 2 * USERS; step++) {
		int user = step % USERS;

		for (int i = 0; i < 4 && step < USERS; i++)
			fds[user][i] = OPEN(NO_GROUP, RAW, user % 2 ? IMC : SUM, PLAIN_EVENT + i);
		for (int i = 0; i < 4 && step >= USERS; i++) {
			EXPECT_TRUE(always_ran(fds[user][i]));
			EXPECT_TRUE(!lab_present() ||
				    expected[user][i] == event_count(fds[user][i]));
			close(fds[user][i]);
		}
		for (int i = 0; i < 4 && lab_present(); i++) {
			int64_t own = burst(IMC, PLAIN_EVENT + i, 0, 0);
			int64_t other = burst("uncore_imc_0", PLAIN_EVENT + i, 0, 0);

			for (user = 0; user <= step && user < USERS; user++)
				expected[user][i] += user % 2 ? own : own + other;
		}
		usleep(5000);
	}
}

FIXTURE(names) {};

FIXTURE_SETUP(names)
{
	NEED(*platform(), "needs uncore_pmu");
}

FIXTURE_TEARDOWN(names) {}

static int by_event_name(const void *a, const void *b)
{
	return strcmp(basename(*(char **)a), basename(*(char **)b));
}

static bool on_sum_pmu(const char *path)
{
	return !strncmp(path, "uncore_sum", strlen("uncore_sum"));
}

/* perf adds up all PMUs that have a name. */
TEST_F(names, of_sums_are_on_no_other_pmu)
{
	glob_t found;
	size_t count = pmu_glob(&found, "*/events/*");
	char **paths = found.gl_pathv;

	ASSERT_LT(10, count);
	qsort(paths, count, sizeof(*paths), by_event_name);
	for (size_t i = 1; i < count; i++) {
		if (!on_sum_pmu(paths[i - 1]) && !on_sum_pmu(paths[i]))
			continue;
		/* Like the in-tree alias that it sums, this is on two types of some parts. */
		if (on_sum_pmu(paths[i - 1]) && on_sum_pmu(paths[i]) &&
		    among(basename(paths[i]), "clockticks.sum clockticks.sum.per-pkg"))
			continue;
		EXPECT_NE(0, by_event_name(&paths[i - 1], &paths[i]))
			TH_LOG("%s and %s", paths[i - 1], paths[i]);
	}
}

/* Sends the traffic that selftests/expected/ lists, and returns what @name should make of it. */
static double send_all_kinds(const char *name, const char **unit)
{
	FILE *file = fopen(EXPECTED_TRAFFIC, "r");
	char line[256], names[128], type[24], size[16];
	double total = 0;

	while (file && fgets(line, sizeof(line), file)) {
		uint64_t config, attr0 = 0, ignored;
		double bytes = 0, divisor = 1;
		int64_t count;

		if (sscanf(line, "%127s %23s %lx %15s %lx", names, type, &config, size, &attr0) < 4 ||
		    sscanf(size, "%lf/%lf", &bytes, &divisor) < 1)
			errx(1, "cannot read the traffic %s", line);
		if (lab_peek(type, 0, LAB_REG_CTR, &ignored))
			continue;
		count = burst(type, config, attr0, 0);
		for (char *comma; (comma = strchr(names, ','));)
			*comma = ' ';
		if (!among(name, names))
			continue;
		*unit = bytes && !strstr(name, "ddio") ? "MiB" : "";
		total += **unit ? count * (bytes / divisor) / (1 << 20) : count;
	}
	if (file)
		fclose(file);
	return total;
}

TEST_F(names, that_are_portable_have_one_meaning)
{
	static const char * const portable[] = {
		"dram_read", "dram_write", "hbm_read", "hbm_write", "cxl_read", "cxl_write",
		"pmem_read", "pmem_write", "llc_misses", "local_reads", "remote_reads",
		"link_data_out", "pcie_data_in", "pcie_data_out", "ddio_reads", "ddio_read_misses",
		"ddio_writes", "ddio_write_misses",
	};

	NEED_MODEL();
	for (size_t i = 0; i < ARRAY_SIZE(portable); i++) {
		const char *name = portable[i], *unit = "";
		double expected, scale;
		glob_t found;
		int fd;

		fd = event_open(0, NO_GROUP, "%s", name);
		expected = send_all_kinds(name, &unit);
		ASSERT_EQ(expected > 0, pmu_glob(&found, "*/events/%s", name))
			TH_LOG("%s", name);
		if (!expected)
			continue;
		EXPECT_STREQ(unit, pmu_text("%s.unit", found.gl_pathv[0]) ?: "");
		scale = atof(pmu_text("%s.scale", found.gl_pathv[0]) ?: "1");
		EXPECT_TRUE(fabs(event_count(fd) * scale / expected - 1) < 1e-12)
			TH_LOG("%s is %f, not %f", name, event_count(fd) * scale, expected);
		close(fd);
	}
}

TEST_HARNESS_MAIN
