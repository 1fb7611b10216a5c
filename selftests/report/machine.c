// SPDX-License-Identifier: GPL-2.0-only
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../driver/lib/cpu.h"
#include "lib/files.h"
#include "machine.h"

#define CPU_DIRECTORY	"/sys/devices/system/cpu/cpu%d/"

#define LEAF_VERSION	0x1
#define HYPERVISOR	BIT(31)
#define LEAF_TOPOLOGY	0xb
#define LEVEL_THREADS	0
#define LEVEL_CORES	1

struct machine machine;

/* How many logical processors are fitted at a level of the topology, or 0. */
static unsigned int processors_at(unsigned int level)
{
	unsigned int eax, ebx = 0, ecx, edx;

	__get_cpuid_count(LEAF_TOPOLOGY, level, &eax, &ebx, &ecx, &edx);
	return (u16)ebx;
}

static void identify(void)
{
	unsigned int eax, ebx, ecx, edx, name[3];
	const struct uncore_cpu *match;

	__cpuid(0, eax, name[0], name[2], name[1]);
	memcpy(machine.vendor, name, sizeof(name));
	g_strcanon(machine.vendor, G_CSET_A_2_Z G_CSET_a_2_z, '_');

	__cpuid(LEAF_VERSION, eax, ebx, ecx, edx);
	machine.family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	machine.model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
	machine.stepping = eax & 0xf;
	machine.guest = ecx & HYPERVISOR;
	machine.cores = MAX(processors_at(LEVEL_CORES) / MAX(processors_at(LEVEL_THREADS), 1), 1);
	if (!strcmp(machine.vendor, "GenuineIntel"))
		machine.catalogue = uncore_catalogue_for(machine.family, machine.model,
							 machine.stepping, &match);
}

/* The package of an offline CPU is negative. */
static struct die place_of(int cpu)
{
	return (struct die){
		.package = read_number(-1, CPU_DIRECTORY "topology/physical_package_id", cpu),
		.id = read_number(0, CPU_DIRECTORY "topology/die_id", cpu),
		.cpu = cpu,
	};
}

static int by_place(const void *left, const void *right)
{
	const struct die *a = left, *b = right;

	return a->package - b->package ?: a->id - b->id;
}

static int by_id(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->id - b->id ?: a->die - b->die;
}

int die_of_cpu(int cpu)
{
	struct die place = place_of(cpu);

	for_each_die(die)
		if (!by_place(&place, &machine.dies[die]))
			return die;
	return NO_DIE;
}

int die_of_node(int id)
{
	int die = NO_DIE, nr = 0;

	for_each_node(node)
		if (node->id == id)
			die = nr++ ? NO_DIE : node->die;
	return die;
}

static void add_node_of(int cpu)
{
	struct node new = { .die = die_of_cpu(cpu), .cpu = cpu };
	g_autofree char *pattern = g_strdup_printf(CPU_DIRECTORY "node[0-9]*", cpu);
	glob_t found = {};

	if (new.die == NO_DIE)
		return;
	if (!glob(pattern, 0, NULL, &found))
		new.id = atoi(strrchr(found.gl_pathv[0], '/') + strlen("/node"));
	globfree(&found);
	for_each_node(node)
		if (!by_id(node, &new))
			return;
	*append(machine.nodes, machine.nr_nodes) = new;
	machine.dies[new.die].nr_nodes++;
}

void survey_machine(void)
{
	g_autofree char *present = read_text("/sys/devices/system/cpu/present");
	int last_cpu;

	if (!present)
		err(EXIT_FAILURE, "cannot list the CPUs in /sys");
	last_cpu = atoi(strrchr(g_strdelimit(present, ",-", ' '), ' ') ?: present);

	identify();
	for (int cpu = 0; cpu <= last_cpu; cpu++)
		if (place_of(cpu).package >= 0 && die_of_cpu(cpu) == NO_DIE)
			*append(machine.dies, machine.nr_dies) = place_of(cpu);
	qsort(machine.dies, machine.nr_dies, sizeof(*machine.dies), by_place);
	for_each_die(die)
		if (!die || machine.dies[die].package != machine.dies[die - 1].package)
			machine.sockets++;

	for (int cpu = 0; cpu <= last_cpu; cpu++)
		add_node_of(cpu);
	qsort(machine.nodes, machine.nr_nodes, sizeof(*machine.nodes), by_id);
}

static int read_at(const char *path, off_t offset, void *value, ssize_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;
	ssize_t got;

	if (fd < 0)
		return -errno;
	got = pread(fd, value, size, offset);
	error = got < 0 ? -errno : got == size ? 0 : -ERANGE;
	close(fd);
	return error;
}

int read_msr(int die, u32 address, u64 *value)
{
	g_autofree char *path = g_strdup_printf("/dev/cpu/%d/msr", machine.dies[die].cpu);

	return read_at(path, address, value, sizeof(*value));
}

int read_config(const char *function, unsigned int offset, u32 *value)
{
	g_autofree char *path = g_strdup_printf("/sys/bus/pci/devices/%s/config", function);

	return read_at(path, offset, value, sizeof(*value));
}

int read_device_memory(const char *path, u64 address, u64 *words, size_t nr_words)
{
	size_t lead = address % getpagesize(), size = lead + nr_words * sizeof(*words);
	int fd = open(path, O_RDONLY | O_SYNC | O_CLOEXEC), error;
	char *memory;

	if (fd < 0)
		return -errno;
	memory = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, address - lead);
	error = memory == MAP_FAILED ? -errno : 0;
	close(fd);
	if (error)
		return error;
	/* memcpy() may use wider accesses than a device takes. */
	for (size_t i = 0; i < nr_words; i++)
		words[i] = __atomic_load_n((u64 *)(memory + lead) + i, __ATOMIC_RELAXED);
	munmap(memory, size);
	return 0;
}

bool is_locked_down(void)
{
	g_autofree char *modes = read_text("/sys/kernel/security/lockdown");

	return modes && !strstr(modes, "[none]");
}
