// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads any bytes as a discovery table, as the driver would. Every register of an
 * entry that passes must lie where the driver may write, and none on another.
 */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "../../driver/lib/discovery.h"

extern const struct uncore_platform spr_platform, gnr_platform, dmr_platform;

static const struct uncore_type_desc *unit_for(const struct uncore_platform *platform, u16 type)
{
	for (int i = 0; i < UNCORE_MAX_TYPES && platform->types[i]; i++)
		if (platform->types[i]->finder == UNCORE_IN_TABLE &&
		    platform->types[i]->table_type == type)
			return platform->types[i];
	return &uncore_unknown_type;
}

static void check_register(const struct uncore_table_entry *entry, unsigned int offset,
			   unsigned int size)
{
	unsigned __int128 first = (unsigned __int128)entry->address + offset, end = first + size;

	assert(offset + size <= entry->extent);
	if (entry->space == UNCORE_SPACE_MSR)
		assert(first >= 0x2000 && end <= 0x4000);
	else if (entry->space == UNCORE_SPACE_PCI)
		assert(first >= 0x40 && end <= 0x1000 && first % 4 == 0);
	else
		assert(entry->space == UNCORE_SPACE_MEMORY && first >> 20 && !((end - 1) >> 52) &&
		       first % 4 == 0);
}

static void check_entry(const struct uncore_type_desc *unit, const struct uncore_table_entry *entry)
{
	bool msr = entry->space == UNCORE_SPACE_MSR;

	assert(entry->counters && entry->counters <= UNCORE_MAX_GENERAL);
	assert(entry->width >= UNCORE_MIN_WIDTH && entry->width <= 64);
	check_register(entry, 0, msr ? 1 : 4);

	for (int i = 0; i < entry->counters; i++) {
		int control = entry->control + i * entry->control_step;

		check_register(entry, control, entry->control_step);
		check_register(entry, entry->value + i * entry->value_step, msr ? 1 : 8);
		assert(control && (control + entry->control_step <= entry->value ||
				   control >= entry->value + entry->counters * entry->value_step));
	}
	if (unit->fixed_value) {
		check_register(entry, unit->fixed_control, msr ? 1 : 4);
		check_register(entry, unit->fixed_value, msr ? 1 : 8);
	}
	if (unit->filter_registers[0].bits)
		check_register(entry, unit->filter_registers[0].offset, msr ? 1 : 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *table, size_t size)
{
	const struct uncore_platform *platform = size & 1 ? &spr_platform :
						 size & 2 ? &dmr_platform : &gnr_platform;
	struct uncore_table_header header;
	struct uncore_table_entry entry;
	u64 words[UNCORE_ENTRY_WORDS];

	if (size < sizeof(words))
		return 0;
	memcpy(words, table, sizeof(words));
	if (!uncore_parse_header(words, size, size & 4, &header))
		return 0;
	if (header.global_control && header.global_in_memory)
		assert(header.global_control >> 20 && !(header.global_control >> 52) &&
		       header.global_control % 4 == 0);
	else if (header.global_control)
		assert(header.global_control >= 0x2000 && header.global_control < 0x4000);

	for (unsigned int i = 1; i <= header.nr_entries; i++) {
		memcpy(words, table + i * header.stride, sizeof(words));
		if (!uncore_parse_identity(words, &entry))
			continue;
		uncore_parse_layout(words, unit_for(platform, entry.type), &entry);
		if (!entry.cause)
			check_entry(unit_for(platform, entry.type), &entry);
	}
	return 0;
}
