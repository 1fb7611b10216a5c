/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a guest program and the lab's model say to each other. A call is the
 * CPUID instruction with LAB_LEAF in EAX and a struct lab_call in RBX, so it
 * needs no privilege, enters no kernel, and is harmless on a real processor.
 */
#ifndef LAB_ABI_H
#define LAB_ABI_H

#include <stdint.h>

#define LAB_LEAF	0x4c414230
#define LAB_ANSWER	0x6c616221	/* in ECX; the result is in RAX */

#define LAB_MAX_DIES	16
#define LAB_MAX_CPUS	64
#define LAB_MAX_BOXES	2048
#define LAB_MAX_CTRS	25
#define LAB_MAX_FILTERS	4
#define LAB_MAX_BUFFER	(1 << 20)
#define LAB_TEXT	160

#define LAB_ALL_DIES	(-1)

enum lab_op {
	LAB_OP_HELLO,
	LAB_OP_BOXES,
	LAB_OP_INJECT,
	LAB_OP_FLOW,
	LAB_OP_FLOW_SENT,
	LAB_OP_FLOW_STOP,
	LAB_OP_PEEK,
	LAB_OP_POKE,
	LAB_OP_PRESET,
	LAB_OP_FREEZE,
	LAB_OP_TALLY,
	LAB_OP_TALLY_RESET,
	LAB_OP_SAY,
	LAB_OP_PRINT,
	LAB_OP_EXIT,
	LAB_OP_EXTENSION = 0x100,	/* and up: see struct lab_extension */
};

struct lab_call {
	uint32_t op;
	int32_t die;
	char target[48];
	uint64_t arg[2];
	uint64_t in, in_size;
	uint64_t out, out_size;
};

enum lab_space { LAB_MSR, LAB_MMIO, LAB_PCI };

struct lab_box {
	char name[40];			/* uncore_imc_0 */
	char type[24];			/* imc */
	uint64_t address;		/* PCI: segment, bus, devfn from bits 28, 20, 12 */
	uint64_t control_bits;		/* those that are not reserved */
	int32_t unit;			/* type number in the discovery table, or -1 */
	uint16_t die, index;
	uint16_t cpu;			/* the die's first */
	uint8_t space, counters, width, has_fixed, free_running;
	uint8_t unused;			/* it was built to read all ones or zero */
	uint16_t config[LAB_MAX_CTRS];	/* of each free-running counter */
};

/* The umask, masks and given attributes must equal the box's, not just fall within them. */
#define LAB_EXACT	1
/* Every box gets count itself, rather than count + index + 256 * die. */
#define LAB_EVEN	2

struct lab_packet {
	uint64_t config;		/* as perf's; event 0xff is fixed or free-running */
	uint64_t attr[2];		/* what filters see, laid out as the filter registers */
	uint64_t count;			/* for a flow: a second */
	uint32_t flags;
	uint32_t after_reads;		/* hold a burst until so many reads of a box's counters */
};

struct lab_sent {
	uint64_t total;
	uint64_t die[LAB_MAX_DIES];
	uint64_t box[LAB_MAX_BOXES];	/* in the order of lab_boxes() */
};

enum lab_register {
	LAB_REG_BOX,
	LAB_REG_GLOBAL,
	LAB_REG_FIXED_CTL,
	LAB_REG_FIXED_CTR,
	LAB_REG_FILTER,
	LAB_REG_CTL = LAB_REG_FILTER + LAB_MAX_FILTERS,
	LAB_REG_CTR = LAB_REG_CTL + LAB_MAX_CTRS,
	LAB_REG_END = LAB_REG_CTR + LAB_MAX_CTRS,
};

struct lab_tally {
	uint64_t instructions, ns;
	uint64_t reads, writes;
	uint64_t violations;		/* reserved bits; PCI or MMIO outside any register */
	uint64_t faults;		/* #GP raised, for whatever reason */
	uint64_t ipis, call_ipis;	/* all; those that run a function */
	/* Longest stretches with interrupts off, of those that touch a register. */
	uint64_t irq_off_accesses, irq_off_instructions;
	uint64_t die_reads[LAB_MAX_DIES], die_writes[LAB_MAX_DIES];
	uint64_t cpu_accesses[LAB_MAX_CPUS];
	uint64_t cpu_ipis[LAB_MAX_CPUS], cpu_call_ipis[LAB_MAX_CPUS];	/* by target */
	char last_violation[LAB_TEXT];
};

#endif
