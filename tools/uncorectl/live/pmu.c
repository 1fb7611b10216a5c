// SPDX-License-Identifier: GPL-2.0-only
/*
 * From an event's name to its config words. On the running machine names and
 * formats come from sysfs, since the module may have private events built in.
 */
#include <ctype.h>
#include <dirent.h>

#include "pmu.h"

#define IBS_PMU	"ibs_nb"

static const struct uncore_catalogue *const catalogue_lists[] = {
	uncore_catalogues, ibs_catalogues,
};

#define for_each_catalogue(catalogue) \
	for (size_t list_ = 0; list_ < ARRAY_SIZE(catalogue_lists); list_++) \
		for (catalogue = catalogue_lists[list_]; catalogue->platform; catalogue++)

static void name_pmu(const struct uncore_type_desc *unit, char name[64])
{
	if (!strcmp(unit->name, IBS_PMU))
		snprintf(name, 64, "%s", unit->name);
	else
		snprintf(name, 64, "uncore_sum%s%s", *unit->name ? "_" : "", unit->name);
}

bool pmu_is_ours(const struct pmu *pmu)
{
	return pmu->sum || !strcmp(pmu->name, IBS_PMU);
}

static void add_pmu(struct pmus *pmus, const char *name, bool live)
{
	const struct uncore_catalogue *catalogue = pmus->catalogue;
	struct pmu *pmu = append(pmus->list, pmus->nr);
	char known[64];

	snprintf(pmu->name, sizeof(pmu->name), "%.63s", name);
	pmu->as_event.box = EVERY_BOX;
	event_set_pmu(&pmu->as_event, name);
	pmu->live = live;
	pmu->formats = need(calloc(1, sizeof(*pmu->formats)));
	pmu->sum = starts_with(name, "uncore_sum");
	pmus->has_ours |= pmu_is_ours(pmu);

	for (int i = 0; catalogue && i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++) {
		name_pmu(catalogue->platform->types[i], known);
		if (strcmp(name, known))
			continue;
		pmu->catalogue = catalogue;
		pmu->unit = catalogue->platform->types[i];
		pmu->section = &catalogue->sections[i];
	}
}

