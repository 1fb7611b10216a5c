// SPDX-License-Identifier: GPL-2.0-only
/* Finds a die's discovery tables, and the boxes that they list. Runs on that die. */
#include <linux/io.h>
#include <asm/msr.h>

#include "probe.h"

#define TABLE_DEVICE	0x09a7

/* The vendor's capability that points to a table. */
#define DVSEC_ENTRY	0x8
#define DVSEC_ENTRY_ID	GENMASK(15, 0)
#define DVSEC_PMON	1
#define DVSEC_BAR	0xc

#define GLOBAL_FREEZE	BIT(0)

#define ENTRY_SIZE	(UNCORE_ENTRY_WORDS * sizeof(u64))
/* 1,023 entries of the largest stride fit in this. */
#define MAX_TABLE_SIZE	SZ_2M

/* A table while it is read. */
struct table {
	struct uncore_die *die;
	void __iomem *memory;
	size_t size;
	struct uncore_table_header header;
	struct uncore_global *global;
	bool lists_fitted;		/* a box of a type that is never unused */
};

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

/* A CPU that is not described may keep its table in any Intel function. */
static struct pci_dev *next_table_function(struct pci_dev *pci)
{
	do {
		pci = pci_get_device(PCI_VENDOR_ID_INTEL,
				     uncore_machine.generic ? PCI_ANY_ID : TABLE_DEVICE, pci);
	} while (pci && table_bar(pci) < 0);
	return pci;
}

#define for_each_table_function(pci)	for (pci = NULL; (pci = next_table_function(pci));)

static u32 address_of(struct pci_dev *pci)
{
	return pci_domain_nr(pci->bus) << 16 | pci_dev_id(pci);
}

/* A wrong entry must not have the driver write to a disk or network controller. */
static bool can_hold_box(struct pci_dev *pci)
{
	unsigned int class = pci->class >> 8;

	return pci->vendor == PCI_VENDOR_ID_INTEL &&
	       (class >> 8 == PCI_BASE_CLASS_SYSTEM ||
		class >> 8 == PCI_BASE_CLASS_SIGNAL_PROCESSING || class >> 8 == PCI_CLASS_OTHERS ||
		class == PCI_CLASS_NOT_DEFINED || class == PCI_CLASS_BRIDGE_HOST ||
		class == PCI_CLASS_BRIDGE_PCI);
}

static enum uncore_cause locate_listed(struct uncore_box *box,
				       const struct uncore_table_entry *entry)
{
	struct uncore_io *io = &box->io;

	if (entry->space == UNCORE_SPACE_MEMORY)
		return uncore_box_map(box, entry->address, entry->extent) ?
		       UNCORE_NO_CAUSE : UNCORE_CAUSE_UNMAPPABLE;

	io->space = entry->space;
	io->base = entry->address;
	if (entry->space == UNCORE_SPACE_MSR) {
		box->filter_io = *io;
		return UNCORE_NO_CAUSE;
	}

	io->pci = pci_get_domain_bus_and_slot(entry->segment, entry->bus, entry->devfn);
	if (!io->pci)
		return UNCORE_CAUSE_HIDDEN;
	if (!can_hold_box(io->pci) || entry->address + entry->extent > io->pci->cfg_size)
		return UNCORE_CAUSE_ENTRY_FUNCTION;
	return UNCORE_NO_CAUSE;
}

static int lay_out_listed(struct uncore_box *box, const struct uncore_table_entry *entry)
{
	int i, error;

	error = uncore_box_lay_out(box, GENMASK(entry->counters - 1, 0), entry->width,
				   entry->control_step);
	for (i = 0; !error && i < entry->counters; i++) {
		box->counters[i].control = entry->control + i * entry->control_step;
		box->counters[i].value = entry->value + i * entry->value_step;
	}
	return error;
}

/* Each die has MSRs of its own. The other spaces are the machine's. */
static unsigned long place_of(const struct uncore_die *die, const struct uncore_table_entry *entry)
{
	u64 address = entry->address;

	if (entry->space == UNCORE_SPACE_MSR)
		address |= die->id << 16;
	else if (entry->space == UNCORE_SPACE_PCI)
		address |= (entry->segment << 16 | PCI_DEVID(entry->bus, entry->devfn)) << 12;
	return address << 2 | entry->space;
}

/* Nothing tells which of two entries with one id is the box. */
static int mark_same_id(struct uncore_box *box)
{
	if (box->cause == UNCORE_CAUSE_LEFT_OUT)
		return 0;
	uncore_box_mark_broken(box, UNCORE_CAUSE_SAME_ID);
	return uncore_type_add_id(box->type, box->id);
}

