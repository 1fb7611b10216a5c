/* SPDX-License-Identifier: GPL-2.0-only */
/* The report's results: TAP on standard output, and progress and a verdict for a person. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "lib/text.h"

/* A check ends with the gravest outcome among its findings. */
enum outcome {
	PASSED,
	SKIPPED,
	NOTED,		/* the machine is not as assumed, and the counts are right all the same */
	FAILED,
};

void plan_checks(unsigned int nr);
void begin_check(const char *name);
void finding(enum outcome outcome, const char *format, ...) __printf(2, 3);
void end_check(void);

/* This goes into the report alone. It may have several lines. */
void detail(const char *format, ...) __printf(1, 2);

/* Returns the program's exit status. */
int give_verdict(void);

#endif
