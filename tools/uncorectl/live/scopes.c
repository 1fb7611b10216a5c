// SPDX-License-Identifier: GPL-2.0-only
/* Adds the openings' counts up by socket, and by whatever finer places were asked for. */
#include "session.h"

enum { OWN_SCOPE, NODE_SCOPE, SOCKET_SCOPE };

static int compare_places(const struct place *a, const struct place *b)
{
	/* Sockets come after their parts, and the rest of a stack after its devices. */
	return (a->level == LEVEL_SOCKET) - (b->level == LEVEL_SOCKET) ?:
	       (int)a->level - (int)b->level ?:
	       a->level == LEVEL_NODE ? a->node - b->node :
	       a->socket - b->socket ?: a->die - b->die ?: a->box - b->box ?:
	       !*a->address - !*b->address ?: strcmp(a->address, b->address);
}

static int compare_scopes(const void *left, const void *right)
{
	return compare_places(&((const struct scope *)left)->place,
			      &((const struct scope *)right)->place);
}

static struct place socket_place(int socket)
{
	return (struct place){ LEVEL_SOCKET, socket, NOWHERE, NOWHERE, NOWHERE };
}

/* A group that has a box of an unknown node would leave some node short, so it is in none. */
static GHashTable *groups_without_nodes(const struct session *session)
{
	GHashTable *groups = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < session->openings->len; i++) {
		const struct opening *opening = session->openings->pdata[i];

		if (opening->place.node == NOWHERE || !(session->levels & BIT(LEVEL_NODE)))
			g_hash_table_add(groups, (void *)opening->group);
	}
	return groups;
}

/* Returns false if the opening is in no scope of that kind. */
static bool place_for(const struct opening *opening, int kind, GHashTable *without_nodes,
		      struct place *place)
{
	*place = kind == OWN_SCOPE ? opening->place : socket_place(opening->place.socket);
	if (kind != NODE_SCOPE)
		return kind == SOCKET_SCOPE || place->level != LEVEL_SOCKET;
	place->level = LEVEL_NODE;
	place->node = opening->place.node;
	return !g_hash_table_contains(without_nodes, opening->group);
}

static void label_scope(struct scope *scope, bool name_die)
{
	static const char *const words[LEVELS] = {
		[LEVEL_CHANNEL] = "ch", [LEVEL_LINK] = "link", [LEVEL_DEVICE] = "stack",
	};
	const struct place *place = &scope->place;
	size_t size = sizeof(scope->label);

	if (place->level == LEVEL_SOCKET)
		snprintf(scope->label, size, "S%d", place->socket);
	else if (place->level == LEVEL_NODE)
		snprintf(scope->label, size, "N%d", place->node);
	else if (*place->address)
		snprintf(scope->label, size, "%s%s%s", place->address, *place->device ? " " : "",
			 place->device);
	else if (name_die)
		snprintf(scope->label, size, "S%d-D%d-%s%d", place->socket, place->die,
			 words[place->level], place->box);
	else
		snprintf(scope->label, size, "S%d-%s%d", place->socket, words[place->level],
			 place->box);
}

/* The constants of formulas. A part of a socket has those of the socket, but for a node. */
static void count_cpus(struct scope *scope, const struct topology *topology, bool total)
{
	const struct place *place = &scope->place;
	const struct cpu *cpu, *last = NULL;

	for_each_in(cpu, topology->cpus) {
		bool new_socket, new_die;

		if (!total && (place->level == LEVEL_NODE ? cpu->node != place->node :
							    cpu->socket != place->socket))
			continue;
		new_socket = !last || cpu->socket != last->socket;
		new_die = new_socket || cpu->die != last->die;
		scope->sockets += new_socket;
		scope->dies += new_die;
		scope->cores += new_die || cpu->core != last->core;
		scope->cpus++;
		last = cpu;
	}
}

static bool lacks_die(const struct topology *topology, const struct scope *scope, bool total)
{
	int online = 0;
	const struct die *die;

	for_each_in(die, topology->dies)
		online += die->online && !die->newly_online;
	if (online >= topology->nr_dies)
		return false;
	if (total || scope->place.level == LEVEL_NODE)
		return total || topology->nr_nodes < topology->nr_dies;
	return scope->place.level == LEVEL_SOCKET &&
	       topology_may_lack_die(topology, scope->place.socket);
}

static void collect_places(struct session *session, GHashTable *without_nodes)
{
	g_autoptr(GArray) all = g_array_new(false, true, sizeof(struct scope));
	struct scope *scope, *last = NULL;
	const struct die *die;
	struct place place;

	for_each_in(die, session->topology.dies)
		add_to(all, struct scope)->place = socket_place(die->first.socket);
	for (guint i = 0; i < session->openings->len; i++)
		for (int kind = OWN_SCOPE; kind < SOCKET_SCOPE; kind++)
			if (place_for(session->openings->pdata[i], kind, without_nodes, &place))
				add_to(all, struct scope)->place = place;
	g_array_sort(all, compare_scopes);
	for_each_in(scope, all) {
		if (!last || compare_scopes(last, scope)) {
			last = add_to(session->scopes, struct scope);
			*last = *scope;
		} else if (last->place.socket != scope->place.socket) {
			/* With memory interleaved, or with numa=off, a node spans sockets. */
			last->place.socket = NOWHERE;
		}
	}
}

