// SPDX-License-Identifier: GPL-2.0-only
/* Finds a die's discovery tables, in each of the platform's sources. Runs on that die. */
#include <linux/io.h>
#include <linux/mm.h>
#include <asm/msr.h>

#include "probe.h"

/* The vendor's capability that points to a table. */
#define DVSEC_ENTRY	0x8
#define DVSEC_ENTRY_ID	GENMASK(15, 0)
#define DVSEC_PMON	1
#define DVSEC_BAR	0xc

/* 1,023 entries of the largest stride fit in this. */
#define MAX_TABLE_SIZE	SZ_2M

/* Among the listed addresses, a table's has the one access type that no box has. */
#define TABLE_KEY(address)	((address) << 2 | 3)

static bool has_source(u16 device, u32 msr)
{
	const struct uncore_table_source *source;

	uncore_for_each_source(source, &uncore_machine.platform)
		if (source->device == device && source->msr == msr)
			return true;
	return false;
}

/* A CPU that is not described may keep its tables wherever a described one does. */
void __init uncore_add_known_sources(void)
{
	struct uncore_table_source *sources = uncore_machine.platform.sources;
	const struct uncore_catalogue *catalogue;
	const struct uncore_table_source *known;
	unsigned int nr = 0;

	sources[nr++].device = UNCORE_ANY_DEVICE;
	for (catalogue = uncore_catalogues; catalogue->platform; catalogue++) {
		uncore_for_each_source(known, catalogue->platform) {
			if (has_source(known->device, known->msr) ||
			    WARN_ON_ONCE(nr == UNCORE_MAX_SOURCES))
				continue;
			sources[nr] = *known;
			sources[nr++].memory_only = false;
		}
	}
}

/* The number of the BAR that holds the function's table, or -1 if it has none. */
static int table_bar(struct pci_dev *pci)
{
	u32 entry, bar;
	int at = 0;

	while ((at = pci_find_next_ext_capability(pci, at, PCI_EXT_CAP_ID_DVSEC)))
		if (!pci_read_config_dword(pci, at + DVSEC_ENTRY, &entry) &&
		    (entry & DVSEC_ENTRY_ID) == DVSEC_PMON &&
		    !pci_read_config_dword(pci, at + DVSEC_BAR, &bar))
			return min_t(u32, bar, PCI_STD_NUM_BARS);
	return -1;
}

static struct pci_dev *next_function(const struct uncore_table_source *source, struct pci_dev *pci)
{
	bool any = source->device == UNCORE_ANY_DEVICE;

	do {
		pci = pci_get_device(PCI_VENDOR_ID_INTEL, any ? PCI_ANY_ID : source->device, pci);
	} while (pci && ((any && has_source(pci->device, 0)) || table_bar(pci) < 0));
	return pci;
}

/* Reads the header of a table that has at most table->size bytes. Returns why it cannot. */
static enum uncore_cause read_header(struct uncore_table *table)
{
	void __iomem *memory = ioremap(table->address, UNCORE_ENTRY_SIZE);
	u64 words[UNCORE_ENTRY_WORDS];

	if (!memory)
		return UNCORE_CAUSE_TABLE_UNMAPPABLE;
	memcpy_fromio(words, memory, UNCORE_ENTRY_SIZE);
	iounmap(memory);
	if (!uncore_parse_header(words, table->size, table->source->msr, &table->header))
		return UNCORE_CAUSE_TABLE_HEADER;
	return UNCORE_NO_CAUSE;
}

/* Other devices have such functions too: a GPU's tables read all ones. */
static enum uncore_cause locate_in_function(struct uncore_table *table, struct pci_dev *pci)
{
	int bar = table_bar(pci);

	if (bar < 0 || bar >= PCI_STD_NUM_BARS || !pci_resource_start(pci, bar) ||
	    !(pci_resource_flags(pci, bar) & IORESOURCE_MEM) ||
	    pci_resource_len(pci, bar) < UNCORE_ENTRY_SIZE)
		return UNCORE_CAUSE_TABLE_UNMAPPABLE;
	table->address = pci_resource_start(pci, bar);
	table->size = min_t(u64, pci_resource_len(pci, bar), MAX_TABLE_SIZE);
	return read_header(table);
}

