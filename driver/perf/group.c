// SPDX-License-Identifier: GPL-2.0-only
/* Whether a new event can count beside the rest of its group. Under the leader's context mutex. */
#include "lib/fit.h"
#include "perf.h"

/* The events that are in the new one's group already, leader first. */
#define for_each_earlier_member(perf, member) \
	for (member = (perf)->group_leader == (perf) ? NULL : (perf)->group_leader; member; \
	     member = member->sibling_list.next == &(perf)->group_leader->sibling_list ? \
		      NULL : list_next_entry(member, sibling_list))

static struct uncore_event *ours(struct uncore_event *event, struct perf_event *member)
{
	return member->pmu == event->perf->pmu ? member->pmu_private : NULL;
}

static int check_member(struct uncore_event *event, struct perf_event *member)
{
	struct uncore_event *other = ours(event, member);

	if (perf_core_is_detached(member))
		return uncore_refuse(event->perf, -ENODEV, "the group's CPU has been offline");
	if (!other && !is_software_event(member))
		return uncore_refuse(event->perf, -EINVAL, "a group cannot also hold events of %s",
				     member->pmu->name);
	if (other && other->server != event->server)
		return uncore_refuse(event->perf, -EINVAL, "the group counts on another die");
	return 0;
}

/* A watcher holds the watched event's accumulator too, so that nothing else can get counter 0. */
static bool watch_member(struct uncore_event *event, const struct uncore_event *member)
{
	const struct uncore_request *watched = member->count.encoding.requests;
	struct uncore_encoding *encoding = &event->count.encoding;

	if (!uncore_event_is_for(member, event->only) || watched->counters != BIT(0))
		return false;
	encoding->requests[encoding->nr_requests++] = *watched;
	return true;
}

static int check_fit(struct uncore_event *event, struct uncore_pmon *pmon)
{
	struct uncore_fit fit = { .desc = &pmon->peers->type->desc };
	char reason[UNCORE_REASON_SIZE];
	struct perf_event *member;
	bool fits = true;

	fit.counters = pmon->box->counter_mask;
	for_each_earlier_member(event->perf, member) {
		struct uncore_event *other = ours(event, member);

		if (other && uncore_event_is_for(other, pmon))
			fits = fits && uncore_fit_add(&fit, &other->count.encoding, reason);
	}
	if (fits && uncore_fit_add(&fit, &event->count.encoding, reason))
		return 0;
	return uncore_refuse(event->perf, -EINVAL, "%s", reason);
}

/*
 * The group must fit each of the event's boxes when nothing else counts there.
 * @any_member is set to one of ours, if the group has one.
 */
int uncore_validate_group(struct uncore_event *event, struct uncore_event **any_member)
{
	struct uncore_count *count = &event->count;
	struct uncore_pmon *pmon, *checked = NULL;
	struct perf_event *member;
	bool uneven = false;
	unsigned int i;
	int error = 0;

	for_each_earlier_member(event->perf, member) {
		struct uncore_event *other = ours(event, member);

		error = check_member(event, member);
		if (error)
			return error;
		if (!other)
			continue;
		*any_member = other;
		uneven |= other->only && !event->only;
		if (event->seeks_partner && watch_member(event, other))
			event->seeks_partner = false;
	}

	uncore_for_each_pmon(count, i, pmon) {
		if (checked && !uneven && pmon->box->counter_mask == checked->box->counter_mask)
			continue;
		checked = pmon;
		error = check_fit(event, pmon);
		if (error)
			break;
	}
	return error;
}
