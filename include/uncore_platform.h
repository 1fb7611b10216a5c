/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a platform is described. The driver finds and programs boxes from this,
 * and the generator checks the event catalogue against it.
 *
 * The description of a box type points to nothing in the module's init sections,
 * so the driver copies those of the running platform and lets the rest go.
 * Each list in a description ends at its first zeroed entry.
 */
#ifndef UNCORE_PLATFORM_H
#define UNCORE_PLATFORM_H

#include "uncore_types.h"

#define uncore_for_each(entry, list, key) \
	for (entry = (list); entry < (list) + ARRAY_SIZE(list) && entry->key; entry++)

/* Counters are numbered from 0, and a set of them is a u32. */
#define UNCORE_COUNTERS		32
#define UNCORE_MAX_GENERAL	16
#define UNCORE_FIXED		31

/* The fields that every generation's control register has. */
#define UNCORE_EVENT_CODE	GENMASK_ULL(7, 0)
#define UNCORE_UMASK		GENMASK_ULL(15, 8)
#define UNCORE_UMASK_SHIFT	8

/* This code selects the fixed counter or, with a umask, a free-running counter. */
#define UNCORE_FIXED_CODE	0xff
/* That umask holds the bank, counted from 1, above the counter's index in the bank. */
#define UNCORE_BANK_SHIFT	4
#define UNCORE_BANK_INDEX	GENMASK_ULL(3, 0)

/* The words of perf_event_attr. Config is the control register; the others hold filters. */
enum uncore_word {
	UNCORE_CONFIG,
	UNCORE_CONFIG1,
	UNCORE_CONFIG2,
	UNCORE_WORDS
};

static inline const char *uncore_word_name(enum uncore_word word)
{
	return word == UNCORE_CONFIG ? "config" : word == UNCORE_CONFIG1 ? "config1" : "config2";
}

/* A file in format/. A value fills the mask's bits from the lowest up. */
struct uncore_format {
	char name[20];
	u8 word;
	u64 mask;
};

/* Where a type pairs events, config2 holds a second code, whose count is added. */
#define UNCORE_EVENT2		0xffULL

/* What it means that an event leaves a filter field at zero. */
enum uncore_filter_need {
	UNCORE_FILTER_OPTIONAL,		/* the rule's fallback applies */
	UNCORE_FILTER_REQUIRED,		/* only the user can know the value */
	UNCORE_FILTER_UNKNOWN,		/* nobody publishes the register; the event cannot count */
};

/* Events whose config & @mask equals @config depend on @field of @word. */
struct uncore_filter_rule {
	u64 mask;
	u64 config;
	u8 word;
	u64 field;
	u8 need;
	u64 fallback;
};

/* The register at @offset from the box holds @bits of @word, shifted down by @shift. */
struct uncore_filter_register {
	u8 word;
	u8 shift;
	u64 bits;
	int offset;
};

#define UNCORE_FILTER_REGISTERS	4

/* Bit 21 of a control extends the event code, from Sandy Bridge to Broadwell. */
#define UNCORE_EXTRA_SELECT	BIT_ULL(21)

enum uncore_remedy {
	UNCORE_ADD_SELECT_BIT = 1,
	UNCORE_MOVE_FIELD,		/* to @to_word, and left by @shift */
	UNCORE_REFUSE,			/* since the meaning of the field is not certain */
};

/*
 * A known mistake of a client. An event shows it if its code is in the range, all
 * bits of @set are set, none of @clear is, and any @field of @word holds a value.
 */
struct uncore_mistake {
	u8 remedy;
	u8 first_code;
	u8 last_code;
	u8 word;
	u8 to_word;
	int shift;
	u64 field;
	u64 set[UNCORE_WORDS];
	u64 clear[UNCORE_WORDS];
};

/* Events whose config & @mask equals @config can only use @counters. */
struct uncore_constraint {
	u64 mask;
	u64 config;
	u32 counters;
};

/* Addresses in up to three evenly spaced runs. */
struct uncore_series {
	struct {
		u32 first;
		u8 count;
		u16 step;
	} run[3];
};

