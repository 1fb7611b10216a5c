// SPDX-License-Identifier: GPL-2.0-only
/*
 * reloading rounds COUNT: loads the module, counts, and unloads it.
 * reloading early: opens an event as soon as its PMU appears.
 * reloading allocations STRIDE: fails an allocation in each load.
 * reloading marked STRIDE: the same, for the caches that slub_debug=A names.
 * reloading leaks: unloads it, and asks kmemleak.
 * All but the first two need the debug kernel, and all but the last grr with ports=1.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "faults.h"
#include "kselftest.h"

#define DEBUG	"/sys/kernel/debug/"

static int load(void)
{
	static int fd;

	fd = fd ?: open("/lab/modules/uncore_pmu.ko", O_RDONLY);
	return syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
}

static int unload(void)
{
	return syscall(SYS_delete_module, "uncore_pmu", O_NONBLOCK) ? -errno : 0;
}

static size_t nr_pmus(void)
{
	glob_t found;
	size_t count = pmu_glob(&found, "uncore*");

	globfree(&found);
	return count;
}

/* One box in each space, with few events: the debug kernel is slow to make sysfs files. */
static void keep_few_boxes(void)
{
	const struct lab_box *boxes;

	for (int i = lab_boxes(&boxes); i--;)
		if (boxes[i].unit >= 0 && !strstr("ubox b2cxl pciex16", boxes[i].type))
			lab_say("unit %s word0=0 word1=0", boxes[i].name);
}

static bool counts(void)
{
	const struct lab_box *box = &(struct lab_box){ .name = "uncore_ubox", .type = "ubox" };
	int fd = open_sum(box, NO_GROUP, FIRST);
	uint64_t sent = send_to(box, FIRST);
	bool right = event_count(fd) == sent;

	close(fd);
	return right;
}

static void reload_often(int count)
{
	int done = 0;

	while (done < count && !load() && counts() && !unload() && !nr_pmus())
		done++;
	ksft_test_result(done && done == count, "%d rounds of load, count and unload\n", done);
}

/* The load could still fail, and older cores cannot take a PMU away from an open event. */
static void open_while_loading(void)
{
	size_t all_pmus = load() ? 0 : nr_pmus(), seen;
	struct perf_event_attr attr;
	int fd;

	unload();
	if (!fork())
		_exit(move_to_cpu(1) || load());
	while (event_encode(&attr, "uncore_sum_ubox/config=%d/", FIRST))
		usleep(10);
	while ((fd = event_open_attr(&attr, 0, NO_GROUP)) < 0)
		usleep(10);
	seen = nr_pmus();
	close(fd);
	ksft_test_result(!child_status() && seen == all_pmus,
			 "the first event opened with %zu of %zu PMUs there\n", seen, all_pmus);
}

/* A load either fails and leaves nothing, or gives every PMU. */
static void fail_in(const char *task, int stride, size_t all_pmus)
{
	int nth, refused = 0, wrong = 0, error, left;
	char path[64], number[16];
	int fd;

	sprintf(path, "%s/fail-nth", task);
	fd = open(path, O_RDWR);
	for (nth = 1, left = 0; fd >= 0 && !left; nth += stride) {
		pwrite(fd, number, sprintf(number, "%d", nth), 0);
		error = load();
		number[pread(fd, number, sizeof(number) - 1, 0)] = '\0';
		left = atoi(number);
		pwrite(fd, "0", 1, 0);

		refused += !!error;
		if (error ? nr_pmus() : nr_pmus() != all_pmus || !counts()) {
			ksft_print_msg("allocation %d: error %d, %zu PMUs\n", nth, error,
				       nr_pmus());
			wrong++;
		}
		unload();
	}
	close(fd);
	ksft_test_result(refused && !wrong,
			 "%s: %d allocations, every %d failed, %d loads refused\n",
			 pmu_text("%s/comm", task), nth - stride - 1, stride, refused);
}

/* Returns how many PMUs a sound load gives. */
static size_t prepare_failures(const char *cache_filter)
{
	size_t all_pmus;

	write_file(DEBUG "failslab/ignore-gfp-wait", "N");
	write_file(DEBUG "failslab/verbose", "0");
	write_file(DEBUG "failslab/cache-filter", cache_filter);
	load();
	all_pmus = nr_pmus();
	unload();
	return all_pmus;
}

/* The dies' hotplug threads find the boxes, and the loading task does the rest. */
static void allocations(int stride)
{
	size_t all_pmus = prepare_failures("N");
	char task[32];
	int pid = 1;

	while (strcmp(pmu_text("/proc/%d/comm", pid) ?: "", "cpuhp/0"))
		if (++pid == getpid())
			ksft_exit_fail_msg("there is no thread cpuhp/0\n");
	sprintf(task, "/proc/%d", pid);
	fail_in(task, 1, all_pmus);
	fail_in("/proc/self", stride, all_pmus);
}

/* An object is reported once it is five seconds old and two scans have missed it. */
static void leaks(void)
{
	const char *report;

	/* A loaded module still points at what it would leak. BPF lets go of events late. */
	for (int seconds = 0; unload() != -ENOENT; seconds++) {
		if (seconds == 10)
			ksft_exit_fail_msg("the module does not unload\n");
		sleep(1);
	}
	for (int i = 0; i < 2; i++) {
		sleep(6);
		if (write_file(DEBUG "kmemleak", "scan"))
			ksft_exit_fail_msg("kmemleak does not scan\n");
	}
	report = pmu_text(DEBUG "kmemleak");
	ksft_test_result(report && !*report, "nothing leaked %s\n", report);
}

int main(int argc, char **argv)
{
	ksft_print_header();
	if (!lab_present())
		ksft_exit_skip("needs the lab\n");
	if (argc < 2 || strcmp(argv[1], "early"))
		keep_few_boxes();
	move_to_cpu(0);
	unload();

	if (argc > 2 && !strcmp(argv[1], "rounds"))
		reload_often(atoi(argv[2]));
	else if (argc > 1 && !strcmp(argv[1], "early"))
		open_while_loading();
	else if (argc > 2 && !strcmp(argv[1], "allocations"))
		allocations(atoi(argv[2]));
	else if (argc > 2 && !strcmp(argv[1], "marked"))
		fail_in("/proc/self", atoi(argv[2]), prepare_failures("Y"));
	else if (argc > 1 && !strcmp(argv[1], "leaks"))
		leaks();
	else
		ksft_exit_fail_msg("usage: reloading rounds N|early|allocations N|marked N|leaks\n");
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}
