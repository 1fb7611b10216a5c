/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A machine has dies, and a die has boxes, each of some type. An event covers
 * a set of a die's boxes: all of a type on a sum PMU, one on a box PMU.
 *
 * A die's lock guards its boxes and the events on it. perf's callbacks take it
 * inside a context lock, and so do reads from BPF; the poll takes it alone.
 */
#ifndef UNCORE_H
#define UNCORE_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/xarray.h>

#include "uncore_catalogue.h"
#include "lib/encoding.h"
#include "registers.h"
#include "lib/schedule.h"

#define UNCORE_ALL_BOXES	(-1)
#define UNCORE_MAX_TABLES	16	/* on one die */
#define UNCORE_NAME_SIZE	40	/* of a PMU */
/* The quickest wrap takes 17 s: 36 bits of PCIe bandwidth on Skylake. */
#define UNCORE_POLL_NS		(5 * NSEC_PER_SEC)
/* Until the next poll, even if that is late. */
#define UNCORE_TRUST_NS		(UNCORE_POLL_NS + 50 * NSEC_PER_MSEC)
#define UNCORE_READ_TRIES	3
#define UNCORE_GLOBAL_FREEZE	BIT_ULL(0)
#define UNCORE_UNMAPPABLE	"its registers cannot be mapped, or lie in RAM or another device"
#define UNCORE_TOO_FEW		"its discovery table lists fewer of these than another die's"

/* A unit of the running platform. */
struct uncore_type {
	struct list_head node;
	unsigned int index;
	struct uncore_type_desc unit;
	bool unknown;			/* only the discovery table tells of it */
	struct uncore_rules rules;
	struct xarray ids;		/* of the boxes that some die has */
	unsigned int nr_ids;
	unsigned int most_listed;	/* by the tables of one die */
	bool uses_msrs, uses_pci;	/* for any of its boxes */
	bool has_sum;			/* a sum PMU is registered */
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
struct uncore_slot {
	int control;
	int value;
};

/* A total of one request on one box, which all events with that request share. */
struct uncore_counter {
	struct uncore_box *box;
	u64 total;
	u64 raw;			/* the register at the last reading */
	u64 read_at;
	u64 trusted_until;		/* without another look at its registers */
	u64 next_read;			/* when a user is expected to read it */
	u64 bit;			/* stands for it in the box's sets */
	unsigned int holders;		/* events that will still look at the total */
	unsigned int users;		/* those of them that want it to go on */
	struct uncore_slot registers;	/* of its slot */
	s8 slot;			/* where it runs */
	s8 next_slot;			/* where it is to run, while it is wanted */
	bool failed;
	bool read_blindly;		/* by a user who is not shown the running time */
	struct uncore_request request;
};

/* The control that freezes all boxes of one discovery table. */
struct uncore_global {
	struct uncore_io io;
	bool released;
	u64 checked_at;
};

enum uncore_box_state {
	UNCORE_BOX_WORKS,
	UNCORE_BOX_ABSENT,		/* hidden by firmware, or not fitted */
	UNCORE_BOX_BROKEN,
};

struct uncore_box {
	struct uncore_type *type;
	struct uncore_die *die;
	int id;
	struct uncore_box *peer;	/* in a ring of the die's boxes of this type */
	enum uncore_box_state state;
	const char *flaw;		/* why it does not work */
	char map[20];			/* its PMU's dieN file */

	struct uncore_io io;
	struct uncore_io filter_io;
	struct uncore_global *global;
	struct uncore_slot *slots;	/* by counter number */
	u32 slot_mask;
	u64 value_mask;
	u64 origin;
	u64 control_mask;		/* the bits of a control that read back */
	s64 wrap_ns;			/* the least time in which a counter can go round */
	u8 rate_shift;			/* log2 of the most that it can count in a nanosecond */
	const struct uncore_controls *controls;
	bool wide_controls;
	bool presets;			/* its counters can be made to start from the origin */

