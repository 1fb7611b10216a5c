/* SPDX-License-Identifier: GPL-2.0-only */
/* The processor, its dies and its NUMA nodes, and ways to read its registers. */
#ifndef REPORT_MACHINE_H
#define REPORT_MACHINE_H

#include "lib/text.h"
#include "uncore_catalogue.h"

#define NO_DIE	(-1)

struct die {
	int package, id, cpu;
	unsigned int nr_nodes;
};

/* A node's CPUs on one die. With NUMA off, every die has a part of node 0. */
struct node {
	int id, die, cpu;
};

/* Dies are in the order of the kernel's logical ids, and nodes in the order of theirs. */
struct machine {
	char vendor[13];
	unsigned int family, model, stepping;
	bool guest;
	unsigned int sockets, cores;		/* @cores are those fitted in one socket */
	const struct uncore_catalogue *catalogue;	/* NULL for a CPU that is not described */
	struct die *dies;
	struct node *nodes;
	size_t nr_dies, nr_nodes;
};

extern struct machine machine;

/* Adds an element to an array that started as NULL, and yields its address. */
#define append(list, nr)	((list) = g_renew(typeof(*(list)), list, (nr) + 1), &(list)[(nr)++])
#define for_each_in(item, list, nr) \
	for (typeof(*(list)) *item = (list); item < (list) + (nr); item++)
#define for_each_die(die)	for (int die = 0; die < (int)machine.nr_dies; die++)
#define for_each_node(node)	for_each_in(node, machine.nodes, machine.nr_nodes)

void survey_machine(void);
int die_of_cpu(int cpu);
/* NO_DIE unless the node has CPUs, and all of them on one die. */
int die_of_node(int id);

/* These return 0 or a negative errno, which is -EIO for an MSR that does not exist. */
int read_msr(int die, u32 address, u64 *value);
int read_config(const char *function, unsigned int offset, u32 *value);
/* @path is a PCI resource or /dev/mem. */
int read_device_memory(const char *path, u64 address, u64 *words, size_t nr_words);

bool is_locked_down(void);

#endif
