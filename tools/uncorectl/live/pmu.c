// SPDX-License-Identifier: GPL-2.0-only
/* From an event's name to its config words. */
#include "pmu.h"

/* The directory in sysfs whose events/ and format/ stand for all of the PMU's. */
static const char *directory_of(const struct pmu *pmu)
{
	return g_array_index(pmu->sums->len ? pmu->sums : pmu->boxes, struct box, 0).name;
}

static const struct uncore_named_event *listed_event(const struct pmu *pmu, size_t index)
{
	return &pmu->catalogue->events[pmu->section->first_event + index];
}

static const char *suffix_of(const struct pmu *pmu, const struct uncore_named_event *event)
{
	return pmu->sum && event->listing != UNCORE_PORTABLE ? ".sum" : "";
}

static GPtrArray *names_in_sysfs(const struct pmu *pmu)
{
	g_autoptr(GPtrArray) files = names_in(PMU_DIRECTORY "/%s/events", directory_of(pmu));
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < files->len; i++) {
		const char *ending = strrchr(files->pdata[i], '.');

		if (!ending || !in_list(".scale,.unit,.per-pkg,.snapshot", ending))
			g_ptr_array_add(names, g_steal_pointer(&files->pdata[i]));
	}
	return names;
}

GPtrArray *pmu_event_names(const struct pmu *pmu)
{
	const struct named *named;
	GPtrArray *names;

	if (pmu->sysfs_names && !pmu->own_events)
		return names_in_sysfs(pmu);
	names = g_ptr_array_new_with_free_func(g_free);
	if (pmu->own_events) {
		for_each_in(named, pmu->own_events)
			g_ptr_array_add(names, g_strdup(named->name));
		return names;
	}
	for (size_t i = 0; i < pmu->section->nr_events; i++) {
		const struct uncore_named_event *event = listed_event(pmu, i);

		g_ptr_array_add(names, g_strconcat(pmu->catalogue->strings + event->name,
						   suffix_of(pmu, event), NULL));
	}
	return names;
}

static void describe(struct named *named, const char *terms, const char *scale, const char *unit)
{
	snprintf(named->terms, sizeof(named->terms), "%s", terms);
	snprintf(named->unit, sizeof(named->unit), "%s", unit ?: "");
	named->description = NULL;
	named->scale = scale && *scale ? strtod(scale, NULL) : 1;
}

static bool lookup_in_sysfs(const struct pmu *pmu, const char *name, const char *suffix,
			    struct named *named)
{
	g_autofree char *terms = NULL, *scale = NULL, *unit = NULL;
	const char *directory = directory_of(pmu);

	snprintf(named->name, sizeof(named->name), "%s%s", name, suffix);
	terms = read_text(PMU_DIRECTORY "/%s/events/%s", directory, named->name);
	if (!terms)
		return false;
	scale = read_text(PMU_DIRECTORY "/%s/events/%s.scale", directory, named->name);
	unit = read_text(PMU_DIRECTORY "/%s/events/%s.unit", directory, named->name);
	describe(named, terms, scale, unit);
	return true;
}

static bool lookup_in_own(const struct pmu *pmu, const char *name, struct named *named)
{
	const struct named *own;

	for_each_in(own, pmu->own_events) {
		if (!strcmp(own->name, name)) {
			*named = *own;
			return true;
		}
	}
	return false;
}

struct wanted {
	const char *name;
	const char *strings;
};

static int compare_names(const void *key, const void *element)
{
	const struct uncore_named_event *event = element;
	const struct wanted *wanted = key;

	return strcmp(wanted->name, wanted->strings + event->name);
}

/* @name may have its ".sum" or not. */
bool pmu_lookup(const struct pmu *pmu, const char *name, struct named *named)
{
	const struct uncore_named_event *event;
	struct wanted wanted;

	if (pmu->own_events)
		return lookup_in_own(pmu, name, named);
	if (pmu->sysfs_names)
		return lookup_in_sysfs(pmu, name, "", named) ||
		       (pmu->sum && lookup_in_sysfs(pmu, name, ".sum", named));

	wanted = (struct wanted){ without_sum(strdupa(name)), pmu->catalogue->strings };
	event = bsearch(&wanted, listed_event(pmu, 0), pmu->section->nr_events, sizeof(*event),
			compare_names);
	if (!event)
		return false;
	snprintf(named->name, sizeof(named->name), "%s%s", wanted.name, suffix_of(pmu, event));
	describe(named, wanted.strings + event->terms, wanted.strings + event->scale,
		 wanted.strings + event->unit);
	return true;
}