	/* Sets of counters. pmu_enable makes those that run the same as those wanted. */
	u64 held, wanted, running;
	struct uncore_counter *counters;
	unsigned int nr_counters;
	u32 promised;			/* the next slots of the wanted */
	bool rearranged;		/* some of those may be needless moves */
	bool armed;
	u64 filters[UNCORE_FILTER_REGISTERS];
	unsigned int filters_known;
	u64 checked_at;			/* for a freeze */
	u64 seen_running_at;

	struct list_head poll_node;
	u64 poll_due;

	const char *unreported_fault;
	unsigned long faults;
	unsigned long bad_reads;
};

struct uncore_die {
	raw_spinlock_t lock;
	unsigned int id;		/* the kernel's logical die id */
	int cpu;			/* that serves it, or -1 */
	bool probed;
	const char *flaw;		/* why none of its boxes can be used */
	struct xarray boxes;		/* by uncore_box_key() */
	struct list_head events;	/* see uncore_events_mutex */

	struct irq_work failure_work;
	struct hrtimer timer;
	struct list_head polled;	/* the counting boxes, soonest due first */

	struct uncore_global globals[UNCORE_MAX_TABLES];
	unsigned int nr_tables;
	const char *table_flaw;		/* why boxes may be missing from the list */
	u32 short_types;		/* by index: it lists fewer of them than it must have */
};

struct uncore_pmu {
	struct pmu pmu;
	struct list_head node;
	struct uncore_type *type;
	int id;				/* of its box, or UNCORE_ALL_BOXES */
	char name[UNCORE_NAME_SIZE];
	const struct attribute_group *groups[6];
	char refusal[UNCORE_REASON_SIZE];
	pid_t refused_pid;
	u64 refused_config, refused_period;
};

enum uncore_phase {
	UNCORE_IDLE,
	UNCORE_ENTERING,
	UNCORE_COUNTING,
	UNCORE_LEAVING,
};

struct uncore_event {
	struct perf_event *perf;
	struct uncore_die *die;
	struct list_head node;
	struct hlist_node pending_node;
	pid_t pid;
	char comm[TASK_COMM_LEN];

	struct uncore_encoding encoding;
	enum uncore_phase phase;
	bool failed;
	bool spread, spread_to_dies;	/* its failure has reached the events that go with it */
	bool parked;			/* disabled, and on its way to another CPU */
	u64 baseline;			/* the sum of its counters when it was last updated */
	u64 read_at;			/* when a user last read it */
	u64 left_at;			/* when it last stopped counting */
	u64 good_time, good_leader_time;	/* the running times that went with that */

	/* Request after request, each on all boxes. Only the first nr_summed are added up. */
	struct uncore_counter **counters;
	unsigned int nr_counters;
	unsigned int nr_summed;
	unsigned int nr_boxes;
	struct uncore_box *boxes[];
};

struct uncore_machine {
	char name[16];
	struct uncore_platform platform;	/* without its units */
	u8 lacks_map;
	bool generic;			/* the CPU is not described */
	bool surveyed;			/* the types are fixed from here on */
	bool registered;		/* all PMUs are, so the load cannot fail any more */
	struct list_head types;
	struct uncore_die *dies;
	unsigned int nr_dies;
	unsigned int most_tables;	/* on any die */
	struct xarray listed;		/* the tables' boxes by address */
};

extern struct uncore_machine uncore_machine;

#define uncore_for_each_type(type)	list_for_each_entry(type, &uncore_machine.types, node)
#define uncore_for_each_die(die) \
	for (die = uncore_machine.dies; die < uncore_machine.dies + uncore_machine.nr_dies; die++)
#define uncore_for_each_function(pci, device) \
	for (pci = NULL; (pci = pci_get_device(PCI_VENDOR_ID_INTEL, device, pci));)
#define uncore_for_each_counter(box, set, left, counter) \
	for (left = (set); left && (counter = &(box)->counters[__ffs64(left)]); left &= left - 1)

/*
 * No event is freed while this is held, so a die's list can be walked in
 * sleeping context. Opening may hold a context mutex and cannot take it: it
 * appends under the die's lock alone.
 */
extern struct mutex uncore_events_mutex;

#define uncore_for_each_event(die, event) \
	list_for_each_entry_rcu(event, &(die)->events, node, lockdep_is_held(&uncore_events_mutex))

static inline unsigned long uncore_box_key(const struct uncore_type *type, u16 id)
{
	return (unsigned long)type->index << 16 | id;
}

static inline struct uncore_box *uncore_box_find(struct uncore_die *die,
						 const struct uncore_type *type, u16 id)
{
	return xa_load(&die->boxes, uncore_box_key(type, id));
}

/* Whether the discovery table has a number for the type, even if it is found by PCI id. */
static inline bool uncore_type_is_listed(const struct uncore_type *type)
{
	return type->unit.style == UNCORE_STYLE_DISCOVERY;
}

static inline bool uncore_is_free_running(const struct uncore_box *box)
{
	return box->type->unit.banks[0].count;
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

static inline struct uncore_pmu *to_uncore_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct uncore_pmu, pmu);
}

