// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler against brute force, on seeded random problems. Usage: schedule [SEED] */
#include <stdlib.h>

#include "schedule.h"

#define PROBLEMS	200000
#define MAX_COUNTERS	8
#define IMPOSSIBLE	1000

static int is_move(const struct uncore_claim *claim, int counter)
{
	return claim->running_on != UNCORE_NOWHERE && claim->running_on != counter;
}

static int fewest_moves(const struct uncore_claim *claims, int nr, u32 taken)
{
	int best = nr ? IMPOSSIBLE : 0;

	for (u32 left = nr ? claims->allowed & ~taken : 0; left; left &= left - 1) {
		int counter = __ffs(left);
		int moves = is_move(claims, counter) +
			    fewest_moves(claims + 1, nr - 1, taken | BIT(counter));

		if (moves < best)
			best = moves;
	}
	return best;
}

/* The moves in the scheduler's answer, or -1 if that is no assignment. */
static int moves_made(const struct uncore_claim *claims, int nr)
{
	u32 taken = 0;
	int moves = 0;

	for (; nr; nr--, claims++) {
		if (claims->assigned < 0 || !(claims->allowed & ~taken & BIT(claims->assigned)))
			return -1;
		taken |= BIT(claims->assigned);
		moves += is_move(claims, claims->assigned);
	}
	return moves;
}

/* Narrow sets make the chains of moves long. The last counter stands for the fixed one. */
static int make_problem(struct uncore_claim *claims)
{
	int counters = 1 + random() % MAX_COUNTERS, nr = 1 + random() % (counters + 1);
	u32 running = 0;

	for (int i = 0; i < nr; i++) {
		int counter = 0;

		claims[i] = (struct uncore_claim){ .running_on = UNCORE_NOWHERE };
		for (int picks = 1 + random() % 4; picks; picks--) {
			counter = random() % counters;
			counter = counter == MAX_COUNTERS - 1 ? UNCORE_FIXED : counter;
			claims[i].allowed |= BIT(counter);
		}
		if (random() % 4 && !(running & BIT(counter))) {
			claims[i].running_on = counter;
			running |= BIT(counter);
		}
	}
	return nr;
}

int main(int argc, char **argv)
{
	int wrong_verdicts = 0, wrong_answers = 0, impossible = 0, long_chains = 0;
	unsigned int seed = argc > 1 ? atoi(argv[1]) : 1;
	struct uncore_claim claims[MAX_COUNTERS + 1];
	bool varied;

	srandom(seed);
	for (int problem = 0; problem < PROBLEMS; problem++) {
		int nr = make_problem(claims), best = fewest_moves(claims, nr, 0);
		bool found = uncore_assign(claims, nr);

		wrong_verdicts += found != (best < IMPOSSIBLE);
		wrong_answers += found && moves_made(claims, nr) != best;
		impossible += best == IMPOSSIBLE;
		long_chains += best >= 3 && best < IMPOSSIBLE;
	}

	varied = impossible > 100 && long_chains > 100;
	printf("1..3\n# seed %u: %d of %d are impossible, and %d need three moves or more\n", seed,
	       impossible, PROBLEMS, long_chains);
	printf("%sok 1 an assignment is found whenever one exists\n", wrong_verdicts ? "not " : "");
	printf("%sok 2 it is valid, and moves the fewest\n", wrong_answers ? "not " : "");
	printf("%sok 3 the problems include hard ones\n", varied ? "" : "not ");
	return wrong_verdicts || wrong_answers || !varied;
}
