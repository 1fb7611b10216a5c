// SPDX-License-Identifier: GPL-2.0-only
/* The running machine's CPUs, from files that every architecture has. */
#include "machine.h"

#define CPU_FOLDER	"/sys/devices/system/cpu"

static int read_id(int cpu, const char *what)
{
	long number = read_number(0, CPU_FOLDER "/cpu%d/topology/%s", cpu, what);

	return number < 0 ? 0 : number;
}

struct cpus cpus_of(const char *pmu)
{
	char *text = pmu ? read_text(PMU_FOLDER "/%s/cpumask", pmu) : NULL, *rest;
	struct cpus cpus = {};

	text = text ?: read_text(CPU_FOLDER "/online");
	if (!text)
		err(EXIT_FAILURE, CPU_FOLDER "/online");
	for (rest = text; rest;) {
		int first, last, found = sscanf(strsep(&rest, ","), "%d-%d", &first, &last);

		for (int cpu = first; found > 0 && cpu <= (found == 2 ? last : first); cpu++)
			*append(cpus.list, cpus.nr) = (struct cpu){
				.number = cpu,
				.socket = read_id(cpu, "physical_package_id"),
				.die = read_id(cpu, "die_id"),
				.core = read_id(cpu, "core_id"),
			};
	}
	free(text);
	return cpus;
}

const struct cpu *cpu_on_die(const struct cpus *cpus, const struct cpu *neighbour)
{
	for (size_t i = 0; i < cpus->nr; i++)
		if (cpus->list[i].socket == neighbour->socket &&
		    cpus->list[i].die == neighbour->die)
			return &cpus->list[i];
	return NULL;
}

struct processor this_processor(void)
{
	struct processor processor = { .family = -1, .model = -1, .stepping = -1 };
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 1) {
		char *value = line, *key = trim(strsep(&value, ":"));

		value = value ? trim(value) : "";
		if (!strcmp(key, "vendor_id")) {
			snprintf(processor.vendor, sizeof(processor.vendor), "%s", value);
		} else if (!strcmp(key, "model name") || !strcmp(key, "cpu")) {
			snprintf(processor.name, sizeof(processor.name), "%s", value);
		} else if (!strcmp(key, "cpu family")) {
			processor.family = atoi(value);
		} else if (!strcmp(key, "model") && processor.family >= 0) {
			processor.model = atoi(value);
		} else if (!strcmp(key, "stepping")) {
			processor.stepping = atoi(value);
		} else if (!strcmp(key, "flags")) {
			processor.virtual = strstr(value, " hypervisor");
			processor.has_ibs = strstr(value, " ibs ") || ends_with(value, " ibs");
		}
	}
	free(line);
	if (file)
		fclose(file);
	return processor;
}

const struct uncore_catalogue *catalogue_for(const struct processor *processor)
{
	const struct uncore_catalogue *catalogue;
	const struct uncore_cpu *cpu;

	if (strcmp(processor->vendor, "GenuineIntel") || processor->family != 6)
		return NULL;
	for (catalogue = uncore_catalogues; catalogue->platform; catalogue++) {
		uncore_for_each(cpu, catalogue->platform->cpus, model) {
			int later = processor->stepping - cpu->first_stepping;

			if (cpu->model == processor->model && later >= 0 &&
			    (!cpu->steppings || later < cpu->steppings))
				return catalogue;
		}
	}
	return NULL;
}
