// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "cells.h"

/* A cell's part in a count of a scope. */
struct feed {
	struct cell *cell;
	size_t slot;
	double scale;		/* of the wanted event, if the cell has another name; else NaN */
	struct count *sum;
};

void cells_init(struct cells *cells, struct saved *saved)
{
	*cells = (struct cells){
		.saved = saved,
		.list = g_ptr_array_new_with_free_func(g_free),
		.by_identity = name_table_new(NULL),
		.by_kind = index_new(),
		.by_meaning = index_new(),
		.wanted = g_array_new(false, false, sizeof(struct event)),
		.feeds = g_array_sized_new(false, false, sizeof(struct feed), 1),
		.scopes = g_array_new(false, false, sizeof(struct scope)),
	};
}

static void drop_scopes(struct cells *cells)
{
	for (size_t i = 0; i < cells->scopes->len; i++)
		g_free(g_array_index(cells->scopes, struct scope, i).counts);
	g_array_set_size(cells->scopes, 0);
}

void cells_free(struct cells *cells)
{
	drop_scopes(cells);
	g_array_unref(cells->scopes);
	g_array_unref(cells->feeds);
	g_array_unref(cells->wanted);
	g_hash_table_unref(cells->by_meaning);
	g_hash_table_unref(cells->by_kind);
	g_hash_table_unref(cells->by_identity);
	g_ptr_array_unref(cells->list);
}

static char *kind_of(const struct event *event)
{
	return g_strconcat(event->name, "/", event->terms, NULL);
}

static char *identity_of(const char *place, int number, const struct event *event)
{
	char text[EVENT_TEXT];

	return g_strdup_printf("%s %d %s", place, number, event_format(event, text));
}

static char *whole_key(const struct meaning *meaning)
{
	return g_strjoin("+", meaning->keys[0], meaning->nr_keys > 1 ? meaning->keys[1] : NULL,
			 NULL);
}

static bool resolve(const struct cells *cells, const struct event *event, struct meaning *meaning)
{
	struct event any_box = *event;

	any_box.box = EVERY_BOX;
	return cells->saved->platforms.resolve(&any_box, meaning);
}

static double scale_of(const struct cell *cell, const char *unit)
{
	if (!*unit || !strcasecmp(unit, "ns"))
		return 1;
	if (!strcasecmp(unit, "msec"))
		return 1e-6;
	return strcasecmp(cell->meaning.unit, unit) ? NAN : cell->meaning.scale;
}

struct cell *cells_get(struct cells *cells, const char *place, const char *spelling,
		       const char *unit)
{
	g_autofree struct cell *cell = g_new0(struct cell, 1);
	g_autofree char *identity = NULL, *kind = NULL;

	if (event_parse(&cell->event, spelling))
		return NULL;
	if (cell->event.chip == NO_CHIP)
		g_strlcpy(cell->place, place, sizeof(cell->place));
	else
		snprintf(cell->place, sizeof(cell->place), "chip%d", cell->event.chip);
	identity = identity_of(cell->place, cell->event.cluster, &cell->event);
	if (g_hash_table_contains(cells->by_identity, identity))
		return g_hash_table_lookup(cells->by_identity, identity);

	if (resolve(cells, &cell->event, &cell->meaning)) {
		g_autofree char *key = whole_key(&cell->meaning);

		index_add(cells->by_meaning, key, cell);
	}
	cell->scale = scale_of(cell, unit);
	kind = kind_of(&cell->event);
	index_add(cells->by_kind, kind, cell);
	g_hash_table_insert(cells->by_identity, g_steal_pointer(&identity), cell);
	g_ptr_array_add(cells->list, cell);
	return g_steal_pointer(&cell);
}

static void add_matches(const struct cells *cells, GPtrArray *matches, GHashTable *index,
			const char *key, const struct event *wanted)
{
	GPtrArray *listed = g_hash_table_lookup(index, key);
	struct cell *cell;

	for_each_item(cell, listed) {
		const struct event *saved = &cell->event;

		if ((!*saved->pmu || !*wanted->pmu || !strcmp(saved->pmu, wanted->pmu)) &&
		    (saved->box == wanted->box ||
		     (wanted->box == EVERY_BOX && !cells->exact_boxes)) &&
		    (wanted->chip == NO_CHIP || saved->chip == wanted->chip))
			g_ptr_array_add(matches, cell);
	}
}

/* The cells that may serve for an event. It is the sum of what each list gives. */
struct supply {
	GPtrArray *lists[2];
	struct meaning meaning;
};

static void supply_clear(struct supply *supply)
{
	for (size_t i = 0; i < ARRAY_SIZE(supply->lists); i++)
		g_ptr_array_unref(supply->lists[i]);
}