/* Dies of one package may be shown the same table. Its boxes go to the first of them. */
static int read_table(struct uncore_table *table)
{
	struct uncore_die *die = table->die;
	struct uncore_die *owner = xa_load(&uncore_machine.listed, TABLE_KEY(table->address));
	unsigned int source = uncore_source_index(table->source);
	int error;

	if (owner && owner->package == die->package) {
		die->nr_tables[source] = owner->nr_tables[source];
		die->shared_sources |= BIT(source);
		return 0;
	}

	table->memory = ioremap(table->address, table->size);
	if (!table->memory)
		return -ENOMEM;
	error = uncore_add_listed(table);
	iounmap(table->memory);
	die->nr_tables[source] += table->lists_fitted;
	return error ?:
	       xa_err(xa_store(&uncore_machine.listed, TABLE_KEY(table->address), die, GFP_KERNEL));
}

static bool serves(const struct uncore_table *table, struct pci_dev *pci, unsigned int position,
		   unsigned int total)
{
	if (table->source->per_package)
		return uncore_function_in_package(pci, table->die, position, total);
	return uncore_function_on_die(pci, table->die, position, total);
}

/* Puts the machine's functions that have a table in @functions, and returns how many. */
static int list_functions(struct uncore_table *table, struct xarray *functions)
{
	struct pci_dev *pci = NULL;
	enum uncore_cause cause;
	int nr = 0, error;

	while ((pci = next_function(table->source, pci))) {
		cause = locate_in_function(table, pci);
		if (cause) {
			if (serves(table, pci, 0, 0))
				table->die->table_oddity = cause;
			continue;
		}
		error = xa_insert(functions, (u32)pci_domain_nr(pci->bus) << 16 | pci_dev_id(pci),
				  pci, GFP_KERNEL);
		if (error) {
			pci_dev_put(pci);
			return error;
		}
		pci_dev_get(pci);
		nr++;
	}
	return nr;
}

/* Returns how many tables the source has for the die, or an error. */
static int read_from_functions(struct uncore_die *die, const struct uncore_table_source *source)
{
	struct uncore_table table = { .die = die, .source = source };
	int total, error, position = 0, nr = 0;
	struct xarray functions;
	enum uncore_cause cause;
	unsigned long address;
	struct pci_dev *pci;

	xa_init(&functions);
	total = list_functions(&table, &functions);
	error = min(total, 0);
	xa_for_each(&functions, address, pci) {
		table = (struct uncore_table){ .die = die, .source = source };
		if (!error && serves(&table, pci, position++, total)) {
			cause = locate_in_function(&table, pci);
			if (cause)
				die->table_cause = cause;
			else
				error = read_table(&table);
			nr++;
		}
		pci_dev_put(pci);
	}
	xa_destroy(&functions);
	return error ?: nr;
}

/* On a CPU that is not described, the MSR may hold something else. */
static bool may_be_table(u64 address, size_t size)
{
	return uncore_is_device_memory(address, size) && IS_ALIGNED(address, sizeof(u64)) &&
	       !((address + size) >> boot_cpu_data.x86_phys_bits) &&
	       region_intersects(address, size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) ==
	       REGION_DISJOINT;
}

/* Returns 1 if the source has a table for the die, 0 if not, or an error. */
static int read_from_msr(struct uncore_die *die, const struct uncore_table_source *source)
{
	struct uncore_table table = { .die = die, .source = source, .size = MAX_TABLE_SIZE };
	enum uncore_cause cause;

	if (rdmsrq_safe(source->msr, &table.address) ||
	    !may_be_table(table.address, UNCORE_ENTRY_SIZE))
		return 0;

	cause = read_header(&table);
	table.size = (table.header.nr_entries + 1) * table.header.stride;
	if (!cause && !may_be_table(table.address, table.size))
		cause = UNCORE_CAUSE_TABLE_UNMAPPABLE;
	if (!cause)
		return read_table(&table) ?: 1;
	die->table_oddity = cause;
	return 0;
}

int uncore_probe_tables(struct uncore_die *die)
{
	unsigned int *most = uncore_machine.most_tables, index;
	const struct uncore_table_source *source;
	bool sought = false, found = false;
	int nr;

	uncore_for_each_source(source, &uncore_machine.platform) {
		nr = source->msr ? read_from_msr(die, source) : read_from_functions(die, source);
		if (nr < 0)
			return nr;
		index = uncore_source_index(source);
		most[index] = max(most[index], die->nr_tables[index]);
		sought = true;
		found |= nr;
	}
	if (sought && !found)
		die->table_cause = die->table_oddity ?: UNCORE_CAUSE_TABLE_NONE;
	return sought ? uncore_find_unlisted(die) : 0;
}
