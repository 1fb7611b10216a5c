/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file that uncorectl record writes: a title with the version, a line of JSON for
 * the run, one for each stream, and an empty line. Samples follow, in little-endian
 * words of 64 bits. For each stream they have its nanoseconds or a gap, and its counts.
 */
#ifndef UNCORECTL_RECORDING_H
#define UNCORECTL_RECORDING_H

#include "lib/json.h"
#include "metrics/gap.h"

#define RECORDING_TITLE		"uncorectl recording "
#define RECORDING_VERSION	1

/* A stream's first word in a sample is its nanoseconds, or else a number below this. */
#define RECORDING_LEAST_NS	256
#define RECORDING_END		255

/* How many samples there are, and how many of them have a gap, by its cause. */
struct gap_counts {
	u64 nr_samples;
	u64 nr[GAPS];
};

/* @worst is the highest number among the gaps of a sample. */
static inline void gaps_count(struct gap_counts *gaps, enum gap worst)
{
	gaps->nr_samples++;
	gaps->nr[worst]++;
}

/* Returns a sentence about them, to be freed. */
char *gaps_describe(const struct gap_counts *gaps);

/* These add to @bytes. */
void recording_add_header(GString *bytes, const json_t *run, const json_t *streams);
void recording_add_sample(GString *bytes, const u64 *words, size_t nr_words);
void recording_add_end(GString *bytes);

#endif