/* Cells of the event's own name come first, so that they win over equal ones. */
static bool find_supply(const struct cells *cells, const struct event *wanted,
			struct supply *supply)
{
	g_autofree char *kind = kind_of(wanted), *key = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(supply->lists); i++)
		supply->lists[i] = g_ptr_array_new();
	add_matches(cells, supply->lists[0], cells->by_kind, kind, wanted);
	if (!resolve(cells, wanted, &supply->meaning))
		return supply->lists[0]->len && !supply->meaning.unfiltered;

	key = whole_key(&supply->meaning);
	add_matches(cells, supply->lists[0], cells->by_meaning, key, wanted);
	if (supply->lists[0]->len || supply->meaning.nr_keys == 1)
		return supply->lists[0]->len;

	/* The event adds two encodings, such as the subchannels, and the run may have each. */
	for (size_t i = 0; i < ARRAY_SIZE(supply->lists); i++)
		add_matches(cells, supply->lists[i], cells->by_meaning, supply->meaning.keys[i],
			    wanted);
	if (supply->lists[0]->len && supply->lists[0]->len == supply->lists[1]->len)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(supply->lists); i++)
		g_ptr_array_set_size(supply->lists[i], 0);
	return false;
}

static bool has_event(void *context, const struct event *event)
{
	struct supply supply;
	bool found = find_supply(context, event, &supply);

	supply_clear(&supply);
	return found;
}

static char *explain(void *context, const struct event *event)
{
	const struct cells *cells = context;
	char wanted[EVENT_TEXT], text[EVENT_TEXT];
	struct nearest nearest = { .wanted = event_format(event, wanted) };
	const struct cell *cell;
	struct meaning meaning;

	if (!resolve(cells, event, &meaning) && meaning.unfiltered)
		return g_strdup_printf("%s counts unfiltered on %s", wanted, cells->saved->platform);
	for_each_item(cell, cells->list)
		nearest_offer(&nearest, event_format(&cell->event, text));
	return printable(g_strdup_printf("%s has no count of %s%s", cells->saved->lines.path,
					 wanted, nearest_hint(&nearest)));
}

static void assign_slots(struct cells *cells)
{
	g_autoptr(GHashTable) slots = name_table_new(NULL);
	const struct metrics *chosen = &cells->saved->chosen;
	struct operand *operand;

	for (size_t m = 0; m < chosen->nr; m++) {
		for_each_operand(operand, chosen->list[m]) {
			g_autofree char *key = NULL;

			if (operand->kind != OPERAND_EVENT)
				continue;
			key = identity_of("", operand->event.chip, &operand->event);
			if (!g_hash_table_contains(slots, key)) {
				g_hash_table_insert(slots, g_strdup(key),
						    GINT_TO_POINTER(cells->wanted->len));
				g_array_append_val(cells->wanted, operand->event);
			}
			operand->slot = GPOINTER_TO_INT(g_hash_table_lookup(slots, key));
		}
	}
}

/* How much of a place a cell covers. Where a run has several of these, the widest holds. */
enum extent { WHOLE_PLACE, ONE_CLUSTER, ONE_BOX };

static enum extent extent_of(const struct cell *cell)
{
	if (cell->event.box != EVERY_BOX)
		return ONE_BOX;
	return cell->event.cluster == NO_CLUSTER ? WHOLE_PLACE : ONE_CLUSTER;
}

/* Returns the place and PMU of a cell. A cell that names no PMU stands for them all. */
static char *domain_of(const struct cell *cell, GHashTable *places_without_pmu)
{
	bool any = g_hash_table_contains(places_without_pmu, cell->place);

	return g_strconcat(cell->place, " ", any ? "" : cell->event.pmu, NULL);
}

/* Takes each box once, though the run may have a sum beside its boxes, or two names for one. */
static void add_feeds(struct cells *cells, size_t slot, GPtrArray *candidates, double scale)
{
	const struct event *wanted = &g_array_index(cells->wanted, struct event, slot);
	g_autoptr(GHashTable) without_pmu = name_table_new(NULL);
	g_autoptr(GHashTable) widest = name_table_new(NULL);
	g_autoptr(GHashTable) taken = name_table_new(NULL);
	struct cell *cell;

	for_each_item(cell, candidates)
		if (!*cell->event.pmu)
			g_hash_table_add(without_pmu, g_strdup(cell->place));
	for (enum extent extent = WHOLE_PLACE; extent <= ONE_BOX; extent++) {
		for_each_item(cell, candidates) {
			bool renamed = strcmp(cell->event.name, wanted->name) ||
				       strcmp(cell->event.terms, wanted->terms);
			struct feed feed = { cell, slot, renamed ? scale : NAN };
			g_autofree char *domain = NULL;
			void *known;

			if (extent_of(cell) != extent)
				continue;
			domain = domain_of(cell, without_pmu);
			if (g_hash_table_lookup_extended(widest, domain, NULL, &known) &&
			    GPOINTER_TO_UINT(known) != extent)
				continue;
			g_hash_table_insert(widest, g_strdup(domain), GUINT_TO_POINTER(extent));
			if (!g_hash_table_add(taken, g_strdup_printf("%s %d %d", domain,
								     cell->event.cluster,
								     cell->event.box)))
				continue;
			cell->used = true;
			g_array_append_val(cells->feeds, feed);
		}
	}
}

