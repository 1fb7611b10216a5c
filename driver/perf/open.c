// SPDX-License-Identifier: GPL-2.0-only
/* Opening and closing an event. Each refusal leaves its reason, since perf shows only an errno. */
#include <linux/slab.h>

#include "perf.h"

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

static u64 take_term(u64 config[UNCORE_WORDS], struct uncore_format term)
{
	u64 value = (config[term.word] & term.mask) >> __ffs64(term.mask);

	config[term.word] &= ~term.mask;
	return value;
}

/* EIO makes perf up to 6.12 stop. After EINVAL it would go on, and add up the other boxes. */
static noinline int check_boxes(struct perf_event *perf, struct uncore_die *die, int id)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	int culprit = id;
	enum uncore_cause cause = uncore_cause_of(die, pmu->type, &culprit);

	if (cause && culprit == UNCORE_ALL_BOXES)
		return uncore_refuse(perf, -EIO, "die %u: %s", die->id, uncore_cause_text(cause));
	if (cause)
		return uncore_refuse(perf, -EIO, "die %u, box %d: %s", die->id, culprit,
				     uncore_cause_text(cause));
	return 0;
}

static __always_inline struct uncore_event *alloc_event(struct uncore_peers *peers,
							unsigned int most_boxes)
{
	struct uncore_event *event;
	size_t pointers = most_boxes * (1 + ARRAY_SIZE(event->count.encoding.requests));

	event = kzalloc(sizeof(*event) + pointers * sizeof(void *), GFP_KERNEL);
	if (!event)
		return ERR_PTR(-ENOMEM);
	event->count.peers = peers;
	event->count.pmons = (void *)(event + 1);
	event->count.accumulators = (void *)(event->count.pmons + most_boxes);
	return event;
}

/* The ids of the peers ascend, mostly without gaps. */
static struct uncore_pmon *find_pmon(struct uncore_peers *peers, int id)
{
	int i = peers ? min_t(int, id, peers->nr_pmons - 1) : -1;

	while (i >= 0 && peers->pmons[i]->box->id > id)
		i--;
	return i >= 0 && peers->pmons[i]->box->id == id ? peers->pmons[i] : NULL;
}

static struct uncore_event *create_on_box(struct perf_event *perf, struct uncore_die *die,
					  struct uncore_peers *peers, int id)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	struct uncore_pmon *pmon = find_pmon(peers, id);
	struct uncore_event *event;

	if (!pmon || pmon->box->state != UNCORE_BOX_WORKS || die->cause)
		return ERR_PTR(check_boxes(perf, die, id) ?:
			       id == pmu->id ?
			       uncore_refuse(perf, -EINVAL, "die %u has no such box", die->id) :
			       uncore_refuse(perf, -EINVAL, "die %u has no box for nth_box=%d",
					     die->id, id + 1));

	event = alloc_event(peers, 1);
	if (!IS_ERR(event))
		event->count.pmons[event->count.nr_pmons++] = pmon;
	return event;
}

static struct uncore_event *create_sum(struct perf_event *perf, struct uncore_die *die,
				       struct uncore_peers *peers)
{
	int error = check_boxes(perf, die, UNCORE_ALL_BOXES);
	struct uncore_event *event;
	struct uncore_pmon *pmon;
	unsigned int i;

	if (!error && !peers)
		error = uncore_refuse(perf, -EINVAL, "die %u has no such box", die->id);
	if (error)
		return ERR_PTR(error);

	event = alloc_event(peers, peers->nr_pmons);
	if (!IS_ERR(event))
		uncore_for_each_pmon(peers, i, pmon)
			event->count.pmons[event->count.nr_pmons++] = pmon;
	return event;
}