/* @count free-running counters, @step apart, from each box's address in @boxes. */
struct uncore_bank {
	struct uncore_series boxes;
	u8 count;
	u8 step;
};

/* A box's PCI function. Where boxes share an id, @devfn tells them apart. */
struct uncore_function {
	u16 device;
	u8 devfn;
	u8 other_devfn;			/* where sources disagree */
	u16 filter_device;
	bool beside;			/* its own id is not known: @device is on the same bus */
};

/* How the boxes of a type are found. */
enum uncore_finder {
	UNCORE_IN_MSRS,		/* at @boxes */
	UNCORE_IN_PCI,		/* at @functions */
	UNCORE_IN_MC_WINDOW,	/* at @boxes in the window of each memory controller */
	UNCORE_IN_FIXED_WINDOW,	/* at @boxes from @window, in the first package alone */
	UNCORE_IN_HOST_WINDOW,	/* at @boxes from the address in the host bridge's @bar */
	UNCORE_IN_TABLE,	/* listed as @table_type in the discovery table */
};

/* How many of the described boxes a part has. */
enum uncore_box_count_kind {
	UNCORE_ALL,
	UNCORE_THOSE_ANSWERING,	/* the registers of absent boxes exist, and hold nothing */
	UNCORE_ONE_PER_CORE,	/* and any more that answer, since firmware can hide cores */
	UNCORE_CAPID_BITS,	/* one for each bit of @mask at @address of PCI @device */
	UNCORE_CAPID_CLEAR,	/* only @fewer if no bit of @mask is set there */
	UNCORE_MSR_VALUE,	/* the value in @mask of MSR @address, unless that is zero */
	UNCORE_MSR_AT_LEAST,	/* the same, or more if the table lists more */
	UNCORE_MSR_OR_ONE_FEWER,	/* that value, which may include the graphics */
	UNCORE_PER_TABLE_BOX,	/* one for every @fewer boxes of @table_type */
};

struct uncore_box_count {
	u8 kind;
	u8 fewer;
	u16 device;
	u32 address;
	u64 mask;
};

/* The generations of box and counter control bits. */
enum uncore_style {
	UNCORE_STYLE_NONE,		/* no box control, or nothing to control */
	UNCORE_STYLE_WESTMERE,
	UNCORE_STYLE_FREEZE_ENABLE,	/* Sandy Bridge, Haswell and Broadwell */
	UNCORE_STYLE_FREEZE,		/* Ivy Bridge, Skylake and Ice Lake */
	UNCORE_STYLE_DISCOVERY,		/* Sapphire Rapids and later */
	UNCORE_STYLE_CLIENT,		/* no box control, and no reset bit */
	UNCORE_STYLE_CLIENT_MEMORY,	/* a freeze bit, and neither an enable nor a reset bit */
};

/* An event code may not hold unless the control is first written disabled. */
#define UNCORE_WRITE_TWICE	BIT(0)
/* The box control faults unless its bits are set one at a time. */
#define UNCORE_BIT_BY_BIT	BIT(1)
/* Event code 0x1f counts what counter 0 sees. */
#define UNCORE_WATCHES_COUNTER0	BIT(2)
/* The type has the UNCORE_EVENT2 term. */
#define UNCORE_PAIRS_EVENTS	BIT(3)
/* Controls of a box in the discovery table are 8 bytes apart in memory, not 4. */
#define UNCORE_WIDE_CONTROLS	BIT(4)
/* The part fixes the number of boxes, so a table that lists fewer than another die's is wrong. */
#define UNCORE_AS_MANY_ON_ALL_DIES	BIT(5)
/* The fixed counter of a box in the discovery table is in MSRs, not in memory. */
#define UNCORE_FIXED_IN_MSRS	BIT(6)
/*
 * A die need not use all of these, as with channels, links, I/O stacks and ports.
 * One that is hidden, unlisted or reads all ones is absent, and totals go on.
 */
