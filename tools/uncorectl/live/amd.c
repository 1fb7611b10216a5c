// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for the events of AMD EPYC on the kernel's amd_uncore driver, which lists none.
 * The encodings are those of AMD's event files for perf (amdzen2 to amdzen5).
 */
#include "pmu.h"

#define ZEN2	BIT(2)
#define ZEN3	BIT(3)
#define ZEN4	BIT(4)
#define ZEN5	BIT(5)

/* The same cores are in Ryzen, whose fabric differs. */
static const struct {
	int family, first_model, last_model;
	unsigned int generation;
} epycs[] = {
	{ .family = 0x17, .first_model = 0x30, .last_model = 0x3f, .generation = ZEN2 },
	{ .family = 0x19, .first_model = 0x00, .last_model = 0x0f, .generation = ZEN3 },
	{ .family = 0x19, .first_model = 0x10, .last_model = 0x1f, .generation = ZEN4 },
	{ .family = 0x19, .first_model = 0xa0, .last_model = 0xaf, .generation = ZEN4 },
	{ .family = 0x1a, .first_model = 0x00, .last_model = 0x1f, .generation = ZEN5 },
};

#define L3		"amd_l3"
#define UMC		"amd_umc"
#define FABRIC		"amd_df"
#define FABRIC_DRAM	"amd_df_dram"
#define FABRIC_LINK	"amd_df_link"

#define L3_COUNTERS	6
#define UMC_COUNTERS	4

/* The fabric is one PMU, on which each channel and each link has an event code of its own. */
#define CODE_STEP	0x40

static const struct {
	const char *pmu;
	unsigned int generations;
	int first_code, boxes;
} fabric_rows[] = {
	{ FABRIC_DRAM, ZEN2 | ZEN3, .first_code = 0x07, .boxes = 8 },
	{ FABRIC_DRAM, ZEN4 | ZEN5, .first_code = 0x1f, .boxes = 12 },
	{ FABRIC_LINK, ZEN2 | ZEN3, .first_code = 0x7c7, .boxes = 4 },
	{ FABRIC_LINK, ZEN4, .first_code = 0xb5f, .boxes = 8 },
	{ FABRIC_LINK, ZEN5, .first_code = 0xd5f, .boxes = 6 },
};

/* Sampled latencies count nothing unless the slice id is 3. */
#define SAMPLED	"umask=0x3f,enallcores=0x1,enallslices=0x1,sliceid=0x3,threadmask=0x3"

/* An event without a description is a portable one, and means what it does on Intel. */
static const struct amd_event {
	const char *pmu;
	unsigned int generations;
	const char *name, *terms;
	int bytes;		/* for each count, if it counts data */
	const char *description;
} events[] = {
	{ L3, ZEN2 | ZEN3 | ZEN4 | ZEN5, "llc_misses", "event=0x4,umask=0x1" },
	{ L3, ZEN2 | ZEN3 | ZEN4 | ZEN5, "lookups", "event=0x4,umask=0xff",
	  .description = "Requests of the cores to the last-level cache (L3)." },
	{ L3, ZEN2 | ZEN3, "fill_cycles", "event=0x90",
	  .description = "Core cycles that L3 misses wait for their data, in units of 16." },
	{ L3, ZEN2, "fills", "event=0x9a,umask=0x3f",
	  .description = "The L3 misses whose waits fill_cycles adds up." },
	{ L3, ZEN3, "fills", "event=0x9a,umask=0xff",
	  .description = "The L3 misses whose waits fill_cycles adds up." },
	{ L3, ZEN4 | ZEN5, "sampled_fill_time", "event=0xac," SAMPLED,
	  .description = "Time that sampled L3 misses wait for their data, in units of 10 ns." },
	{ L3, ZEN4 | ZEN5, "sampled_fills", "event=0xad," SAMPLED,
	  .description = "The L3 misses whose waits sampled_fill_time adds up." },

	{ UMC, ZEN4 | ZEN5, "dram_read", "event=0xa,rdwrmask=0x1", .bytes = 64 },
	{ UMC, ZEN4 | ZEN5, "dram_write", "event=0xa,rdwrmask=0x2", .bytes = 64 },
	{ UMC, ZEN4 | ZEN5, "memory_clocks", "event=0x0",
	  .description = "Cycles of the memory clock, in each of which a channel has room for 16 bytes." },

	{ FABRIC_DRAM, ZEN2 | ZEN3, "dram_data", "umask=0x38", .bytes = 64,
	  .description = "Data read from and written to DRAM. This part cannot tell them apart." },
	{ FABRIC_DRAM, ZEN4, "local_reads", "umask=0x7fe" },
	{ FABRIC_DRAM, ZEN4, "remote_reads", "umask=0xbfe" },
	{ FABRIC_DRAM, ZEN4 | ZEN5, "local_writes", "umask=0x7ff",
	  .description = "Writes of 64 bytes to this socket's memory from this socket." },
	{ FABRIC_DRAM, ZEN4 | ZEN5, "remote_writes", "umask=0xbff",
	  .description = "Writes of 64 bytes to this socket's memory from the other socket." },
	{ FABRIC_DRAM, ZEN5, "all_reads", "umask=0xffe",
	  .description = "Reads of 64 bytes from this socket's memory, by either socket." },

	{ FABRIC_LINK, ZEN2 | ZEN3, "link_data_out", "umask=0x2", .bytes = 32 },
	{ FABRIC_LINK, ZEN4 | ZEN5, "link_data_out", "umask=0xf3e", .bytes = 64 },
	{ FABRIC_LINK, ZEN5, "link_data_in", "umask=0xf3f", .bytes = 64,
	  .description = "Data received from the other socket on the xGMI links." },
};

