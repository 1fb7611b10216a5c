// SPDX-License-Identifier: GPL-2.0-only
/* The list of each die's boxes, and whether a box or a total can be trusted. */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "probe.h"

/*
 * A box counts at most 2^shift in a nanosecond. That is 1,024 a cycle at 4 GHz
 * for 48 bits, and 64 for 44, so both take 2^36 ns to wrap. 36 bits take 2^34.
 */
#define WRAP_NS_SHIFT		36
#define LEAST_RATE_SHIFT	2
#define TOP_RATE_SHIFT		12

struct uncore_box *uncore_box_new(struct uncore_die *die, struct uncore_type *type, u16 id)
{
	struct uncore_box *box = kzalloc(sizeof(*box), GFP_KERNEL);

	if (!box)
		return NULL;
	box->die = die;
	box->type = type;
	box->id = id;
	box->cluster = UNCORE_NO_CLUSTER;
	return box;
}

void uncore_box_discard(struct uncore_box *box)
{
	if (box->filter_io.pci != box->io.pci)
		uncore_io_release(&box->filter_io);
	uncore_io_release(&box->io);
	kfree(box->counters);
	kfree(box);
}

/* Makes room for any fixed counter and those in @counter_mask, which the caller fills in. */
int uncore_box_lay_out(struct uncore_box *box, u32 counter_mask, unsigned int width,
		       unsigned int control_step)
{
	const struct uncore_type_desc *desc = &box->type->desc;
	bool has_fixed = desc->fixed_value && !(box->id && desc->flags & UNCORE_FIXED_IN_FIRST_BOX);

	box->counter_mask = counter_mask | (has_fixed ? BIT(UNCORE_FIXED) : 0);
	box->value_mask = GENMASK_ULL(width - 1, 0);
	box->io.narrow = width <= 32;
	box->origin = BIT_ULL(width - 3);
	box->rate_shift = desc->rate_shift ?:
			  clamp_t(int, width - WRAP_NS_SHIFT, LEAST_RATE_SHIFT, TOP_RATE_SHIFT);
	box->wrap_ns = box->value_mask >> box->rate_shift;
	box->wide_controls = upper_32_bits(box->type->rules.format_bits[UNCORE_CONFIG]) &&
			     control_step != sizeof(u32);
	box->unsure_step = desc->flags & UNCORE_UNSURE_CONTROL_STEP && control_step == sizeof(u64);

	box->counters = kcalloc(fls(box->counter_mask), sizeof(*box->counters), GFP_KERNEL);
	if (!box->counters)
		return -ENOMEM;

	if (has_fixed)
		box->counters[UNCORE_FIXED] =
			(struct uncore_counter){ desc->fixed_control, desc->fixed_value };
	return 0;
}

static int stop_at_first(struct resource *claimed, void *unused)
{
	return 1;
}

/*
 * The address comes from firmware, so it must not be RAM or what a driver has
 * claimed. region_intersects() would miss a claim inside a bridge's window.
 */
bool uncore_io_map(struct uncore_io *io, u64 address, size_t size)
{
	io->space = UNCORE_SPACE_MEMORY;
	if ((address + size) >> boot_cpu_data.x86_phys_bits ||
	    walk_iomem_res_desc(IORES_DESC_NONE, IORESOURCE_MEM | IORESOURCE_BUSY, address,
				address + size - 1, NULL, stop_at_first) > 0)
		return false;
	io->memory = ioremap(address, size);
	return io->memory;
}

void uncore_box_mark_broken(struct uncore_box *box, enum uncore_cause cause)
{
	if (box->state != UNCORE_BOX_BROKEN)
		box->cause = cause;
	box->state = UNCORE_BOX_BROKEN;
}

/* Whether @cause shows that the box carries no traffic, whatever the other dies have. */
static bool is_unused(const struct uncore_box *box, enum uncore_cause cause)
{
	switch (cause) {
	case UNCORE_CAUSE_LEFT_OUT:
		return true;
	case UNCORE_CAUSE_HIDDEN:
	case UNCORE_CAUSE_NO_WINDOW:
	case UNCORE_CAUSE_NO_REGISTERS:
	case UNCORE_CAUSE_ALL_ONES:
		return box->type->desc.flags & UNCORE_MAY_BE_UNUSED;
	case UNCORE_CAUSE_READS_ZERO:
		return box->type->desc.flags & UNCORE_MAY_READ_ZERO;
	default:
		return false;
	}
}

static struct uncore_box *first_box(struct uncore_die *die, const struct uncore_type *type)
{
	unsigned long key = uncore_box_key(type, 0);

	return xa_find(&die->boxes, &key, uncore_box_key(type, U16_MAX), XA_PRESENT);
}

#define for_each_peer(box, first) \
	for (box = (first); box; box = box->peer == (first) ? NULL : box->peer)

/*
 * Takes the box over, whatever it returns. With @maybe_unfitted, a box that does
 * not work is absent for as long as no die shows one with its id.
 */