static int compare_labels(const void *left, const void *right)
{
	return strverscmp(((const struct scope *)left)->label,
			  ((const struct scope *)right)->label);
}

/* The dies and cores of a socket are added up. */
static struct scope scope_of(const struct cell *cell)
{
	g_autofree char *label = g_strndup(cell->place, strcspn(cell->place, "-"));
	struct scope scope = saved_scope(label);

	scope.sockets = 1;
	return scope;
}

/* Makes a scope for each place that is fed, and the total. */
static bool connect_scopes(struct cells *cells)
{
	struct feed *feed, *feeds = (void *)cells->feeds->data, *end = feeds + cells->feeds->len;
	g_autoptr(GHashTable) seen = name_table_new(NULL);
	struct sample *sample = &cells->saved->sample;
	struct scope total = saved_scope("total");
	bool by_socket = true;

	drop_scopes(cells);
	for (feed = feeds; feed < end; feed++) {
		struct scope scope = scope_of(feed->cell);

		if (!*scope.label || !g_hash_table_add(seen, g_strdup(scope.label)))
			continue;
		if (cells->scopes->len == SCOPE_LIMIT)
			return saved_fail(cells->saved, "more than %d sockets, chips or CPUs",
					  SCOPE_LIMIT);
		g_array_append_val(cells->scopes, scope);
		by_socket &= *scope.label == 'S' || starts_with(scope.label, "chip");
	}
	if (cells->scopes->len && by_socket)
		total.sockets = cells->scopes->len;
	g_array_sort(cells->scopes, compare_labels);
	g_array_append_val(cells->scopes, total);
	sample->scopes = (void *)cells->scopes->data;
	sample->nr_scopes = cells->scopes->len;
	for (size_t i = 0; i < sample->nr_scopes; i++)
		sample->scopes[i].counts = g_new0(struct count, cells->wanted->len + 1);

	for (feed = feeds; feed < end; feed++) {
		struct scope scope = scope_of(feed->cell);
		struct scope *found = bsearch(&scope, sample->scopes, sample->nr_scopes - 1,
					      sizeof(scope), compare_labels);

		feed->sum = &(found ?: &sample->scopes[sample->nr_scopes - 1])->counts[feed->slot];
	}
	return true;
}

static bool choose_metrics(struct cells *cells, const char *names)
{
	struct saved *saved = cells->saved;
	const struct source source = {
		.has = has_event,
		.explain = explain,
		.context = cells,
		.name = saved->lines.path,
		.platform = saved->platform,
	};

	if (!metrics_select(&saved->chosen, saved->known, names, &source))
		saved->incomplete = true;
	if (!saved->chosen.nr && !saved->platform)
		warnx("with --platform, a count serves under any name for its encoding");
	assign_slots(cells);
	return saved->chosen.nr;
}

/* The work is done once, and again only if new cells turn up. */
bool cells_connect(struct cells *cells, const char *names)
{
	if (cells->scopes->len && cells->nr_connected == cells->list->len)
		return true;
	if (!cells->scopes->len && !choose_metrics(cells, names))
		return false;

	g_array_set_size(cells->feeds, 0);
	for (size_t slot = 0; slot < cells->wanted->len; slot++) {
		struct supply supply;

		find_supply(cells, &g_array_index(cells->wanted, struct event, slot), &supply);
		for (size_t i = 0; i < ARRAY_SIZE(supply.lists); i++)
			add_feeds(cells, slot, supply.lists[i], supply.meaning.scale);
		supply_clear(&supply);
	}
	cells->nr_connected = cells->list->len;
	return connect_scopes(cells);
}

void cells_add_up(struct cells *cells, double time, double seconds)
{
	static const struct count absent = { .parts = 1, .state = VALUE_NO_EVENT };
	struct sample *sample = &cells->saved->sample;
	struct count *totals = sample->scopes[sample->nr_scopes - 1].counts;
	struct cell *cell;

	sample->time = time;
	for (size_t s = 0; s < sample->nr_scopes; s++) {
		memset(sample->scopes[s].counts, 0, cells->wanted->len * sizeof(*totals));
		sample->scopes[s].seconds = seconds;
	}
	for (size_t i = 0; i < cells->feeds->len; i++) {
		const struct feed *feed = &g_array_index(cells->feeds, struct feed, i);
		struct count count = feed->cell->fresh ? feed->cell->count : absent;

		if (!isnan(feed->scale))
			count.scaled = count.raw * feed->scale;
		count_add(feed->sum, &count);
	}
	for (size_t slot = 0; slot < cells->wanted->len; slot++) {
		if (totals[slot].parts)
			continue;
		for (size_t s = 0; s + 1 < sample->nr_scopes; s++) {
			const struct count *part = &sample->scopes[s].counts[slot];

			count_add(&totals[slot], part->parts ? part : &absent);
		}
	}
	for_each_item(cell, cells->list)
		cell->fresh = false;
}
