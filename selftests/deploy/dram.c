// SPDX-License-Identifier: GPL-2.0-only
/*
 * dram [MIB]: checks dram_read and dram_write against a workload of known size.
 *
 * The buffer is far larger than the caches, so that each line read comes from
 * memory, and the stores bypass them. What the rest of the machine does is
 * measured just before, and subtracted.
 */
#include <emmintrin.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "pmu.h"

#define MIB		(1L << 20)
#define LINE		64
#define PASSES		4
#define CACHE_MULTIPLE	8
#define LEAST_MIB	1024

/* The caches may keep an eighth. Prefetches and directory updates add a little. */
#define LEAST_RATIO	0.85
#define MOST_RATIO	1.2
#define MOST_NOISE	0.5

struct meter {
	int fds[PMU_MAX_CPUS], dies;
	struct reading last[PMU_MAX_CPUS];
	double scale, lap_time;
};

static char *buffer;
static long size;

static void read_pass(void)
{
	for (long at = 0; at < size; at += LINE)
		asm volatile("" : : "r"(buffer[at]) : "memory");
}

static void write_pass(void)
{
	for (long at = 0; at < size; at += sizeof(__m128i))
		_mm_stream_si128((__m128i *)(buffer + at), _mm_set1_epi64x(at));
	_mm_sfence();
}

/* Returns why the event cannot be counted, or NULL. */
static const char *meter_open(struct meter *meter, const char *event)
{
	int cpus[PMU_MAX_CPUS];
	glob_t found;

	if (!pmu_glob(&found, "uncore_sum_*/events/%s.scale", event))
		return "no PMU has this event";
	meter->scale = atof(pmu_text("%s", found.gl_pathv[0]));
	meter->dies = pmu_cpus(strtok(found.gl_pathv[0], "/"), cpus);
	globfree(&found);

	for (int die = 0; die < meter->dies; die++) {
		meter->fds[die] = event_open(cpus[die], NO_GROUP, "%s", event);
		if (meter->fds[die] < 0)
			return strerror(-meter->fds[die]);
	}
	return NULL;
}

/* Returns the MiB since the last call, and sets the time that they took. */
static double meter_lap(struct meter *meter)
{
	struct reading now, *last = meter->last;
	double total = 0, enabled;

	meter->lap_time = 0;
	for (int die = 0; die < meter->dies; die++, last++) {
		if (event_read(meter->fds[die], &now) || now.running == last->running)
			errx(1, "die %d does not count: see 'uncorectl status'", die);
		enabled = now.enabled - last->enabled;
		total += (now.count - last->count) * enabled / (now.running - last->running);
		meter->lap_time += enabled / meter->dies;
		*last = now;
	}
	return total * meter->scale;
}

static bool check(int number, const char *event, void (*pass)(void))
{
	double moved = PASSES * size / MIB, counted, noise, ratio;
	struct meter meter = {};
	const char *problem = meter_open(&meter, event);
	bool right;

	if (problem) {
		printf("not ok %d %s cannot be opened: %s\n", number, event, problem);
		return false;
	}

	pass();
	meter_lap(&meter);
	sleep(1);
	noise = meter_lap(&meter);
	noise /= meter.lap_time;
	printf("# %s: moving %.0f MiB\n", event, moved);
	for (int i = 0; i < PASSES; i++)
		pass();
	counted = meter_lap(&meter);
	noise *= meter.lap_time;
	while (meter.dies--)
		close(meter.fds[meter.dies]);

	ratio = (counted - noise) / moved;
	printf("# %s: counted %.1f MiB, less %.1f of other work: ratio %.3f\n",
	       event, counted, noise, ratio);
	if (noise > MOST_NOISE * moved) {
		printf("ok %d %s # SKIP the machine is too busy\n", number, event);
		return true;
	}
	right = ratio >= LEAST_RATIO && ratio <= MOST_RATIO;
	printf("%sok %d %s matches the workload\n", right ? "" : "not ", number, event);
	return right;
}

static long available_mib(void)
{
	const char *text = pmu_text("/proc/meminfo");

	text = text ? strstr(text, "MemAvailable:") : NULL;
	return text ? atol(strchr(text, ' ')) / 1024 : 0;
}

int main(int argc, char **argv)
{
	long mib = MAX(CACHE_MULTIPLE * sysconf(_SC_LEVEL3_CACHE_SIZE) / MIB, LEAST_MIB);
	char *end = "";
	bool right;

	if (argc > 1)
		mib = strtol(argv[1], &end, 10);
	if (argc > 2 || *end || mib <= 0)
		errx(2, "usage: dram [size of the buffer in MiB]");

	setlinebuf(stdout);
	puts("TAP version 13");
	if (access("/sys/module/uncore_pmu", F_OK)) {
		puts("1..0 # SKIP uncore_pmu is not loaded");
		return 0;
	}
	if (mib > available_mib() / 2) {
		printf("1..0 # SKIP %ld MiB is more than half the free memory\n", mib);
		return 0;
	}

	size = mib * MIB;
	buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED || move_to_cpu(sched_getcpu()))
		err(1, "cannot set up %ld MiB on this CPU", mib);
	/* Page walks would count too. */
	madvise(buffer, size, MADV_HUGEPAGE);
	write_pass();

	puts("1..2");
	right = check(1, "dram_read", read_pass);
	return !(check(2, "dram_write", write_pass) && right);
}
