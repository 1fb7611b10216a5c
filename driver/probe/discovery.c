// SPDX-License-Identifier: GPL-2.0-only
/* Finds a die's discovery tables, and the boxes that they list. Runs on that die. */
#include <linux/io.h>
#include <asm/msr.h>

#include "probe.h"

#define TABLE_DEVICE	0x09a7
#define DVSEC_ENTRY	0x8
#define DVSEC_PMON	1
#define DVSEC_BAR	0xc
/* 1,023 units of the largest stride fit in this. */
#define MAX_TABLE_SIZE	SZ_2M
#define UNCORE_GLOBAL_FREEZE	BIT_ULL(0)

/* What is kept while one die's tables are read. */
struct survey {
	struct uncore_die *die;
	struct uncore_global *global;
};

/* The number of the BAR that holds the function's table, or -1 if it has none. */
static int table_bar(struct pci_dev *pci)
{
	u32 entry, bar;
	int at = 0;

	while ((at = pci_find_next_ext_capability(pci, at, PCI_EXT_CAP_ID_DVSEC)))
		if (!pci_read_config_dword(pci, at + DVSEC_ENTRY, &entry) &&
		    (entry & U16_MAX) == DVSEC_PMON &&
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

static bool table_on_die(struct pci_dev *pci, struct uncore_die *die)
{
	unsigned int position = 0, total = 0;
	struct pci_dev *other;

	for_each_table_function(other) {
		position += address_of(other) < address_of(pci);
		total++;
	}
	return uncore_function_on_die(pci, die, position, total);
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

static enum uncore_cause locate_listed(struct uncore_box *box, const struct uncore_table_entry *entry)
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

static int add_box(struct survey *survey, struct uncore_type *type,
		   const struct uncore_table_entry *entry)
{
	struct uncore_box *same_id = uncore_box_find(survey->die, type, entry->id);
	unsigned long place = place_of(survey->die, entry);
	struct uncore_box *box, *same_address = entry->cause ? NULL : xa_load(&uncore_machine.listed, place);
	enum uncore_cause cause = entry->cause;
	bool located;
	int error;

	if (same_id) {
		if (same_id != same_address)
			uncore_box_mark_broken(same_id, UNCORE_CAUSE_SAME_ID);
		return 0;
	}
	if (same_address) {
		cause = UNCORE_CAUSE_SAME_ADDRESS;
		uncore_box_mark_broken(same_address, cause);
	}

	box = uncore_box_new(survey->die, type, entry->id);
	if (!box)
		return -ENOMEM;
	box->global = survey->global;
	cause = cause ?: locate_listed(box, entry);
	located = !cause;
	if (located && lay_out_listed(box, entry)) {
		uncore_box_discard(box);
		return -ENOMEM;
	}

	cause = cause ?: uncore_box_examine(box);
	error = uncore_box_enlist(box, cause ? UNCORE_BOX_BROKEN : UNCORE_BOX_WORKS, cause);
	if (error || !located)
		return error;
	return xa_err(xa_store(&uncore_machine.listed, place, box, GFP_KERNEL));
}

/* Where an MSR knows the number of boxes, it overrules the table. 0 if none does. */
static unsigned int boxes_fitted(const struct uncore_type *type)
{
	u64 fitted;

	if (type->desc.box_count.kind != UNCORE_MSR_VALUE ||
	    rdmsrq_safe(type->desc.box_count.address, &fitted) || fitted > U8_MAX)
		return 0;
	return fitted;
}

static int add_entry(struct survey *survey, const u64 *words)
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
		pr_info_once("finding some boxes by PCI id: firmware has been seen to list them wrongly\n");
		return 0;
	}

	fitted = boxes_fitted(type);
	if (fitted && uncore_list_boxes(survey->die, type, UNCORE_ALL_BOXES, NULL) >= fitted) {
		pr_info_once("the table lists more than the %u %s boxes that there are\n", fitted,
			     type->desc.name);
		return 0;
	}

	uncore_parse_layout(words, &type->desc, &entry);
	return add_box(survey, type, &entry);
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

static int read_table(struct survey *survey, void __iomem *table, size_t size)
{
	struct uncore_die *die = survey->die;
	struct uncore_table_header header;
	u64 words[UNCORE_ENTRY_WORDS];
	int i, error = 0;

	memcpy_fromio(words, table, sizeof(words));
	if (!uncore_parse_header(words, size, &header) || die->nr_tables == UNCORE_MAX_TABLES) {
		die->table_cause = UNCORE_CAUSE_TABLE_HEADER;
		return 0;
	}

	survey->global = header.global_control ? &die->globals[die->nr_globals++] : NULL;
	if (survey->global)
		*survey->global = (struct uncore_global){
			.io.base = header.global_control, .watched = UNCORE_GLOBAL_FREEZE,
		};
	die->nr_tables++;

	for (i = 0; !error && i < header.nr_units; i++) {
		memcpy_fromio(words, table + (i + 1) * header.stride, sizeof(words));
		error = add_entry(survey, words);
	}

	/* Where nothing answers, memory reads all ones. */
	if (header.truncated || !memchr_inv(words, 0xff, sizeof(words))) {
		die->table_cause = UNCORE_CAUSE_TABLE_SHORT;
	} else if ((i + 1) * header.stride + sizeof(words) <= size) {
		memcpy_fromio(words, table + (i + 1) * header.stride, sizeof(words));
		if (lists_new_box(die, words))
			die->table_cause = UNCORE_CAUSE_TABLE_LONG;
	}
	return error;
}

static int map_table(struct survey *survey, struct pci_dev *pci)
{
	int bar = table_bar(pci), error;
	void __iomem *table = NULL;
	size_t size = 0;

	if (bar >= 0 && bar < PCI_STD_NUM_BARS && pci_resource_flags(pci, bar) & IORESOURCE_MEM &&
	    pci_resource_start(pci, bar))
		size = min_t(u64, pci_resource_len(pci, bar), MAX_TABLE_SIZE);
	if (size >= UNCORE_ENTRY_WORDS * sizeof(u64))
		table = ioremap(pci_resource_start(pci, bar), size);
	if (!table) {
		survey->die->table_cause = UNCORE_CAUSE_TABLE_UNMAPPABLE;
		return 0;
	}

	error = read_table(survey, table, size);
	iounmap(table);
	return error;
}

/*
 * The table also may list too few. perf adds up the box PMUs that there are, so
 * a box that will not open has to stand for the rest.
 */
static int add_unlisted(struct uncore_die *die, struct uncore_type *type)
{
	unsigned int nr = uncore_list_boxes(die, type, UNCORE_ALL_BOXES, NULL);
	unsigned int fitted = boxes_fitted(type), id;
	enum uncore_cause cause = UNCORE_CAUSE_UNLISTED;
	struct uncore_box *box;

	if (!fitted && nr && die->table_cause) {
		fitted = nr + 1;
		cause = die->table_cause;
	}

	for (id = 0; nr < fitted; id++) {
		if (uncore_box_find(die, type, id))
			continue;
		box = uncore_box_new(die, type, id);
		if (!box || uncore_box_enlist(box, UNCORE_BOX_BROKEN, cause))
			return -ENOMEM;
		nr++;
	}
	return 0;
}

/* Marks the dies so far, and @new, that have fewer boxes of the type than another. */
static void compare_dies(struct uncore_die *new, struct uncore_type *type)
{
	struct uncore_die *die;

	if (!(type->desc.flags & UNCORE_AS_MANY_ON_ALL_DIES) || new->table_cause)
		return;
	type->most_listed = max(type->most_listed,
				uncore_list_boxes(new, type, UNCORE_ALL_BOXES, NULL));
	uncore_for_each_die(die)
		if ((die->probed || die == new) &&
		    uncore_list_boxes(die, type, UNCORE_ALL_BOXES, NULL) < type->most_listed)
			die->short_types |= BIT(type->index);
}

int uncore_probe_tables(struct uncore_die *die)
{
	struct survey survey = { .die = die };
	struct uncore_type *type;
	struct pci_dev *pci;
	int error = 0;

	for_each_table_function(pci)
		if (!error && table_on_die(pci, die))
			error = map_table(&survey, pci);

	if (!die->nr_tables)
		die->table_cause = die->table_cause ?: UNCORE_CAUSE_TABLE_NONE;
	uncore_machine.most_tables = max(uncore_machine.most_tables, die->nr_tables);

	uncore_for_each_type(type) {
		if (type->desc.finder != UNCORE_IN_TABLE)
			continue;
		error = error ?: add_unlisted(die, type);
		compare_dies(die, type);
	}
	return error;
}
