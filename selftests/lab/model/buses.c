// SPDX-License-Identifier: GPL-2.0-only
/* PCI configuration space and MMIO space: headers, discovery tables, and the way to the boxes. */
#include "model.h"

#define INTEL		0x8086
#define FILLER_ID	0x0dad	/* stands as function 0, without which a device is not scanned */

#define HEADER_END	0x40
#define COMMAND		0x04
#define BAR		0x10
#define BAR_64_BIT	0x4
#define EXPRESS		0x40
#define EXPRESS_ID	0x10
#define EXPRESS_INTEGRATED	0x00920010
#define EXPRESS_END	0x7c
#define DVSEC		0x100

#define TABLE_STRIDE	4

static void put(struct function *function, unsigned int offset, uint32_t value)
{
	memcpy(function->config + offset, &value, sizeof(value));
}

static struct function *function_at(uint64_t address)
{
	return g_hash_table_lookup(model.function_at, GSIZE_TO_POINTER(PCI_FUNCTION(address)));
}

/* Adding a function again names it anew. */
struct function *function_add(int die, uint64_t address, uint16_t id)
{
	struct function *function = function_at(address);
	uint64_t first = address & ~0x7fffull;

	if (!function) {
		function = g_new0(struct function, 1);
		function->address = PCI_FUNCTION(address);
		function->die = die;
		g_ptr_array_add(model.functions, function);
		g_hash_table_insert(model.function_at, GSIZE_TO_POINTER(function->address),
				    function);
	}
	put(function, 0x00, (uint32_t)id << 16 | INTEL);
	put(function, 0x08, 0x08800000);	/* a system peripheral */
	put(function, 0x0c, 0x00800000);	/* one of several functions */
	if (!function_at(first))
		function_add(die, first, FILLER_ID);
	return function;
}

/*
 * A function is PCI Express, and so has extended space, unless it has registers in the way.
 * It is integrated in the root complex, unless the description gave it another capability.
 */
void function_finish(struct function *function)
{
	bool described = function->config[EXPRESS] == EXPRESS_ID;

	function->express = true;
	for (unsigned int at = described ? EXPRESS + 4 : EXPRESS; at < EXPRESS_END; at++)
		if (function->config[at] || cell_find(LAB_PCI, 0, function->address + at))
			function->express = false;
	if (function->express) {
		put(function, COMMAND, 0x00100002 | function->config[COMMAND]);
		put(function, 0x34, EXPRESS);
		if (!described)
			put(function, EXPRESS, EXPRESS_INTEGRATED);
	}
	memcpy(function->pristine, function->config, sizeof(function->config));
}

void function_show_table(struct function *function, uint64_t address)
{
	function->bar = address;
	put(function, BAR, address | BAR_64_BIT);
	put(function, BAR + 4, address >> 32);
	put(function, DVSEC, 0x00010023);
	put(function, DVSEC + 4, 0x01010000 | INTEL);
	put(function, DVSEC + 8, 1);
}

/* @control is a global control in MMIO space, or 0 for the die's MSR. */
struct table *table_add(int die, uint64_t address, uint64_t control)
{
	struct table *table = g_new0(struct table, 1);

	table->die = die;
	table->address = address;
	table->config_base = 1ull << 31;
	table->entries = 1;
	table->readable = UINT_MAX;
	table->word[0][0] = TABLE_STRIDE << 8 | (uint64_t)(control ? LAB_MMIO : LAB_MSR) << 62;
	table->word[0][1] = control ?: model.die[die].global;
	table->word[0][2] = 0x20e;
	g_ptr_array_add(model.tables, table);
	return table;
}

void table_list(struct table *table, struct box *box)
{
	const struct type *type = box->type;
	uint64_t *word = table->word[table->entries];

	box->table = table;
	box->entry = table->entries++;
	word[0] = type->counters | (type->ctl[0] - type->box) << 8 | type->width << 16 |
		  (type->ctr[0] - type->box) << 24 | type->space << 62;
	word[0] |= (type->space == LAB_MSR ? 1ull : 4ull) << 32;	/* the status register */
	word[1] = box->info.address + type->box + (type->space == LAB_PCI ? table->config_base : 0);
	word[2] = type->unit | (uint64_t)box->info.index << 16;
	table->word[0][0] += 1 << 16;
}

/* The entries stay where they are, whatever stride the table claims. */
static uint8_t table_byte(const struct table *table, uint64_t offset)
{
	uint64_t entry = offset / (TABLE_STRIDE * 8), word = offset / 8 % TABLE_STRIDE;

	if (table->blank || entry >= table->readable)
		return 0xff;
	return word < 3 ? table->word[entry][word] >> offset % 8 * 8 : 0;
}

uint64_t model_mmio_read(uint64_t address, unsigned int size)
{
	const struct table *table;
	uint64_t value = 0;

	for_each(table, model.tables) {
		if (address - table->address > TABLE_BYTES - size)
			continue;
		while (size--)
			value = value << 8 | table_byte(table, address - table->address + size);
		return value;
	}
	return in_ranges(model.vacancies, address) ? 0 : cells_read(LAB_MMIO, address, size);
}

void model_mmio_write(uint64_t address, unsigned int size, uint64_t value)
{
	if (!in_ranges(model.vacancies, address))
		cells_write(LAB_MMIO, address, size, value);
}

static bool has_visible_sibling(const struct function *function)
{
	for (uint64_t i = 1; i < 8; i++) {
		const struct function *sibling = function_at(function->address + (i << 12));

		if (sibling && !sibling->hidden)
			return true;
	}
	return false;
}

bool model_config_read(uint64_t address, unsigned int size, uint32_t *value)
{
	const struct function *function = function_at(address);
	unsigned int offset = address & 0xfff;

	if (!function || offset + size > sizeof(function->config))
		return false;
	*value = 0;
	if (function->hidden) {
		static const uint32_t filler[HEADER_END / 4 + 1] = {
			FILLER_ID << 16 | INTEL, 0, 0x08800000, 0x00800000
		};

		if (!(address & 0x7000) && offset < HEADER_END && has_visible_sibling(function))
			memcpy(value, (const char *)filler + offset, size);
		else
			*value = UINT32_MAX;
	} else if (cell_find(LAB_PCI, 0, address & ~3ull)) {
		*value = cells_read(LAB_PCI, address, size);
	} else {
		memcpy(value, function->config + offset, size);
	}
	return true;
}

bool model_config_write(uint64_t address, unsigned int size, uint32_t value)
{
	struct function *function = function_at(address);
	unsigned int offset = address & 0xfff;

	if (!function)
		return false;
	if (function->hidden)
		return true;
	if (offset >= (function->express ? EXPRESS_END : HEADER_END))
		cells_write(LAB_PCI, address, size, value);
	else if (offset == COMMAND)
		memcpy(function->config + offset, &value, MIN(size, 2));
	else if (function->bar && offset == BAR)
		put(function, offset, (value & -TABLE_BYTES) | BAR_64_BIT);
	else if (function->bar && offset == BAR + 4)
		put(function, offset, value);
	return true;
}