static int is_entry(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

/* The names in a folder of sysfs, in the order of their numbers. */
static char **names_in(const char *pmu, const char *folder, size_t *nr)
{
	char *path = text_of(PMU_FOLDER "/%s/%s", pmu, folder), **names = NULL;
	struct dirent **entries = NULL;
	int found = scandir(path, &entries, is_entry, versionsort);

	*nr = 0;
	for (int i = 0; i < found; i++) {
		const char *name = entries[i]->d_name;

		if (!ends_with(name, ".scale") && !ends_with(name, ".unit") &&
		    !ends_with(name, ".per-pkg") && !ends_with(name, ".snapshot"))
			*append(names, *nr) = need(strdup(name));
		free(entries[i]);
	}
	free(entries);
	free(path);
	return names;
}

void pmus_of_machine(struct pmus *pmus)
{
	struct processor processor = this_processor();
	size_t nr;
	char **names = names_in("", "", &nr);

	pmus->catalogue = catalogue_for(&processor);
	for (size_t i = 0; i < nr; i++) {
		if (starts_with(names[i], "uncore_sum") || !starts_with(names[i], "uncore"))
			add_pmu(pmus, names[i], true);
		free(names[i]);
	}
	free(names);
}

char *platform_names(void)
{
	const struct uncore_catalogue *catalogue;
	char *names = need(strdup(""));

	for_each_catalogue(catalogue) {
		char *longer = text_of("%s%s%s", names, *names ? " " : "", catalogue->name);

		free(names);
		names = longer;
	}
	return names;
}

void pmus_of_platform(struct pmus *pmus, const char *name)
{
	struct nearest nearest = { .wanted = name };
	const struct uncore_catalogue *catalogue;
	char pmu[64];

	*pmus = (struct pmus){};
	for_each_catalogue(catalogue) {
		if (!strcasecmp(name, catalogue->name) ||
		    !strcasecmp(name, catalogue->platform->title))
			pmus->catalogue = catalogue;
		nearest_offer(&nearest, catalogue->name);
		nearest_offer(&nearest, catalogue->platform->title);
	}
	if (!pmus->catalogue)
		errx(EXIT_USAGE, "no platform is called %s%s\nPlatforms: %s", name,
		     nearest_hint(&nearest), platform_names());
	for (int i = 0; i < UNCORE_MAX_TYPES && pmus->catalogue->platform->types[i]; i++) {
		name_pmu(pmus->catalogue->platform->types[i], pmu);
		add_pmu(pmus, pmu, false);
	}
}

struct box *pmu_boxes(const struct pmu *pmu, size_t *nr)
{
	struct box *boxes = NULL;
	size_t nr_names;
	char **names = names_in("", "", &nr_names);

	*nr = 0;
	for (size_t i = 0; i < nr_names; i++) {
		struct event event = { .box = 0 };

		event_set_pmu(&event, names[i]);
		if (starts_with(names[i], "uncore") && !starts_with(names[i], "uncore_sum") &&
		    !strcmp(event.pmu, pmu->as_event.pmu)) {
			struct box *box = append(boxes, *nr);

			snprintf(box->name, sizeof(box->name), "%s", names[i]);
			box->number = event.box;
		}
		free(names[i]);
	}
	free(names);
	return boxes;
}

static const struct uncore_named_event *listed_event(const struct pmu *pmu, size_t index)
{
	return &pmu->catalogue->events[pmu->section->first_event + index];
}

static const char *suffix_of(const struct pmu *pmu, const struct uncore_named_event *event)
{
	return pmu->sum && event->listing != UNCORE_PORTABLE ? ".sum" : "";
}

char **pmu_event_names(const struct pmu *pmu, size_t *nr)
{
	char **names = NULL;

	if (pmu->live)
		return names_in(pmu->name, "events", nr);
	*nr = 0;
	for (size_t i = 0; i < pmu->section->nr_events; i++) {
		const struct uncore_named_event *event = listed_event(pmu, i);

		*append(names, *nr) = text_of("%s%s", pmu->catalogue->strings + event->name,
					      suffix_of(pmu, event));
	}
	return names;
}

static void describe(struct named *named, const char *terms, const char *scale, const char *unit)
{
	snprintf(named->terms, sizeof(named->terms), "%s", terms);
	snprintf(named->unit, sizeof(named->unit), "%s", unit ?: "");
	named->scale = scale && *scale ? strtod(scale, NULL) : 1;
}

static bool lookup_in_sysfs(const struct pmu *pmu, const char *name, const char *suffix,
			    struct named *named)
{
	char *terms, *scale, *unit;

	snprintf(named->name, sizeof(named->name), "%s%s", name, suffix);
	terms = read_text(PMU_FOLDER "/%s/events/%s", pmu->name, named->name);
	if (!terms)
		return false;
	scale = read_text(PMU_FOLDER "/%s/events/%s.scale", pmu->name, named->name);
	unit = read_text(PMU_FOLDER "/%s/events/%s.unit", pmu->name, named->name);
	describe(named, terms, scale, unit);
	free(terms);
	free(scale);
	free(unit);
	return true;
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

	if (pmu->live)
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

/* As in "config1:0-7,32-39". */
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

static struct formats formats_of(const struct pmu *pmu)
{
	struct uncore_format *list = NULL;
	const struct uncore_format *known;
	size_t nr = 0, nr_names = 0;
	char **names = pmu->live ? names_in(pmu->name, "format", &nr_names) : NULL;

	for (size_t i = 0; i < nr_names; i++) {
		char *text = read_text(PMU_FOLDER "/%s/format/%s", pmu->name, names[i]);
		struct uncore_format format;

		if (text && parse_format(text, &format) && strlen(names[i]) < sizeof(format.name)) {
			memcpy(format.name, names[i], strlen(names[i]));
			*append(list, nr) = format;
		}
		free(text);
		free(names[i]);
	}
	free(names);
	if (!pmu->live) {
		uncore_for_each(known, pmu->unit->formats, mask)
			*append(list, nr) = *known;
		*append(list, nr) = uncore_nth_box_format(pmu->unit);
	}
	return (struct formats){ list, nr };
}

static char *set_terms(const struct pmu *pmu, const char *terms, struct term_bits *bits)
{
	char reason[TERMS_REASON_SIZE], *rest = strdupa(terms);

	if (!pmu->formats->list)
		*pmu->formats = formats_of(pmu);
	if (terms_apply(*pmu->formats, strdupa(terms), bits, reason))
		return NULL;

	while (rest) {
		char *term = strsep(&rest, ",");
		struct nearest nearest = { .wanted = strsep(&term, "=") };

		if (format_find(*pmu->formats, nearest.wanted))
			continue;
		for (size_t i = 0; i < pmu->formats->count; i++)
			nearest_offer(&nearest, pmu->formats->list[i].name);
		return text_of("%s has no term %s%s", pmu->name, nearest.wanted,
			       nearest_hint(&nearest));
	}
	return need(strdup(reason));
}

static char *apply_rules(struct counter *counter)
{
	const struct pmu *pmu = counter->pmu;
	const struct uncore_request *request = counter->encoding.requests;
	char reason[UNCORE_REASON_SIZE];
	struct uncore_rules rules;

	uncore_rules_init(&rules, pmu->unit,
			  pmu->catalogue->constraints + pmu->section->first_constraint,
			  pmu->section->nr_constraints);
	if (!uncore_encode(&rules, counter->config, &counter->encoding, reason))
		return need(strdup(reason));
	counter->ignored = counter->config[UNCORE_CONFIG1] & ~request->filter_fields[0];
	return NULL;
}

char *pmu_encode(const struct pmu *pmu, const char *terms, const char *overrides, int box,
		 struct counter *counter)
{
	struct term_bits bits = {};
	char *error = set_terms(pmu, terms, &bits) ?: set_terms(pmu, overrides, &bits);
	char nth_box[32];

	*counter = (struct counter){ .pmu = pmu, .box = pmu->sum ? box : EVERY_BOX, .scale = 1 };
	memcpy(counter->config, bits.words, sizeof(bits.words));
	if (!error && pmu->sum && pmu->unit)
		error = apply_rules(counter);
	else if (!error && (bits.asked[0] || bits.asked[1] || bits.asked[2]))
		error = text_of("it needs a value for each ? of %s", terms);
	if (error || counter->box == EVERY_BOX)
		return error;

	snprintf(nth_box, sizeof(nth_box), "nth_box=%d", box + 1);
	error = set_terms(pmu, nth_box, &bits);
	memcpy(counter->config, bits.words, sizeof(bits.words));
	return error;
}

static bool is_on(const struct event *event, const struct pmu *pmu)
{
	if (*event->pmu && strcmp(event->pmu, pmu->as_event.pmu))
		return false;
	return pmu->sum || event->box == EVERY_BOX || event->box == pmu->as_event.box;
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
			return text_of("it is on both %s and %s: name one", found->name, pmu->name);
		}
		found = pmu;
	}
	if (!found)
		return text_of("no such event");

	error = pmu_encode(found, named.terms, event->terms, event->box, counter);
	counter->scale = named.scale;
	memcpy(counter->unit, named.unit, sizeof(counter->unit));
	return error;
}

