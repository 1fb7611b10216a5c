/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of counting share: which machine this is, and traffic to count. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "lab.h"
#include "pmu.h"

#define FIXED_EVENT	0xff
/* No machine limits or filters the 16 codes from here, but for SPR's M3UPI from the 13th. */
#define PLAIN_EVENT	0x4070

/* Whether @word is one of the space-separated @words. */
bool among(const char *word, const char *words);

/* The driver's platform, or "" if it is not loaded. */
const char *platform(void);

/* "cbox" or "cha", or NULL on a machine with neither. */
const char *cache_type(void);

/* "ours" or "in-tree", in the lab. */
void load_driver(const char *driver);

/* These are for kselftest_harness.h. */
#define NEED(condition, why) do {					\
	if (!(condition))						\
		SKIP(_exit(KSFT_SKIP), why);				\
} while (0)
#define NEED_MODEL()	NEED(lab_present(), "needs the lab's model")

#define OPEN(group, ...) ({						\
	int opened = event_open(0, group, __VA_ARGS__);			\
									\
	ASSERT_LE(0, opened);						\
	opened;								\
})

/* The model's first box of the next type after @box's, or of the first type for NULL. */
const struct lab_box *next_type(const struct lab_box *box);

#define for_each_type(box) \
	for (const struct lab_box *box = next_type(NULL); box; box = next_type(box))

/* The name of the box's PMU, which is a number for a type that the driver does not know. */
const char *pmu_of(const struct lab_box *box);

/* A burst on die 0, of a size that no other has. Returns how much was sent. */
int64_t burst(const char *target, uint64_t config, uint64_t attr0, uint64_t attr1);

/* The counter whose control holds @config, or -1. */
int counter_of(const char *box, int die, uint64_t config);

/* Whether the PMU's reason for its last refusal mentions @text. */
bool refused_for(const char *pmu, const char *text);

/* Whether the event has been on a counter for all the time that it was enabled. */
bool always_ran(int fd);

struct contender {
	int fd;
	uint64_t config, attr0;
	double share;		/* of the time that it was running */
	double error;		/* of its count, as perf scales it; 0 outside the lab */
};

/* Lets the events run for a while, each with its own steady traffic on die 0. */
void multiplex(const char *target, struct contender *events, int count);

#endif
