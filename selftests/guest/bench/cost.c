// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a counting job costs under the driver that is loaded, as the lab measures
 * it. The client is pinned and uses the system call, as monitors do.
 */
#include <err.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lab.h"

#define DEVICES		"/sys/bus/event_source/devices/"
#define MAX_EVENTS	64
#define MAX_FDS		16384
#define RUNS		3

static const char usage[] =
	"usage: cost [-g] [-s] [-c CPU] [-p CPU] [-w MS [-n SAMPLES]] TYPE CONFIG...\n"
	"  -g  group the events       -s  use the sum PMU, if there is one\n"
	"  -c  count on this CPU's die    -p  run on this CPU\n"
	"  -w  let the events run, and multiplex, for so long\n"
	"  -n  wait and read so many times";

enum phase { OPEN, ENABLE, WAIT, SAMPLE, DISABLE, CLOSE, PHASES };

enum figure {
	ACCESSES, READS, INSTRUCTIONS, IPIS, IRQ_OFF_ACCESSES, IRQ_OFF_INSTRUCTIONS, FIGURES
};

static struct {
	bool grouped, summed;
	int cpu, wait_ms, nr_samples;
	uint64_t configs[MAX_EVENTS];
	int nr_events;
	int types[LAB_MAX_BOXES];
	int nr_pmus;
} job = { .nr_samples = 1 };

static int fds[MAX_FDS], nr_fds;

static void add_pmus(const char *format, const char *type)
{
	char pattern[128];
	glob_t found;

	snprintf(pattern, sizeof(pattern), format, type);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "r");

		if (!file || fscanf(file, "%d", &job.types[job.nr_pmus++]) != 1)
			err(1, "%s", found.gl_pathv[i]);
		fclose(file);
	}
	globfree(&found);
}

/* Event after event, each on all PMUs, which is perf's order. A group's leaders come first. */
static void open_all(void)
{
	nr_fds = 0;
	for (int event = 0; event < job.nr_events; event++) {
		for (int pmu = 0; pmu < job.nr_pmus; pmu++) {
			int leader = job.grouped && event ? fds[pmu] : -1;
			struct perf_event_attr attr = {
				.size = sizeof(attr), .type = job.types[pmu],
				.config = job.configs[event], .disabled = leader < 0,
				.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
					       PERF_FORMAT_TOTAL_TIME_RUNNING |
					       (job.grouped ? PERF_FORMAT_GROUP : 0),
			};

			fds[nr_fds] = syscall(SYS_perf_event_open, &attr, -1, job.cpu, leader, 0);
			if (fds[nr_fds++] < 0)
				err(1, "opening %#llx", attr.config);
		}
	}
}

static void run_phase(enum phase phase)
{
	int leaders = job.grouped ? job.nr_pmus : nr_fds;
	uint64_t values[3 + MAX_EVENTS];

	if (phase == OPEN)
		open_all();
	for (int sample = 0; phase == WAIT && job.wait_ms && sample < job.nr_samples; sample++) {
		if (sample)
			run_phase(SAMPLE);
		usleep(job.wait_ms * 1000);
	}
	for (int i = 0; i < (phase == CLOSE ? nr_fds : leaders); i++) {
		if ((phase == ENABLE && ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0)) ||
		    (phase == SAMPLE && read(fds[i], values, sizeof(values)) <= 0) ||
		    (phase == DISABLE && ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0)) ||
		    (phase == CLOSE && close(fds[i])))
			err(1, "phase %d of descriptor %d", phase, i);
	}
}

static void measure(enum phase phase, uint64_t least[FIGURES])
{
	static struct lab_tally tally;

	if (lab_tally_reset())
		errx(1, "only the lab can tell what a job costs");
	run_phase(phase);
	lab_tally(&tally);

	least[ACCESSES] = MIN(least[ACCESSES], tally.reads + tally.writes);
	least[READS] = MIN(least[READS], tally.reads);
	least[INSTRUCTIONS] = MIN(least[INSTRUCTIONS], tally.instructions);
	least[IPIS] = MIN(least[IPIS], tally.call_ipis);
	least[IRQ_OFF_ACCESSES] = MIN(least[IRQ_OFF_ACCESSES], tally.irq_off_accesses);
	least[IRQ_OFF_INSTRUCTIONS] = MIN(least[IRQ_OFF_INSTRUCTIONS], tally.irq_off_instructions);
}

static void print(const char *phase, const uint64_t cost[FIGURES])
{
	static const char *const names[] = { "accesses", "reads", "instructions", "ipis" };

	for (enum figure figure = ACCESSES; figure <= IPIS; figure++)
		printf("%s.%s %lu\n", phase, names[figure], cost[figure]);
}

static void report(uint64_t least[PHASES][FIGURES])
{
	static const char *const names[] = {
		"open", "enable", "wait", "sample", "disable", "close",
	};
	uint64_t all[FIGURES] = {};

	for (enum phase phase = OPEN; phase < PHASES; phase++) {
		print(names[phase], least[phase]);
		for (enum figure figure = ACCESSES; figure < FIGURES; figure++)
			all[figure] = figure <= IPIS ? all[figure] + least[phase][figure] :
						       MAX(all[figure], least[phase][figure]);
	}
	print("all", all);
	printf("all.descriptors %d\nirq_off.accesses %lu\nirq_off.instructions %lu\n", nr_fds,
	       all[IRQ_OFF_ACCESSES], all[IRQ_OFF_INSTRUCTIONS]);
}

static void pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "moving to CPU %d", cpu);
}

int main(int argc, char **argv)
{
	uint64_t least[PHASES][FIGURES];
	int option, home = 0;

	while ((option = getopt(argc, argv, "gsc:n:p:w:")) != -1) {
		if (option == '?')
			errx(2, "%s", usage);
		job.grouped |= option == 'g';
		job.summed |= option == 's';
		job.cpu = option == 'c' ? atoi(optarg) : job.cpu;
		home = option == 'p' ? atoi(optarg) : home;
		job.wait_ms = option == 'w' ? atoi(optarg) : job.wait_ms;
		job.nr_samples = option == 'n' ? atoi(optarg) : job.nr_samples;
	}
	if (argc - optind < 2 || argc - optind > MAX_EVENTS)
		errx(2, "%s", usage);
	for (int i = optind + 1; i < argc; i++)
		job.configs[job.nr_events++] = strtoull(argv[i], NULL, 0);

	if (job.summed)
		add_pmus(DEVICES "uncore_sum_%s/type", argv[optind]);
	if (!job.nr_pmus)
		add_pmus(DEVICES "uncore_%s_[0-9]*/type", argv[optind]);
	if (!job.nr_pmus || job.nr_pmus * job.nr_events > MAX_FDS)
		errx(1, "no PMU of type %s, or too many", argv[optind]);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_FDS + 16, MAX_FDS + 16 });
	pin(home);

	memset(least, 0xff, sizeof(least));
	for (int run = 0; run < RUNS; run++) {
		for (enum phase phase = OPEN; phase < PHASES; phase++)
			measure(phase, least[phase]);
		/* What closing defers must not be charged to the next run. */
		usleep(100000);
	}
	report(least);
	return 0;
}
