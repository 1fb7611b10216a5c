// SPDX-License-Identifier: GPL-2.0-only
/*
 * A box's dieN file names its stack's root bus, and sysfs shows what is on that bus.
 * Which root port counts as which part is a fact from Intel PCM's pcm-iio.
 */
#include <glob.h>
#include <pci/header.h>
#include <unistd.h>

#include "pci_model.h"
#include "pcie.h"

#define FUNCTION_NAMES	"[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]"
#define CHIPSET_BUS	"0000:00"
#define CLASS_EVENT_COLLECTOR	0x0807

static const struct port_layout {
	int models[4];
	unsigned int first_device, ports;	/* part N is the root port at first_device + N */
	/* The stack with the DMI port has another layout. It is the first of these with a bus. */
	const char *dmi_pmus[2];
} layouts[] = {
	{ { 0x55 }, .first_device = 0, .ports = 4, { "uncore_iio_0" } },
	{ { 0x6a }, .first_device = 2, .ports = 4, { "uncore_iio_5" } },
	{ { 0x8f }, .first_device = 1, .ports = 8, { "uncore_iio_10", "uncore_iio_1" } },
	{ { 0xcf }, .first_device = 1, .ports = 8, { "uncore_iio_7" } },
	{ { 0xad, 0xaf, 0xdd }, .first_device = 2, .ports = 8 },
};

