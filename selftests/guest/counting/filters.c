// SPDX-License-Identifier: GPL-2.0-only
/* Filter registers, mostly those of Sandy Bridge-EP, and the event that watches counter 0. */
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "traffic.h"

#define CBOX		"uncore_cbox_1"
#define QPI		"uncore_qpi_1"
#define HA		"uncore_ha"
#define PCU		"uncore_pcu"

/* The CBox's filter register. */
#define NODE(n)		((uint64_t)(n) << 10)
#define STATE(s)	((uint64_t)(s) << 18)
#define OPCODE(o)	((uint64_t)(o) << 23)

#define LOOKUP		0x0334
#define INSERT		0x0135
#define OCCUPANCY	0x0836
#define READS		CBOX "/unc_c_tor_inserts.opcode,filter_opc=0x182/"
#define RFOS		CBOX "/unc_c_tor_inserts.opcode,filter_opc=0x180/"
#define TOR_OCCUPANCY	CBOX "/event=0x36,umask=0x8/"
#define IRQ_OCCUPANCY	CBOX "/event=0x11,umask=0x1/"
#define WATCHER		CBOX "/event=0x1f/"

FIXTURE(snbep) {};

FIXTURE_SETUP(snbep)
{
	NEED(among(platform(), "snbep"), "needs Sandy Bridge-EP");
}

FIXTURE_TEARDOWN(snbep) {}

TEST_F(snbep, fields_share_a_register)
{
	int64_t lookups, reads, mine;
	int state, opcode, thread;

	NEED_MODEL();
	state = OPEN(NO_GROUP, CBOX "/unc_c_llc_lookup.data_read,filter_state=0x2/");
	opcode = OPEN(NO_GROUP, READS);
	thread = OPEN(NO_GROUP, CBOX "/config=%#x,tid_en,filter_tid=3/", PLAIN_EVENT);
	lookups = burst(CBOX, LOOKUP, STATE(0x2), 0);
	reads = burst(CBOX, INSERT, OPCODE(0x182), 0);
	mine = burst(CBOX, PLAIN_EVENT, 3, 0);
	burst(CBOX, LOOKUP, STATE(0x4), 0);
	burst(CBOX, INSERT, OPCODE(0x180), 0);
	burst(CBOX, PLAIN_EVENT, 2, 0);
	EXPECT_EQ(reads, event_count(opcode));
	EXPECT_TRUE(always_ran(opcode));

	/* One field changes hands, and the others stay. */
	close(opcode);
	opcode = OPEN(NO_GROUP, RFOS);
	lookups += burst(CBOX, LOOKUP, STATE(0x2), 0);
	mine += burst(CBOX, PLAIN_EVENT, 3, 0);
	burst(CBOX, INSERT, OPCODE(0x182), 0);
	reads = burst(CBOX, INSERT, OPCODE(0x180), 0);
	EXPECT_EQ(reads, event_count(opcode));
	EXPECT_EQ(lookups, event_count(state));
	EXPECT_EQ(mine, event_count(thread));
	EXPECT_TRUE(always_ran(state) && always_ran(thread));
}

TEST_F(snbep, equal_values_count_together)
{
	int all = OPEN(NO_GROUP, READS);
	int misses = OPEN(NO_GROUP, CBOX "/unc_c_tor_inserts.miss_opcode,filter_opc=0x182/");
	int64_t hit, missed;

	usleep(20000);
	EXPECT_TRUE(always_ran(all) && always_ran(misses));
	if (!lab_present())
		return;
	hit = burst(CBOX, INSERT, OPCODE(0x182), 0);
	EXPECT_EQ(hit, event_count(all));
	missed = burst(CBOX, 0x0335, OPCODE(0x182), 0);
	EXPECT_EQ(hit + missed, event_count(misses));
}

static void expect_multiplexing(struct __test_metadata *_metadata, const char *pmu,
				const char *target)
{
	const char *event = "%s/event=0x35,umask=0x1,filter_opc=%#x/";
	struct contender events[] = {
		{ OPEN(NO_GROUP, event, pmu, 0x182), INSERT, OPCODE(0x182) },
		{ OPEN(NO_GROUP, event, pmu, 0x180), INSERT, OPCODE(0x180) },
	};

	multiplex(target, events, 2);
	EXPECT_TRUE(events[0].share > 0.45 && events[1].share > 0.45);
	EXPECT_TRUE(events[0].share + events[1].share < 1.01);
	EXPECT_TRUE(events[0].error < 0.01 && events[1].error < 0.01);
}

TEST_F(snbep, different_values_are_multiplexed)
{
	expect_multiplexing(_metadata, CBOX, CBOX);
}

TEST_F(snbep, different_values_are_multiplexed_in_sums)
{
	expect_multiplexing(_metadata, "uncore_sum_cbox", "cbox");
}

