// SPDX-License-Identifier: GPL-2.0-only
/* The processor's PCI functions and their capability registers. Cards and disks are left out. */
#include <errno.h>
#include <linux/pci_regs.h>

#include "lib/files.h"
#include "shape.h"

#define INTEL		0x8086
#define HOST_FUNCTION	"0000:00:00.0"

#define CLASS_NONE	0x00
#define CLASS_SYSTEM	0x08
#define CLASS_SIGNAL	0x11
#define CLASS_OTHER	0xff
#define HOST_BRIDGE	0x0600
#define PCI_BRIDGE	0x0604

#define DVSEC		0x23
#define DVSEC_ENTRY	0x8
#define DVSEC_PMON	1
#define DVSEC_BAR	0xc
#define NR_BARS		6
#define MAX_CAPABILITIES	((PCI_CFG_SPACE_EXP_SIZE - PCI_CFG_SPACE_SIZE) / 8)

#define MC_BASE		0xd0
#define MC_WINDOWS	0xd8
#define LINK_PARTNER	0x94
#define LINK_STATUS	0x120

/* The registers that driver/probe/maps.c reads. Descriptions name the rest. */
static const struct {
	u16 device, offset, count;
} map_registers[] = {
	{ .device = 0x09a2, .offset = 0x3f4, .count = 1 },	/* SAD_CONTROL_CFG */
	{ .device = 0x09a6, .offset = 0x190, .count = 5 },	/* CPUBUSNO, and which are valid */
	{ .device = 0x09a6, .offset = 0x1c0, .count = 4 },	/* the upper CPUBUSNO */
	{ .device = 0x325b, .offset = 0x94, .count = 1 },	/* CAPID4 */
	{ .device = 0x325b, .offset = 0x9c, .count = 2 },	/* CAPID6 and CAPID7 */
};

static void print_registers(const char *function, unsigned int offset, unsigned int count)
{
	for (u32 value; count--; offset += sizeof(value)) {
		int error = read_config(function, offset, &value);

		/* A function without extended space has no such register. */
		if (!error)
			shape_line("config %s %#x 0x%x", function, offset, value);
		else if (error != -ERANGE)
			shape_lacks("config", error);
	}
}

static void print_capabilities(const char *function, u16 device)
{
	const struct uncore_platform *platform =
		machine.catalogue ? machine.catalogue->platform : &(struct uncore_platform){};
	u32 windows = 0;

	for_each_in(known, map_registers, ARRAY_SIZE(map_registers))
		if (known->device == device)
			print_registers(function, known->offset, known->count);
	if (device == platform->ubox.device) {
		print_registers(function, platform->ubox.node_id, 1);
		print_registers(function, platform->ubox.node_map, 1);
	}
	if (device == platform->mc_device) {
		print_registers(function, MC_BASE, 1);
		print_registers(function, MC_WINDOWS, platform->memory_controllers);
	}
	for_each_description(desc) {
		if (desc->bar && !(windows & BIT(desc->bar / 8)) &&
		    !strcmp(function, HOST_FUNCTION)) {
			windows |= BIT(desc->bar / 8);
			print_registers(function, desc->bar, 2);
		}
		if (device == desc->box_count.device)
			print_registers(function, desc->box_count.address,
					desc->box_count.mask >> 32 ? 2 : 1);
		if (desc->map == UNCORE_MAP_LINK && device == desc->functions[0].device) {
			print_registers(function, LINK_PARTNER, 1);
			print_registers(function, LINK_STATUS, 1);
		}
	}
}

/* The number of the BAR that holds the function's discovery table, or -1. */
static int table_bar(const char *function)
{
	unsigned int at = PCI_CFG_SPACE_SIZE;
	u32 header, entry, bar;

	for (int left = MAX_CAPABILITIES; left-- && at >= PCI_CFG_SPACE_SIZE;
	     at = PCI_EXT_CAP_NEXT(header)) {
		if (read_config(function, at, &header) || header == UINT32_MAX)
			break;
		if (PCI_EXT_CAP_ID(header) == DVSEC &&
		    !read_config(function, at + DVSEC_ENTRY, &entry) && (u16)entry == DVSEC_PMON &&
		    !read_config(function, at + DVSEC_BAR, &bar))
			return MIN(bar, NR_BARS);
	}
	return -1;
}

static bool is_on_root_bus(const char *path)
{
	g_autofree char *link = g_file_read_link(path, NULL);
	g_autofree char *parent = g_path_get_dirname(link ?: "");

	return g_str_has_prefix(basename(parent), "pci");
}

static void print_function(const char *path)
{
	long class = read_number(0, "%s/class", path), device = read_number(0, "%s/device", path);
	bool bridge = class >> 8 == HOST_BRIDGE || class >> 8 == PCI_BRIDGE;
	bool plain = class >> 16 == CLASS_SYSTEM || class >> 16 == CLASS_SIGNAL ||
		     class >> 16 == CLASS_OTHER || class >> 16 == CLASS_NONE;
	int die = die_of_node(read_number(-1, "%s/numa_node", path)), bar;
	const char *function = basename(path);
	char place[16] = "-";

	if (read_number(0, "%s/vendor", path) != INTEL || !device || !(plain || bridge))
		return;
	bar = plain ? table_bar(function) : -1;
	if (bar < 0 && !is_on_root_bus(path))
		return;

	if (die != NO_DIE)
		snprintf(place, sizeof(place), "%d", die);
	shape_line("function %s %04lx %06lx %s", function, device, class, place);
	print_capabilities(function, device);
	if (bar >= 0)
		print_table_in_function(function, bar, die);
}

void print_functions(void)
{
	glob_t found = {};

	/* The domains behind a VMD have five digits. */
	glob(PCI_DEVICES "????:??:??.?", 0, NULL, &found);
	for_each_in(path, found.gl_pathv, found.gl_pathc)
		print_function(*path);
	globfree(&found);
}