void scopes_clear(struct session *session)
{
	struct scope *scope;

	for_each_in(scope, session->scopes)
		g_free(scope->counts);
	g_array_set_size(session->scopes, 0);
	g_clear_pointer(&session->incomplete, g_free);
}

void scopes_build(struct session *session)
{
	g_autoptr(GHashTable) without_nodes = groups_without_nodes(session);
	struct sample *sample = &session->sample;
	struct scope wanted;

	scopes_clear(session);
	collect_places(session, without_nodes);
	add_to(session->scopes, struct scope)->place = socket_place(NOWHERE);
	sample->scopes = (struct scope *)session->scopes->data;
	sample->nr_scopes = session->scopes->len;
	session->incomplete = g_new(bool, sample->nr_scopes);

	for (size_t s = 0; s < sample->nr_scopes; s++) {
		struct scope *scope = &sample->scopes[s];
		bool total = s == sample->nr_scopes - 1;

		if (total)
			g_strlcpy(scope->label, "total", sizeof(scope->label));
		else
			label_scope(scope, topology_dies_in(&session->topology,
							    scope->place.socket) > 1);
		count_cpus(scope, &session->topology, total);
		scope->counts = g_new0(struct count, session->plan.nr_slots + 1);
		session->incomplete[s] = lacks_die(&session->topology, scope, total);
	}

	for (guint i = 0; i < session->openings->len; i++) {
		struct opening *opening = session->openings->pdata[i];

		for (int kind = OWN_SCOPE; kind <= SOCKET_SCOPE; kind++) {
			opening->scopes[kind] = NULL;
			if (place_for(opening, kind, without_nodes, &wanted.place))
				opening->scopes[kind] = bsearch(&wanted, sample->scopes,
								sample->nr_scopes - 1,
								sizeof(wanted), compare_scopes);
		}
	}
	scopes_gather(session, sample->time);
}

static void book(const struct opening *opening)
{
	const struct opened_event *events = (struct opened_event *)opening->events->data;
	const struct booking *booking;

	if (opening->trial && !opening->vacant && opening->state != VALUE_FAILED)
		return;
	for_each_in(booking, opening->bookings) {
		const struct counter *counter = &opening->group->members[booking->member];
		int slot = opening->group->slots[booking->member];
		u64 delta = events[booking->event].delta;
		struct count count = { .parts = 1, .state = opening->state };

		if (!count.state) {
			count.raw = delta / opening->counted;
			count.scaled = count.raw * counter->scale;
			count.counted = opening->counted;
			count.seconds = opening->seconds;
		}
		count.boxes = opening->vacant ? 0 : booking->boxes;
		/* A mean over boxes leaves out a channel that has no memory, and so no clock. */
		count.dies = opening->place.level == LEVEL_SOCKET || delta ? count.boxes : 0;
		for (size_t kind = 0; kind < ARRAY_SIZE(opening->scopes); kind++)
			if (opening->scopes[kind])
				count_add(&opening->scopes[kind]->counts[slot], &count);
	}
}

/* A die without CPUs still has memory and links. Events of the CPUs themselves miss nothing. */
static void mark_incomplete(const struct session *session, struct scope *scope)
{
	const struct group *group;

	for_each_in(group, session->plan.groups) {
		for (size_t m = 0; m < group->nr_members && group->members[m].pmu->per_die; m++) {
			struct count *count = &scope->counts[group->slots[m]];

			count->state = MAX(count->state, VALUE_NOT_COUNTED);
		}
	}
}

void scopes_gather(struct session *session, double time)
{
	struct sample *sample = &session->sample;
	struct scope *total = &sample->scopes[sample->nr_scopes - 1];
	size_t nr_slots = session->plan.nr_slots;

	for (struct scope *scope = sample->scopes; scope <= total; scope++) {
		memset(scope->counts, 0, nr_slots * sizeof(*scope->counts));
		scope->seconds = time - sample->time;
	}
	sample->time = time;
	for (guint i = 0; i < session->openings->len; i++)
		book(session->openings->pdata[i]);

	for (struct scope *scope = sample->scopes; scope <= total; scope++) {
		if (session->incomplete[scope - sample->scopes])
			mark_incomplete(session, scope);
		if (scope == total || scope->place.level != LEVEL_SOCKET)
			continue;
		for (size_t slot = 0; slot < nr_slots; slot++) {
			struct count *count = &scope->counts[slot];

			if (!count->parts)
				*count = (struct count){ .parts = 1, .state = VALUE_NOT_COUNTED };
			count_add(&total->counts[slot], count);
		}
	}
}
