/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads and unloads modules, and puts back what was there. Errors are texts, to be freed. */
#ifndef REPORT_DRIVERS_H
#define REPORT_DRIVERS_H

#include "lib/text.h"

#define OUR_DRIVER	"uncore_pmu"
#define IN_TREE		"intel_uncore"

bool is_loaded(const char *module);

/*
 * Remembers the modules, and runs @work in a child process. However that ends,
 * the modules are then as they were. Returns the exit status.
 */
int run_supervised(int (*work)(void), bool swapping);

/* Makes /dev/cpu/N/msr appear, if it can. */
void borrow_msr_driver(void);
/* Why the uncore driver cannot be unloaded now, or NULL. */
char *obstacle_to_swapping(void);
/* Unloads the other uncore driver, and loads @module with the parameters that it had. */
char *switch_driver(const char *module);
char *restore_modules(void);
/* The uncore driver that was loaded at the start, or NULL. */
const char *original_driver(void);

#endif
