// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format of the PMON discovery table. Firmware writes it, and the driver
 * writes where it points, so every address and size is checked here.
 */
#include "discovery.h"

/* The first word of the header. The second is the address of the global control. */
#define HEADER_STRIDE		GENMASK_ULL(15, 8)	/* in words */
#define HEADER_ENTRIES		GENMASK_ULL(25, 16)
#define HEADER_ACCESS_TYPE	GENMASK_ULL(63, 62)

/* The first word of an entry. The second is the address of the box control. */
#define ENTRY_COUNTERS		GENMASK_ULL(7, 0)
#define ENTRY_CONTROL_OFFSET	GENMASK_ULL(15, 8)
#define ENTRY_WIDTH		GENMASK_ULL(23, 16)
#define ENTRY_VALUE_OFFSET	GENMASK_ULL(31, 24)
#define ENTRY_ACCESS_TYPE	GENMASK_ULL(63, 62)

/* The third word of an entry. */
#define ENTRY_BOX_TYPE		GENMASK_ULL(15, 0)
#define ENTRY_BOX_ID		GENMASK_ULL(31, 16)

/* A PCI function's address in the memory-mapped configuration space, whose base lies above. */
#define ADDRESS_OFFSET		GENMASK_ULL(11, 0)
#define ADDRESS_DEVFN		GENMASK_ULL(19, 12)
#define ADDRESS_BUS		GENMASK_ULL(27, 20)
#define ADDRESS_SEGMENT		GENMASK_ULL(30, 28)

/* Every known part keeps its uncore MSRs here, and nothing that could harm the system. */
#define FIRST_MSR	0x2000
#define END_OF_MSRS	0x4000
/* Device memory lies above the first MiB, but not from the interrupt controllers to 4 GiB. */
#define FIRST_MEMORY	BIT_ULL(20)
#define SYSTEM_MEMORY	0xfec00000
/* Among those, a client part has the window of its memory controllers. */
#define MCHBAR_MEMORY	0xfedc0000
#define END_OF_MCHBAR	0xfede0000
#define HIGH_MEMORY	BIT_ULL(32)
#define END_OF_MEMORY	BIT_ULL(52)
/* A function's own registers follow its standard header. */
#define END_OF_HEADER	0x40
#define END_OF_CONFIG	0x1000

static u64 field(u64 word, u64 mask)
{
	return (word & mask) >> __ffs(mask);
}

static bool is_vacant(const u64 *words)
{
	return !words[0] || !words[1] || !~words[0] || !~words[1] || !~words[2];
}

static bool lies_within(u64 start, u64 size, u64 first, u64 end)
{
	return start >= first && start < end && size <= end - start;
}

bool uncore_is_device_memory(u64 start, u64 size)
{
	return lies_within(start, size, FIRST_MEMORY, SYSTEM_MEMORY) ||
	       lies_within(start, size, MCHBAR_MEMORY, END_OF_MCHBAR) ||
	       lies_within(start, size, HIGH_MEMORY, END_OF_MEMORY);
}

static bool may_be_global(u64 address, enum uncore_space space)
{
	if (space == UNCORE_SPACE_MEMORY)
		return uncore_is_device_memory(address, sizeof(u32)) && !(address % sizeof(u32));
	return space == UNCORE_SPACE_MSR && lies_within(address, 1, FIRST_MSR, END_OF_MSRS);
}

/* Behind an MSR, the in-tree driver takes the global control to be in memory, whatever its type. */
bool uncore_parse_header(const u64 words[UNCORE_ENTRY_WORDS], u64 table_size, bool behind_msr,
			 struct uncore_table_header *header)
{
	enum uncore_space space = field(words[0], HEADER_ACCESS_TYPE);
	u64 room;

	header->stride = field(words[0], HEADER_STRIDE) * sizeof(u64);
	header->nr_entries = field(words[0], HEADER_ENTRIES);
	if (is_vacant(words) || header->stride < UNCORE_ENTRY_SIZE ||
	    table_size < UNCORE_ENTRY_SIZE || !header->nr_entries)
		return false;

	room = (table_size - UNCORE_ENTRY_SIZE) / header->stride;
	header->truncated = header->nr_entries > room;
	if (header->truncated)
		header->nr_entries = room;

	if (behind_msr && !may_be_global(words[1], space))
		space = UNCORE_SPACE_MEMORY;
	header->global_control = may_be_global(words[1], space) ? words[1] : 0;
	header->global_in_memory = space == UNCORE_SPACE_MEMORY;
	return true;
}

