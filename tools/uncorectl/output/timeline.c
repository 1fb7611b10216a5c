// SPDX-License-Identifier: GPL-2.0-only
#include "timeline.h"

/* Thinning halves this, which leaves about a slice for each column of pixels. */
#define SLICE_LIMIT	2048

struct slice {
	struct step first;
	struct step lowest;
	struct step highest;
	struct step last;
};

struct timeline *timeline_new(void)
{
	struct timeline *timeline = g_new(struct timeline, 1);

	*timeline = (struct timeline){
		.slices = g_array_new(false, false, sizeof(struct slice)),
		.per_slice = 1,
	};
	return timeline;
}

void timeline_free(void *timeline)
{
	if (timeline)
		g_array_unref(((struct timeline *)timeline)->slices);
	g_free(timeline);
}

static void extend(struct slice *slice, const struct slice *next)
{
	if (next->lowest.value < slice->lowest.value)
		slice->lowest = next->lowest;
	if (next->highest.value > slice->highest.value)
		slice->highest = next->highest;
	slice->last = next->last;
}

static void thin(struct timeline *timeline)
{
	struct slice *slices = (void *)timeline->slices->data;

	for (size_t i = 0; i < SLICE_LIMIT / 2; i++) {
		slices[i] = slices[2 * i];
		extend(&slices[i], &slices[2 * i + 1]);
	}
	g_array_set_size(timeline->slices, SLICE_LIMIT / 2);
	timeline->per_slice *= 2;
}

void timeline_add(struct timeline *timeline, double start, double end, double value)
{
	GArray *slices = timeline->slices;
	struct slice *last = slices->len ? (struct slice *)slices->data + slices->len - 1 : NULL;
	struct step step = { start, end, value };
	struct slice added;

	if (last && start - last->last.end > (end - start) / 2)
		timeline_add_gap(timeline);
	step.piece = timeline->piece;
	added = (struct slice){ step, step, step, step };
	if (last && timeline->in_last++ < timeline->per_slice) {
		extend(last, &added);
		return;
	}
	if (slices->len == SLICE_LIMIT)
		thin(timeline);
	g_array_append_val(slices, added);
	timeline->in_last = 1;
}

void timeline_add_gap(struct timeline *timeline)
{
	timeline->piece++;
}

static void add_step(GArray *steps, const struct step *step)
{
	if (!steps->len || g_array_index(steps, struct step, steps->len - 1).end != step->end)
		g_array_append_vals(steps, step, 1);
}

GArray *timeline_steps(const struct timeline *timeline)
{
	GArray *steps = g_array_new(false, false, sizeof(struct step));

	for (size_t i = 0; i < timeline->slices->len; i++) {
		const struct slice *slice = &g_array_index(timeline->slices, struct slice, i);
		bool rising = slice->lowest.end < slice->highest.end;

		add_step(steps, &slice->first);
		add_step(steps, rising ? &slice->lowest : &slice->highest);
		add_step(steps, rising ? &slice->highest : &slice->lowest);
		add_step(steps, &slice->last);
	}
	return steps;
}