static unsigned int generation(void)
{
	struct processor processor = this_processor();

	if (strcmp(processor.vendor, "AuthenticAMD"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(epycs); i++)
		if (processor.family == epycs[i].family &&
		    processor.model >= epycs[i].first_model &&
		    processor.model <= epycs[i].last_model)
			return epycs[i].generation;
	return 0;
}

static struct pmu *amd_pmu(struct pmus *pmus, const char *name, unsigned int zen)
{
	struct pmu *pmu = pmu_called(pmus, name, DRIVER_AMD);
	bool is_l3 = !strcmp(name, L3);

	if (pmu->own_events)
		return pmu;
	pmu->per_die = !is_l3;
	pmu->in_node_of_cpu = is_l3;
	pmu->counters = is_l3 ? L3_COUNTERS : 0;
	pmu->own_events = g_array_new(false, true, sizeof(struct named));
	for (const struct amd_event *event = events; event < events + ARRAY_SIZE(events); event++) {
		struct named *named;

		if (strcmp(event->pmu, name) || !(event->generations & zen))
			continue;
		named = add_to(pmu->own_events, struct named);
		g_strlcpy(named->name, event->name, sizeof(named->name));
		g_strlcpy(named->terms, event->terms, sizeof(named->terms));
		g_strlcpy(named->unit, event->bytes ? "MiB" : "", sizeof(named->unit));
		named->scale = event->bytes ? event->bytes / (double)(1 << 20) : 1;
		named->description = event->description;
	}
	return pmu;
}

static void add_fabric(struct pmus *pmus, unsigned int zen)
{
	/* The fabric and the UMCs number the channels differently, so only one names them. */
	bool has_umcs = any_file_matches(PMU_DIRECTORY "/" UMC "_0");
	g_autofree char *cpus = read_text(PMU_DIRECTORY "/" FABRIC "/cpumask");
	/* With one socket, the links' events would only crowd the few counters. */
	bool has_links = cpus && strpbrk(cpus, ",-");

	for (size_t i = 0; i < ARRAY_SIZE(fabric_rows); i++) {
		bool is_link = !strcmp(fabric_rows[i].pmu, FABRIC_LINK);
		struct pmu *pmu;

		if (!(fabric_rows[i].generations & zen) || (is_link && !has_links))
			continue;
		pmu = amd_pmu(pmus, fabric_rows[i].pmu, zen);
		pmu->level = is_link ? LEVEL_LINK : has_umcs ? LEVEL_SOCKET : LEVEL_CHANNEL;
		for (int box = 0; box < fabric_rows[i].boxes; box++)
			add_box(pmu->boxes, FABRIC, box)->code =
				fabric_rows[i].first_code + box * CODE_STEP;
	}
}

/* The UMCs come in the order of their numbers, and those of a socket have the same CPU. */
static void add_umc(struct pmu *pmu, const char *name, int number)
{
	struct box *box = add_box(pmu->boxes, name, number);
	g_autofree char *cpu = read_text(PMU_DIRECTORY "/%s/cpumask", name);
	g_autofree char *last_cpu = read_text(PMU_DIRECTORY "/" UMC "_%d/cpumask", number - 1);

	pmu->level = LEVEL_CHANNEL;
	pmu->counters = UMC_COUNTERS;
	box->first_of_socket = pmu->boxes->len > 1 && !g_strcmp0(cpu, last_cpu) ?
			       box[-1].first_of_socket : number;
}

bool is_known_epyc(void)
{
	return generation();
}

bool amd_merges_directions(void)
{
	return generation() & (ZEN2 | ZEN3);
}

bool claim_amd(struct pmus *pmus, const char *name)
{
	unsigned int zen = starts_with(name, "amd_") ? generation() : 0;
	int number;

	if (!zen)
		return false;
	if (!strcmp(name, L3)) {
		add_box(amd_pmu(pmus, L3, zen)->boxes, name, 0);
		return true;
	}
	if (sscanf(name, UMC "_%d", &number) == 1) {
		add_umc(amd_pmu(pmus, UMC, zen), name, number);
		return true;
	}
	/* The fabric also stays a plain PMU, for raw encodings. */
	if (!strcmp(name, FABRIC))
		add_fabric(pmus, zen);
	return false;
}
