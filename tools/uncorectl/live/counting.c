// SPDX-License-Identifier: GPL-2.0-only
/* Opens the planned groups on every die, and reads each with one system call. */
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "counting.h"

struct totals {
	u64 nr;
	u64 enabled;
	u64 running;
	u64 values[GROUP_LIMIT];
};

struct instance {
	const struct group *group;
	struct cpu cpu;
	size_t scope;
	double boxes;
	int descriptors[GROUP_LIMIT];
	size_t nr_open;
	struct totals last;
	bool refused;		/* at the start, so not worth another try */
	bool reported;
};

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void counting_needs_driver(const struct pmus *pmus, const struct metrics *metrics)
{
	if (!pmus->has_ours && metrics->list[0]->shipped)
		errx(EXIT_FAILURE, "neither uncore_pmu nor ibs_nb is loaded: see uncorectl status");
}

static void close_instance(struct instance *instance)
{
	while (instance->nr_open)
		close(instance->descriptors[--instance->nr_open]);
	instance->last = (struct totals){};
}

/* Returns 0 or an error number. */
static int open_instance(struct instance *instance)
{
	const struct group *group = instance->group;
	long type = read_number(-1, PMU_FOLDER "/%s/type", group->members[0].pmu->name);

	for (size_t i = 0; i < group->nr_members; i++) {
		struct perf_event_attr attr = {
			.type = type,
			.size = PERF_ATTR_SIZE_VER1,
			.config = group->members[i].config[UNCORE_CONFIG],
			.config1 = group->members[i].config[UNCORE_CONFIG1],
			.config2 = group->members[i].config[UNCORE_CONFIG2],
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = !i,
		};
		int descriptor = syscall(SYS_perf_event_open, &attr, -1, instance->cpu.number,
					 i ? instance->descriptors[0] : -1, PERF_FLAG_FD_CLOEXEC);

		if (descriptor < 0) {
			int error = errno;

			close_instance(instance);
			return error;
		}
		instance->descriptors[instance->nr_open++] = descriptor;
	}
	return 0;
}

static void enable_instance(struct instance *instance)
{
	if (instance->nr_open && ioctl(instance->descriptors[0], PERF_EVENT_IOC_ENABLE, 0))
		close_instance(instance);
}

static void report_failure(struct counting *counting, struct instance *instance, const char *what)
{
	counting->failed = true;
	if (instance->reported || counting->quiet)
		return;
	warnx("%s on socket %d: %s; uncorectl status may say why",
	      instance->group->members[0].pmu->name, instance->cpu.socket, what);
	/* Once will do for a socket, however many groups and CPUs it has. */
	for (size_t i = 0; i < counting->nr_instances; i++)
		if (counting->instances[i].scope == instance->scope &&
		    counting->instances[i].group->members[0].pmu == instance->group->members[0].pmu)
			counting->instances[i].reported = true;
}

static size_t scope_of(const struct sample *sample, int socket)
{
	size_t i = 0;

	while (i < sample->nr_scopes && atoi(sample->scopes[i].label + 1) != socket)
		i++;
	return i;
}

static int compare_cpus(const void *left, const void *right)
{
	const struct cpu *a = left, *b = right;

	return a->socket - b->socket ?: a->die - b->die ?: a->core - b->core;
}

static void find_scopes(struct counting *counting, struct cpus *online)
{
	struct sample *sample = &counting->sample;
	struct scope total = { "total" }, *scope = NULL;

	qsort(online->list, online->nr, sizeof(*online->list), compare_cpus);
	for (const struct cpu *cpu = online->list; cpu < online->list + online->nr; cpu++) {
		bool new_socket = !scope || cpu->socket != cpu[-1].socket;
		bool new_die = new_socket || cpu->die != cpu[-1].die;
		bool new_core = new_die || cpu->core != cpu[-1].core;

		if (new_socket) {
			scope = append(sample->scopes, sample->nr_scopes);
			snprintf(scope->label, sizeof(scope->label), "S%d", cpu->socket);
		}
		for (struct scope *sum = scope; sum; sum = sum == scope ? &total : NULL) {
			sum->sockets += new_socket;
			sum->dies += new_die;
			sum->cores += new_core;
			sum->cpus++;
		}
	}
	*append(sample->scopes, sample->nr_scopes) = total;
	for (size_t i = 0; i < sample->nr_scopes; i++)
		sample->scopes[i].counts = need(calloc(counting->plan.nr_slots + 1,
						       sizeof(struct count)));
}