static int add_box(struct table *table, struct uncore_type *type,
		   const struct uncore_table_entry *entry)
{
	struct uncore_box *box, *same_id = uncore_box_find(table->die, type, entry->id);
	unsigned long place = place_of(table->die, entry);
	struct uncore_box *same_address = NULL;
	enum uncore_cause cause = entry->cause;
	int error;

	if (!cause)
		same_address = xa_load(&uncore_machine.listed, place);
	if (same_id)
		return same_id == same_address ? 0 : mark_same_id(same_id);

	box = uncore_box_new(table->die, type, entry->id);
	if (!box)
		return -ENOMEM;
	table->lists_fitted |= !(type->desc.flags & UNCORE_MAY_BE_UNUSED);
	if (uncore_box_is_left_out(box))
		return uncore_box_enlist(box, UNCORE_CAUSE_LEFT_OUT, false);

	if (same_address && same_address->state != UNCORE_BOX_ABSENT) {
		cause = UNCORE_CAUSE_SAME_ADDRESS;
		uncore_box_mark_broken(same_address, cause);
	}
	cause = cause ?: locate_listed(box, entry);
	if (!cause && lay_out_listed(box, entry)) {
		uncore_box_discard(box);
		return -ENOMEM;
	}

	box->global = table->global;
	error = uncore_box_enlist(box, cause ?: uncore_box_test(box), false);
	if (error || entry->cause)
		return error;
	return xa_err(xa_store(&uncore_machine.listed, place, box, GFP_KERNEL));
}

/* How many boxes of the type the CPU says that it has, or 0 if it does not say. */
static unsigned int boxes_fitted(const struct uncore_type *type)
{
	const struct uncore_box_count *count = &type->desc.box_count;
	u64 fitted;

	if ((count->kind != UNCORE_MSR_VALUE && count->kind != UNCORE_MSR_AT_LEAST) ||
	    rdmsrq_safe(count->address, &fitted))
		return 0;
	fitted &= count->mask;
	return fitted > U8_MAX ? 0 : fitted;
}

static int add_entry(struct table *table, const u64 *words)
{
	struct uncore_table_entry entry;
	struct uncore_type *type;
	unsigned int fitted;

	if (!uncore_parse_identity(words, &entry))
		return 0;
	type = uncore_type_in_table(entry.type);
	if (IS_ERR_OR_NULL(type))
		return PTR_ERR_OR_ZERO(type);
	if (type->desc.finder != UNCORE_IN_TABLE) {
		pr_info_once("finding some boxes by PCI id, since some firmware lists them wrongly\n");
		return 0;
	}

	fitted = type->desc.box_count.kind == UNCORE_MSR_VALUE ? boxes_fitted(type) : 0;
	if (fitted && uncore_count_enlisted(table->die, type) >= fitted) {
		pr_info_once("the table lists more than the %u %s boxes that there are\n", fitted,
			     type->desc.name);
		return 0;
	}

	uncore_parse_layout(words, &type->desc, &entry);
	return add_box(table, type, &entry);
}

/* What lies past a table's end means nothing, unless it is a sound entry for another box. */
static bool lists_new_box(struct uncore_die *die, const u64 *words)
{
	struct uncore_table_entry entry;
	struct uncore_type *type;

	if (!uncore_parse_identity(words, &entry))
		return false;
	uncore_parse_layout(words, &uncore_unknown_type, &entry);
	if (entry.cause)
		return false;
	uncore_for_each_type(type)
		if (uncore_type_is_listed(type) && type->desc.table_type == entry.type)
			return !uncore_box_find(die, type, entry.id);
	return true;
}

static int read_entries(struct table *table)
{
	const struct uncore_table_header *header = &table->header;
	struct uncore_global_desc global = {
		.address = header->global_control, .watched = GLOBAL_FREEZE,
	};
	size_t end = (header->nr_entries + 1) * header->stride, at;
	struct uncore_die *die = table->die;
	u64 words[UNCORE_ENTRY_WORDS] = {};
	int error = 0;

	table->global = uncore_global_add(die, &global);
	for (at = header->stride; !error && at < end; at += header->stride) {
		memcpy_fromio(words, table->memory + at, ENTRY_SIZE);
		error = add_entry(table, words);
	}
	die->nr_tables += table->lists_fitted;

	/* A vacant entry reads all ones, but so does memory where nothing answers. */
	if (header->truncated || !memchr_inv(words, 0xff, ENTRY_SIZE))
		die->table_oddity = UNCORE_CAUSE_TABLE_SHORT;
	if (end + ENTRY_SIZE <= table->size) {
		memcpy_fromio(words, table->memory + end, ENTRY_SIZE);
		if (lists_new_box(die, words))
			die->table_cause = UNCORE_CAUSE_TABLE_LONG;
	}
	return error;
}

/*
 * Maps the function's table, and returns 1, 0 if there is no table to read, or an
 * error. Other devices have such functions too: a GPU's tables read all ones.
 */