TEST_F(snbep, different_values_are_refused_in_a_group)
{
	static const struct {
		const char *pmu, *event, *term;
	} cases[] = {
		{ CBOX, "event=0x35,umask=0x1", "filter_opc" },
		{ CBOX, "event=0x34,umask=0x3", "filter_state" },
		{ CBOX, "event=0x37,umask=0x40", "filter_nid" },
		{ CBOX, "event=0x0,tid_en", "filter_tid" },
		{ "uncore_sum_cbox", "event=0x35,umask=0x1", "filter_opc" },
		{ PCU, "event=0xc", "filter_band1" },
		{ QPI, "event=0x138", "match0" },
		{ QPI, "event=0x138", "mask0" },
		{ HA, "event=0x20,umask=0x2", "filter_opc" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *pmu = cases[i].pmu, *event = cases[i].event, *term = cases[i].term;
		int leader = OPEN(NO_GROUP, "%s/%s,%s=1/", pmu, event, term);

		EXPECT_EQ(-EINVAL, event_open(0, leader, "%s/%s,edge,%s=2/", pmu, event, term))
			TH_LOG("%s of %s", term, pmu);
		EXPECT_TRUE(refused_for(pmu, term));
		close(OPEN(leader, "%s/%s,edge,%s=1/", pmu, event, term));
		close(leader);
	}
}

TEST_F(snbep, an_unused_field_is_no_obstacle)
{
	int leader = OPEN(NO_GROUP, READS);

	EXPECT_TRUE(always_ran(OPEN(leader, CBOX "/unc_c_clockticks,filter_opc=0x180/")));
}

TEST_F(snbep, lookups_default_to_all_states)
{
	int64_t sent = 0;
	int named, raw;

	NEED_MODEL();
	named = OPEN(NO_GROUP, CBOX "/unc_c_llc_lookup.data_read/");
	raw = OPEN(named, CBOX "/event=0x34,umask=0x7/");
	for (int state = 0; state < 5; state++)
		sent += burst(CBOX, LOOKUP, STATE(1 << state), 0);
	EXPECT_EQ(sent, event_count(named));
	EXPECT_EQ(sent, event_count(raw));
}

TEST_F(snbep, only_the_user_knows_an_opcode_node_or_address)
{
	EXPECT_EQ(-EINVAL, event_open(0, NO_GROUP, CBOX "/unc_c_tor_inserts.opcode/"));
	EXPECT_TRUE(refused_for(CBOX, "filter_opc"));
	EXPECT_EQ(-EINVAL, event_open(0, NO_GROUP, CBOX "/event=0x37,umask=0x40/"));
	EXPECT_TRUE(refused_for(CBOX, "filter_nid"));
	EXPECT_EQ(-EINVAL, event_open(0, NO_GROUP, "unc_c_tor_occupancy.miss_opcode.sum"));
	EXPECT_TRUE(refused_for("uncore_sum_cbox", "filter_opc"));
	EXPECT_EQ(-EINVAL, event_open(0, NO_GROUP, HA "/unc_h_addr_opc_match.filt/"));
	EXPECT_TRUE(refused_for(HA, "filter_addr"));
}

TEST_F(snbep, combined_umasks_keep_their_filters)
{
	int64_t sent;
	int fd;

	NEED_MODEL();
	fd = OPEN(NO_GROUP, CBOX "/event=0x35,umask=0x45,filter_nid=0x2,filter_opc=0x182/");
	sent = burst(CBOX, INSERT, NODE(0x2) | OPCODE(0x182), 0);
	burst(CBOX, INSERT, NODE(0x1) | OPCODE(0x182), 0);
	burst(CBOX, INSERT, NODE(0x2) | OPCODE(0x180), 0);
	EXPECT_EQ(sent, event_count(fd));
}

TEST_F(snbep, qpi_matches_packets_under_a_mask)
{
	static const struct {
		const char *suffix;
		int low, bits;
	} fields[] = {
		{ "0", 0, 32 }, { "1", 32, 32 }, { "_rds", 48, 4 }, { "_rnid30", 32, 4 },
		{ "_rnid4", 31, 1 }, { "_dnid", 13, 5 }, { "_mc", 9, 4 }, { "_opc", 5, 4 },
		{ "_vnw", 3, 2 },
	};

	NEED_MODEL();
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		uint64_t mask = (1ull << fields[i].bits) - 1, match = 1ull << fields[i].low;
		int fd = OPEN(NO_GROUP, QPI "/event=0x138,match%s=1,mask%s=%#lx/",
			      fields[i].suffix, fields[i].suffix, mask);
		int64_t sent = burst(QPI, 0x200038, match, 0);

		mask <<= fields[i].low;
		sent += burst(QPI, 0x200038, match | ~mask, 0);
		burst(QPI, 0x200038, match ^ mask, 0);
		burst("uncore_qpi_0", 0x200038, match, 0);
		EXPECT_EQ(sent, event_count(fd))
			TH_LOG("match%s", fields[i].suffix);
		close(fd);
	}
}

TEST_F(snbep, home_agent_matches_address_and_opcode)
{
	const uint64_t address = 0x2345678940;
	int64_t both, other_opcode;
	int line, exact;

	NEED_MODEL();
	line = OPEN(NO_GROUP, HA "/event=0x20,umask=0x1,filter_addr=%#lx/", address);
	exact = OPEN(line, HA "/unc_h_addr_opc_match.filt,filter_addr=%#lx,filter_opc=5/", address);
	both = burst(HA, 0x0120, address, 5);
	other_opcode = burst(HA, 0x0120, address, 4);
	burst(HA, 0x0120, address + 64, 5);
	burst(HA, 0x0120, address + (1ull << 32), 5);
	EXPECT_EQ(both, event_count(exact));
	EXPECT_EQ(both + other_opcode, event_count(line));
}