#define UNCORE_MAY_BE_UNUSED	BIT(7)
/* The same holds for a box that reads zero and keeps no write. */
#define UNCORE_MAY_READ_ZERO	BIT(8)
/* It is not certain whether the controls are 4 or 8 bytes apart, so each box is tried. */
#define UNCORE_UNSURE_CONTROL_STEP	BIT(9)
/* The type has no number in the discovery table, which may list its boxes as another type's. */
#define UNCORE_NO_TABLE_TYPE	BIT(10)
/* Only box 0 has the fixed counter. */
#define UNCORE_FIXED_IN_FIRST_BOX	BIT(11)
/* Event codes from 1 on select the free-running counters, bank after bank. */
#define UNCORE_FREE_RUNNING_BY_CODE	BIT(12)
/* Each further box obeys the next of the platform's global controls. */
#define UNCORE_GLOBAL_FOR_EACH_BOX	BIT(13)

/* Where the contents of a box PMU's dieN files come from. */
enum uncore_map_kind {
	UNCORE_MAP_NONE,
	UNCORE_MAP_BUS_MSR,	/* root bus of an I/O stack, from CPU_BUS_NUMBER */
	UNCORE_MAP_BUS_SAD,	/* the same, from each stack's SAD_CONTROL_CFG */
	UNCORE_MAP_BUS_MSM,	/* the same, from CPUBUSNO and the platform's stack_layouts */
	UNCORE_MAP_LINK,	/* far end of a UPI link */
};

/* A type of box. Register offsets count from the box's address. */
struct uncore_type_desc {
	char name[20];			/* uncore_NAME_0, uncore_sum_NAME */
	char json_units[24];		/* other values of "Unit", separated by commas */
	u32 flags;
	u8 style;

	u8 finder;
	u16 table_type;
	struct uncore_series boxes;
	u64 window;
	u8 bar;
	struct uncore_function functions[16];
	struct uncore_box_count box_count;
	u8 global;			/* which of the platform's global controls its boxes obey */
	int own_global;			/* unless 0, the offset of one that the table omits */

	/* The discovery table overrides these for the boxes that it lists. */
	u8 counters;
	u8 width;
	u8 rate_shift;			/* log2 of the top count in a nanosecond, if unusual */
	int box_control;
	int control;
	u8 control_step;		/* 8 in PCI or memory: a control is 64 bits wide */
	struct uncore_series values;

	int fixed_control;
	int fixed_value;		/* 0 without a fixed counter */
	struct uncore_bank banks[5];

	struct uncore_format formats[24];
	struct uncore_filter_register filter_registers[UNCORE_FILTER_REGISTERS];
	struct uncore_filter_rule filter_rules[20];
	/* Constraints that the catalogue lacks, such as those of codes with no published event. */
	struct uncore_constraint constraints[16];
	const struct uncore_mistake *mistakes;	/* the first that an event shows holds */

	u8 map;
	u8 box_of_stack[6];		/* for UNCORE_MAP_BUS_SAD */
};

#define UNCORE_USUAL_FAMILY	6

struct uncore_cpu {
	u8 model;
	u8 first_stepping;
	u8 steppings;			/* 0 for all from the first on */
	u8 lacks_map;			/* a kind of dieN map that does not hold for this part */
	u16 window_offset;		/* added to each offset in the host bridge's windows */
	u8 family;			/* 0 for UNCORE_USUAL_FAMILY */
};

/* Each die has one UBox function, which names the die that its PCI buses belong to. */
struct uncore_ubox {
	u16 device;
	u8 node_id;			/* the offset of CPUNODEID */
	u8 node_map;			/* the offset of GIDNIDMAP */
	bool on_first_bus;		/* of its die; otherwise on the last */
	u8 buses_beyond;		/* that the die has after that one all the same */
};

/* A register that can freeze all boxes of a die. A discovery table names its own. */
struct uncore_global_desc {
	u64 address;
	bool in_memory;			/* otherwise it is an MSR */
	u8 bar;				/* unless 0, @address is in this host bridge window */
	u16 idle_latency_us;		/* unless 0, idle states with a longer exit can clear it */
	u64 run;			/* what lets the boxes count */
	u64 watched;			/* the bits that read back otherwise when they do not */
};

/* An I/O stack: its place among the CPUBUSNO registers' buses, and the first MSR of its box. */
struct uncore_stack {
	u8 place;
	u16 box;
};

struct uncore_stack_layout {
	u8 chop;			/* the size of die that it holds for, or 0 for any */
	struct uncore_stack stacks[12];
};

