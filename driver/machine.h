/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A machine has dies, and a die has boxes, each of some type. An event covers
 * a set of a die's boxes: one on a box PMU, and on a sum PMU all of a type, or
 * those of them that are in one sub-NUMA cluster.
 *
 * A die's lock guards its boxes and the events on it. perf's callbacks take it
 * inside a context lock, and so do reads from BPF; the poll takes it alone.
 */
#ifndef UNCORE_MACHINE_H
#define UNCORE_MACHINE_H

#include <linux/nodemask.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <linux/sysfs.h>
#include <linux/topology.h>
#include <linux/xarray.h>

#include "uncore_catalogue.h"
#include "counters/registers.h"
#include "lib/encoding.h"
#include "lib/names.h"
#include "lib/schedule.h"

#define UNCORE_ALL_BOXES	(-1)
#define UNCORE_NO_CLUSTER	UNCORE_UNNUMBERED
#define UNCORE_MAX_TABLES	16	/* on one die */

/* A box type of the running platform. */
struct uncore_type {
	struct list_head node;
	unsigned int index;
	struct uncore_type_desc desc;
	bool unknown;			/* only the discovery table tells of it */
	struct uncore_rules rules;
	struct xarray ids;		/* of the boxes that some die has */
	unsigned int nr_ids;
	int first_id;			/* of any box that was looked for, or -1 */
	bool several_ids;
	u8 sources;			/* by index: those whose tables have listed it */
	unsigned int most_listed;	/* by the tables of one die */
	bool uses_msrs, uses_pci;	/* for any of its boxes */
	bool clustered;			/* each sub-NUMA cluster has a sum PMU */
	unsigned int nr_sums;		/* PMUs that are registered */
	struct attribute_group box_formats, box_events, sum_formats, sum_events;
};

/* The control bits of one generation of boxes. */
struct uncore_controls {
	bool has_box_control;
	u64 run;		/* the box control while it counts */
	u64 watched;		/* those of its bits that could stop it */
	u64 rest;		/* the box control when nothing counts */
	bool rest_clears;	/* and whether that clears the general controls */
	u64 enable;
	u64 fixed_enable;
	u64 reset;
};

/* The registers of one hardware counter. */
struct uncore_counter {
	int control;
	int value;
};

/* A control that can freeze many boxes of a die at once. */
struct uncore_global {
	u64 address;
	struct uncore_io io;
	u64 run;			/* what lets them count */
	u64 watched;			/* the bits that show otherwise; 0 if none reads back */
	u16 idle_latency_us;		/* unless 0, idle states with a longer exit can clear it */
	u64 lifted_at, verified_at;	/* the times of the last write and look */
};

enum uncore_box_state {
	UNCORE_BOX_WORKS,
	UNCORE_BOX_ABSENT,		/* not in use, so totals go on without it */
	UNCORE_BOX_BROKEN,		/* totals stop */
};

struct uncore_box {
	struct uncore_type *type;
	struct uncore_die *die;
	int id;
	int cluster;			/* or UNCORE_NO_CLUSTER, if no map tells */
	struct uncore_box *peer;	/* in a ring of the die's boxes of this type */
	enum uncore_box_state state;
	enum uncore_cause cause;	/* why it does not work */
	char map[20];			/* its PMU's dieN file */

	struct uncore_io io;
	struct uncore_io filter_io;
	struct uncore_global *global;
	struct uncore_counter *counters;	/* by counter number */
	u32 counter_mask;
	u64 value_mask;
	u64 origin;
	/* The bits that read back at load. Verification looks at no others. */
	u64 control_mask, fixed_mask, box_control_mask;
	u64 filter_masks[UNCORE_FILTER_REGISTERS];
	s64 wrap_ns;			/* the least time in which a counter can go round */
	u8 rate_shift;			/* log2 of the most that it can count in a nanosecond */
	const struct uncore_controls *controls;
	bool wide_controls;
	bool unsure_step;		/* its controls may be half as far apart as laid out */
	bool presets;			/* its counters can be made to start from the origin */

