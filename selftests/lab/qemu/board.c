// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's side of the board: -device uncore-lab reads a description, maps
 * the MMIO windows, and tells ACPI of a root bus wherever there are functions.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "exec/memory.h"
#include "hw/acpi/aml-build.h"
#include "hw/pci/pci_regs.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#include "hooks.h"
#include "model.h"

#define SEGMENTS	8
#define BUSES		256
#define SEGMENT_BYTES	(1ull << 28)
#define CONFIG_BASE	0x3000000000ull		/* segment 0 is the chipset's, and not here */

struct lab_device {
	DeviceState parent;
	char *description, *token;
};

static struct window {
	uint64_t base, size;
	MemoryRegion region;
} mmio_windows[] = {
	{ 0xd0000000, 0x10000000 }, { 0x2000000000, 0x200000000 },
	/* MCHBAR as firmware usually sets it, and the I/O stacks of Diamond Rapids. */
	{ 0xfed10000, 0x8000 }, { 0xfedc0000, 0x20000 }, { 0x1ffff6800000, 0x800000 },
};

struct lab_extension *lab_extensions;
static const char *token_file;

void lab_extend(struct lab_extension *extension)
{
	extension->next = lab_extensions;
	lab_extensions = extension;
}

bool host_statement(char **words, char **error)
{
	return lab_extension_handles(statement, words, error);
}

void lab_exit(int status)
{
	g_autofree char *token = g_strdup_printf("%d\n", status);

	_exit(!g_file_set_contents_full(token_file, token, -1, G_FILE_SET_CONTENTS_NONE, 0644,
					NULL));
}

bool lab_config_read(uint64_t address, unsigned int size, uint32_t *value)
{
	return lab_extension_handles(config_read, address, size, value) ||
	       model_config_read(address, size, value);
}

bool lab_config_write(uint64_t address, unsigned int size, uint32_t value)
{
	return lab_extension_handles(config_write, address, size, value) ||
	       model_config_write(address, size, value);
}

static uint64_t segments_read(void *unused, hwaddr address, unsigned int size)
{
	uint32_t value;

	return lab_config_read(address, size, &value) ? value : UINT32_MAX;
}

static void segments_write(void *unused, hwaddr address, uint64_t value, unsigned int size)
{
	lab_config_write(address, size, value);
}

static const MemoryRegionOps segments_ops = {
	.read = segments_read,
	.write = segments_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
};

static uint64_t window_read(void *window, hwaddr offset, unsigned int size)
{
	return model_mmio_read(((struct window *)window)->base + offset, size);
}

static void window_write(void *window, hwaddr offset, uint64_t value, unsigned int size)
{
	model_mmio_write(((struct window *)window)->base + offset, size, value);
}

static const MemoryRegionOps window_ops = {
	.read = window_read,
	.write = window_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 8 },
};

/* The last bus that is left to the chipset's own host bridge. */
int lab_last_plain_bus(void)
{
	const struct function *function;
	uint64_t last = BUSES - 1;

	for_each(function, model.functions)
		if (function->address >> 20)
			last = MIN(last, (function->address >> 20) - 1);
	return last;
}

static Aml *memory_range(uint64_t base, uint64_t size)
{
	return aml_qword_memory(AML_POS_DECODE, AML_MIN_FIXED, AML_MAX_FIXED, AML_NON_CACHEABLE,
				AML_READ_WRITE, 0, base, base + size - 1, 0, size);
}

/* The last bus behind a bridge, with its segment; or 0 for another function. */
static unsigned int last_bus_behind(const struct function *function)
{
	if ((function->config[PCI_HEADER_TYPE] & PCI_HEADER_TYPE_MASK) != PCI_HEADER_TYPE_BRIDGE)
		return 0;
	return (function->address >> 20) / BUSES * BUSES + function->config[PCI_SUBORDINATE_BUS];
}

