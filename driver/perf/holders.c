// SPDX-License-Identifier: GPL-2.0-only
/* The holders file of a box PMU, which says who uses its hardware counters. */
#include "perf.h"

static int emit_holder(struct uncore_event *event, struct uncore_box *box, char *page, int at)
{
	struct uncore_counter held[ARRAY_SIZE(event->encoding.requests)];
	unsigned long flags = uncore_lock(event->die);
	unsigned int i, nr = 0;
	int length = 0;

	for (i = 0; event->phase == UNCORE_COUNTING && i < event->nr_counters; i++)
		if (event->counters[i]->box == box)
			held[nr++] = *event->counters[i];
	uncore_unlock(event->die, flags);

	for (i = 0; i < nr; i++)
		length += sysfs_emit_at(page, at + length,
					"die%u counter=%d config=%#llx config1=%#llx config2=%#llx pid=%d comm=%*pE\n",
					box->die->id, held[i].slot, held[i].request.control,
					held[i].request.filter[0], held[i].request.filter[1],
					event->pid, (int)strlen(event->comm), event->comm);
	return length;
}

static int emit_holders(struct uncore_pmu *pmu, struct uncore_die *die, char *page, int at)
{
	struct uncore_box *box = uncore_box_find(die, pmu->type, pmu->id);
	struct uncore_event *event;
	int length = 0;

	mutex_lock(&uncore_events_mutex);
	uncore_for_each_event(die, event)
		if (event->boxes[0]->type == pmu->type)
			length += emit_holder(event, box, page, at + length);
	mutex_unlock(&uncore_events_mutex);
	return length;
}

static UNCORE_DIE_FILE(holders, 0400);
static struct attribute *holders_files[] = { &holders.attribute.attr, NULL };

const struct attribute_group uncore_holders_group = { .attrs = holders_files };