static inline struct uncore_pmu *uncore_pmu_of(struct device *dev)
{
	return to_uncore_pmu(dev_get_drvdata(dev));
}

static inline bool uncore_event_covers(const struct uncore_event *event,
				       const struct uncore_box *box)
{
	return event->nr_boxes == 1 ? event->boxes[0] == box :
				      event->boxes[0]->type == box->type && event->die == box->die;
}

/* An event that is still being opened has no context yet. */
static inline bool uncore_is_installed(const struct uncore_event *event)
{
	return READ_ONCE(event->perf->attach_state) & PERF_ATTACH_CONTEXT;
}

/* Set around the lock, because BPF can read an event from inside any of it. */
DECLARE_PER_CPU(bool, uncore_locking);

static inline unsigned long uncore_lock(struct uncore_die *die) __acquires(&die->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_write(uncore_locking, true);
	raw_spin_lock(&die->lock);
	return flags;
}

static inline void uncore_unlock(struct uncore_die *die, unsigned long flags) __releases(&die->lock)
{
	raw_spin_unlock(&die->lock);
	__this_cpu_write(uncore_locking, false);
	local_irq_restore(flags);
}

/* type.c */
int uncore_types_create(const struct uncore_catalogue *catalogue);
struct uncore_type *uncore_type_in_table(u16 table_type);
void uncore_types_free(void);

/* topology.c */
struct pci_dev *uncore_find_function(const struct uncore_die *die, u16 device, u8 devfn);
bool uncore_function_on_die(struct pci_dev *pci, const struct uncore_die *die,
			    unsigned int position, unsigned int total);

/* inventory.c */
struct uncore_box *uncore_box_new(struct uncore_die *die, struct uncore_type *type, u16 id);
int uncore_box_lay_out(struct uncore_box *box, u32 slot_mask, unsigned int width,
		       unsigned int control_step);
bool uncore_box_map(struct uncore_box *box, u64 address, size_t size);
const char *uncore_box_examine(struct uncore_box *box);
void uncore_box_discard(struct uncore_box *box);
int uncore_box_enlist(struct uncore_box *box, enum uncore_box_state state, const char *flaw);
unsigned int uncore_list_boxes(struct uncore_die *die, struct uncore_type *type, int id,
			       struct uncore_box **boxes);
const char *uncore_die_flaw(const struct uncore_die *die, bool with_tables);
const char *uncore_box_flaw(struct uncore_die *die, struct uncore_type *type, u16 id);
const char *uncore_flaw(struct uncore_die *die, struct uncore_type *type, int *id);
bool uncore_pmu_covers(const struct uncore_pmu *pmu, struct uncore_die *die);

/* probe.c, table.c and maps.c, on a CPU of the die */
int uncore_probe_die(struct uncore_die *die);
int uncore_probe_tables(struct uncore_die *die);
void uncore_probe_maps(struct uncore_die *die);

