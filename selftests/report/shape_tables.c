// SPDX-License-Identifier: GPL-2.0-only
/* The discovery tables, word for word, with the entries that the driver would refuse. */
#include <errno.h>
#include <sys/stat.h>

#include "../driver/lib/discovery.h"
#include "shape.h"

/* 1,023 entries of the largest stride fit in this. */
#define MAX_TABLE_SIZE	(2 << 20)

static bool print_entry(unsigned int index, const char *path, u64 address, u64 *words)
{
	int error = read_device_memory(path, address, words, UNCORE_ENTRY_WORDS);

	if (error)
		shape_lacks("tables", error);
	else if (words[0] | words[1] | words[2])
		shape_line("entry %u 0x%llx 0x%llx 0x%llx", index, words[0], words[1], words[2]);
	return !error;
}

/* Some firmware lists boxes that the processor does not have. */
static void try_listed_box(int die, const u64 *words)
{
	struct uncore_table_entry entry;

	if (!uncore_parse_identity(words, &entry))
		return;
	uncore_parse_layout(words, &uncore_unknown_type, &entry);
	if (!entry.cause && entry.space == UNCORE_SPACE_MSR)
		try_msr(die, entry.address + entry.value);
}

static void print_table(const char *place, int die, const char *path, u64 address, u64 size)
{
	struct uncore_table_header header;
	u64 words[UNCORE_ENTRY_WORDS];

	shape_line("table %s", place);
	if (size < sizeof(words) || !print_entry(0, path, address, words) ||
	    !uncore_parse_header(words, size, false, &header))
		return;
	/* The driver looks at one entry more, in case the header counts too few. */
	for (u64 i = 1; i <= header.nr_entries + 1 && i * header.stride + sizeof(words) <= size;
	     i++) {
		if (!print_entry(i, path, address + i * header.stride, words))
			return;
		if (i <= header.nr_entries)
			try_listed_box(die, words);
	}
}

/* A table's MSRs must be tried on its die. Without NUMA, one die stands for the others. */
void print_table_in_function(const char *function, int bar, int die)
{
	g_autofree char *path = g_strdup_printf(PCI_DEVICES "%s/resource%d", function, bar);
	struct stat status;

	print_table(function, die == NO_DIE ? 0 : die, path, 0,
		    stat(path, &status) ? 0 : status.st_size);
}

void print_table_behind_msr(int die, u32 msr)
{
	g_autofree char *place = g_strdup_printf("%d %#x", die, msr);
	u64 address;
	int error = read_msr(die, msr, &address);

	if (error && error != -EIO)
		shape_lacks("tables", error);
	else if (!error && uncore_is_device_memory(address, UNCORE_ENTRY_SIZE) &&
		 !(address % sizeof(u64)))
		print_table(place, die, "/dev/mem", address, MAX_TABLE_SIZE);
}