/* @root is the segment and the bus. */
static void describe_root(Aml *scope, unsigned int root)
{
	unsigned int segment = root / BUSES, bus = root % BUSES, last = bus;
	const struct function *function;
	Aml *device, *resources = NULL;
	int die = 0;

	for_each(function, model.functions) {
		if (function->address >> 20 < root && root <= last_bus_behind(function))
			return;
		if (function->address >> 20 != root)
			continue;
		last = MAX(last, last_bus_behind(function) % BUSES);
		die = function->die;
		resources = resources ?: aml_resource_template();
		if (function->bar)
			aml_append(resources, memory_range(function->bar, TABLE_BYTES));
	}
	if (!resources)
		return;
	aml_append(resources, aml_word_bus_number(AML_MIN_FIXED, AML_MAX_FIXED, AML_POS_DECODE,
						  0, bus, last, 0, last - bus + 1));
	device = aml_device("U%03X", root);
	aml_append(device, aml_name_decl("_HID", aml_eisaid("PNP0A08")));
	aml_append(device, aml_name_decl("_CID", aml_eisaid("PNP0A03")));
	aml_append(device, aml_name_decl("_UID", aml_int(root)));
	aml_append(device, aml_name_decl("_SEG", aml_int(segment)));
	aml_append(device, aml_name_decl("_BBN", aml_int(bus)));
	aml_append(device, aml_name_decl("_PXM", aml_int(model.die[die].node)));
	aml_append(device, aml_name_decl("_CRS", resources));
	if (segment)
		aml_append(device, aml_name_decl("_CBA",
						 aml_int(CONFIG_BASE + segment * SEGMENT_BYTES)));
	aml_append(scope, device);
}

void lab_describe_buses(Aml *dsdt)
{
	Aml *scope = aml_scope("\\_SB"), *board = aml_device("UCFG");
	Aml *reserved = aml_resource_template();

	aml_append(reserved, memory_range(CONFIG_BASE, SEGMENTS * SEGMENT_BYTES));
	aml_append(board, aml_name_decl("_HID", aml_eisaid("PNP0C02")));
	aml_append(board, aml_name_decl("_UID", aml_string("uncore")));
	aml_append(board, aml_name_decl("_CRS", reserved));
	aml_append(scope, board);
	aml_append(scope, aml_name_decl("PCI0._PXM", aml_int(0)));
	for (unsigned int root = 1; root < SEGMENTS * BUSES; root++)
		describe_root(scope, root);
	aml_append(dsdt, scope);
}

static void lab_realize(DeviceState *device, Error **errp)
{
	g_auto(GStrv) lines = NULL;
	struct lab_device *lab = (struct lab_device *)device;
	static MemoryRegion segments;
	g_autofree char *text = NULL;

	if (!lab->token || !lab->description ||
	    !g_file_get_contents(lab->description, &text, NULL, NULL)) {
		error_setg(errp, "needs token= and a readable description=");
		return;
	}
	token_file = lab->token;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++) {
		g_autofree char *error = **line ? model_say(*line) : NULL;

		if (error) {
			error_setg(errp, "%s: %s", *line, error);
			return;
		}
	}

	for (struct window *w = mmio_windows; w < mmio_windows + ARRAY_SIZE(mmio_windows); w++) {
		memory_region_init_io(&w->region, OBJECT(device), &window_ops, w, "boxes", w->size);
		memory_region_add_subregion_overlap(get_system_memory(), w->base, &w->region, 1);
	}
	memory_region_init_io(&segments, OBJECT(device), &segments_ops, NULL, "segments",
			      SEGMENTS * SEGMENT_BYTES);
	memory_region_add_subregion_overlap(get_system_memory(), CONFIG_BASE, &segments, 1);
}

static const Property lab_properties[] = {
	DEFINE_PROP_STRING("description", struct lab_device, description),
	DEFINE_PROP_STRING("token", struct lab_device, token),
};

static void lab_class_init(ObjectClass *class, void *unused)
{
	DEVICE_CLASS(class)->realize = lab_realize;
	device_class_set_props(DEVICE_CLASS(class), lab_properties);
}

static void lab_register(void)
{
	static const TypeInfo info = {
		.name = "uncore-lab",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct lab_device),
		.class_init = lab_class_init,
	};

	model_init();
	type_register_static(&info);
}
type_init(lab_register);
