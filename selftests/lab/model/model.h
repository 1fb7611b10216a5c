/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of uncore registers. It knows no platform, only what a machine's
 * description tells it, and nothing of QEMU but the host_ functions below.
 */
#ifndef LAB_MODEL_H
#define LAB_MODEL_H

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "lab_abi.h"

#define NO_REGISTER	UINT64_MAX
#define CTL_RESET	(1ull << 17)
#define CTL_OVERFLOW	(1ull << 20)
#define EVENT_FIXED	0xff

#define PCI_FUNCTION(address)	((address) & ~0xfffull)
#define TABLE_BYTES		0x10000

#define for_each(item, array) \
	for (guint item##_at = 0; \
	     item##_at < (array)->len && (item = (array)->pdata[item##_at]); item##_at++)

/* Counters on which the controls with (control & mask) in first..last work. */
struct limit {
	uint64_t mask, first, last, counters;
};

enum match { MATCH_EQUAL, MATCH_ANY, MATCH_AT_LEAST, MATCH_MASKED, MATCH_EITHER };

/* A filter field, which applies to the controls with (control & mask) == value. */
struct filter {
	uint64_t value, mask;
	enum match match;
	unsigned int word;
	uint64_t field;
	uint64_t second, bypass;	/* MATCH_EITHER: the other field; the bit for "all" */
};

/* A register that holds part of the two words of filter fields. */
struct filter_register {
	uint64_t offset, bits;
	unsigned int word, shift;
};

struct type {
	char *name;
	uint64_t space, counters, width, unit, numbered;
	uint64_t ctl[LAB_MAX_CTRS], ctr[LAB_MAX_CTRS], umask[LAB_MAX_CTRS];
	uint64_t box, fixed_ctl, fixed_ctr, fixed_enable;
	uint64_t bits, enable, tid_enable, equal, reset, wide, shadow;
	uint64_t box_bits, reset_controls, reset_counters, freeze, freeze_enable;
	uint64_t bit_by_bit, double_write, clock, free_running, by_code;
	struct filter_register filter_register[LAB_MAX_FILTERS];
	unsigned int nr_filter_registers;
	GPtrArray *limits, *filters;
};

/* A register that lets boxes count while its enable bits are set and its freeze bits clear. */
struct gate {
	int die;
	uint64_t address, bits, enable, freeze, value;
};

enum fault {
	FAULT_NONE, FAULT_HIDDEN, FAULT_GP, FAULT_ONES, FAULT_ZERO, FAULT_STUCK,
	FAULT_NEARLY_ONES, FAULT_DORMANT,
};

#define FAULT_NAMES "none", "hidden", "gp", "ones", "zero", "stuck", "nearly-ones", "dormant"

/* When a new event code takes hold, on the types that have the erratum. */
enum double_write { HOLDS_AT_ONCE, HOLDS_IF_DISABLED, HOLDS_IF_REPEATED };

struct box {
	struct lab_box info;
	unsigned int number;
	struct type *type;
	struct function *function;
	struct table *table;
	unsigned int entry;
	GPtrArray *gates;
	bool lacks_fixed;
	bool yields;			/* an address that is taken stays with its owner */

	uint64_t reg[LAB_REG_END];
	uint64_t latched[LAB_MAX_CTRS];	/* the control as the counter obeys it */
	uint64_t last_box_write;
	uint64_t last_code[LAB_MAX_CTRS];	/* that was written, whether or not it held */
	/* Bits that do their work but do not read back, and those of them that read 1. */
	uint64_t blind[LAB_REG_CTR], blind_ones[LAB_REG_CTR];
	uint64_t reserved;		/* bits of its type's controls that this box lacks */
	GPtrArray *streams, *held;
	struct stream *clock;		/* feeds its fixed counter, if that ticks by itself */

	enum fault fault, built_with;
	uint64_t fault_after, fault_times;
};

/* A PCI function. */
struct function {
	uint64_t address;
	int die;
	bool hidden, express;
	uint64_t bar;
	uint8_t config[4096], pristine[4096];
};

/* A discovery table: the global entry, then the units. */
struct table {
	int die;
	uint64_t address;
	uint64_t config_base;		/* of PCI configuration space in memory */
	unsigned int entries, readable;
	bool blank;			/* all of it reads all ones */
	uint64_t word[TABLE_BYTES / 32][3], pristine[TABLE_BYTES / 32][3];
};

struct die {
	uint64_t global, freeze, thaw, enables;	/* the global control's description */
	uint64_t value;
	bool frozen, has_global;
	int node, cpu;
};

/* What lies at an address: an MSR, or four bytes of PCI or MMIO space. */
struct cell {
	struct box *box;		/* NULL: a constant MSR, a gate, or the global control */
	struct gate *gate;
	int reg;
	bool upper;
	uint64_t value, pristine;
};

struct model {
	GPtrArray *types, *boxes, *functions, *tables, *msr_ranges, *vacancies, *constants, *gates;
	GHashTable *cells, *targets, *function_at;
	struct die die[LAB_MAX_DIES];
	bool ready;
	enum double_write double_write;
	bool running_write;		/* an erratum: a counter that runs ignores writes */
	struct lab_tally tally;
};

extern struct model model;

/* Supplied by the emulator. */
uint64_t host_ns(void);
uint64_t host_instructions(void);
void host_note_access(void);
bool host_statement(char **words, char **error);

/* describe.c */
void model_init(void);
char *model_say(const char *line);
GPtrArray *model_target(const char *name);

/* registers.c */
struct cell *cell_find(enum lab_space space, int die, uint64_t address);
struct cell *cell_add(enum lab_space space, int die, uint64_t address);
bool box_has(const struct box *box, uint64_t reg);
uint64_t box_peek(struct box *box, int reg);
void box_poke(struct box *box, int reg, uint64_t value);
void die_catch_up(int die);
void die_freeze(int die, bool frozen);
bool in_ranges(GPtrArray *ranges, uint64_t address);
uint64_t cells_read(enum lab_space space, uint64_t address, unsigned int size);
void cells_write(enum lab_space space, uint64_t address, unsigned int size, uint64_t value);
void violation(const char *format, ...) G_GNUC_PRINTF(1, 2);

enum msr_result { MSR_NOT_OURS, MSR_DONE, MSR_FAULT };
enum msr_result model_rdmsr(int die, uint32_t msr, uint64_t *value);
enum msr_result model_wrmsr(int die, uint32_t msr, uint64_t value);

/* gates.c */
GPtrArray *gates_for_new_box(void);
bool gates_are_open(const struct box *box);
bool gate_write(struct gate *gate, uint64_t value);
void gates_shut(int die, bool shut);

/* traffic.c */
uint64_t free_running_config(const struct type *type, unsigned int counter);
uint64_t counter_mask(const struct box *box, int reg);
void box_set_clock(struct box *box, uint64_t rate);
void box_catch_up(struct box *box);
void box_counter_was_read(struct box *box);
void traffic_inject(GPtrArray *boxes, const struct lab_packet *packet, struct lab_sent *sent);
int flow_start(GPtrArray *boxes, const struct lab_packet *packet);
int flow_report(uint64_t number, bool stop, struct lab_sent *sent);

/* buses.c */
struct function *function_add(int die, uint64_t address, uint16_t id);
void function_finish(struct function *function);
struct table *table_add(int die, uint64_t address, uint64_t control);
void function_show_table(struct function *function, uint64_t address);
void table_list(struct table *table, struct box *box);
bool model_config_read(uint64_t address, unsigned int size, uint32_t *value);
bool model_config_write(uint64_t address, unsigned int size, uint32_t value);
uint64_t model_mmio_read(uint64_t address, unsigned int size);
void model_mmio_write(uint64_t address, unsigned int size, uint64_t value);

/* control.c */
long model_call(const struct lab_call *call, const void *in, void *out);

#endif
