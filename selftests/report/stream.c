// SPDX-License-Identifier: GPL-2.0-only
/*
 * stream CPU NODE MIB: the report's workload, which moves a known amount of one node's memory.
 *
 * It prints "ready", or why it cannot run. For each line "read" or "write" it then
 * goes through its buffer and prints the MiB that it moved. The buffer is far larger
 * than the caches, so that each line read comes from memory, and the stores bypass
 * them. With 0 for MIB, the size of the cache decides.
 */
#include <emmintrin.h>
#include <err.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu.h"

#define MIB		(1L << 20)
#define LINE		64
#define PASSES		4
#define CACHE_MULTIPLE	8
#define LEAST_MIB	1024
#define MAX_NODES	1024
#define LONG_BITS	(8 * sizeof(long))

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

static long mib_in(const char *meminfo, const char *key)
{
	const char *line = meminfo ? strstr(meminfo, key) : NULL;

	return line ? atol(line + strlen(key)) / 1024 : 0;
}

static long spare_mib(unsigned int node)
{
	const char *meminfo = pmu_text("/sys/devices/system/node/node%u/meminfo", node) ?:
			      pmu_text("/proc/meminfo");

	return mib_in(meminfo, "MemFree:") + mib_in(meminfo, "Inactive(file):");
}

static bool allocate_on(unsigned int node)
{
	unsigned long nodes[MAX_NODES / LONG_BITS] = {};

	buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED)
		return false;
	/* Page walks would count too. */
	madvise(buffer, size, MADV_HUGEPAGE);
	nodes[node / LONG_BITS] = 1UL << node % LONG_BITS;
	/* A kernel without NUMA has one node, and no such call. */
	return !syscall(SYS_mbind, buffer, size, MPOL_BIND, nodes, MAX_NODES + 1, 0) ||
	       access("/sys/devices/system/node", F_OK);
}

/* If memory runs out after all, the kernel should pick this process and no other. */
static void volunteer_for_oom(void)
{
	FILE *file = fopen("/proc/self/oom_score_adj", "w");

	if (file) {
		fputs("1000", file);
		fclose(file);
	}
}

int main(int argc, char **argv)
{
	unsigned int node;
	char order[16];
	long mib;

	if (argc != 4)
		errx(2, "usage: stream CPU NODE MIB");
	node = atoi(argv[2]) % (unsigned int)MAX_NODES;
	mib = atol(argv[3]) ?:
	      MAX(CACHE_MULTIPLE * sysconf(_SC_LEVEL3_CACHE_SIZE) / MIB, LEAST_MIB);
	size = mib * MIB;

	setlinebuf(stdout);
	if (mib > spare_mib(node) / 2) {
		printf("%ld MiB is more than half of its free memory\n", mib);
		return 1;
	}
	volunteer_for_oom();
	if (move_to_cpu(atoi(argv[1])) || !allocate_on(node)) {
		printf("its CPU or its memory cannot be used: %m\n");
		return 1;
	}
	write_pass();
	puts("ready");

	while (fgets(order, sizeof(order), stdin)) {
		for (int i = 0; i < PASSES; i++)
			(strcmp(order, "write\n") ? read_pass : write_pass)();
		printf("%ld\n", PASSES * mib);
	}
	return 0;
}