/* A format reads like "config1:0-7,32-39". */
static bool parse_format(char *text, struct uncore_format *format)
{
	const char *word = strsep(&text, ":");

	if (!text || !starts_with(word, "config"))
		return false;
	*format = (struct uncore_format){ .word = atoi(word + strlen("config")) };
	while (text) {
		unsigned int low, high;
		int found = sscanf(strsep(&text, ","), "%u-%u", &low, &high);

		if (found == 1)
			high = low;
		if (found < 1 || low > high || high > 63)
			return false;
		format->mask |= GENMASK_ULL(high, low);
	}
	return format->word < UNCORE_WORDS;
}

static void read_formats(const struct pmu *pmu)
{
	g_autoptr(GPtrArray) names = names_in(PMU_DIRECTORY "/%s/format", directory_of(pmu));

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *text = read_text(PMU_DIRECTORY "/%s/format/%s", directory_of(pmu),
						  name);
		struct uncore_format format;

		if (text && parse_format(text, &format) &&
		    g_strlcpy(format.name, name, sizeof(format.name)) < sizeof(format.name))
			g_array_append_val(pmu->formats, format);
	}
}

static struct formats formats_of(const struct pmu *pmu)
{
	const struct uncore_format *format;

	if (!pmu->formats->len && pmu->sysfs_names)
		read_formats(pmu);
	else if (!pmu->formats->len)
		uncore_for_each(format, pmu->desc->formats, mask)
			g_array_append_val(pmu->formats, *format);
	return (struct formats){ (struct uncore_format *)pmu->formats->data, pmu->formats->len };
}

const struct uncore_format *pmu_format(const struct pmu *pmu, const char *term)
{
	return format_find(formats_of(pmu), term);
}

static char *set_terms(const struct pmu *pmu, const char *terms, struct term_bits *bits)
{
	char reason[TERMS_REASON_SIZE], *rest = strdupa(terms);
	struct formats formats = formats_of(pmu);

	if (terms_apply(formats, strdupa(terms), bits, reason))
		return NULL;

	while (rest) {
		char *term = strsep(&rest, ",");
		struct nearest nearest = { .wanted = strsep(&term, "=") };

		if (format_find(formats, nearest.wanted))
			continue;
		for (size_t i = 0; i < formats.count; i++)
			nearest_offer(&nearest, formats.list[i].name);
		return g_strdup_printf("%s has no term %s%s", pmu->name, nearest.wanted,
				       nearest_hint(&nearest));
	}
	return g_strdup(reason);
}

static char *apply_rules(struct counter *counter)
{
	const struct pmu *pmu = counter->pmu;
	const struct uncore_request *request = counter->encoding.requests;
	char reason[UNCORE_REASON_SIZE];
	struct uncore_rules rules;

	uncore_rules_init(&rules, pmu->desc,
			  pmu->catalogue->constraints + pmu->section->first_constraint,
			  pmu->section->nr_constraints);
	if (!uncore_encode(&rules, counter->config, &counter->encoding, reason))
		return g_strdup(reason);
	counter->ignored = counter->config[UNCORE_CONFIG1] & ~request->filter_fields[0];
	return NULL;
}

/* A named event that only one box has says so in its last term. */
static int take_box(char *terms)
{
	static const char term[] = ",nth_box=";
	char *found = strstr(terms, term);

	if (!found)
		return EVERY_BOX;
	*found = '\0';
	return strtol(found + strlen(term), NULL, 0) - 1;
}

char *pmu_encode(const struct pmu *pmu, const char *terms, const char *overrides,
		 struct counter *counter)
{
	char *own = strdupa(terms), *error;
	struct term_bits bits = {};

	*counter = (struct counter){ .pmu = pmu, .box = take_box(own), .scale = 1 };
	error = set_terms(pmu, own, &bits) ?: set_terms(pmu, overrides, &bits);
	memcpy(counter->config, bits.words, sizeof(bits.words));
	if (!error && pmu->per_die && pmu->desc)
		return apply_rules(counter);
	if (!error && (bits.asked[0] || bits.asked[1] || bits.asked[2]))
		return g_strdup_printf("it needs a value for each ? of %s", terms);
	return error;
}

static bool is_on(const struct event *event, const struct pmu *pmu)
{
	if (*event->pmu && strcmp(event->pmu, pmu->type))
		return false;
	return pmu->driver || event->box == EVERY_BOX || event->box == pmu->number;
}

