// SPDX-License-Identifier: GPL-2.0-only
/* The holders file of a box PMU, which says who uses its hardware counters. */
#include <linux/slab.h>

#include "perf.h"

/* More than fit in a page. */
#define MAX_HOLDERS	56

struct holders {
	unsigned int nr;
	struct holder {
		struct uncore_request request;
		int counter;
		pid_t pid;
		char comm[TASK_COMM_LEN];
	} list[MAX_HOLDERS];
};

static void collect(struct holders *holders, struct hlist_head *events, struct uncore_pmon *pmon)
{
	struct uncore_event *event;
	unsigned int i;

	hlist_for_each_entry(event, events, node) {
		for (i = 0; event->count.begun && i < event->count.nr_accumulators; i++) {
			struct uncore_accumulator *accumulator = event->count.accumulators[i];
			struct holder *holder = &holders->list[holders->nr];

			if (holders->nr == MAX_HOLDERS)
				return;
			if (accumulator->pmon != pmon)
				continue;
			holder->request = accumulator->request;
			holder->counter = accumulator->counter;
			holder->pid = event->pid;
			memcpy(holder->comm, event->comm, sizeof(holder->comm));
			holders->nr++;
		}
	}
}

static int emit_holders(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);
	struct holders *holders;
	unsigned long flags;
	int length = 0;

	if (!box || !box->pmon)
		return 0;
	holders = kzalloc(sizeof(*holders), GFP_KERNEL | __GFP_NOFAIL);

	flags = uncore_lock(die);
	collect(holders, &box->pmon->events, box->pmon);
	collect(holders, &box->pmon->peers->sums, box->pmon);
	uncore_unlock(die, flags);

	while (holders->nr--) {
		struct holder *holder = &holders->list[holders->nr];

		length += sysfs_emit_at(page, at + length,
					"die%u counter=%d config=%#llx config1=%#llx config2=%#llx pid=%d comm=%*pE\n",
					die->id, holder->counter, holder->request.control,
					holder->request.filter[0], holder->request.filter[1],
					holder->pid, (int)strlen(holder->comm), holder->comm);
	}
	kfree(holders);
	return length;
}

static UNCORE_DIE_FILE(holders, 0400);
static struct attribute *holders_files[] = { &holders.attribute.attr, NULL };

const struct attribute_group uncore_holders_group = { .attrs = holders_files };