/* Returns false for a vacant entry, of which a table may have many. */
bool uncore_parse_identity(const u64 words[UNCORE_ENTRY_WORDS], struct uncore_table_entry *entry)
{
	*entry = (struct uncore_table_entry){
		.type = field(words[2], ENTRY_BOX_TYPE),
		.id = field(words[2], ENTRY_BOX_ID),
	};
	return !is_vacant(words);
}

static enum uncore_cause check_address(struct uncore_table_entry *entry)
{
	u64 address = entry->address;

	switch (entry->space) {
	case UNCORE_SPACE_MSR:
		if (!lies_within(address, entry->extent, FIRST_MSR, END_OF_MSRS))
			return UNCORE_CAUSE_ENTRY_MSR;
		return UNCORE_NO_CAUSE;
	case UNCORE_SPACE_MEMORY:
		if (!uncore_is_device_memory(address, entry->extent))
			return UNCORE_CAUSE_ENTRY_MEMORY;
		break;
	case UNCORE_SPACE_PCI:
		entry->address = field(address, ADDRESS_OFFSET);
		entry->devfn = field(address, ADDRESS_DEVFN);
		entry->bus = field(address, ADDRESS_BUS);
		entry->segment = field(address, ADDRESS_SEGMENT);
		if (!lies_within(entry->address, entry->extent, END_OF_HEADER, END_OF_CONFIG))
			return UNCORE_CAUSE_ENTRY_OFFSET;
		break;
	default:
		return UNCORE_CAUSE_ENTRY_ACCESS;
	}
	if ((address | entry->control | entry->value) % sizeof(u32))
		return UNCORE_CAUSE_ENTRY_ALIGNMENT;
	return UNCORE_NO_CAUSE;
}

static enum uncore_cause check_layout(const struct uncore_type_desc *desc,
				      struct uncore_table_entry *entry)
{
	unsigned int controls_end = entry->control + entry->counters * entry->control_step;
	unsigned int values_end = entry->value + entry->counters * entry->value_step;
	bool fixed_in_msrs = desc->flags & UNCORE_FIXED_IN_MSRS;
	unsigned int ends[] = {
		controls_end, values_end,
		desc->fixed_value ? desc->fixed_value + (fixed_in_msrs ? 1 : sizeof(u64)) : 0,
		desc->fixed_value ? desc->fixed_control + (fixed_in_msrs ? 1 : sizeof(u32)) : 0,
		desc->filter_registers[0].bits ? desc->filter_registers[0].offset + 1 : 0,
	};
	unsigned int i;

	if (!entry->counters || entry->counters > UNCORE_MAX_GENERAL)
		return UNCORE_CAUSE_ENTRY_COUNTERS;
	if (entry->width < UNCORE_MIN_WIDTH || entry->width > 64)
		return UNCORE_CAUSE_ENTRY_WIDTH;
	if (!entry->control || !entry->value ||
	    (entry->control < values_end && entry->value < controls_end))
		return UNCORE_CAUSE_ENTRY_OVERLAP;
	if ((desc->fixed_value &&
	     entry->space != (fixed_in_msrs ? UNCORE_SPACE_MSR : UNCORE_SPACE_MEMORY)) ||
	    (desc->filter_registers[0].bits && entry->space != UNCORE_SPACE_MSR))
		return UNCORE_CAUSE_ENTRY_ACCESS;

	for (i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i] > entry->extent)
			entry->extent = ends[i];
	return check_address(entry);
}

/* Where that is not certain, it is left to the box's test, which needs a third counter. */
static bool may_have_wide_controls(const struct uncore_type_desc *desc,
				   const struct uncore_table_entry *entry)
{
	if (desc->flags & UNCORE_UNSURE_CONTROL_STEP)
		return entry->counters > 2 &&
		       (entry->value < entry->control ||
			entry->value >= entry->control + entry->counters * sizeof(u64));
	return desc->flags & UNCORE_WIDE_CONTROLS;
}

void uncore_parse_layout(const u64 words[UNCORE_ENTRY_WORDS], const struct uncore_type_desc *desc,
			 struct uncore_table_entry *entry)
{
	entry->counters = field(words[0], ENTRY_COUNTERS);
	entry->control = field(words[0], ENTRY_CONTROL_OFFSET);
	entry->width = field(words[0], ENTRY_WIDTH);
	entry->value = field(words[0], ENTRY_VALUE_OFFSET);
	entry->space = field(words[0], ENTRY_ACCESS_TYPE);
	entry->address = words[1];
	entry->extent = 0;

	entry->value_step = entry->space == UNCORE_SPACE_MSR ? 1 : 8;
	entry->control_step = entry->value_step;
	if (entry->space == UNCORE_SPACE_MEMORY && !may_have_wide_controls(desc, entry))
		entry->control_step = 4;

	entry->cause = check_layout(desc, entry);
}
