// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format of the PMON discovery table. Firmware writes it, and the driver
 * writes where it points, so every address and size is checked here.
 */
#include "discovery.h"

/* Every known part keeps its uncore MSRs here, and nothing that could harm the system. */
#define FIRST_MSR	0x2000
#define END_OF_MSRS	0x4000
/* Interrupt controllers, timers and the firmware's flash, up to 4 GiB. */
#define SYSTEM_MEMORY	0xfec00000
#define END_OF_MEMORY	BIT_ULL(52)
#define END_OF_HEADER	0x40
#define END_OF_CONFIG	0x1000

static u64 field(u64 word, int high, int low)
{
	return (word & GENMASK_ULL(high, low)) >> low;
}

static bool is_vacant(const u64 *words)
{
	return !words[0] || !words[1] || !~words[0] || !~words[1] || !~words[2];
}

static bool lies_within(u64 start, u64 size, u64 first, u64 end)
{
	return start >= first && start < end && size <= end - start;
}

bool uncore_parse_header(const u64 words[UNCORE_ENTRY_WORDS], u64 table_size,
			 struct uncore_table_header *header)
{
	const unsigned int entry_size = UNCORE_ENTRY_WORDS * sizeof(u64);
	u64 room;

	header->stride = field(words[0], 15, 8) * sizeof(u64);
	header->nr_units = field(words[0], 25, 16);
	if (is_vacant(words) || header->stride < entry_size || table_size < entry_size ||
	    !header->nr_units)
		return false;

	room = (table_size - entry_size) / header->stride;
	header->truncated = header->nr_units > room;
	if (header->truncated)
		header->nr_units = room;

	header->global_control = 0;
	if (field(words[0], 63, 62) == UNCORE_SPACE_MSR &&
	    lies_within(words[1], 1, FIRST_MSR, END_OF_MSRS))
		header->global_control = words[1];
	return true;
}

/* False for an entry that describes no box; tables have many. */
bool uncore_parse_identity(const u64 words[UNCORE_ENTRY_WORDS], struct uncore_table_entry *entry)
{
	*entry = (struct uncore_table_entry){
		.type = field(words[2], 15, 0),
		.id = field(words[2], 31, 16),
	};
	return !is_vacant(words);
}

static const char *check_address(struct uncore_table_entry *entry)
{
	u64 address = entry->address;

	switch (entry->space) {
	case UNCORE_SPACE_MSR:
		if (!lies_within(address, entry->extent, FIRST_MSR, END_OF_MSRS))
			return "its table entry points outside the uncore MSRs";
		return NULL;
	case UNCORE_SPACE_MEMORY:
		if (!lies_within(address, entry->extent, BIT(20), SYSTEM_MEMORY) &&
		    !lies_within(address, entry->extent, BIT_ULL(32), END_OF_MEMORY))
			return "its table entry points outside device memory";
		break;
	case UNCORE_SPACE_PCI:
		entry->address = field(address, 11, 0);
		entry->devfn = field(address, 19, 12);
		entry->bus = field(address, 27, 20);
		entry->segment = field(address, 30, 28);
		if (address >> 32 ||
		    !lies_within(entry->address, entry->extent, END_OF_HEADER, END_OF_CONFIG))
			return "its table entry points outside a function's own registers";
		break;
	default:
		return "its table entry has an unknown access type";
	}
	if ((address | entry->control | entry->value) % sizeof(u32))
		return "its table entry has a misaligned register";
	return NULL;
}

static const char *check_layout(const struct uncore_type_desc *unit, struct uncore_table_entry *entry)
{
	unsigned int controls_end = entry->control + entry->counters * entry->control_step;
	unsigned int values_end = entry->value + entry->counters * entry->value_step;
	unsigned int ends[] = {
		controls_end, values_end,
		unit->fixed_value ? unit->fixed_value + sizeof(u64) : 0,
		unit->fixed_value ? unit->fixed_control + sizeof(u32) : 0,
		unit->filter_registers[0].bits ? unit->filter_registers[0].offset + 1 : 0,
	};
	unsigned int i;

	if (!entry->counters || entry->counters > UNCORE_MAX_GENERAL)
		return "its table entry has an absurd number of counters";
	if (entry->width < UNCORE_MIN_WIDTH || entry->width > 64)
		return "its table entry has an absurd counter width";
	if (!entry->control || !entry->value ||
	    (entry->control < values_end && entry->value < controls_end))
		return "its table entry has registers that overlap";
	if ((unit->fixed_value && entry->space != UNCORE_SPACE_MEMORY) ||
	    (unit->filter_registers[0].bits && entry->space != UNCORE_SPACE_MSR))
		return "its table entry has the wrong access type";

	for (i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i] > entry->extent)
			entry->extent = ends[i];
	return check_address(entry);
}

void uncore_parse_layout(const u64 words[UNCORE_ENTRY_WORDS], const struct uncore_type_desc *unit,
			 struct uncore_table_entry *entry)
{
	entry->counters = field(words[0], 7, 0);
	entry->control = field(words[0], 15, 8);
	entry->width = field(words[0], 23, 16);
	entry->value = field(words[0], 31, 24);
	entry->space = field(words[0], 63, 62);
	entry->address = words[1];

	entry->value_step = entry->space == UNCORE_SPACE_MSR ? 1 : 8;
	entry->control_step = entry->value_step;
	if (entry->space == UNCORE_SPACE_MEMORY && !(unit->flags & UNCORE_WIDE_CONTROLS))
		entry->control_step = 4;

	entry->flaw = check_layout(unit, entry);
}