TEST_F(snbep, four_bands_count_at_once)
{
	int fds[4];

	NEED_MODEL();
	for (int band = 0; band < 4; band++)
		fds[band] = OPEN(NO_GROUP, PCU "/unc_p_freq_band%d_cycles,filter_band%d=%d/", band,
				 band, 12 + 6 * band);
	for (int band = 0; band < 4; band++) {
		uint64_t least = 12 + 6 * band;
		int64_t sent = burst(PCU, 0xb + band, least << 8 * band, 0);

		burst(PCU, 0xb + band, (least - 1) << 8 * band, 0);
		EXPECT_EQ(sent, event_count(fds[band]));
		EXPECT_TRUE(always_ran(fds[band]));
	}
}

static uint64_t time_running(int fd)
{
	struct reading reading;

	return event_read(fd, &reading) ? UINT64_MAX : reading.running;
}

TEST_F(snbep, a_lone_watcher_counts_while_its_process_has_an_event_on_counter_0)
{
	int watcher = OPEN(NO_GROUP, WATCHER), partner, ready[2];
	uint64_t ran;
	int64_t sent;

	ASSERT_EQ(0, pipe(ready));
	if (!fork()) {
		OPEN(NO_GROUP, CBOX "/config=%d/", OCCUPANCY);
		close(ready[1]);
		_exit(usleep(20000));
	}
	close(ready[1]);
	ASSERT_EQ(0, read(ready[0], &ran, 1));
	wait(NULL);
	EXPECT_EQ(0, time_running(watcher));

	partner = OPEN(NO_GROUP, CBOX "/config=%d/", OCCUPANCY);
	sent = lab_present() ? burst(CBOX, OCCUPANCY, 0, 0) : 0;
	EXPECT_TRUE(!sent || sent == event_count(watcher));
	EXPECT_TRUE(always_ran(OPEN(NO_GROUP, WATCHER)));

	event_disable(partner);
	ran = time_running(watcher);
	usleep(20000);
	EXPECT_LT(0, ran);
	EXPECT_GT(ran + 10000, time_running(watcher));
}

TEST_F(snbep, watchers_see_only_their_own_events)
{
	int tor = OPEN(NO_GROUP, TOR_OCCUPANCY);
	int ingress = OPEN(NO_GROUP, IRQ_OCCUPANCY);
	struct contender events[] = {
		{ OPEN(tor, WATCHER), OCCUPANCY },
		{ OPEN(ingress, WATCHER), 0x0111 },
	};

	multiplex(CBOX, events, 2);
	EXPECT_TRUE(events[0].share > 0.45 && events[1].share > 0.45);
	EXPECT_TRUE(events[0].error < 0.01 && events[1].error < 0.01);
}

/* perf's core then keeps the watcher running as an event of its own. */
TEST_F(snbep, a_watcher_outlives_its_leader)
{
	int leader, watcher;
	int64_t sent;

	NEED_MODEL();
	leader = OPEN(NO_GROUP, TOR_OCCUPANCY);
	watcher = OPEN(leader, WATCHER);
	sent = burst(CBOX, OCCUPANCY, 0, 0);
	close(leader);
	OPEN(NO_GROUP, IRQ_OCCUPANCY);
	for (int i = 0; i < 10; i++) {
		burst(CBOX, 0x0111, 0, 0);
		usleep(3000);
	}
	EXPECT_EQ(sent, event_count(watcher));
}

/* The value could be a thread, or a request filter. With the defaults, all requests would count. */
TEST(skylake_refuses_an_unclear_value_in_the_lower_half)
{
	const char *event = "uncore_cha_1/event=0x35,umask=0x21,%s/";

	NEED(among(platform(), "skx clx"), "needs Skylake or Cascade Lake");
	EXPECT_EQ(-EINVAL, event_open(0, NO_GROUP, event, "config1=0x3b"));
	EXPECT_TRUE(refused_for("uncore_cha_1", "wrong half"));
	OPEN(NO_GROUP, event, "config1=0x4043200000000");
	OPEN(NO_GROUP, event, "filter_tid=3,tid_en");
}

/* PCM gives its frequency bands to every PCU event, on every CPU. */
TEST(bands_are_dropped_where_the_event_has_none)
{
	NEED(pmu_type("uncore_sum_pcu") >= 0, "needs uncore_pmu and a PCU");
	EXPECT_LE(0, event_open(0, NO_GROUP, "uncore_sum_pcu/event=0x9,config1=0x28140c/"));

	/* On these parts, nothing says where they go. */
	if (among(platform(), "grr cwf"))
		EXPECT_EQ(-EINVAL,
			  event_open(0, NO_GROUP, "uncore_sum_pcu/event=0xb,config1=0x28140c/"));
}

TEST_HARNESS_MAIN
