// SPDX-License-Identifier: GPL-2.0-only
/* The boxes that a die's discovery tables list, and those that they lack. Runs on that die. */
#include <linux/io.h>
#include <asm/msr.h>

#include "probe.h"

#define GLOBAL_FREEZE	BIT(0)

static enum uncore_cause locate_listed(struct uncore_box *box,
				       const struct uncore_table_entry *entry)
{
	struct uncore_io *io = &box->io;

	if (entry->space == UNCORE_SPACE_MEMORY)
		return uncore_io_map(io, entry->address, entry->extent) ?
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
	if (!uncore_can_hold_box(io->pci) || entry->address + entry->extent > io->pci->cfg_size)
		return UNCORE_CAUSE_ENTRY_FUNCTION;
	return UNCORE_NO_CAUSE;
}

static int lay_out_listed(struct uncore_box *box, const struct uncore_table_entry *entry)
{
	int i, error;

	error = uncore_box_lay_out(box, GENMASK(entry->counters - 1, 0), entry->width,
				   entry->control_step);
	/* All sources agree on the controls that a table lists in PCI. */
	box->unsure_step &= entry->space == UNCORE_SPACE_MEMORY;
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

static int add_box(struct uncore_table *table, struct uncore_type *type,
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
	type->sources |= BIT(uncore_source_index(table->source));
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

	if (!cause && type->desc.own_global && entry->space == UNCORE_SPACE_MEMORY)
		uncore_global_add(table->die, &(struct uncore_global_desc){
			.address = entry->address + type->desc.own_global, .in_memory = true,
		});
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

/* Whether the entry is for a box of a type without a number, whatever number it has. */
static bool is_mistyped(const struct uncore_table_entry *entry)
{
	const struct uncore_function *function;
	struct uncore_type *type;

	if (entry->cause || entry->space != UNCORE_SPACE_PCI)
		return false;
	uncore_for_each_type(type)
		if (type->desc.flags & UNCORE_NO_TABLE_TYPE)
			uncore_for_each(function, type->desc.functions, device)
				if (function->devfn == entry->devfn &&
				    uncore_bus_has(entry->segment, entry->bus, function->device))
					return true;
	return false;
}

/* Returns false for an entry that is vacant, or that is to be left alone. */
static bool identify(const struct uncore_table *table, const u64 *words,
		     struct uncore_table_entry *entry)
{
	const struct uncore_table_source *source = table->source;

	if (!uncore_parse_identity(words, entry) ||
	    (source->broken_type && entry->type == source->broken_type))
		return false;
	uncore_parse_layout(words, &uncore_unknown_type, entry);
	return (!source->memory_only || entry->space == UNCORE_SPACE_MEMORY) && !is_mistyped(entry);
}

static int add_entry(struct uncore_table *table, const u64 *words)
{
	struct uncore_table_entry entry;
	struct uncore_type *type;
	unsigned int fitted;

	if (!identify(table, words, &entry))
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
static bool lists_new_box(const struct uncore_table *table, const u64 *words)
{
	struct uncore_table_entry entry;
	struct uncore_type *type;

	if (!identify(table, words, &entry) || entry.cause)
		return false;
	uncore_for_each_type(type)
		if (uncore_type_is_listed(type) && type->desc.table_type == entry.type)
			return !uncore_box_find(table->die, type, entry.id);
	return true;
}

int uncore_add_listed(struct uncore_table *table)
{
	const struct uncore_table_header *header = &table->header;
	struct uncore_global_desc global = {
		.address = header->global_control, .in_memory = header->global_in_memory,
		.watched = GLOBAL_FREEZE,
	};
	size_t end = (header->nr_entries + 1) * header->stride, at;
	struct uncore_die *die = table->die;
	u64 words[UNCORE_ENTRY_WORDS] = {};
	int error = 0;

	table->global = uncore_global_add(die, &global);
	for (at = header->stride; !error && at < end; at += header->stride) {
		memcpy_fromio(words, table->memory + at, UNCORE_ENTRY_SIZE);
		error = add_entry(table, words);
	}

	/* A vacant entry reads all ones, but so does memory where nothing answers. */
	if (header->truncated || !memchr_inv(words, 0xff, UNCORE_ENTRY_SIZE))
		die->table_oddity = UNCORE_CAUSE_TABLE_SHORT;
	if (end + UNCORE_ENTRY_SIZE <= table->size) {
		memcpy_fromio(words, table->memory + end, UNCORE_ENTRY_SIZE);
		if (lists_new_box(table, words))
			die->table_cause = UNCORE_CAUSE_TABLE_LONG;
	}
	return error;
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
 * Marks the dies so far, and @new, that list fewer of the type than another. That is
 * a fault if the part fixes the number and the CPU does not tell it. It is one too
 * if the die's tables are seen to lack other boxes, since these may be lost with them.
 */
static void compare_dies(struct uncore_die *new, struct uncore_type *type)
{
	bool as_many = type->desc.flags & UNCORE_AS_MANY_ON_ALL_DIES;
	struct uncore_die *die;

	if (type->unknown || new->table_cause || boxes_fitted(type))
		return;
	type->most_listed = max(type->most_listed, uncore_count_enlisted(new, type));
	uncore_for_each_die(die)
		if ((die->probed || die == new) && (as_many || die->lacks_fitted) &&
		    uncore_count_enlisted(die, type) < type->most_listed) {
			die->short_types |= BIT(type->index);
			die->lacks_fitted = true;
		}
}

/* For when all of the die's tables have been read. */
int uncore_find_unlisted(struct uncore_die *die)
{
	struct uncore_type *type;
	int error = 0;

	/* An odd table is harmless, unless boxes that the CPU has are missing too. */
	uncore_for_each_type(type)
		if (uncore_count_enlisted(die, type) < boxes_fitted(type))
			die->lacks_fitted = true;
	if (die->lacks_fitted)
		die->table_cause = die->table_cause ?: die->table_oddity;

	uncore_for_each_type(type) {
		if (type->desc.finder != UNCORE_IN_TABLE)
			continue;
		error = error ?: add_unlisted(die, type);
		compare_dies(die, type);
	}
	return error;
}