int uncore_box_enlist(struct uncore_box *box, enum uncore_cause cause, bool maybe_unfitted)
{
	struct uncore_type *type = box->type;
	struct uncore_box *first = first_box(box->die, type);
	int error = 0;

	box->cause = cause;
	box->peer = first ? first->peer : box;
	if (!cause) {
		box->state = UNCORE_BOX_WORKS;
		type->uses_msrs |= box->io.space == UNCORE_SPACE_MSR ||
				   (box->global && box->global->watched &&
				    box->global->io.space == UNCORE_SPACE_MSR);
		type->uses_pci |= box->io.space == UNCORE_SPACE_PCI;
	} else if (maybe_unfitted || is_unused(box, cause)) {
		box->state = UNCORE_BOX_ABSENT;
	} else {
		box->state = UNCORE_BOX_BROKEN;
	}

	if (type->first_id < 0)
		type->first_id = box->id;
	type->several_ids |= box->id != type->first_id;
	if (box->state != UNCORE_BOX_ABSENT)
		error = uncore_type_add_id(type, box->id);
	error = error ?:
		xa_insert(&box->die->boxes, uncore_box_key(type, box->id), box, GFP_KERNEL);
	if (error)
		uncore_box_discard(box);
	else if (first)
		smp_store_release(&first->peer, box); /* sysfs may walk the ring of a late die */
	return error;
}

/* Counts the die's boxes of the type, with those that are absent. */
unsigned int uncore_count_enlisted(struct uncore_die *die, struct uncore_type *type)
{
	struct uncore_box *box, *first = first_box(die, type);
	unsigned int nr = 0;

	for_each_peer(box, first)
		nr++;
	return nr;
}

/* Whether any box that @id stands for is in use. */
static bool is_in_use(struct uncore_die *die, struct uncore_type *type, int id)
{
	struct uncore_box *box, *first = first_box(die, type);

	for_each_peer(box, first)
		if (box->state != UNCORE_BOX_ABSENT && (id == UNCORE_ALL_BOXES || box->id == id))
			return true;
	return false;
}

/* Why the die's tables from @sources may lack boxes. */
static enum uncore_cause tables_cause(const struct uncore_die *die, unsigned long sources)
{
	unsigned int source;

	if (die->table_cause)
		return die->table_cause;
	if (die->short_types && die->table_oddity)
		return die->table_oddity;
	for_each_set_bit(source, &sources, UNCORE_MAX_SOURCES)
		if (die->nr_tables[source] < uncore_machine.most_tables[source])
			return UNCORE_CAUSE_TABLE_MISSING;
	return UNCORE_NO_CAUSE;
}

/* Why the die may have boxes that nobody knows of. */
enum uncore_cause uncore_die_cause(const struct uncore_die *die, bool with_tables)
{
	return die->cause || !with_tables ? die->cause : tables_cause(die, ULONG_MAX);
}

/* Why the die may have boxes of @type that nobody knows of. */
static enum uncore_cause list_cause(struct uncore_die *die, struct uncore_type *type)
{
	enum uncore_cause cause = UNCORE_NO_CAUSE;

	if (die->cause || die->unlisted_left_out)
		return die->cause;
	if (type->desc.finder == UNCORE_IN_TABLE)
		cause = tables_cause(die, type->sources);
	else if (type->desc.box_count.kind == UNCORE_PER_TABLE_BOX)
		cause = tables_cause(die, ULONG_MAX);
	if (!cause && uncore_lists_too_few(die, type))
		return UNCORE_CAUSE_TABLE_TOO_FEW;
	return cause;
}

/* The dies of a machine are one part, so a box that another die shows is fitted here too. */
static enum uncore_cause cause_of(struct uncore_box *box)
{
	if (box->state == UNCORE_BOX_ABSENT &&
	    (is_unused(box, box->cause) || !xa_load(&box->type->ids, box->id)))
		return UNCORE_NO_CAUSE;
	return box->cause;
}

/* Why the box is broken. It is not if it works, is absent, or there is no sign of it. */
enum uncore_cause uncore_box_cause(struct uncore_die *die, struct uncore_type *type, u16 id)
{
	struct uncore_box *box = uncore_box_find(die, type, id);

	return box ? cause_of(box) : list_cause(die, type);
}

static enum uncore_cause sum_cause(struct uncore_die *die, struct uncore_type *type, int *id)
{
	struct uncore_box *box, *first = first_box(die, type);
	enum uncore_cause cause = list_cause(die, type);

	if (cause)
		return cause;
	for_each_peer(box, first) {
		if (box->cause && cause_of(box)) {
			*id = box->id;
			return box->cause;
		}
	}
	return UNCORE_NO_CAUSE;
}

/* Why the boxes that @id stands for cannot be counted, if so. Narrows @id to the culprit. */
enum uncore_cause uncore_cause_of(struct uncore_die *die, struct uncore_type *type, int *id)
{
	if (*id == UNCORE_ALL_BOXES)
		return sum_cause(die, type, id);
	return uncore_box_cause(die, type, *id);
}

/* A die with a broken box stays in the cpumask, so that perf fails and does not leave it out. */
bool uncore_die_covers(struct uncore_die *die, struct uncore_type *type, int id)
{
	/* Pairs with the release in uncore_cpu_online(). */
	return !smp_load_acquire(&die->probed) || is_in_use(die, type, id) ||
	       uncore_cause_of(die, type, &id);
}

/* The in-tree driver leaves the number off where a platform, or its table, has one box. */
bool uncore_box_is_numbered(const struct uncore_type *type, int id)
{
	if (type->desc.finder == UNCORE_IN_PCI)
		return type->desc.functions[1].device;
	return type->several_ids || (id && type->desc.finder != UNCORE_IN_TABLE);
}

void uncore_box_name(const struct uncore_type *type, int id, char name[UNCORE_NAME_SIZE])
{
	bool sum = id == UNCORE_ALL_BOXES;

	uncore_format_pmu_name(name, type->desc.name, sum,
			       !sum && uncore_box_is_numbered(type, id) ? id : UNCORE_UNNUMBERED);
}