/* A sum is tried on every die: one that its cpumask leaves out must not pass for idle. */
static void add_instances(struct counting *counting, const struct group *group,
			  const struct cpus *online)
{
	const struct pmu *pmu = group->members[0].pmu;
	struct cpus serving = cpus_of(pmu->name);
	const struct cpus *cpus = pmu->sum ? online : &serving;

	for (const struct cpu *cpu = cpus->list; cpu < cpus->list + cpus->nr; cpu++) {
		if (pmu->sum && cpu_on_die(online, cpu) != cpu)
			continue;
		*append(counting->instances, counting->nr_instances) = (struct instance){
			.group = group,
			.cpu = *(pmu->sum ? cpu_on_die(&serving, cpu) ?: cpu : cpu),
			.scope = scope_of(&counting->sample, cpu->socket),
			.boxes = pmu->sum ? 0 : 1,
		};
	}
	free(serving.list);
}

/* Dies may differ in their number of boxes. */
static void count_boxes(struct counting *counting, const struct pmu *pmu)
{
	size_t nr;
	struct box *boxes = pmu_boxes(pmu, &nr);

	for (size_t b = 0; b < nr; b++) {
		struct cpus cpus = cpus_of(boxes[b].name);

		for (size_t i = 0; i < counting->nr_instances; i++) {
			struct instance *instance = &counting->instances[i];

			instance->boxes += instance->group->members[0].pmu == pmu &&
					   cpu_on_die(&cpus, &instance->cpu);
		}
		free(cpus.list);
	}
	free(boxes);
}

static bool wants_boxes(const struct metrics *metrics, const struct pmus *pmus,
			const struct pmu *pmu)
{
	const struct operand *operand;
	struct counter counter = {};

	for (size_t m = 0; m < metrics->nr && counter.pmu != pmu; m++)
		for_each_operand(operand, metrics->list[m])
			if ((operand->use == USE_SOURCE_COUNT || operand->use == USE_AGGR_NR) &&
			    counter.pmu != pmu)
				free(pmus_resolve(pmus, &operand->event, &counter));
	return counter.pmu == pmu;
}

/* A die without CPUs still has memory and links, so the total would be short. */
static void check_dies(struct counting *counting, const struct pmu *pmu)
{
	char *state = read_text(PMU_FOLDER "/%s/state", pmu->name);

	counting->lacks_die = state && strstr(state, " offline");
	if (counting->lacks_die)
		warnx("a die has no CPU online, so there are no totals");
	free(state);
}

