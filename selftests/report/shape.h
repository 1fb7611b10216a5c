/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the shape. report.8 gives the format, and selftests/lab/shape-file.sh reads it. */
#ifndef REPORT_SHAPE_H
#define REPORT_SHAPE_H

#include "boxes.h"

#define PCI_DEVICES	"/sys/bus/pci/devices/"

#define for_each_description(desc) \
	for (const struct uncore_type_desc *const *at = machine.catalogue ? \
		     machine.catalogue->platform->types : NULL, *desc; \
	     at && at < machine.catalogue->platform->types + UNCORE_MAX_TYPES && (desc = *at); at++)

/* shape.c */
void shape_line(const char *format, ...) __printf(1, 2);
/* @what is "msrs", "config" or "tables", and @error a negative errno. */
void shape_lacks(const char *what, int error);
/* Records that the MSR does not exist, if so. */
void try_msr(int die, u64 address);

/* shape_pci.c */
void print_functions(void);

/* shape_tables.c */
void print_table_in_function(const char *function, int bar, int die);
void print_table_behind_msr(int die, u32 msr);

#endif
