/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of faults share: events and traffic by raw code, on a box of the lab. */
#ifndef FAULTS_H
#define FAULTS_H

#include <errno.h>
#include <unistd.h>

#include "lab.h"
#include "pmu.h"

/* Codes that any counter of those boxes takes, with no filter. */
enum { FIRST = 0x70, SECOND, THIRD };

/* The first cache, memory or link box in that space, or NULL. */
const struct lab_box *box_in(enum lab_space space, int die);

int open_box(const struct lab_box *box, int group, int code);
int open_sum(const struct lab_box *box, int group, int code);
int open_software(int cpu);

/* Returns how much was sent. */
uint64_t send_to(const struct lab_box *box, int code);

/* The register that counts @code now. */
int control_running(const struct lab_box *box, int code);

/* A work item ends a failed event. */
void let_failures_land(void);

/* With the error state, or with what stands in for it until the work item has run. */
bool read_fails(int fd);

/* Whether a read fails, or else adds neither count nor running time to the last @good one. */
bool shows_fault(int fd, const struct reading *good);

/* Reads the event, so that the driver looks at its registers, and lets the failure land. */
void find_fault(int fd);

int write_file(const char *path, const char *text);
int set_online(int cpu, bool online);

/* Waits for a child. 0 if it succeeded. */
int child_status(void);

#endif
