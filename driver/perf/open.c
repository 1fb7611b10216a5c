// SPDX-License-Identifier: GPL-2.0-only
/* Opening and closing an event. Each refusal leaves its reason, since perf shows only an errno. */
#include <linux/slab.h>

#include "perf.h"

DEFINE_MUTEX(uncore_events_mutex);

static int check_attributes(struct perf_event *perf)
{
	const struct perf_event_attr *attr = &perf->attr;

	if (is_sampling_event(perf))
		return uncore_refuse(perf, -EINVAL, "boxes count, and cannot sample");
	/* Newer perf tries a refused event again for the task, which must not hide the reason. */
	if (perf->cpu < 0 || perf->attach_state & PERF_ATTACH_TASK)
		return uncore_was_refused(perf) ? -EINVAL :
		       uncore_refuse(perf, -EINVAL, "boxes serve a whole die, not a task: use -a");
	/* This is how perf tries again when it was denied, and the user must hear of the denial. */
	if (attr->exclude_kernel && !perfmon_capable())
		return -EACCES;
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
	    attr->exclude_host)
		return uncore_refuse(perf, -EINVAL, "boxes cannot exclude a privilege level");
	/* perf tries this first with every event, so it is not worth a record. */
	if (attr->exclude_guest)
		return -EINVAL;
	return 0;
}

/* Splits the sum PMU's own term from what describes the event. */
static int encode(struct perf_event *perf, struct uncore_encoding *encoding, int *id)
{
	u64 config[UNCORE_WORDS] = { perf->attr.config, perf->attr.config1, perf->attr.config2 };
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	struct uncore_type *type = pmu->type;
	char reason[UNCORE_REASON_SIZE];

	*id = pmu->id;
	if (pmu->id == UNCORE_ALL_BOXES) {
		struct uncore_format nth_box = uncore_nth_box_format(&type->desc);

		*id = (int)((config[nth_box.word] & nth_box.mask) >> __ffs64(nth_box.mask)) - 1;
		config[nth_box.word] &= ~nth_box.mask;
	}

	if (!uncore_encode(&type->rules, config, encoding, reason))
		return uncore_refuse(perf, -EINVAL, "%s", reason);
	return 0;
}

/* EIO makes perf stop. After EINVAL it would go on, and add up the other boxes. */
static int count_boxes(struct perf_event *perf, struct uncore_die *die, int id)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	struct uncore_type *type = pmu->type;
	int culprit = id;
	enum uncore_cause cause = uncore_cause_of(die, type, &culprit);
	unsigned int nr;

	if (cause && culprit == UNCORE_ALL_BOXES)
		return uncore_refuse(perf, -EIO, "die %u: %s", die->id, uncore_cause_text(cause));
	if (cause)
		return uncore_refuse(perf, -EIO, "die %u, box %d: %s", die->id, culprit,
				     uncore_cause_text(cause));

	nr = uncore_list_boxes(die, type, id, NULL);
	if (nr)
		return nr;
	if (id != pmu->id)
		return uncore_refuse(perf, -EINVAL, "die %u has no box for nth_box=%d", die->id,
				     id + 1);
	return uncore_refuse(perf, -EINVAL, "die %u has no such box", die->id);
}

static struct uncore_event *create_event(struct perf_event *perf, struct uncore_die *die, int id)
{
	struct uncore_type *type = to_uncore_pmu(perf->pmu)->type;
	struct uncore_box *only = id == UNCORE_ALL_BOXES ? NULL : uncore_box_find(die, type, id);
	int nr_boxes = only && only->state == UNCORE_BOX_WORKS ? 1 : count_boxes(perf, die, id);
	struct uncore_event *event;

	if (nr_boxes < 0)
		return ERR_PTR(nr_boxes);
	event = kmalloc(struct_size(event, boxes, nr_boxes) +
			ARRAY_SIZE(event->encoding.requests) * nr_boxes * sizeof(*event->counters),
			GFP_KERNEL);
	if (!event)
		return ERR_PTR(-ENOMEM);

