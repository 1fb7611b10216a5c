/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_DISCOVERY_H
#define UNCORE_DISCOVERY_H

#include "causes.h"
#include "uncore_platform.h"

/* The spaces are numbered as the table's access types are. */
enum uncore_space {
	UNCORE_SPACE_MSR,
	UNCORE_SPACE_MEMORY,
	UNCORE_SPACE_PCI,
};

#define UNCORE_ENTRY_WORDS	3
#define UNCORE_ENTRY_SIZE	(UNCORE_ENTRY_WORDS * sizeof(u64))
#define UNCORE_MIN_WIDTH	36	/* anything narrower could wrap between two polls */

struct uncore_table_header {
	unsigned int stride;		/* in bytes; entry i is at (i + 1) * stride */
	unsigned int nr_entries;	/* all within the size that was given */
	bool truncated;
	u64 global_control;		/* or 0 */
	bool global_in_memory;		/* otherwise it is an MSR */
};

struct uncore_table_entry {
	u16 type;
	u16 id;
	enum uncore_cause cause;	/* if set, nothing below may be used */
	enum uncore_space space;
	u64 address;			/* of the box control; in PCI, its offset */
	u8 segment, bus, devfn;
	u8 counters;
	u8 width;
	u8 control, control_step;
	u8 value, value_step;
	unsigned int extent;		/* from @address to the end of the last register */
};

bool uncore_is_device_memory(u64 start, u64 size);
bool uncore_parse_header(const u64 words[UNCORE_ENTRY_WORDS], u64 table_size, bool behind_msr,
			 struct uncore_table_header *header);
bool uncore_parse_identity(const u64 words[UNCORE_ENTRY_WORDS], struct uncore_table_entry *entry);
void uncore_parse_layout(const u64 words[UNCORE_ENTRY_WORDS], const struct uncore_type_desc *desc,
			 struct uncore_table_entry *entry);

#endif