/* Returns the paths in order. */
static GPtrArray *paths_like(const char *directory, const char *pattern)
{
	g_autofree char *whole = g_build_filename(directory, pattern, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	glob_t found = {};

	glob(whole, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
	globfree(&found);
	return paths;
}

static const char *last_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

/*
 * The N of dieN, or -1. Linux numbers dies by their ids or by their first CPUs, and counts
 * those that are offline. So N is certain only while the online dies are in order and gapless.
 */
static int die_number(const struct topology *topology, const struct cpu *cpu)
{
	const struct die *die, *wanted = topology_die(topology, cpu);
	int number = 0, socket = -1;

	for_each_in(die, topology->dies) {
		bool follows = die->first.socket == socket || die->first.socket == socket + 1;

		if (!follows || (number && die->first.number < die[-1].first.number))
			break;
		if (die == wanted)
			return number;
		socket = die->first.socket;
		number++;
	}
	return -1;
}

static char *root_bus(const char *box_pmu, int die)
{
	return read_text(PMU_DIRECTORY "/%s/die%d", box_pmu, die);
}

static const struct port_layout *layout_of_machine(void)
{
	int model = this_processor().model;

	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		for (size_t m = 0; m < G_N_ELEMENTS(layouts[i].models); m++)
			if (layouts[i].models[m] == model)
				return &layouts[i];
	return NULL;
}

static bool has_dmi_port(const struct port_layout *layout, const char *box_pmu, int die)
{
	for (size_t i = 0; i < G_N_ELEMENTS(layout->dmi_pmus) && layout->dmi_pmus[i]; i++) {
		g_autofree char *bus = root_bus(layout->dmi_pmus[i], die);

		if (bus)
			return !strcmp(layout->dmi_pmus[i], box_pmu);
	}
	return false;
}

/* Returns the port's bit in ch_mask, or 0 if that is not known. */
static unsigned int part_of(const char *port, const char *box_pmu, int die)
{
	const struct port_layout *layout = layout_of_machine();
	unsigned int device, function;

	if (!layout || has_dmi_port(layout, box_pmu, die) ||
	    sscanf(last_name(port), "%*x:%*x:%x.%x", &device, &function) != 2 || function ||
	    device - layout->first_device >= layout->ports)
		return 0;
	return 1 << (device - layout->first_device);
}

static long class_of(const char *function)
{
	return read_number(0, "%s/class", function) >> 8;
}

/* Whether the function can reach memory. The header that says so is open to all users. */
static bool is_bus_master(const char *function)
{
	g_autofree char *path = g_build_filename(function, "config", NULL);
	unsigned char header[PCI_COMMAND + 1];
	FILE *file = fopen(path, "re");
	bool known;

	if (!file)
		return true;
	known = pread(fileno(file), header, sizeof(header), 0) == sizeof(header);
	fclose(file);
	return !known || header[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

/* Virtual functions come and go, and are left out so that a device keeps its name. */
static void add_endpoints(GPtrArray *endpoints, const char *bridge)
{
	g_autoptr(GPtrArray) functions = paths_like(bridge, FUNCTION_NAMES);

	for (guint i = 0; i < functions->len; i++) {
		const char *function = functions->pdata[i];
		g_autofree char *parent = g_build_filename(function, "physfn", NULL);

		if (class_of(function) == PCI_CLASS_BRIDGE_PCI)
			add_endpoints(endpoints, function);
		else if (!g_file_test(parent, G_FILE_TEST_EXISTS))
			g_ptr_array_add(endpoints, g_strdup(function));
	}
}

static char *kernel_name(const char *function)
{
	static const char *const places[] = {
		"nvme/*", "net/*", "infiniband/*", "drm/card*", "accel/*", "host[0-9]*",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autoptr(GPtrArray) found = paths_like(function, places[i]);

		if (found->len)
			return g_strdup(last_name(found->pdata[0]));
	}
	return NULL;
}

/* The names that drivers gave. A device that has none is named once, by its model. */
static char *name_of(const GPtrArray *endpoints)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < endpoints->len; i++) {
		const char *function = endpoints->pdata[i];
		char *name = kernel_name(function);

		if (!name && (!i || g_str_has_suffix(function, ":00.0")))
			name = pci_model(read_number(0, "%s/vendor", function),
					 read_number(0, "%s/device", function));
		if (name)
			g_ptr_array_add(names, name);
	}
	g_ptr_array_add(names, NULL);
	return g_strjoinv("+", (char **)names->pdata);
}

static void set_name(struct pcie_device *device, const char *name)
{
	g_autofree char *ascii = g_str_to_ascii(name, "C");

	if (g_strlcpy(device->name, printable(ascii), sizeof(device->name)) >= sizeof(device->name))
		memcpy(device->name + sizeof(device->name) - sizeof("..."), "...", sizeof("..."));
}

/* Returns false if nothing is behind the port. */
static bool describe_port(const char *port, struct pcie_device *device)
{
	g_autoptr(GPtrArray) endpoints = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) children = paths_like(port, FUNCTION_NAMES);
	g_autofree char *name = NULL;
	const char *first;

	add_endpoints(endpoints, port);
	if (!endpoints->len || !children->len)
		return false;
	/* Several devices behind a switch go by the address of the switch. */
	first = (endpoints->len == 1 ? endpoints : children)->pdata[0];
	g_strlcpy(device->address, last_name(first), sizeof(device->address));
	name = name_of(endpoints);
	set_name(device, name);
	return true;
}

GArray *pcie_devices(const struct topology *topology, const char *box_pmu, const struct cpu *cpu)
{
	GArray *devices = g_array_new(false, false, sizeof(struct pcie_device));
	int die = die_number(topology, cpu);
	g_autofree char *bus = root_bus(box_pmu, die), *directory = NULL;
	g_autoptr(GPtrArray) functions = NULL;
	bool shared = false;

	/* The chipset's own root ports are on this bus too, and look like the CPU's. */
	if (!bus || !strcmp(bus, CHIPSET_BUS))
		return devices;
	directory = g_strconcat("/sys/devices/pci", bus, NULL);
	functions = paths_like(directory, FUNCTION_NAMES);
	for (guint i = 0; i < functions->len; i++) {
		const char *function = functions->pdata[i];
		long class = class_of(function);
		struct pcie_device device = {};

		/* A DMA engine shares the stack, and so does a VMD, which hides ports. */
		if (class != PCI_CLASS_BRIDGE_PCI) {
			shared |= class != CLASS_EVENT_COLLECTOR && is_bus_master(function);
		} else if (describe_port(function, &device)) {
			device.parts = part_of(function, box_pmu, die);
			g_array_append_val(devices, device);
		}
	}

	if (devices->len == 1 && !shared)
		g_array_index(devices, struct pcie_device, 0).parts = PCIE_ALL_PARTS;
	for (guint i = devices->len; i--;)
		if (!g_array_index(devices, struct pcie_device, i).parts)
			g_array_remove_index(devices, i);
	return devices;
}