	*event = (struct uncore_event){ .perf = perf, .die = die, .nr_boxes = nr_boxes };
	if (only)
		event->boxes[0] = only;
	else
		uncore_list_boxes(die, type, id, event->boxes);
	event->counters = (void *)(event->boxes + nr_boxes);
	event->pid = task_tgid_nr(current);
	memcpy(event->comm, current->comm, sizeof(event->comm) - 1);
	return event;
}

static int validate(struct uncore_event *event)
{
	const struct uncore_request *request = event->encoding.requests;
	struct perf_event *perf = event->perf;
	u32 upper = upper_32_bits(request->control);
	bool trivial = perf->group_leader == perf && event->encoding.nr_requests == 1 &&
		       !event->encoding.watches_counter0;
	unsigned int i;

	for (i = 0; i < event->nr_boxes; i++) {
		struct uncore_box *box = event->boxes[i];

		if (upper && !box->wide_controls)
			return uncore_refuse(perf, -EINVAL,
					     "bit %lu of config is reserved: controls have 32 bits",
					     32 + __ffs(upper));
		if (uncore_uses_filters(request) && box->filter_io.removed)
			return uncore_refuse(perf, -EIO,
					     "die %u, box %d: the BIOS hides its filters' PCI function",
					     box->die->id, box->id);
		trivial &= !!(request->counters & box->slot_mask);
	}
	return trivial ? 0 : uncore_validate_group(event);
}

static void destroy_event(struct perf_event *perf)
{
	struct uncore_event *event = perf->pmu_private;
	unsigned long flags;

	mutex_lock(&uncore_events_mutex);
	flags = uncore_lock(event->die);
	list_del(&event->node);
	uncore_unlock(event->die, flags);
	mutex_unlock(&uncore_events_mutex);
	kfree(event);
}

/* The choice of CPU and the listing are one step, so that hotplug sees both or neither. */
static bool publish(struct uncore_event *event)
{
	struct uncore_die *die = event->die;
	unsigned long flags = uncore_lock(die);
	bool served = die->cpu >= 0;

	if (served) {
		event->perf->cpu = die->cpu;
		event->perf->pmu_private = event;
		list_add_tail_rcu(&event->node, &die->events);
	}
	uncore_unlock(die, flags);
	return served;
}

int uncore_event_init(struct perf_event *perf)
{
	struct uncore_encoding encoding;
	struct uncore_event *event;
	struct uncore_die *die;
	int id, error;

	if (perf->attr.type != perf->pmu->type)
		return -ENOENT;
	/* A load that fails unregisters the PMUs, which older cores do not survive with events. */
	if (!READ_ONCE(uncore_machine.registered))
		return uncore_refuse(perf, -EAGAIN, "the module is still loading");
	error = check_attributes(perf) ?: encode(perf, &encoding, &id);
	if (error)
		return error;

	die = cpu_online(perf->cpu) ? uncore_die_of(perf->cpu) : NULL;
	/* Pairs with the release in uncore_cpu_online(): the die's boxes are final. */
	if (!die || !smp_load_acquire(&die->probed))
		return uncore_refuse(perf, -ENODEV, "CPU %d is offline", perf->cpu);

	event = create_event(perf, die, id);
	if (IS_ERR(event))
		return PTR_ERR(event);
	event->encoding = encoding;
	event->nr_summed = encoding.nr_requests * event->nr_boxes;
	error = validate(event);
	event->nr_counters = event->encoding.nr_requests * event->nr_boxes;
	if (!error && !publish(event))
		error = uncore_refuse(perf, -ENODEV, "die %u has no CPU online", die->id);
	if (error) {
		kfree(event);
		return error;
	}

	/* This lets any CPU of the package read it, and one on another die has other MSRs. */
	if (topology_max_dies_per_package() == 1 || !event->boxes[0]->type->uses_msrs)
		perf->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	perf->destroy = destroy_event;
	return 0;
}
