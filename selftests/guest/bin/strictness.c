// SPDX-License-Identifier: GPL-2.0-only
/* The model refuses what it should. Runs on the hsx machine, with no driver loaded. */
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lab.h"

#define ENABLE		(1ull << 22)
#define RESET		(1ull << 17)
#define CBOX		"uncore_cbox_0"
#define CBOX_BOX	0xe00
#define CBOX_CTL	0xe01
#define CBOX_CTR	0xe08
#define SBOX_BOX	0x720
#define IMC		"uncore_imc_0"
#define IMC_CONFIG	"/sys/bus/pci/devices/0000:7f:14.0/config"
#define IMC_CTL		0xd8
#define IMC_CTR		0xa0
#define PLAIN		0x0170

static uint64_t peek(const char *box, int reg)
{
	uint64_t value = UINT64_MAX;

	lab_peek(box, 0, reg, &value);
	return value;
}

/* Whether that counter moves by exactly the packet. */
static bool moves(const char *box, int counter, struct lab_packet packet)
{
	uint64_t before = peek(box, LAB_REG_CTR + counter);

	packet.count = 1000;
	packet.flags |= LAB_EVEN;
	lab_inject(box, 0, &packet, NULL);
	return peek(box, LAB_REG_CTR + counter) - before == packet.count;
}

#define MOVES(box, counter, ...) moves(box, counter, (struct lab_packet){ __VA_ARGS__ })

static void program(const char *box, int counter, uint64_t control)
{
	lab_poke(box, 0, LAB_REG_CTL + counter, control);
}

static bool wrmsr(int fd, uint32_t msr, uint64_t value)
{
	return pwrite(fd, &value, sizeof(value), msr) == sizeof(value);
}

static uint32_t read_dword(int fd, int offset)
{
	uint32_t value;

	return pread(fd, &value, sizeof(value), offset) == sizeof(value) ? value : 0xbad;
}

static struct lab_tally tally(void)
{
	struct lab_tally now;

	lab_tally(&now);
	return now;
}

FIXTURE(model) {
	int msr, far_msr, imc;
};

FIXTURE_SETUP(model)
{
	int module = open("/lab/modules/msr.ko", O_RDONLY);

	self->msr = self->far_msr = self->imc = -1;
	if (lab_peek("sbox", 0, LAB_REG_BOX, &(uint64_t){ 0 }))
		SKIP(return, "needs the lab's hsx machine");
	syscall(SYS_finit_module, module, "allow_writes=on", 0);
	close(module);
	self->msr = open("/dev/cpu/0/msr", O_RDWR);
	self->far_msr = open("/dev/cpu/2/msr", O_RDWR);
	self->imc = open(IMC_CONFIG, O_RDWR);
	ASSERT_TRUE(self->msr >= 0 && self->far_msr >= 0 && self->imc >= 0);

	lab_say("restore");
	lab_say("erratum double-write on");
	lab_freeze("global", LAB_ALL_DIES, false);
	lab_poke("all", LAB_ALL_DIES, LAB_REG_BOX, 3);
	for (int i = 0; i < LAB_MAX_FILTERS; i++)
		lab_poke("all", LAB_ALL_DIES, LAB_REG_FILTER + i, 0);
	lab_tally_reset();
}

FIXTURE_TEARDOWN(model)
{
	close(self->msr);
	close(self->far_msr);
	close(self->imc);
}

TEST_F(model, selection)
{
	program(IMC, 0, 0x0304);
	EXPECT_FALSE(MOVES(IMC, 0, 0x0304));
	program(IMC, 0, 0x0304 | ENABLE);
	EXPECT_TRUE(MOVES(IMC, 0, 0x0304, .flags = LAB_EXACT));
	EXPECT_TRUE(MOVES(IMC, 0, 0x0104));
	EXPECT_FALSE(MOVES(IMC, 0, 0x0104, .flags = LAB_EXACT));
	EXPECT_FALSE(MOVES(IMC, 0, 0x0704));
	EXPECT_FALSE(MOVES(IMC, 0, 0x0305));
	program("uncore_qpi_0", 0, 0x200102 | ENABLE);
	EXPECT_TRUE(MOVES("uncore_qpi_0", 0, 0x200102));
	EXPECT_FALSE(MOVES("uncore_qpi_0", 0, 0x0102));
}

