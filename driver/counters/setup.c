// SPDX-License-Identifier: GPL-2.0-only
/* Makes the counting state for a die's working boxes, and frees it. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "internal.h"

DEFINE_PER_CPU(bool, uncore_locking);

void uncore_counting_init(struct uncore_counting *counting, struct uncore_die *die,
			  void (*handle_faults)(struct uncore_counting *counting))
{
	counting->die = die;
	counting->changed_tail = &counting->changed;
	counting->handle_faults = handle_faults;
	uncore_poll_init(counting);
}

static struct uncore_pmon *create_pmon(struct uncore_box *box, struct uncore_peers *peers)
{
	/* While events are multiplexed, the outgoing hold accumulators beside the incoming. */
	unsigned int i, nr = 2 * hweight32(box->counter_mask);
	struct uncore_pmon *pmon = kzalloc(struct_size(pmon, accumulators, nr), GFP_KERNEL);

	if (!pmon)
		return NULL;
	pmon->box = box;
	pmon->peers = peers;
	pmon->frozen_after = UNCORE_NEVER;
	pmon->nr_accumulators = nr;
	for (i = 0; i < nr; i++)
		pmon->accumulators[i] = (struct uncore_accumulator){
			.box = box, .pmon = pmon, .bit = BIT_ULL(i), .counter = UNCORE_NOWHERE,
		};
	return pmon;
}

#define for_each_working_box(die, type, key, box) \
	uncore_for_each_box(die, type, key, box) \
		if (box->state == UNCORE_BOX_WORKS)

static int add_peers(struct uncore_counting *counting, struct uncore_type *type)
{
	struct uncore_peers *peers;
	struct uncore_box *box;
	unsigned int nr = 0;
	unsigned long key;

	for_each_working_box(counting->die, type, key, box)
		nr++;
	if (!nr)
		return 0;

	peers = kzalloc(struct_size(peers, pmons, nr), GFP_KERNEL);
	if (!peers)
		return -ENOMEM;
	peers->counting = counting;
	peers->type = type;
	peers->next = counting->peers;
	/* Suspend and the failure work walk the list without waiting for the die's probe. */
	smp_store_release(&counting->peers, peers);

	for_each_working_box(counting->die, type, key, box) {
		box->pmon = create_pmon(box, peers);
		if (!box->pmon)
			return -ENOMEM;
		peers->pmons[peers->nr_pmons] = box->pmon;
		/* As above. */
		smp_store_release(&peers->nr_pmons, peers->nr_pmons + 1);
	}
	return 0;
}

/* On a CPU of the die, once its boxes have been found. */
int uncore_counting_add_boxes(struct uncore_counting *counting)
{
	struct uncore_type *type;
	int error;

	uncore_for_each_type(type) {
		error = add_peers(counting, type);
		if (error)
			return error;
	}
	uncore_find_clock(counting);
	return 0;
}

/* NULL if no box of the type works on the die. */
struct uncore_peers *uncore_peers_of(struct uncore_counting *counting,
				     const struct uncore_type *type)
{
	struct uncore_peers *peers;

	uncore_for_each_peers(counting, peers)
		if (peers->type == type)
			break;
	return peers;
}

static void stop_clock_here(void *counting)
{
	uncore_stop_clock(counting);
}

void uncore_counting_free(struct uncore_counting *counting)
{
	struct uncore_peers *peers;

	irq_work_sync(&counting->timer_work);
	hrtimer_cancel(&counting->timer);
	if (counting->clock && counting->die->cpu >= 0)
		smp_call_function_single(counting->die->cpu, stop_clock_here, counting, true);

	while ((peers = counting->peers)) {
		counting->peers = peers->next;
		while (peers->nr_pmons)
			kfree(peers->pmons[--peers->nr_pmons]);
		kfree(peers);
	}
}
