// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events that the in-tree driver gets wrong. Each is opened with the same config
 * words on both drivers: ours must count it, and the in-tree one must not.
 */
#include <stdlib.h>
#include <string.h>

#include "kselftest.h"
#include "traffic.h"

#define HASWELL		"hsx bdx"
#define SAPPHIRE	"spr emr"
#define GRANITE		"gnr srf grr cwf"
#define NODE_2		(2ull << 32)

struct packet {
	uint64_t config, attr[2];
};

static const struct pitfall {
	const char *machines, *what;
	const char *pmu, *terms;
	struct packet wanted, unwanted;
	int taken;		/* counters that other events got first */
	int first;		/* the first of those, if no plain one will do */
} pitfalls[] = {
	/* Bits of the control register that are lost. */
	{ "snbep ivt", "the PCU's extra select bit", "pcu", "event=0x103", { 0x200003 }, { 0x03 } },
	{ "snbep", "the UBox's extra select bit", "ubox", "event=0x146,umask=1",
	  { 0x200146 }, { 0x0146 } },
	{ "skx clx icx", "UPI's upper umask", "upi_1", "event=0x5,umask=0x10e", { 0x100000e05 } },
	{ "icx", "M2M's upper umask", "m2m_1", "event=0x37,umask=0x704", { 0x700000437 } },
	{ "snr", "M2M's upper umask", "m2m", "event=0x37,umask=0x704", { 0x700000437 } },
	{ SAPPHIRE, "the second UPI link", "upi_1", "event=0x2,umask=0xf", { 0x0f02 } },
	{ SAPPHIRE, "the second M3UPI", "m3upi_1", "event=0x1", { 0x01 } },
	{ SAPPHIRE, "the UBox's name", "ubox", "event=0x42,umask=0x1", { 0x0142 } },

	/* Filters that are not programmed. */
	{ "snbep", "the home agent's match", "ha",
	  "event=0x20,umask=3,filter_addr=0x1240,filter_opc=5",
	  { 0x0320, { 0x1240, 5 } }, { 0x0320 } },
	{ "ivt " HASWELL, "the home agent's match", "ha_1",
	  "event=0x20,umask=3,filter_addr=0x1240,filter_opc=5",
	  { 0x0320, { 0x1240, 5 } }, { 0x0320 } },
	{ HASWELL, "the UBox's filter", "ubox", "event=0x41,umask=1,filter_tid=1,filter_cid=3",
	  { 0x0141, { 7 } }, { 0x0141 } },
	{ HASWELL " skx icx snr", "the PCU's band 1", "pcu", "event=0xc,filter_band1=20",
	  { 0x0c, { 20 << 8 } }, { 0x0c, { 19 << 8 } } },
	{ HASWELL " skx icx snr", "the PCU's band 2", "pcu", "event=0xd,filter_band2=20",
	  { 0x0d, { 20 << 16 } }, { 0x0d, { 19 << 16 } } },
	{ HASWELL, "the node of a lookup", "cbox_1",
	  "event=0x34,umask=0x41,filter_state=1,filter_nid=2",
	  { 0x4134, { NODE_2 } }, { 0x4134, { NODE_2 / 2 } } },
	{ "skx clx", "the link of credit occupancy", "cha_1", "event=0x3b,umask=1,filter_link=2",
	  { 0x013b, { 2 << 9 } }, { 0x013b } },
	{ "snbep", "the filter of combined umasks", "cbox_1", "event=0x35,umask=5,filter_opc=0x182",
	  { 0x0135, { 0x182u << 23 } }, { 0x0135 } },
	{ "ivt hsx", "the third link's match", "qpi_2", "event=0x138,match0=0x1c00,mask0=0x1f80",
	  { 0x200038, { 0x1c00 } }, { 0x200038 } },
	{ "wsm", "the opcode match", "", "event=0x35,umask=1,filter_opc=1,filter_match=4",
	  { 0x0135, { 1ull << 63 | 1ull << 40 } }, { 0x0135 } },
	{ "wsm", "the snooped states", "", "event=0xc,umask=4,filter_state=2",
	  { 0x040c, { 0, 2 } } },

	/* Filters that must not be zero. */
	{ "snbep ivt " HASWELL, "a lookup without states", "cbox_1", "event=0x34,umask=3",
	  { 0x0334 } },
	{ "skx clx", "a lookup without states", "cha_1", "event=0x34,umask=3", { 0x0334 } },
	{ "skx clx", "requests without a filter", "cha_1", "event=0x35,umask=0x21", { 0x2135 } },

	/* Counters that cannot count the event. */
	{ "snbep ivt", "CBox 0x14 on counter 2", "cbox_1", "event=0x14,umask=1",
	  { 0x0114 }, {}, 2 },
	{ "snbep ivt", "R2PCIe 0x25 on counter 1", "r2pcie", "event=0x25,umask=1",
	  { 0x0125 }, {}, 1, 0x0110 },
	{ "ivt", "R2PCIe 0x13 on counter 1", "r2pcie", "event=0x13,umask=8", { 0x0813 }, {}, 1 },
	{ HASWELL, "HA 0x61 on counter 3", "ha_1", "event=0x61,umask=1", { 0x0161 }, {}, 3 },
	{ HASWELL, "R3QPI 0x2a on counter 1", "r3qpi_1", "event=0x2a,umask=1", { 0x012a }, {}, 1 },
	{ "bdx", "R2PCIe 0x32 on counter 2", "r2pcie", "event=0x32,umask=1", { 0x0132 }, {}, 2 },
	{ "skx clx", "CHA 0x3b on counter 1", "cha_1", "event=0x3b,umask=1", { 0x013b }, {}, 1 },
	{ "skx clx", "M3UPI 0x1c on counter 1", "m3upi_1", "event=0x1c,umask=1",
	  { 0x011c }, {}, 1 },
	{ "snr", "TOR occupancy on counter 1", "cha_1", "event=0x36,umask=1", { 0x0136 }, {}, 1 },
	{ "snr", "IIO 0xc5 on counter 0", "iio_1", "event=0xc5,umask=1", { 0x01c5 } },
	{ SAPPHIRE, "M3UPI 0x21 on counter 1", "m3upi_0", "event=0x21,umask=1", { 0x0121 }, {}, 1 },
	{ SAPPHIRE, "IIO 0x40 on counter 1", "iio_1", "event=0x40,umask=1", { 0x0140 }, {}, 1 },
	{ GRANITE, "IIO 0x84 on counter 2", "iio_1", "event=0x84,umask=1", { 0x0184 }, {}, 2 },
	{ GRANITE, "IIO 0xc1 on counter 0", "iio_1", "event=0xc1,umask=1", { 0x01c1 } },
};

