// SPDX-License-Identifier: GPL-2.0-only
/*
 * random-configs [ROUNDS [SEED]]: no config word reaches a register outside its
 * box, or a bit outside its formats. The other boxes must stay as they were, and
 * the model counts reserved bits and addresses without a register.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "kselftest.h"

#define DRIVERS_BITS	(1ull << 17 | 1ull << 20 | 1ull << 22)
#define WORDS		3

static uint64_t random_word(void)
{
	return (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
}

/* What the PMU's format files cover. */
static void read_formats(const char *pmu, uint64_t bits[WORDS])
{
	struct perf_event_attr attr;
	glob_t found;

	for (size_t i = pmu_glob(&found, "%s/format/*", pmu); i--;) {
		const char *term = strrchr(found.gl_pathv[i], '/') + 1;

		for (int bit = 0; bit < 64; bit++) {
			if (event_encode(&attr, "%s/%s=%#llx/", pmu, term, 1ull << bit))
				break;
			bits[0] |= attr.config;
			bits[1] |= attr.config1;
			bits[2] |= attr.config2;
		}
	}
	globfree(&found);
}

/* Plain noise would nearly always be refused. */
static uint64_t choose(uint64_t allowed)
{
	switch (lrand48() % 16) {
	case 0:
		return random_word();
	case 1:
		return (random_word() & allowed) | 1ull << lrand48() % 64;
	case 2:
	case 3:
		return random_word() & allowed & 0x3fff;
	case 4:
		return (random_word() & allowed & 0x3f00) | (allowed & 0xff);
	default:
		return random_word() & allowed;
	}
}

/* The driver keeps the UBox's clock running, to find a freeze by it. */
static bool is_ticking(const struct lab_box *box, int reg)
{
	return reg == LAB_REG_FIXED_CTR && !strcmp(box->type, "ubox");
}

/* Folds the registers of every box but @spared. */
static uint64_t fingerprint(const struct lab_box *spared)
{
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);
	uint64_t sum = 0, value;

	for (const struct lab_box *box = boxes; box < boxes + count; box++)
		for (int reg = 0; box != spared && reg < LAB_REG_CTR + box->counters; reg++)
			if (!is_ticking(box, reg) && !lab_peek(box->name, box->die, reg, &value))
				sum = sum * 31 + value;
	return sum;
}

static bool controls_within(const struct lab_box *box, uint64_t allowed)
{
	uint64_t control;

	for (int i = 0; i < box->counters; i++)
		if (!lab_peek(box->name, box->die, LAB_REG_CTL + i, &control) && control & ~allowed)
			return false;
	return true;
}

static void try_box(const struct lab_box *box, int rounds)
{
	uint64_t bits[WORDS] = {}, others = fingerprint(box);
	int opened = 0, wrong = 0, type = pmu_type(box->name);
	struct lab_tally tally;

	read_formats(box->name, bits);
	lab_tally_reset();
	for (int i = 0; i < rounds; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = type,
			.config = choose(bits[0] | DRIVERS_BITS),
			.config1 = choose(bits[1]),
			.config2 = choose(bits[2]),
		};
		bool stray = attr.config & ~(bits[0] | DRIVERS_BITS) || attr.config1 & ~bits[1] ||
			     attr.config2 & ~bits[2];
		int fd = event_open_attr(&attr, box->cpu, NO_GROUP);

		if (fd < 0) {
			wrong += fd != -EINVAL && fd != -EIO;
			continue;
		}
		opened++;
		wrong += stray || !controls_within(box, bits[0] | 1 << 22);
		event_disable(fd);
		close(fd);
	}
	lab_tally(&tally);
	ksft_test_result(opened && !wrong && !tally.violations && !tally.faults &&
				 fingerprint(box) == others,
			 "%s: %d of %d words open, %d wrongly %s\n", box->name, opened, rounds,
			 wrong, tally.last_violation);
}

int main(int argc, char **argv)
{
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes), i;

	ksft_print_header();
	if (count < 0)
		ksft_exit_skip("needs the lab\n");
	srand48(argc > 2 ? atoi(argv[2]) : 1);
	move_to_cpu(0);

	for (const struct lab_box *box = boxes; box < boxes + count; box++) {
		for (i = 0; strcmp(boxes[i].type, box->type); i++)
			;
		if (box == &boxes[i])
			try_box(box, argc > 1 ? atoi(argv[1]) : 500);
	}
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}