/* control.c */
const char *uncore_box_test(struct uncore_box *box);
void uncore_box_arm(struct uncore_box *box, u64 now);
void uncore_box_rest(struct uncore_box *box);
void uncore_box_set_filters(struct uncore_box *box);
void uncore_counter_start(struct uncore_counter *counter, u64 now);
void uncore_counter_stop(struct uncore_counter *counter);

static inline u64 uncore_control_of(const struct uncore_counter *counter, bool fixed)
{
	const struct uncore_controls *controls = counter->box->controls;

	return fixed ? controls->fixed_enable : counter->request.control | controls->enable;
}

/* count.c */
void uncore_counter_read_baseline(struct uncore_counter *counter);
void uncore_counter_read(struct uncore_counter *counter, u64 now);

/* verify.c */
bool uncore_box_keeps(struct uncore_box *box, u16 value);
void uncore_counter_verify_filters(struct uncore_counter *counter);
void uncore_counter_verify(struct uncore_counter *counter, u64 now);

/* box.c */
struct uncore_counter *uncore_counter_get(struct uncore_box *box,
					  const struct uncore_request *request);
bool uncore_counter_use(struct uncore_counter *counter);
void uncore_box_apply(struct uncore_box *box, u64 now);

static inline void uncore_counter_unuse(struct uncore_counter *counter)
{
	if (--counter->users)
		return;
	counter->box->wanted &= ~counter->bit;
	counter->box->promised &= ~BIT(counter->next_slot);
}

static inline void uncore_counter_put(struct uncore_counter *counter)
{
	if (!--counter->holders)
		counter->box->held &= ~counter->bit;
}

/* poll.c */
void uncore_poll_init(struct uncore_die *die);
void uncore_poll_add(struct uncore_box *box, u64 now);
void uncore_poll_remove(struct uncore_box *box);
void uncore_poll_move(struct uncore_die *die);

/* open.c, group.c and event.c */
int uncore_event_init(struct perf_event *perf);
int uncore_validate_group(struct uncore_event *event);
int uncore_event_add(struct perf_event *perf, int flags);
void uncore_event_del(struct perf_event *perf, int flags);
void uncore_event_read(struct perf_event *perf);
void uncore_pmu_enable(struct pmu *pmu);

/* failure.c */
void uncore_counter_fail(struct uncore_counter *counter, const char *fault);
void uncore_box_fail(struct uncore_box *box, const char *fault);
void uncore_failure_prepare(struct uncore_die *die);
void uncore_failure_notify(struct uncore_die *die);
void uncore_fail_events(struct uncore_die *die, int cpu, const char *why);
bool uncore_event_switch_state(struct perf_event *perf, enum perf_event_state from,
			       enum perf_event_state to);
void uncore_failure_flush(void);

/* notifiers.c */
int uncore_notifiers_register(void);
void uncore_notifiers_unregister(void);

/* die.c */
int uncore_dies_create(void);
void uncore_dies_free(void);

/* pmu.c and maps.c */
int uncore_pmus_register(const struct uncore_catalogue *catalogue);
void uncore_pmus_update(void);
void uncore_pmus_unregister(void);
void uncore_box_name(const struct uncore_type *type, int id, char *name, size_t size);
extern struct attribute_group uncore_map_group;
int uncore_maps_create(void);
void uncore_maps_free(void);

/* journal.c */
__printf(3, 4) int uncore_refuse(struct perf_event *perf, int error, const char *format, ...);
bool uncore_was_refused(struct perf_event *perf);
__printf(1, 2) void uncore_report_fault(const char *format, ...);
ssize_t uncore_refusal_show(struct device *dev, struct device_attribute *attribute, char *page);
ssize_t uncore_refusals_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page);
ssize_t uncore_faults_show(struct kobject *kobj, struct kobj_attribute *attribute, char *page);

/* status.c */
extern const struct attribute_group uncore_status_group;
int uncore_status_create(void);
void uncore_status_remove(void);

#endif