static const char *machine;

static bool counts_right(const struct pitfall *pitfall, const char *pmu,
			 struct perf_event_attr attr)
{
	int others[LAB_MAX_CTRS], fd;
	int64_t sent, count;

	for (int i = 0; i < pitfall->taken; i++)
		others[i] = event_open(0, NO_GROUP, "%s/config=%#x/", pmu,
				       (pitfall->first ?: PLAIN_EVENT) + i);
	for (int i = 0; i < LAB_MAX_FILTERS; i++)
		lab_poke(pmu, 0, LAB_REG_FILTER + i, 0);
	attr.type = pmu_type(pmu);
	fd = event_open_attr(&attr, 0, NO_GROUP);
	sent = burst(pmu, pitfall->wanted.config, pitfall->wanted.attr[0], pitfall->wanted.attr[1]);
	if (pitfall->unwanted.config)
		burst(pmu, pitfall->unwanted.config, pitfall->unwanted.attr[0],
		      pitfall->unwanted.attr[1]);
	count = fd < 0 ? fd : event_count(fd);
	close(fd);
	for (int i = 0; i < pitfall->taken; i++)
		close(others[i]);
	return count == sent;
}

/* Steady traffic at the speed of a PCIe 3 x16 slot, with nobody reading for a minute. */
static bool counts_through_wraps(void)
{
	struct lab_packet packet = { .config = 0x20ff, .count = 15750000000 / 4 };
	int fd = event_open(0, NO_GROUP, "uncore_iio_free_running_1/config=0x20ff/");
	int flow = lab_flow("uncore_iio_free_running_1", 0, &packet);
	static struct lab_sent sent;
	bool right;

	sleep(70);
	right = !lab_flow_stop(flow, &sent) && event_count(fd) == (int64_t)sent.total;
	close(fd);
	return right;
}

/* A carry comes between the first two accesses of a read. */
static bool reads_whole(void)
{
	struct lab_packet packet = { PLAIN_EVENT, .count = 0xffffff00, .flags = LAB_EVEN };
	int fd = event_open(0, NO_GROUP, "uncore_imc_1/config=%#x/", PLAIN_EVENT);
	int64_t count;

	lab_inject("uncore_imc_1", 0, &packet, NULL);
	packet.count = 0x200;
	packet.after_reads = 1;
	lab_inject("uncore_imc_1", 0, &packet, NULL);
	count = event_count(fd);
	close(fd);
	return count == 0xffffff00 || count == 0x100000100;
}

static bool survives_lost_select(void)
{
	struct pitfall pitfall = { .wanted = { 0x0137 } };
	struct perf_event_attr attr;
	bool right;

	event_encode(&attr, "uncore_cbox_2/config=0x137/");
	lab_say("erratum double-write on");
	right = counts_right(&pitfall, "uncore_cbox_2", attr);
	lab_say("erratum double-write off");
	return right;
}

static const struct trial {
	const char *machines, *what;
	bool (*right)(void);
} trials[] = {
	{ "skx clx", "wraps of 36 bits", counts_through_wraps },
	{ "snbep hsx skx", "a carry within a PCI read", reads_whole },
	{ HASWELL, "a control that needs two writes", survives_lost_select },
};

static void report(bool ours, const char *what, bool right)
{
	if (ours)
		ksft_test_result(right, "%s: ours is right on %s\n", machine, what);
	else
		ksft_test_result(!right, "%s: in-tree is wrong on %s\n", machine, what);
}

static void run_all(bool ours)
{
	static struct perf_event_attr attrs[ARRAY_SIZE(pitfalls)];
	char pmu[40];

	for (size_t i = 0; i < ARRAY_SIZE(pitfalls); i++) {
		const struct pitfall *pitfall = &pitfalls[i];

		if (!among(machine, pitfall->machines))
			continue;
		sprintf(pmu, "uncore%s%s", *pitfall->pmu ? "_" : "", pitfall->pmu);
		if (ours && event_encode(&attrs[i], "%s/%s/", pmu, pitfall->terms))
			ksft_exit_fail_msg("%s has no %s\n", pmu, pitfall->terms);
		report(ours, pitfall->what, counts_right(pitfall, pmu, attrs[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		if (among(machine, trials[i].machines))
			report(ours, trials[i].what, trials[i].right());
}

int main(void)
{
	ksft_print_header();
	machine = getenv("LAB_MACHINE");
	if (!lab_present() || !machine)
		ksft_exit_skip("needs the lab\n");
	run_all(true);
	load_driver("in-tree");
	run_all(false);
	load_driver("ours");
	ksft_set_plan(ksft_test_num());
	ksft_exit(ksft_test_num() && !ksft_get_fail_cnt());
}
