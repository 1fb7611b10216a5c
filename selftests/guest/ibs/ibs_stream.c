// SPDX-License-Identifier: GPL-2.0-only
/*
 * ibs_stream PERIOD CPU...
 *
 * Plays every kind of sample through the lab's IBS, and prints what ibs_nb must
 * then have counted, as CPU,COUNT,EVENT. Events that the family cannot tell are
 * not printed. The rules here are written apart from the module's tables.
 */
#include <cpuid.h>
#include <err.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lab.h"

#define LOAD		(1 << 0)
#define STORE		(1 << 1)
#define DC_MISS		(1 << 7)
#define UNCACHED	(1 << 14)
#define NO_MAB		(1 << 16)
#define L2_MISS		(1 << 20)
#define PREFETCH	(1 << 21)
#define MISSED_LOAD	(LOAD | DC_MISS | L2_MISS)

static const unsigned int ops[] = {
	MISSED_LOAD, MISSED_LOAD | PREFETCH, MISSED_LOAD | NO_MAB, MISSED_LOAD | UNCACHED,
	LOAD | DC_MISS, LOAD | L2_MISS, STORE | DC_MISS | L2_MISS, 0,
};

struct sample {
	unsigned int op, code, remote, owned, latency, repeats;
};

static struct total {
	char name[24];
	unsigned long long count;
} totals[32];
static size_t nr_totals;

static unsigned int family, model, zen;
static unsigned long long period;

static void identify(void)
{
	unsigned int id, b, c, d;

	__cpuid(1, id, b, c, d);
	family = 0xf + (id >> 20 & 0xff);
	model = (id >> 12 & 0xf0) | (id >> 4 & 0xf);
	if (family == 0x17)
		zen = 2;
	else if (family == 0x19 && (model < 0x10 || (model >= 0x20 && model < 0x60)))
		zen = 3;
	else if (family >= 0x19)
		zen = 4;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void add(const char *prefix, const char *suffix, unsigned long long count)
{
	struct total key = {}, *total;

	snprintf(key.name, sizeof(key.name), "%s%s", prefix, suffix);
	total = lsearch(&key, totals, &nr_totals, sizeof(key), by_name);
	total->count += count;
}

static const char *event_of(unsigned int code, bool remote)
{
	if (code == 1 && (zen == 4 || family == 0x10 || (family == 0x15 && model < 0x10)))
		return "local_l3";
	if (code == 2)
		return remote && !zen ? "remote_cache" : "local_cache";
	if (code == 3)
		return remote ? "remote_dram" : "local_dram";
	if ((code == 4 && (zen == 2 || zen == 3)) || (code == 5 && zen == 4))
		return "remote_cache";
	if (code == 6 && zen == 4)
		return remote ? "remote_pmem" : "local_pmem";
	if (code == 7)
		return remote ? "remote_other" : "local_other";
	if (code == 8)
		return remote ? "remote_cxl" : "local_cxl";
	if (code == 12)
		return remote ? "remote_peer" : "local_peer";
	return NULL;
}

static void expect(const struct sample *s)
{
	unsigned int code = zen == 4 ? s->code : s->code & 7;
	const char *event = event_of(code, s->remote), *node;
	unsigned long long loads = s->repeats * period;

	add("samples", "", s->repeats);
	if (!event || !(s->op & LOAD) || !(s->op & DC_MISS) || (zen && !(s->op & L2_MISS)))
		return;
	if ((s->op & UNCACHED) && code != 7)
		return;
	if (family == 0x19 && model < 0x10 && (s->op & (PREFETCH | NO_MAB)))
		return;

	node = event[0] == 'l' ? "local" : "remote";
	add("load_samples", "", s->repeats);
	add(event, "", loads);
	add(node, "", loads);
	add(node, "_latency", loads * s->latency);
	if ((code == 2 && zen != 3) || (zen == 4 && (code == 1 || code == 5)))
		add("cache_state_", s->owned ? "o" : "m", loads);
}

/* Repeats and latencies differ by sample and by CPU, so that no mix-up cancels out. */
static void start_stream(int cpu)
{
	srand(cpu + 1);
	nr_totals = 0;
	for (size_t op = 0; op < sizeof(ops) / sizeof(*ops); op++) {
		for (unsigned int bits = 0; bits < 128; bits++) {
			struct sample s = {
				.op = ops[op],
				.code = bits >> 2,
				.remote = bits & 1,
				.owned = bits >> 1 & 1,
				.latency = rand() & 0xffff,
				.repeats = op ? 1 : 1 + rand() % 9,
			};

			if (lab_say("ibs sample %d %u %llu count=%u", cpu,
				    (s.code & 7) | s.remote << 4 | s.owned << 5 | s.code >> 3 << 6,
				    s.op | (unsigned long long)s.latency << 32, s.repeats))
				exit(1);
			expect(&s);
		}
	}
	for (size_t i = 0; i < nr_totals; i++)
		printf("CPU%d,%llu,%s\n", cpu, totals[i].count, totals[i].name);

	/* A sample every half millisecond is far from being throttled. */
	if (lab_say("ibs play %d rate=%llu", cpu, period / 500))
		exit(1);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: ibs_stream PERIOD CPU...");
	period = strtoull(argv[1], NULL, 0);
	identify();

	for (int i = 2; i < argc; i++)
		start_stream(atoi(argv[i]));
	sleep(1);
	for (int i = 2; i < argc; i++)
		if (lab_say("ibs expect %s left=0", argv[i]) || lab_say("ibs clear %s", argv[i]))
			return 1;
	return 0;
}