void counting_start(struct counting *counting, const struct metrics *metrics,
		    const struct pmus *pmus)
{
	struct cpus online = cpus_of(NULL);
	struct rlimit files;
	size_t opened = 0;

	plan_groups(&counting->plan, metrics, pmus);
	find_scopes(counting, &online);
	for (size_t g = 0; g < counting->plan.nr_groups; g++)
		add_instances(counting, &counting->plan.groups[g], &online);
	free(online.list);
	if (counting->plan.nr_groups)
		check_dies(counting, counting->plan.groups[0].members[0].pmu);
	for (size_t p = 0; p < pmus->nr; p++)
		if (pmus->list[p].sum && wants_boxes(metrics, pmus, &pmus->list[p]))
			count_boxes(counting, &pmus->list[p]);

	/* ibs_nb takes a descriptor for each event and CPU. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	for (size_t i = 0; i < counting->nr_instances; i++) {
		int error = open_instance(&counting->instances[i]);

		if (error == EACCES || error == EPERM)
			errx(EXIT_FAILURE, "not allowed to count without root, CAP_PERFMON or %s",
			     "sysctl kernel.perf_event_paranoid=0");
		if (error)
			report_failure(counting, &counting->instances[i], strerror(error));
		counting->instances[i].refused = error;
		opened += !error;
	}
	if (counting->nr_instances && !opened)
		errx(EXIT_FAILURE, "nothing could be counted");
	for (size_t i = 0; i < counting->nr_instances; i++)
		enable_instance(&counting->instances[i]);
	counting->started = now();
}

void counting_stop(struct counting *counting)
{
	for (size_t i = 0; i < counting->nr_instances; i++)
		if (counting->instances[i].nr_open)
			ioctl(counting->instances[i].descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
}

/* The kernel never revives a failed event, but a new one may work: after a suspend, say. */
static void reopen_instance(struct instance *instance)
{
	const struct pmu *pmu = instance->group->members[0].pmu;

	close_instance(instance);
	if (pmu->sum) {
		struct cpus serving = cpus_of(pmu->name);
		const struct cpu *cpu = cpu_on_die(&serving, &instance->cpu);

		if (cpu)
			instance->cpu = *cpu;
		free(serving.list);
		if (!cpu)
			return;
	}
	open_instance(instance);
	enable_instance(instance);
}

static bool is_idle_cpu(const struct instance *instance)
{
	return !instance->group->members[0].pmu->sum && !instance->nr_open &&
	       !read_number(1, "/sys/devices/system/cpu/cpu%d/online", instance->cpu.number);
}

static void read_instance(struct counting *counting, struct instance *instance)
{
	const struct group *group = instance->group;
	ssize_t size = offsetof(struct totals, values) + group->nr_members * sizeof(u64);
	struct count *counts = counting->sample.scopes[instance->scope].counts;
	struct count count = { .parts = 1, .dies = 1, .state = VALUE_FAILED };
	struct totals *last = &instance->last, totals;
	double enabled = 0, running = 0;

	if (instance->nr_open && read(instance->descriptors[0], &totals, size) == size &&
	    totals.running >= last->running) {
		enabled = totals.enabled - last->enabled;
		running = totals.running - last->running;
	}
	if (enabled) {
		count.state = running ? VALUE_OK : VALUE_NOT_COUNTED;
		count.counted = running / enabled;
		count.seconds = enabled / 1e9;
	} else {
		if (!instance->refused)
			reopen_instance(instance);
		/* A CPU that is offline makes no loads for a per-CPU event to miss. */
		if (is_idle_cpu(instance))
			return;
		report_failure(counting, instance, "counting stopped");
	}

	for (size_t i = 0; i < group->nr_members; i++) {
		if (!count.state)
			count.raw = (totals.values[i] - last->values[i]) / count.counted;
		count.scaled = count.raw * group->members[i].scale;
		count.boxes = group->members[i].box == EVERY_BOX ? instance->boxes : 1;
		count_add(&counts[group->slots[i]], &count);
	}
	if (enabled)
		memcpy(last, &totals, size);
}

void counting_read(struct counting *counting)
{
	struct sample *sample = &counting->sample;
	struct count *totals = sample->scopes[sample->nr_scopes - 1].counts;
	size_t nr_slots = counting->plan.nr_slots;
	double time = now() - counting->started;

	for (size_t s = 0; s < sample->nr_scopes; s++) {
		memset(sample->scopes[s].counts, 0, nr_slots * sizeof(*totals));
		sample->scopes[s].seconds = time - sample->time;
	}
	sample->time = time;
	for (size_t i = 0; i < counting->nr_instances; i++)
		read_instance(counting, &counting->instances[i]);

	for (size_t s = 0; s + 1 < sample->nr_scopes; s++) {
		for (size_t slot = 0; slot < nr_slots; slot++) {
			struct count *count = &sample->scopes[s].counts[slot];

			if (!count->parts)
				*count = (struct count){ .parts = 1, .state = VALUE_NOT_COUNTED };
			count_add(&totals[slot], count);
			if (counting->lacks_die && !totals[slot].state)
				totals[slot].state = VALUE_NOT_COUNTED;
		}
	}
}