/* These stand in for the digits of a map. The first deals the boxes out in equal runs. */
#define UNCORE_CLUSTERS_EVEN	"even"
#define UNCORE_CLUSTERS_NONE	"none"

/* With so many sub-NUMA @clusters on a die, digit N of @map is the cluster of box N of @type. */
struct uncore_cluster_map {
	u8 clusters;
	char type[8];
	char map[16];
};

#define UNCORE_ANY_DEVICE	0xffff
#define UNCORE_MAX_SOURCES	8

/* Where discovery tables are found: in the PCI functions with an id, or through an MSR. */
struct uncore_table_source {
	u16 device;
	u32 msr;			/* holds the address of the die's table */
	bool per_package;		/* the functions serve all dies of their package */
	bool memory_only;		/* entries in MSRs and in PCI are left alone */
	u16 broken_type;		/* unless 0, entries of this type are left alone */
};

#define uncore_for_each_source(source, platform) \
	for (source = (platform)->sources; \
	     source < (platform)->sources + UNCORE_MAX_SOURCES && (source->device || source->msr); \
	     source++)

#define UNCORE_MAX_TYPES	24

/* NAME_platform goes with the catalogue in sysfs-events/catalogue/NAME. */
struct uncore_platform {
	char title[24];
	struct uncore_cpu cpus[6];
	struct uncore_ubox ubox;
	struct uncore_global_desc globals[4];
	struct uncore_stack_layout stack_layouts[2];
	struct uncore_cluster_map cluster_maps[4];
	u16 mc_device;			/* holds the addresses of the memory controllers' windows */
	u8 memory_controllers;
	struct uncore_table_source sources[UNCORE_MAX_SOURCES];
	/* Values of "Unit" whose registers nobody publishes, separated by commas. */
	char unreachable_units[24];
	const struct uncore_type_desc *types[UNCORE_MAX_TYPES];
};

#define UNCORE_DECLARE_PLATFORM(name)	extern const struct uncore_platform name##_platform

extern const struct uncore_type_desc uncore_unknown_type;

/* A fixed window holds only some of a die's boxes, whose sum would pass for a total. */
static inline bool uncore_has_total(const struct uncore_type_desc *desc)
{
	return desc->finder != UNCORE_IN_FIXED_WINDOW;
}

static inline bool uncore_rule_applies(const struct uncore_filter_rule *rule, u64 config)
{
	return (config & rule->mask) == rule->config;
}

/* The counter that @config names outright, or -1 if it is for a general counter or for none. */
static inline int uncore_dedicated_counter(const struct uncore_type_desc *desc, u64 config)
{
	const struct uncore_bank *bank;
	u64 umask = config >> UNCORE_UMASK_SHIFT;
	int first = 0;

	if (desc->flags & UNCORE_FREE_RUNNING_BY_CODE) {
		uncore_for_each(bank, desc->banks, count)
			first += bank->count;
		return config <= (u64)first ? (int)config - 1 : -1;
	}
	if ((config & UNCORE_EVENT_CODE) != UNCORE_FIXED_CODE)
		return -1;
	if (desc->fixed_value && !umask)
		return UNCORE_FIXED;

	uncore_for_each(bank, desc->banks, count) {
		if (umask >> UNCORE_BANK_SHIFT == (u64)(bank - desc->banks) + 1 &&
		    (umask & UNCORE_BANK_INDEX) < bank->count)
			return first + (umask & UNCORE_BANK_INDEX);
		first += bank->count;
	}
	return -1;
}

/* The term that narrows a sum to one box, counted from 1. It takes bits that the type leaves. */
static inline struct uncore_format uncore_nth_box_format(const struct uncore_type_desc *desc)
{
	struct uncore_format nth_box = {
		.name = "nth_box", .word = UNCORE_CONFIG2, .mask = GENMASK_ULL(63, 48),
	};
	const struct uncore_format *format;

	uncore_for_each(format, desc->formats, mask)
		if (format->word == UNCORE_CONFIG2 && (format->mask & nth_box.mask))
			nth_box.word = UNCORE_CONFIG;
	return nth_box;
}

#endif