static bool has_box(const struct pmu *pmu, int number)
{
	const struct box *box;

	for_each_in(box, pmu->boxes)
		if (box->number == number)
			return true;
	return false;
}

static char *choose_box(struct counter *counter, const struct event *event)
{
	const struct pmu *pmu = counter->pmu;

	/* The PMUs of a platform, as opposed to a machine, have no boxes to choose from. */
	if (!pmu->driver || !pmu->boxes->len)
		return NULL;
	if (counter->box == EVERY_BOX) {
		counter->any_box = event->one_unit;
		counter->box = event->one_unit ? g_array_index(pmu->boxes, struct box, 0).number :
						 event->box;
	} else if (event->box != EVERY_BOX && event->box != counter->box) {
		return g_strdup_printf("only box %d of %s has it", counter->box, pmu->name);
	}
	if (counter->box == EVERY_BOX && pmu->desc && !uncore_has_total(pmu->desc))
		return g_strdup_printf("%s covers only a part of a socket: name one box", pmu->name);
	if (counter->box != EVERY_BOX && !has_box(pmu, counter->box))
		return g_strdup_printf("%s has no box %d", pmu->name, counter->box);
	return NULL;
}

char *pmus_resolve(const struct pmus *pmus, const struct event *event, struct counter *counter)
{
	struct named named = { .scale = 1 }, other;
	const struct pmu *found = NULL;
	char *error;

	counter->pmu = NULL;
	for (const struct pmu *pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++) {
		if (!is_on(event, pmu) ||
		    (*event->name && !pmu_lookup(pmu, event->name, found ? &other : &named)))
			continue;
		if (found) {
			counter->pmu = found;
			return g_strdup_printf("it is on both %s and %s: name one", found->name,
					       pmu->name);
		}
		found = pmu;
	}
	if (!found)
		return g_strdup("no such event");

	error = pmu_encode(found, named.terms, event->terms, counter) ?: choose_box(counter, event);
	if (!error && counter->ignored && *event->terms)
		error = g_strdup_printf("it would count unfiltered, since bits %#llx of config1 have no effect on it",
					counter->ignored);
	if (!error && found->desc && pmu_has_driver(found, DRIVER_IN_TREE))
		error = g_strdup(in_tree_objection(counter));
	counter->scale = named.scale;
	memcpy(counter->unit, named.unit, sizeof(counter->unit));
	return error;
}

/* The answers are kept, because Intel's files name the same events thousands of times. */
static bool has_event(void *context, const struct event *event)
{
	struct pmus *pmus = context;
	struct counter counter;
	char text[EVENT_TEXT];
	void *answer;

	if (!pmus->answers)
		pmus->answers = text_table_new(NULL);
	event_format(event, text);
	if (!g_hash_table_lookup_extended(pmus->answers, text, NULL, &answer)) {
		g_autofree char *error = pmus_resolve(pmus, event, &counter);

		answer = GINT_TO_POINTER(!error);
		g_hash_table_insert(pmus->answers, g_strdup(text), answer);
	}
	return answer;
}

static char *explain(void *context, const struct event *event)
{
	const struct pmus *pmus = context;
	struct nearest names = { .wanted = event->name }, types = { .wanted = event->pmu };
	struct counter counter;
	g_autofree char *error = pmus_resolve(pmus, event, &counter);
	char text[EVENT_TEXT];
	bool has_pmu = false;

	for (size_t p = 0; p < pmus->nr && !counter.pmu; p++) {
		g_autoptr(GPtrArray) list = NULL;

		nearest_offer(&types, pmus->list[p].type);
		if (!is_on(event, &pmus->list[p]))
			continue;
		has_pmu = true;
		list = pmu_event_names(&pmus->list[p]);
		for (guint i = 0; i < list->len; i++)
			nearest_offer(&names, without_sum(list->pdata[i]));
	}
	if (!counter.pmu && !has_pmu && *event->pmu)
		return g_strdup_printf("%s: no such PMU%s", event->pmu, nearest_hint(&types));
	return g_strdup_printf("%s: %s%s", event_format(event, text), error, nearest_hint(&names));
}

struct source pmus_as_source(struct pmus *pmus)
{
	return (struct source){
		.has = has_event,
		.explain = explain,
		.context = pmus,
		.name = g_strcmp0(pmus->driver, DRIVER_IN_TREE) ? "this machine" :
								  "this machine's " DRIVER_IN_TREE,
		.platform = pmus->catalogue ? pmus->catalogue->name : NULL,
	};
}