TEST_F(model, allowed_counters_and_counter0_occupancy)
{
	program(CBOX, 1, 0x0836 | ENABLE);
	program(CBOX, 2, 0x1f | ENABLE);
	EXPECT_FALSE(MOVES(CBOX, 1, 0x0836));
	EXPECT_FALSE(MOVES(CBOX, 2, 0x0836));
	program(CBOX, 0, 0x0836 | ENABLE);
	EXPECT_TRUE(MOVES(CBOX, 0, 0x0836));
	EXPECT_TRUE(MOVES(CBOX, 2, 0x0836));
}

TEST_F(model, filters)
{
	program(CBOX, 0, 0x0334 | ENABLE);
	EXPECT_FALSE(MOVES(CBOX, 0, 0x0334));
	lab_poke(CBOX, 0, LAB_REG_FILTER, 3 << 17);
	EXPECT_TRUE(MOVES(CBOX, 0, 0x0334));
	EXPECT_TRUE(MOVES(CBOX, 0, 0x0334, { 1 << 17 }));
	EXPECT_FALSE(MOVES(CBOX, 0, 0x0334, { 1 << 17 }, .flags = LAB_EXACT));
	EXPECT_FALSE(MOVES(CBOX, 0, 0x0334, { 4 << 17 }));

	program(CBOX, 1, 0x0135 | ENABLE);
	lab_poke(CBOX, 0, LAB_REG_FILTER + 1, 0x182 << 20);
	EXPECT_TRUE(MOVES(CBOX, 1, 0x0135, { 0x182ull << 52 }));
	EXPECT_FALSE(MOVES(CBOX, 1, 0x0135, { 0x180ull << 52 }));

	program("uncore_qpi_0", 0, 0x200038 | ENABLE);
	lab_poke("qpi", 0, LAB_REG_FILTER, 0x1c00);
	lab_poke("qpi", 0, LAB_REG_FILTER + 2, 0x1f00);
	EXPECT_TRUE(MOVES("uncore_qpi_0", 0, 0x200038, { 0x1c55 }));
	EXPECT_FALSE(MOVES("uncore_qpi_0", 0, 0x200038, { 0x1d00 }));

	program("pcu", 0, 0x0c | ENABLE);
	lab_poke("pcu", 0, LAB_REG_FILTER, 20 << 8);
	EXPECT_TRUE(MOVES("pcu", 0, 0x0c, { 21 << 8 }));
	EXPECT_FALSE(MOVES("pcu", 0, 0x0c, { 19 << 8 }));
}

TEST_F(model, freezing)
{
	program(CBOX, 0, PLAIN | ENABLE);
	ASSERT_TRUE(wrmsr(self->msr, CBOX_BOX, 0x100));
	EXPECT_TRUE(MOVES(CBOX, 0, PLAIN));
	lab_freeze(CBOX, 0, true);
	EXPECT_FALSE(MOVES(CBOX, 0, PLAIN));
	lab_freeze(CBOX, 0, false);
	lab_freeze("global", 1, true);
	EXPECT_TRUE(MOVES(CBOX, 0, PLAIN));
	lab_freeze("global", 0, true);
	EXPECT_FALSE(MOVES(CBOX, 0, PLAIN));
}

TEST_F(model, resets_and_wrapping)
{
	program("sbox", 0, PLAIN | ENABLE);
	lab_preset("sbox", 0, 400);
	EXPECT_EQ((1ull << 44) - 400, peek("sbox", LAB_REG_CTR));
	MOVES("sbox", 0, PLAIN);
	EXPECT_EQ(600, peek("sbox", LAB_REG_CTR));

	ASSERT_TRUE(wrmsr(self->msr, CBOX_CTR, 77));
	ASSERT_TRUE(wrmsr(self->msr, CBOX_CTL, PLAIN | RESET));
	EXPECT_EQ(0, peek(CBOX, LAB_REG_CTR));
	EXPECT_EQ(PLAIN, peek(CBOX, LAB_REG_CTL));
	ASSERT_TRUE(wrmsr(self->msr, CBOX_BOX, 3));
	EXPECT_EQ(0, peek(CBOX, LAB_REG_CTL) | peek(CBOX, LAB_REG_BOX));
}

TEST_F(model, errata)
{
	wrmsr(self->msr, CBOX_CTL, PLAIN | ENABLE);
	EXPECT_FALSE(MOVES(CBOX, 0, PLAIN));
	wrmsr(self->msr, CBOX_CTL, PLAIN | ENABLE);
	EXPECT_TRUE(MOVES(CBOX, 0, PLAIN));
	lab_say("erratum double-write off");
	wrmsr(self->msr, CBOX_CTL, (PLAIN + 1) | ENABLE);
	EXPECT_TRUE(MOVES(CBOX, 0, PLAIN + 1));

	EXPECT_TRUE(wrmsr(self->msr, SBOX_BOX, 0));
	EXPECT_FALSE(wrmsr(self->msr, SBOX_BOX, 3));
	EXPECT_TRUE(wrmsr(self->msr, SBOX_BOX, 1) && wrmsr(self->msr, SBOX_BOX, 3));
}

