/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Control of the lab's model from a guest program: see Documentation/developers/lab.rst.
 *
 * A target is a box ("uncore_imc_0"), a type ("imc") or "all", on one die or
 * on LAB_ALL_DIES. Calls return a negative errno on failure: -ENODEV outside
 * the lab, -ENOENT if no box or register fits.
 */
#ifndef LAB_H
#define LAB_H

#include <stdbool.h>
#include <stddef.h>

#include "lab_abi.h"

bool lab_present(void);

/* Returns how many boxes there are. The list lasts as long as the program. */
int lab_boxes(const struct lab_box **boxes);

/* One burst. @sent may be NULL. */
int lab_inject(const char *target, int die, const struct lab_packet *packet,
	       struct lab_sent *sent);

/* A steady packet->count a second. Returns a number for the next two calls. */
int lab_flow(const char *target, int die, const struct lab_packet *packet);
int lab_flow_sent(int flow, struct lab_sent *sent);
int lab_flow_stop(int flow, struct lab_sent *sent);

/*
 * Access as another tool would: with the register's side effects, but uncounted
 * and untouched by faults. @reg is an enum lab_register, plus a number for
 * filters, controls and counters. A peek sees the first box that fits.
 */
int lab_peek(const char *target, int die, int reg, uint64_t *value);
int lab_poke(const char *target, int die, int reg, uint64_t value);

/* Put every counter @margin counts short of wrapping. */
int lab_preset(const char *target, int die, uint64_t margin);

/* Through the box control or, for the target "global", the die's. */
int lab_freeze(const char *target, int die, bool frozen);

/* What happened since the last reset. */
int lab_tally(struct lab_tally *tally);
int lab_tally_reset(void);

/* A statement of the machine description, such as a fault. Errors go to stderr. */
int lab_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

long lab_call(struct lab_call *call);

#endif