static void describe_count(struct uncore_count *count, struct perf_event *perf)
{
	const struct perf_event *leader = perf->group_leader;
	u64 format = perf->attr.read_format;

	if (leader->attr.pinned)
		count->rank = UNCORE_RANK_PINNED;
	else if (to_uncore_pmu(perf->pmu)->id == UNCORE_ALL_BOXES)
		count->rank = UNCORE_RANK_SUM;
	else
		count->rank = UNCORE_RANK_BOX;

	/* Up to 6.1, the core asks the leader's PMU whether a group's read has failed. */
	count->read_can_fail = leader->pmu == perf->pmu &&
			       leader->attr.read_format & format & PERF_FORMAT_GROUP;
	count->untimed = !count->read_can_fail && !(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/*
 * perf adds up the sums of those clusters that it can open. So an event is checked against all
 * of the die's boxes, which gives each cluster the same answer, and is narrowed only then. It
 * may be left with no box, and counts 0. Boxes that no map places fall to the first cluster.
 */
static noinline void narrow_to_cluster(struct uncore_event *event, int cluster)
{
	struct uncore_count *count = &event->count;
	struct uncore_pmon *pmon;
	unsigned int i, nr = 0;

	uncore_for_each_pmon(count, i, pmon)
		if (max(pmon->box->cluster, 0) == cluster)
			count->pmons[nr++] = pmon;
	count->nr_pmons = nr;
	if (nr)
		return;
	/* It needs neither a partner nor the poll. */
	event->seeks_partner = false;
	count->untimed = false;
	count->read_can_fail = true;
}

static int validate(struct uncore_event *event, struct uncore_event **any_member)
{
	const struct uncore_request *request = event->count.encoding.requests;
	struct perf_event *perf = event->perf;
	u32 upper = upper_32_bits(request->control);
	bool trivial = perf->group_leader == perf && event->count.encoding.nr_requests == 1;
	struct uncore_pmon *pmon;
	unsigned int i;

	uncore_for_each_pmon(&event->count, i, pmon) {
		struct uncore_box *box = pmon->box;

		if (upper && !box->wide_controls)
			return uncore_refuse(perf, -EINVAL,
					     "bit %lu of config is reserved: controls have 32 bits",
					     32 + __ffs(upper));
		if (uncore_uses_filters(request) && box->filter_io.removed)
			return uncore_refuse(perf, -EIO,
					     "die %u, box %d: the BIOS hides its filters' PCI function",
					     box->die->id, box->id);
		if (!(request->counters & box->counter_mask))
			return uncore_refuse(perf, -EINVAL, "box %d has no counter for this event",
					     box->id);
	}
	return trivial ? 0 : uncore_validate_group(event, any_member);
}

/* The core makes a group of its own of each sibling that loses its leader. */
static noinline void leave_group(struct uncore_event *event)
{
	struct uncore_event *member, *next;

	list_for_each_entry_safe(member, next, &event->group, group) {
		/* The change to the group has made the core allow reads again. */
		if (member->failed)
			perf_core_refuse_reads(member->perf);
		if (event->is_leader) {
			list_del_init(&member->group);
			member->leads = true;
			member->is_leader = true;
		}
	}
	if (event->leads)
		list_next_entry(event, group)->leads = true;
	list_del(&event->group);
}

static void destroy_event(struct perf_event *perf)
{
	struct uncore_event *event = perf->pmu_private;
	unsigned long flags = uncore_lock(event->server->die);

	hlist_del(&event->node);
	hlist_del_init(&event->merged_node);
	hlist_del_init(&event->work_node);
	if (!list_empty(&event->group))
		leave_group(event);
	uncore_unlock(event->server->die, flags);
	uncore_idle_limit_put(event);
	kfree(event);
}

/*
 * Returns the CPU that serves the event, and lists the event unless that is -1.
 * The two are one step, so that hotplug sees both or neither.
 */
static int publish(struct uncore_event *event, struct uncore_event *member)
{
	struct uncore_server *server = event->server;
	struct uncore_pmu *pmu = uncore_pmu_of_event(event);
	bool sum = pmu->id == UNCORE_ALL_BOXES;
	unsigned long flags = uncore_lock(server->die);
	/* During a hand-over, the group may still be on the old CPU. */
	int cpu = member && server->die->cpu >= 0 ? member->perf->cpu : server->die->cpu;

	if (cpu >= 0) {
		event->perf->cpu = cpu;
		hlist_add_head(&event->node,
			       sum ? &event->count.peers->sums : &event->count.pmons[0]->events);
		if (!sum || pmu->cluster != UNCORE_NO_CLUSTER)
			hash_add(server->merged, &event->merged_node, uncore_merge_key(event));
		if (member)
			list_add_tail(&event->group, &member->group);
	}
	uncore_unlock(server->die, flags);
	return cpu;
}

static int set_up(struct uncore_event *event)
{
	struct perf_event *perf = event->perf, *leader = perf->group_leader;
	struct uncore_count *count = &event->count;
	struct uncore_die *die = event->server->die;
	struct uncore_event *member = NULL;
	int error, cpu = READ_ONCE(die->cpu), cluster = to_uncore_pmu(perf->pmu)->cluster;
	unsigned int nr_summed = count->encoding.nr_requests;

	event->pid = task_tgid_nr(current);
	memcpy(event->comm, current->comm, sizeof(event->comm) - 1);
	event->only = count->nr_pmons == 1 ? count->pmons[0] : NULL;
	event->seeks_partner = count->encoding.watches_counter0;
	INIT_LIST_HEAD(&event->group);
	describe_count(count, perf);

	error = validate(event, &member);
	if (error)
		return error;
	if (leader != perf && !member && cpu >= 0 && leader->cpu != cpu)
		return uncore_refuse(perf, -EINVAL,
				     "its group is on CPU %d, but CPU %d serves die %u: open the group there",
				     leader->cpu, cpu, die->id);
	if (cluster != UNCORE_NO_CLUSTER)
		narrow_to_cluster(event, cluster);
	count->nr_summed = nr_summed * count->nr_pmons;
	count->nr_accumulators = count->encoding.nr_requests * count->nr_pmons;
	event->leads = !member;
	event->is_leader = leader == perf;
	event->sampled = is_sampling_event(leader) && is_software_event(leader) &&
			 leader->attr.config == PERF_COUNT_SW_CPU_CLOCK;

	error = uncore_idle_limit_get(event);
	if (error)
		return error;
	perf->pmu_private = event;
	if (publish(event, member) < 0) {
		uncore_idle_limit_put(event);
		return uncore_refuse(perf, -ENODEV, "die %u has no CPU online", die->id);
	}
	return 0;
}

static int create_event(struct perf_event *perf, int id, const struct uncore_encoding *encoding,
			bool verify)
{
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	struct uncore_peers *peers;
	struct uncore_event *event;
	struct uncore_die *die;
	int error;

	die = cpu_online(perf->cpu) ? uncore_die_of(perf->cpu) : NULL;
	/* Pairs with the release in uncore_cpu_online(): the die's boxes are final. */
	if (!die || !smp_load_acquire(&die->probed))
		return uncore_refuse(perf, -ENODEV, "CPU %d is offline", perf->cpu);

	peers = uncore_peers_of(&uncore_servers[die->id].counting, pmu->type);
	event = id == UNCORE_ALL_BOXES ? create_sum(perf, die, peers) :
					 create_on_box(perf, die, peers, id);
	if (IS_ERR(event))
		return PTR_ERR(event);
	event->perf = perf;
	event->server = &uncore_servers[die->id];
	event->count.encoding = *encoding;
	event->count.verifies_each_read = verify;
	error = uncore_check_whole(perf) ?: set_up(event);
	if (error)
		kfree(event);
	return error;
}

/* A read may also look for a freeze of the die, in its global control or by its clock. */
static bool read_uses_msrs(const struct uncore_event *event)
{
	const struct uncore_peers *peers = event->count.peers;
	const struct uncore_global *global = peers->pmons[0]->box->global;

	return peers->type->uses_msrs ||
	       (global && (global->io.space == UNCORE_SPACE_MSR || peers->counting->clock));
}

int uncore_event_init(struct perf_event *perf)
{
	u64 config[UNCORE_WORDS] = { perf->attr.config, perf->attr.config1, perf->attr.config2 };
	struct uncore_pmu *pmu = to_uncore_pmu(perf->pmu);
	char reason[UNCORE_REASON_SIZE];
	struct uncore_encoding encoding;
	int id = pmu->id, error;
	bool verify = false;

	if (perf->attr.type != perf->pmu->type)
		return -ENOENT;
	/* A load that fails unregisters the PMUs, which older cores do not survive with events. */
	if (!READ_ONCE(uncore_machine.registered))
		return uncore_refuse(perf, -EAGAIN, "the module is still loading");
	if (unlikely(perf->overflow_handler_context) && uncore_helper_init(perf))
		return 0;
	error = check_attributes(perf);
	if (error)
		return error;

	if (id == UNCORE_ALL_BOXES) {
		id = (int)take_term(config, uncore_nth_box_format(&pmu->type->desc)) - 1;
		verify = take_term(config, uncore_verify_format(&pmu->type->desc));
	}
	if (!uncore_encode(&pmu->type->rules, config, &encoding, reason))
		return uncore_refuse(perf, -EINVAL, "%s", reason);

	error = create_event(perf, id, &encoding, verify);
	if (error == -EIO)
		uncore_withhold_rest(perf, &encoding);
	if (error)
		return error;

	/* This lets any CPU of the package read it, and one on another die has other MSRs. */
	if (topology_max_dies_per_package() == 1 || !read_uses_msrs(perf->pmu_private))
		perf->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	perf->destroy = destroy_event;
	return 0;
}