TEST_F(model, reserved_bits_and_addresses)
{
	uint32_t reserved = 1 << 16;

	EXPECT_FALSE(wrmsr(self->msr, CBOX_CTL, reserved));
	EXPECT_TRUE(wrmsr(self->msr, CBOX_CTL + 17 * 0x10, 0));
	EXPECT_FALSE(wrmsr(self->msr, CBOX_CTL + 18 * 0x10, 0));
	EXPECT_EQ(4, pwrite(self->imc, &reserved, 4, IMC_CTL));
	EXPECT_EQ(4, pwrite(self->imc, &reserved, 4, 0x98));
	EXPECT_EQ(0, peek(IMC, LAB_REG_CTL));
	EXPECT_EQ(4, tally().violations);
	EXPECT_EQ(2, tally().faults);
}

TEST_F(model, split_reads_tear)
{
	struct lab_packet carry = { PLAIN, .count = 0x20, .after_reads = 1 };

	program(IMC, 0, PLAIN | ENABLE);
	lab_poke(IMC, 0, LAB_REG_CTR, 0xfffffff0);
	lab_inject(IMC, 0, &carry, NULL);
	EXPECT_EQ(0xfffffff0, read_dword(self->imc, IMC_CTR));
	EXPECT_EQ(1, read_dword(self->imc, IMC_CTR + 4));
	EXPECT_EQ(0x100000010, peek(IMC, LAB_REG_CTR));
}

TEST_F(model, flows_follow_the_clock)
{
	struct lab_packet packet = { PLAIN, .count = 3000000000 };
	static struct lab_sent sent;
	int flow;

	program(IMC, 0, PLAIN | ENABLE);
	flow = lab_flow("imc", LAB_ALL_DIES, &packet);
	sleep(10);
	ASSERT_EQ(0, lab_flow_stop(flow, &sent));
	EXPECT_EQ(30, peek(IMC, LAB_REG_CTR) / 1000000000);
	EXPECT_EQ(8 * 30, sent.die[0] / 1000000000);
	EXPECT_LT(sent.die[0], sent.die[1]);
	EXPECT_EQ(-ENOENT, lab_flow_sent(flow, &sent));
}

TEST_F(model, faults)
{
	lab_poke(IMC, 0, LAB_REG_CTR, 5);
	lab_say("fault " IMC " ones after=1 times=1");
	EXPECT_EQ(5, read_dword(self->imc, IMC_CTR));
	EXPECT_EQ(UINT32_MAX, read_dword(self->imc, IMC_CTR));
	EXPECT_EQ(5, read_dword(self->imc, IMC_CTR));
	lab_say("fault imc hidden");
	EXPECT_EQ(UINT32_MAX, read_dword(self->imc, 0));

	lab_say("fault cbox gp die=1");
	EXPECT_FALSE(wrmsr(self->far_msr, CBOX_CTL, PLAIN));
	lab_say("fault cbox zero die=0");
	EXPECT_TRUE(wrmsr(self->msr, CBOX_CTL, PLAIN));
	EXPECT_EQ(0, peek(CBOX, LAB_REG_CTL));
	EXPECT_EQ(-EINVAL, lab_say("fault cbox gp dei=0"));
	EXPECT_TRUE(wrmsr(self->msr, CBOX_CTL, PLAIN));
}

TEST_F(model, tallies)
{
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	lab_tally_reset();
	wrmsr(self->msr, CBOX_CTL, PLAIN);
	EXPECT_EQ(0, tally().call_ipis);
	wrmsr(self->far_msr, CBOX_CTL, PLAIN + 1);
	read_dword(self->imc, IMC_CTR);

	EXPECT_EQ(PLAIN, peek(CBOX, LAB_REG_CTL));
	EXPECT_EQ(1, tally().reads);
	EXPECT_EQ(1, tally().die_writes[0]);
	EXPECT_EQ(1, tally().die_writes[1]);
	EXPECT_EQ(1, tally().cpu_accesses[2]);
	EXPECT_EQ(1, tally().cpu_call_ipis[2]);
	EXPECT_EQ(1, tally().irq_off_accesses);
	EXPECT_GT(tally().irq_off_instructions, 10);
	EXPECT_LT(tally().irq_off_instructions, tally().instructions);
}

TEST_HARNESS_MAIN