static int open_table(struct table *table, struct pci_dev *pci, enum uncore_cause *why_not)
{
	u64 words[UNCORE_ENTRY_WORDS];
	int bar = table_bar(pci);

	*why_not = UNCORE_CAUSE_TABLE_UNMAPPABLE;
	if (bar < 0 || bar >= PCI_STD_NUM_BARS || !pci_resource_start(pci, bar) ||
	    !(pci_resource_flags(pci, bar) & IORESOURCE_MEM) ||
	    pci_resource_len(pci, bar) < ENTRY_SIZE)
		return 0;
	table->size = min_t(u64, pci_resource_len(pci, bar), MAX_TABLE_SIZE);
	table->memory = ioremap(pci_resource_start(pci, bar), table->size);
	if (!table->memory)
		return -ENOMEM;

	memcpy_fromio(words, table->memory, ENTRY_SIZE);
	if (uncore_parse_header(words, table->size, &table->header))
		return 1;
	iounmap(table->memory);
	*why_not = UNCORE_CAUSE_TABLE_HEADER;
	return 0;
}

/* Puts the machine's functions that have a table in @functions, and returns how many. */
static int list_tables(struct uncore_die *die, struct xarray *functions)
{
	enum uncore_cause why_not;
	struct pci_dev *pci;
	struct table table;
	int nr = 0, result;

	for_each_table_function(pci) {
		result = open_table(&table, pci, &why_not);
		if (result > 0) {
			iounmap(table.memory);
			result = xa_insert(functions, address_of(pci), pci, GFP_KERNEL);
			if (!result)
				pci_dev_get(pci);
			nr++;
		} else if (uncore_function_on_die(pci, die, 0, 0)) {
			die->table_oddity = why_not;
		}
		if (result < 0) {
			pci_dev_put(pci);
			return result;
		}
	}
	return nr;
}

static int read_table(struct uncore_die *die, struct pci_dev *pci)
{
	struct table table = { .die = die };
	enum uncore_cause why_not;
	int result = open_table(&table, pci, &why_not);

	if (result <= 0) {
		die->table_cause = why_not;
		return result;
	}
	result = read_entries(&table);
	iounmap(table.memory);
	return result;
}

/* Returns how many tables the die has, or an error. */
static int read_tables(struct uncore_die *die)
{
	int total, error, position = 0, nr = 0;
	struct xarray functions;
	unsigned long address;
	struct pci_dev *pci;

	xa_init(&functions);
	total = list_tables(die, &functions);
	error = min(total, 0);
	xa_for_each(&functions, address, pci) {
		if (!error && uncore_function_on_die(pci, die, position++, total)) {
			error = read_table(die, pci);
			nr++;
		}
		pci_dev_put(pci);
	}
	xa_destroy(&functions);
	return error ?: nr;
}

/*
 * The tables may list too few boxes. perf adds up the box PMUs that there are,
 * so a box that will not open has to stand for the rest.
 */
static int add_unlisted(struct uncore_die *die, struct uncore_type *type)
{
	unsigned int nr = uncore_count_enlisted(die, type), fitted = boxes_fitted(type), id;
	enum uncore_cause cause = UNCORE_CAUSE_UNLISTED;
	struct uncore_box *box;
	bool left_out;

	if (!fitted && nr && die->table_cause && !die->unlisted_left_out) {
		fitted = nr + 1;
		cause = die->table_cause;
	}

	for (id = 0; nr < fitted; id++) {
		if (uncore_box_find(die, type, id))
			continue;
		box = uncore_box_new(die, type, id);
		if (!box)
			return -ENOMEM;
		left_out = uncore_box_is_left_out(box) || die->unlisted_left_out;
		if (uncore_box_enlist(box, left_out ? UNCORE_CAUSE_LEFT_OUT : cause, false))
			return -ENOMEM;
		nr++;
	}
	return 0;
}

/*
 * Where the CPU does not say how many boxes it has, this marks the dies so far,
 * and @new, that have fewer of the type than another.
 */
static void compare_dies(struct uncore_die *new, struct uncore_type *type)
{
	struct uncore_die *die;

	if (!(type->desc.flags & UNCORE_AS_MANY_ON_ALL_DIES) || new->table_cause ||
	    boxes_fitted(type))
		return;
	type->most_listed = max(type->most_listed, uncore_count_enlisted(new, type));
	uncore_for_each_die(die)
		if ((die->probed || die == new) &&
		    uncore_count_enlisted(die, type) < type->most_listed)
			die->short_types |= BIT(type->index);
}

int uncore_probe_tables(struct uncore_die *die)
{
	int nr_tables = read_tables(die), error = 0;
	struct uncore_type *type;

	if (nr_tables < 0)
		return nr_tables;
	if (!nr_tables)
		die->table_cause = die->table_oddity ?: UNCORE_CAUSE_TABLE_NONE;
	uncore_machine.most_tables = max(uncore_machine.most_tables, die->nr_tables);

	/* An odd table is harmless, unless boxes that the CPU has are missing too. */
	uncore_for_each_type(type)
		if (uncore_count_enlisted(die, type) < boxes_fitted(type))
			die->table_cause = die->table_cause ?: die->table_oddity;

	uncore_for_each_type(type) {
		if (type->desc.finder != UNCORE_IN_TABLE)
			continue;
		error = error ?: add_unlisted(die, type);
		compare_dies(die, type);
	}
	return error;
}
