// SPDX-License-Identifier: GPL-2.0-only
/* The running machine's CPUs, dies and nodes, from files that every architecture has. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/param.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "../driver/lib/cpu.h"
#include "machine.h"

#define PCI_CLASS_CXL_MEMORY	0x0502

#define CPUID_TOPOLOGY_LEAF	0x1f
#define CPUID_DOMAIN_TYPE(ecx)	((ecx) >> 8 & 0xff)
#define CPUID_DOMAIN_DIE	5

bool any_file_matches(const char *pattern)
{
	glob_t found = {};
	bool any = !glob(pattern, GLOB_NOSORT, NULL, &found);

	globfree(&found);
	return any;
}

GPtrArray *names_in(const char *format, ...)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *path = NULL;
	struct dirent **entries = NULL;
	va_list arguments;
	int found;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	found = scandir(path, &entries, NULL, versionsort);
	for (int i = 0; i < found; i++) {
		if (*entries[i]->d_name != '.')
			g_ptr_array_add(names, g_strdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return names;
}

char **lines_of(const char *format, ...)
{
	char *path, *text, **lines;
	va_list arguments;
	int error;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text = read_text("%s", path);
	error = text ? 0 : errno;
	lines = g_strsplit(text ?: "", "\n", -1);
	g_free(text);
	g_free(path);
	errno = error;
	return lines;
}

/* The numbers of a list such as "0-3,8". */
static GArray *parse_list(const char *text)
{
	GArray *numbers = g_array_new(false, false, sizeof(int));

	g_auto(GStrv) ranges = g_strsplit(text ?: "", ",", -1);

	for (char **range = ranges; *range; range++) {
		int first, last, found = sscanf(*range, "%d-%d", &first, &last);

		if (found == 1)
			last = first;
		for (int number = first; found > 0 && number <= last; number++)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

static int read_id(int cpu, const char *what)
{
	long number = read_number(0, CPU_DIRECTORY "/cpu%d/topology/%s", cpu, what);

	return MAX(number, 0);
}

static int compare_cpus(const void *left, const void *right)
{
	const struct cpu *a = left, *b = right;

	return a->socket - b->socket ?: a->die - b->die ?: a->core - b->core ?:
	       a->number - b->number;
}

/* Linux may call each of AMD's core chiplets a die, but they all share their socket's uncore. */
static void find_cpus(struct topology *topology)
{
	bool has_dies = strcmp(this_processor().vendor, "AuthenticAMD");
	g_autoptr(GArray) numbers = parse_list(topology->online);
	struct cpu *cpu;
	int *number;

	g_array_set_size(topology->cpus, 0);
	for_each_in(number, numbers)
		*add_to(topology->cpus, struct cpu) = (struct cpu){
			.number = *number,
			.socket = read_id(*number, "physical_package_id"),
			.die = has_dies ? read_id(*number, "die_id") : 0,
			.core = read_id(*number, "core_id"),
		};
	g_array_sort(topology->cpus, compare_cpus);
	g_hash_table_remove_all(topology->by_number);
	for_each_in(cpu, topology->cpus)
		g_hash_table_insert(topology->by_number, GINT_TO_POINTER(cpu->number), cpu);
}

/* A node keeps its links to CPUs that are offline. Returns whether a node has only such CPUs. */
static bool find_nodes(struct topology *topology)
{
	g_autoptr(GPtrArray) nodes = names_in(NODE_DIRECTORY);
	bool any_offline = false;

	topology->nr_nodes = 0;
	for (guint n = 0; n < nodes->len; n++) {
		g_autoptr(GPtrArray) entries = NULL;
		int node, number, present = 0, online = 0;

		if (sscanf(nodes->pdata[n], "node%d", &node) != 1)
			continue;
		entries = names_in(NODE_DIRECTORY "/node%d", node);
		for (guint e = 0; e < entries->len; e++) {
			struct cpu *cpu;

			if (sscanf(entries->pdata[e], "cpu%d", &number) != 1)
				continue;
			cpu = g_hash_table_lookup(topology->by_number, GINT_TO_POINTER(number));
			present++;
			online += !!cpu;
			if (cpu)
				cpu->node = node;
		}
		topology->nr_nodes += !!present;
		any_offline |= present && !online;
	}
	return any_offline;
}

static bool on_same_die(const struct cpu *a, const struct cpu *b)
{
	return a->socket == b->socket && a->die == b->die;
}

const struct die *topology_die(const struct topology *topology, const struct cpu *cpu)
{
	const struct die *die;

	for_each_in(die, topology->dies)
		if (on_same_die(&die->first, cpu))
			return die;
	return NULL;
}

static guint nodes_on_die(const struct topology *topology, const struct die *die)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	const struct cpu *cpu;

	for_each_in(cpu, topology->cpus)
		if (on_same_die(cpu, &die->first))
			g_hash_table_add(nodes, GINT_TO_POINTER(cpu->node + 1));
	return g_hash_table_size(nodes);
}

static void find_dies(struct topology *topology, bool node_offline)
{
	const struct cpu *cpu;
	struct die *die;

	for_each_in(die, topology->dies) {
		die->newly_online = !die->online;
		die->online = false;
	}
	for_each_in(cpu, topology->cpus) {
		die = (struct die *)topology_die(topology, cpu);
		if (!die) {
			die = add_to(topology->dies, struct die);
			die->node = NOWHERE;
			die->newly_online = topology->nr_dies;
		}
		if (!die->online)
			die->first = *cpu;
		die->online = true;
	}
	g_array_sort(topology->dies, compare_cpus);

	for_each_in(die, topology->dies) {
		guint nodes = nodes_on_die(topology, die);

		topology->nodes_per_die = MAX(topology->nodes_per_die, (int)nodes);
		/* A node that is offline could be a second one of any die. */
		if (nodes > 1)
			die->node = NOWHERE;
		else if (nodes && !node_offline)
			die->node = die->first.node;
	}
	topology->nr_dies = MAX((int)topology->dies->len,
				howmany(topology->nr_nodes, MAX(topology->nodes_per_die, 1)));
}

bool topology_update(struct topology *topology)
{
	char text[BUFSIZ];
	ssize_t length;
	bool changed;

	if (!topology->cpus) {
		topology->cpus = g_array_new(false, true, sizeof(struct cpu));
		topology->dies = g_array_new(false, true, sizeof(struct die));
		topology->by_number = g_hash_table_new(NULL, NULL);
		topology->online_file = open(CPU_DIRECTORY "/online", O_RDONLY | O_CLOEXEC);
	}
	length = pread(topology->online_file, text, sizeof(text) - 1, 0);
	text[MAX(length, 0)] = '\0';
	changed = g_strcmp0(text, topology->online);
	if (!changed && !topology->unsettled)
		return false;
	topology->unsettled = changed && topology->online;
	g_free(topology->online);
	topology->online = g_strdup(text);
	find_cpus(topology);
	find_dies(topology, find_nodes(topology));
	return true;
}

void topology_clear(struct topology *topology)
{
	if (!topology->cpus)
		return;
	g_array_unref(topology->cpus);
	g_array_unref(topology->dies);
	g_hash_table_unref(topology->by_number);
	g_free(topology->online);
	close(topology->online_file);
	*topology = (struct topology){};
}

/* Sysfs has no topology of offline CPUs, so only the CPU can say that its package has more. */
static bool packages_have_dies(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx;

	for (int i = 0; __get_cpuid_count(CPUID_TOPOLOGY_LEAF, i, &eax, &ebx, &ecx, &edx) &&
	     CPUID_DOMAIN_TYPE(ecx); i++)
		if (CPUID_DOMAIN_TYPE(ecx) == CPUID_DOMAIN_DIE)
			return true;
#endif
	return false;
}

int topology_dies_in(const struct topology *topology, int socket)
{
	const struct die *die;
	int nr = 0;

	for_each_in(die, topology->dies)
		nr += die->first.socket == socket;
	return nr;
}

bool topology_may_lack_die(const struct topology *topology, int socket)
{
	int most = packages_have_dies() ? 2 : 1;
	const struct die *die;

	for_each_in(die, topology->dies) {
		if (die->first.socket == socket && (!die->online || die->newly_online))
			return true;
		most = MAX(most, topology_dies_in(topology, die->first.socket));
	}
	return topology->nr_dies > (int)topology->dies->len &&
	       topology_dies_in(topology, socket) < most;
}

GArray *cpus_of(const struct topology *topology, const char *pmu)
{
	g_autofree char *text = read_text(PMU_DIRECTORY "/%s/serving_cpus", pmu) ?:
				read_text(PMU_DIRECTORY "/%s/cpumask", pmu);
	g_autoptr(GArray) numbers = parse_list(text);
	GArray *cpus = text ? g_array_new(false, false, sizeof(struct cpu)) : NULL;
	int *number;

	for_each_in(number, numbers) {
		const struct cpu *cpu = g_hash_table_lookup(topology->by_number,
							    GINT_TO_POINTER(*number));

		if (cpu)
			g_array_append_val(cpus, *cpu);
	}
	return cpus;
}

const struct cpu *cpu_on_die(const GArray *cpus, const struct cpu *neighbour)
{
	const struct cpu *cpu;

	if (cpus)
		for_each_in(cpu, cpus)
			if (on_same_die(cpu, neighbour))
				return cpu;
	return NULL;
}

/* Only the first CPU's paragraph is read, since the kernel is slow to write all of them. */
struct processor this_processor(void)
{
	struct processor processor = { .family = -1, .model = -1, .stepping = -1 };
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 1) {
		char *value = line, *key = strsep(&value, ":");

		g_strstrip(key);
		value = value ? g_strstrip(value) : "";
		if (!strcmp(key, "vendor_id")) {
			g_strlcpy(processor.vendor, value, sizeof(processor.vendor));
		} else if (!strcmp(key, "model name") || !strcmp(key, "cpu")) {
			g_strlcpy(processor.name, value, sizeof(processor.name));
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
	const struct uncore_cpu *match;

	if (strcmp(processor->vendor, "GenuineIntel"))
		return NULL;
	return uncore_catalogue_for(processor->family, processor->model, processor->stepping,
				    &match);
}

/* The PCI class shows such memory also where the kernel has no driver for CXL. */
bool has_cxl_memory(void)
{
	g_autoptr(GPtrArray) functions = names_in(PCI_DIRECTORY);

	for (guint i = 0; i < functions->len; i++)
		if (read_number(0, PCI_DIRECTORY "/%s/class", (char *)functions->pdata[i]) >> 8 ==
		    PCI_CLASS_CXL_MEMORY)
			return true;
	return false;
}

bool has_persistent_memory(void)
{
	return any_file_matches("/sys/bus/nd/devices/nmem*");
}