/* Intel's files name the same events thousands of times. */
static bool has_event(void *context, const struct event *event)
{
	struct pmus *pmus = context;
	struct counter counter;
	char text[EVENT_TEXT];

	pmus->answers = pmus->answers ?: need(json_object());
	if (!json_object_get(pmus->answers, event_format(event, text))) {
		char *error = pmus_resolve(pmus, event, &counter);

		json_object_set_new_nocheck(pmus->answers, text, json_boolean(!error));
		free(error);
	}
	return json_is_true(json_object_get(pmus->answers, text));
}

static char *explain(void *context, const struct event *event)
{
	const struct pmus *pmus = context;
	struct nearest names = { .wanted = event->name }, units = { .wanted = event->pmu };
	struct counter counter;
	char text[EVENT_TEXT], *error = pmus_resolve(pmus, event, &counter), *message;
	bool has_pmu = false;

	for (size_t p = 0; p < pmus->nr && !counter.pmu; p++) {
		size_t nr = 0;
		char **list = is_on(event, &pmus->list[p]) ?
			      pmu_event_names(&pmus->list[p], &nr) : NULL;

		has_pmu |= is_on(event, &pmus->list[p]);
		nearest_offer(&units, pmus->list[p].as_event.pmu);
		for (size_t i = 0; i < nr; i++) {
			nearest_offer(&names, without_sum(list[i]));
			free(list[i]);
		}
		free(list);
	}
	if (!counter.pmu && !has_pmu && *event->pmu)
		message = text_of("%s: no such PMU%s", event->pmu, nearest_hint(&units));
	else
		message = text_of("%s: %s%s", event_format(event, text), error,
				  nearest_hint(&names));
	free(error);
	return message;
}

struct source pmus_as_source(struct pmus *pmus)
{
	return (struct source){ has_event, explain, pmus, "this machine",
				pmus->catalogue ? pmus->catalogue->name : NULL };
}
