/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_EXAMINE_H
#define UNCORECTL_EXAMINE_H

#include <jansson.h>

/* The findings, as status --json prints them. */
json_t *examine_machine(void);

#endif