	struct uncore_pmon *pmon;	/* its counting state, if it worked when it was found */
	unsigned long faults;
	unsigned long bad_reads;
};

struct uncore_die {
	raw_spinlock_t lock;
	unsigned int id;		/* the kernel's logical die id */
	int package;
	int cpu;			/* that serves it, or -1 */
	nodemask_t nodes;		/* of the CPUs that it has had online */
	bool probed;
	enum uncore_cause cause;	/* why none of its boxes can be used */
	struct xarray boxes;		/* by uncore_box_key() */

	struct uncore_global globals[UNCORE_MAX_TABLES];
	unsigned int nr_globals;
	unsigned int nr_tables[UNCORE_MAX_SOURCES];
	u8 shared_sources;		/* by index: another die of the package has their boxes */
	enum uncore_cause table_cause;	/* why boxes may be missing from the list */
	enum uncore_cause table_oddity;	/* the same, if another sign shows that some are */
	bool lacks_fitted;		/* its tables leave out boxes that it must have */
	bool unlisted_left_out;		/* the user accepts that some may be */
	u32 short_types;		/* by index: it lists fewer of them than it must have */
};

struct uncore_machine {
	char name[16];
	struct uncore_platform platform;	/* without its types */
	u8 lacks_map;
	bool generic;			/* the CPU is not described */
	bool surveyed;			/* the types are fixed from here on */
	bool registered;		/* all PMUs are, so the load cannot fail any more */
	struct list_head types;
	struct uncore_die *dies;
	unsigned int nr_dies;
	unsigned int nr_clusters;	/* NUMA nodes with CPUs on each die, or 0 if not known */
	unsigned int most_tables[UNCORE_MAX_SOURCES];	/* on any die */
	struct xarray listed;		/* by address: the tables' boxes, and each table's die */
};

extern struct uncore_machine uncore_machine;

#define uncore_for_each_type(type)	list_for_each_entry(type, &uncore_machine.types, node)
#define uncore_for_each_die(die) \
	for (die = uncore_machine.dies; die < uncore_machine.dies + uncore_machine.nr_dies; die++)

static inline unsigned long uncore_box_key(const struct uncore_type *type, u16 id)
{
	return (unsigned long)type->index << 16 | id;
}

/* In the order of their ids. */
#define uncore_for_each_box(die, type, key, box) \
	xa_for_each_range(&(die)->boxes, key, box, uncore_box_key(type, 0), \
			  uncore_box_key(type, U16_MAX))

static inline struct uncore_box *uncore_box_find(struct uncore_die *die,
						 const struct uncore_type *type, u16 id)
{
	return xa_load(&die->boxes, uncore_box_key(type, id));
}

/* Whether the discovery table has a number for the type, even if it is found by PCI id. */
static inline bool uncore_type_is_listed(const struct uncore_type *type)
{
	return type->desc.style == UNCORE_STYLE_DISCOVERY &&
	       !(type->desc.flags & UNCORE_NO_TABLE_TYPE);
}

static inline bool uncore_is_free_running(const struct uncore_box *box)
{
	return box->type->desc.banks[0].count;
}

static inline bool uncore_lists_too_few(const struct uncore_die *die,
					const struct uncore_type *type)
{
	return !type->unknown && die->short_types & BIT(type->index);
}

static inline struct uncore_die *uncore_die_of(unsigned int cpu)
{
	unsigned int id = topology_logical_die_id(cpu);

	return id < uncore_machine.nr_dies ? &uncore_machine.dies[id] : NULL;
}

/* Set around the lock, because BPF can read an event from inside any of it. */
DECLARE_PER_CPU(bool, uncore_locking);

static __always_inline unsigned long uncore_lock(struct uncore_die *die) __acquires(&die->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_write(uncore_locking, true);
	raw_spin_lock(&die->lock);
	return flags;
}

static __always_inline void uncore_unlock(struct uncore_die *die, unsigned long flags)
	__releases(&die->lock)
{
	raw_spin_unlock(&die->lock);
	__this_cpu_write(uncore_locking, false);
	local_irq_restore(flags);
}

#endif
