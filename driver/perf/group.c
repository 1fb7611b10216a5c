// SPDX-License-Identifier: GPL-2.0-only
/* Whether a new event can count beside the rest of its group. Under the leader's context mutex. */
#include "perf.h"

/* The events that are in the new one's group already, leader first. */
static int for_group(struct uncore_event *event, void *data,
		     int (*visit)(struct uncore_event *event, struct perf_event *member,
				  void *data))
{
	struct perf_event *leader = event->perf->group_leader, *sibling;
	int result;

	if (leader == event->perf)
		return 0;
	result = visit(event, leader, data);
	for_each_sibling_event(sibling, leader)
		result = result ?: visit(event, sibling, data);
	return result;
}

static int check_member(struct uncore_event *event, struct perf_event *member, void *data)
{
	/* The core frees a leader that hotplug has detached without unlinking its siblings. */
	if (!(member->attach_state & PERF_ATTACH_GROUP))
		return uncore_refuse(event->perf, -ENODEV, "the group's CPU has been offline");
	if (member->pmu == event->perf->pmu || is_software_event(member))
		return 0;
	return uncore_refuse(event->perf, -EINVAL, "a group cannot also hold events of %s",
			     member->pmu->name);
}

/* @member, if it is one of ours and counts on @box. */
static struct uncore_event *member_on(struct uncore_event *event, struct perf_event *member,
				      struct uncore_box *box)
{
	struct uncore_event *other = member->pmu_private;

	return member->pmu == event->perf->pmu && uncore_event_covers(other, box) ? other : NULL;
}

/* A watcher holds the watched event's counter too, so that nothing else can get counter 0. */
static int watch_member(struct uncore_event *event, struct perf_event *member, void *data)
{
	struct uncore_event *other = member_on(event, member, event->boxes[0]);

	if (!other || other->nr_boxes < event->nr_boxes ||
	    other->encoding.requests[0].counters != BIT(0))
		return 0;
	event->encoding.requests[event->encoding.nr_requests++] = other->encoding.requests[0];
	return 1;
}

/* What a group would ask of one box. */
struct trial {
	struct uncore_box *box;
	const struct uncore_request *requests[UNCORE_COUNTERS];
	struct uncore_claim claims[UNCORE_COUNTERS];
	unsigned int nr;
};

static int try_request(struct perf_event *perf, struct trial *trial,
		       const struct uncore_request *request)
{
	struct uncore_box *box = trial->box;
	u32 allowed = request->counters & box->slot_mask;
	unsigned int i, word;

	for (i = 0; i < trial->nr; i++) {
		if (uncore_requests_equal(request, trial->requests[i]))
			return 0;
		for (word = 0; word < ARRAY_SIZE(request->filter); word++) {
			u64 clash = uncore_filter_clash(request, trial->requests[i], word);

			if (clash)
				return uncore_refuse(perf, -EINVAL,
						     "%s clashes with that of event %#llx in the group",
						     uncore_term_name(&box->type->desc,
								      UNCORE_CONFIG1 + word, clash),
						     trial->requests[i]->control);
		}
	}

	if (trial->nr < UNCORE_COUNTERS) {
		trial->requests[trial->nr] = request;
		trial->claims[trial->nr++] = (struct uncore_claim){ allowed, UNCORE_NOWHERE };
		if (uncore_assign(trial->claims, trial->nr))
			return 0;
	}
	return uncore_refuse(perf, -EINVAL, "the group takes every counter that it can use: %32pbl",
			     &(unsigned long){ allowed });
}

static int try_event(struct perf_event *perf, struct trial *trial, struct uncore_event *event)
{
	unsigned int i;
	int error = 0;

	for (i = 0; !error && i < event->encoding.nr_requests; i++)
		error = try_request(perf, trial, &event->encoding.requests[i]);
	return error;
}

static int try_member(struct uncore_event *event, struct perf_event *member, void *data)
{
	struct trial *trial = data;
	struct uncore_event *other = member_on(event, member, trial->box);

	return other ? try_event(event->perf, trial, other) : 0;
}

static int narrows_sum(struct uncore_event *event, struct perf_event *member, void *data)
{
	struct uncore_event *other = member->pmu_private;

	return member->pmu == event->perf->pmu && other->nr_boxes < event->nr_boxes;
}

/* The group must fit each of the event's boxes when nothing else counts there. */
noinline int uncore_validate_group(struct uncore_event *event)
{
	bool uneven = for_group(event, NULL, narrows_sum);
	int error = for_group(event, NULL, check_member);
	struct trial trial;
	unsigned int i;

	if (!error && event->encoding.watches_counter0 && !for_group(event, NULL, watch_member))
		return uncore_refuse(event->perf, -EINVAL,
				     "it watches counter 0: put it in a group, after an event of counter 0");

	for (i = 0; !error && i < event->nr_boxes; i++) {
		if (i && !uneven && event->boxes[i]->slot_mask == trial.box->slot_mask)
			continue;
		trial.box = event->boxes[i];
		trial.nr = 0;
		error = for_group(event, &trial, try_member) ?:
			try_event(event->perf, &trial, event);
	}
	return error;
}
