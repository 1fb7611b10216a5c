// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl list: the metrics and events of this machine, or of a platform. */
#include <fnmatch.h>

#include "counting.h"
#include "metrics/descriptions.h"

struct listing {
	const char *pattern;
	char *glob;
	GRegex *words;		/* finds the pattern at the start of a word */
	GHashTable *descriptions;
	bool json;
	bool names_only;
	const char *heading;
	size_t shown;
	struct nearest nearest;
};

static bool matches(struct listing *listing, const char *name, const char *pmu,
		    const char *description)
{
	char *bare = without_sum(strdupa(name));

	if (!fnmatch(listing->glob, name, FNM_CASEFOLD) ||
	    !fnmatch(listing->glob, bare, FNM_CASEFOLD) || !strcasecmp(listing->pattern, pmu))
		return true;
	if (description && listing->words && g_regex_match(listing->words, description, 0, NULL))
		return true;
	if (!listing->shown)
		nearest_offer(&listing->nearest, ends_with(listing->pattern, ".sum") ? name : bare);
	return false;
}

static void print_field(const char *label, const json_t *entry, const char *key)
{
	const json_t *field = json_object_get(entry, key), *item;
	size_t i;

	if (json_string_length(field))
		printf("      %s%s\n", label, json_string_value(field));
	json_array_foreach(field, i, item) {
		printf(i ? ", " : "      %s", label);
		if (json_is_integer(item))
			printf("%lld", json_integer_value(item));
		else
			fputs(json_string_value(item), stdout);
	}
	if (json_array_size(field))
		putchar('\n');
}

/* Takes over @entry. */
static void show(struct listing *listing, const char *heading, json_t *entry)
{
	const char *unit = json_string_value(json_object_get(entry, "unit"));

	if (listing->names_only) {
		puts(json_string_value(json_object_get(entry, "name")));
	} else if (listing->json) {
		json_dumpf(entry, stdout, JSON_COMPACT);
		putchar('\n');
	} else {
		if (listing->heading != heading)
			printf("%s%s:\n", listing->shown ? "\n" : "", heading);
		printf(*unit ? "  %s [%s]\n" : "  %s\n",
		       json_string_value(json_object_get(entry, "name")), unit);
		print_field("", entry, "description");
		print_field("groups:   ", entry, "groups");
		print_field("formula:  ", entry, "formula");
		print_field("events:   ", entry, "events");
		print_field("lacks:    ", entry, "lacks");
		print_field("encoding: ", entry, "encoding");
		print_field("counters: ", entry, "counters");
		print_field("needs:    ", entry, "needs");
		print_field("accepts:  ", entry, "accepts");
		print_field("warning:  ", entry, "warning");
	}
	listing->heading = heading;
	listing->shown++;
	json_decref(entry);
}

static json_t *describe_metric(const struct metric *metric, const struct operand *lacks)
{
	json_t *groups = json_array(), *events = json_array();

	g_autoptr(GHashTable) seen = text_table_new(NULL);
	char *rest = strdupa(metric->groups), text[EVENT_TEXT];
	const struct operand *operand;

	while (rest) {
		const char *group = strsep(&rest, ";,");

		if (*group)
			json_array_append_new(groups, json_string(group));
	}
	for_each_operand(operand, metric) {
		event_format(&operand->event, text);
		if (operand->kind == OPERAND_EVENT && g_hash_table_add(seen, g_strdup(text)))
			json_array_append_new(events, json_string(text));
	}
	return json_pack("{s:s,s:s,s:s,s:o*,s:o,s:o*,s:o,s:o*}", "kind", "metric",
			 "name", metric->name, "unit", metric->unit,
			 "description", json_string(metric->description),
			 "groups", groups, "formula", json_string(metric->text), "events", events,
			 "lacks", lacks ? json_string(event_format(&lacks->event, text)) : NULL);
}

/* The user's formulas are all shown, since eval takes them anywhere. Returns false if broken. */
static bool list_metrics(struct listing *listing, const struct metrics *metrics, struct pmus *pmus)
{
	struct source source = pmus_as_source(pmus);
	bool sound = true;

	for (size_t m = 0; m < metrics->nr; m++) {
		struct metric *metric = metrics->list[m];

		if (metric->shipped && metrics_find(metrics, metric->name, &source) != metric)
			continue;
		if (!matches(listing, metric->name, "metrics", metric->description) &&
		    !metric_in_group(metric, listing->pattern))
			continue;
		if (metric->broken)
			sound = false;
		else
			show(listing, "Metrics", describe_metric(metric, pmus->driver ?
					metric_lacks(metric, &source) : NULL));
	}
	return sound;
}

static json_t *describe_counters(const struct counter *counter)
{
	const struct uncore_type_desc *desc = counter->pmu->desc;
	const struct uncore_request *request = counter->encoding.requests;
	int dedicated = uncore_dedicated_counter(desc, request->control);
	json_t *counters = json_array();

	if (dedicated >= 0)
		json_array_append_new(counters, json_string(dedicated == UNCORE_FIXED ?
							    "fixed" : "free-running"));
	for (int i = counter->encoding.watches_counter0; dedicated < 0 && i < desc->counters; i++)
		if (request->counters & BIT(i))
			json_array_append_new(counters, json_integer(i));
	return counters;
}

static void describe_rules(json_t *entry, json_t *needs, const struct counter *counter,
			   const char *terms)
{
	const struct uncore_encoding *encoding = &counter->encoding;
	const struct uncore_format *format;
	json_t *accepts = json_array();

	if (encoding->nr_requests > 1)
		json_array_append_new(needs, json_string("two counters"));
	if (encoding->watches_counter0)
		json_array_append_new(needs, json_string("an event on counter 0"));
	uncore_for_each(format, counter->pmu->desc->formats, mask) {
		g_autofree char *term = g_strdup_printf(",%s=", format->name);

		if (format->word != UNCORE_CONFIG && !strstr(terms, term) &&
		    format->mask & encoding->requests[0].filter_fields[format->word - 1])
			json_array_append_new(accepts, json_string(format->name));
	}
	json_object_set_new(entry, "counters", describe_counters(counter));
	json_object_set_new(entry, "accepts", accepts);
}

/*
 * For a box PMU, perf prefers its own encoding of a name. Some of those lack a field and
 * then equal another event, so the driver cannot correct them.
 */
static const char *perf_mistake(const struct counter *counter, const char *terms)
{
	const struct uncore_format *select = pmu_format(counter->pmu, "event");
	u64 control = counter->encoding.requests[0].control;
	g_autofree char *code = g_strdup_printf("event=%#llx,", control & UNCORE_EVENT_CODE);
	g_autofree char *error = NULL;
	struct counter without;

	if (control >> 32 && !(u8)(control >> UNCORE_UMASK_SHIFT) &&
	    !pmu_format(counter->pmu, "ch_mask"))
		return "use .sum: without it, perf may drop the extended umask";
	if (!select || !(control & select->mask & ~UNCORE_EVENT_CODE))
		return NULL;
	error = pmu_encode(counter->pmu, terms, code, &without);
	if (!error && without.encoding.requests[0].control == control)
		return NULL;
	return "use .sum: without it, perf drops the extra select bit";
}

static json_t *describe_event(const struct pmu *pmu, const struct named *named,
			      const char *description)
{
	json_t *needs = json_array();
	json_t *entry = json_pack("{s:s,s:s,s:s,s:s,s:s*,s:f,s:s,s:o}", "kind", "event",
				  "name", named->name, "pmu", pmu->name, "unit", named->unit,
				  "description", description, "scale", named->scale,
				  "encoding", named->terms, "needs", needs);
	char *rest = strdupa(named->terms), filled[2 * sizeof(named->terms)] = "", *end = filled;
	struct counter counter;
	char *error;

	/* Any value will do for learning the rules. */
	while (rest) {
		char *value = strsep(&rest, ","), *term = strsep(&value, "=");

		if (!value || *value != '?')
			continue;
		json_array_append_new(needs, json_string(term));
		end = stpcpy(stpcpy(end, term), "=0x40,");
	}
	error = pmu_encode(pmu, named->terms, filled, &counter);
	if (!error && counter.encoding.nr_requests) {
		describe_rules(entry, needs, &counter, named->terms);
		/* perf knows only Intel's own names. */
		if (starts_with(named->name, "unc_") && !*filled)
			json_object_set_new(entry, "warning",
					    json_string(perf_mistake(&counter, named->terms)));
	}
	free(error);
	return entry;
}

static void list_events(struct listing *listing, const struct pmu *pmu)
{
	g_autoptr(GPtrArray) names = pmu_event_names(pmu);
	struct named named;

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *bare = without_sum(g_strdup(name));
		const char *description = g_hash_table_lookup(listing->descriptions, bare);

		if (pmu->own_events && pmu_lookup(pmu, name, &named))
			description = named.description ?: description;
		if (matches(listing, name, pmu->name, description) && pmu_lookup(pmu, name, &named))
			show(listing, pmu->name, describe_event(pmu, &named, description));
	}
}

/* Returns whether published events have descriptions. perf knows only those of this machine. */
static bool find_descriptions(struct listing *listing, const struct options *options)
{
	g_autofree char *pattern = g_utf8_make_valid(listing->pattern, -1);
	g_autofree char *escaped = g_regex_escape_string(pattern, -1);
	g_autofree char *expression = g_strconcat("\\b", escaped, NULL);

	listing->descriptions = descriptions_new();
	for (guint i = 0; options->event_files && i < options->event_files->len; i++)
		descriptions_add_file(listing->descriptions, options->event_files->pdata[i]);
	if (!strcasecmp(pattern, "metrics"))
		return true;
	listing->words = g_regex_new(expression, G_REGEX_CASELESS, 0, NULL);
	return options->event_files || (!options->platform && !listing->names_only &&
					descriptions_add_perf(listing->descriptions));
}

/* The name in an event as perf takes it, since that is what users paste when it fails. */
static char *name_within(char *pattern)
{
	char *slash = strchr(pattern, '/');

	if (slash && (starts_with(pattern, "uncore") || starts_with(pattern, "ibs_nb")) &&
	    slash[1] && slash[1] != '/')
		pattern = slash + 1;
	if (slash)
		pattern[strcspn(pattern, "/,")] = '\0';
	return pattern;
}

int run_list(struct options *options)
{
	static struct listing listing;
	static struct pmus pmus;
	const char *pattern = *options->arguments ? name_within(*options->arguments) : "";
	bool sound, described;

	listing.pattern = pattern;
	listing.nearest.wanted = pattern;
	listing.glob = g_strdup_printf(strpbrk(pattern, "*?[") ? "%s" : "*%s*", pattern);
	listing.json = options->report.format == FORMAT_JSON;
	listing.names_only = options->names_only;

	if (options->platform)
		pmus_of_platform(&pmus, options->platform);
	else
		pmus_of_machine(&pmus);
	if (!pmus.driver && pmus.catalogue) {
		warnx("uncore_pmu is not loaded; this is the catalogue of %s",
		      pmus.catalogue->platform->title);
		pmus_of_platform(&pmus, pmus.catalogue->name);
	}
	if (!pmus.driver && !has_formulas(options))
		errx(EXIT_FAILURE, "this machine has no events: see uncorectl status, or give %s%s",
		     "--platform\nPlatforms: ", platform_names());

	described = find_descriptions(&listing, options);
	sound = list_metrics(&listing, &options->metrics, &pmus);
	for (size_t p = 0; p < pmus.nr; p++)
		if (pmus.list[p].driver)
			list_events(&listing, &pmus.list[p]);
	if (!listing.shown && sound)
		warnx("nothing matches %s%s", pattern, nearest_hint(&listing.nearest));
	if (!listing.shown && sound && !described)
		warnx("published events were searched by name alone: give --event-file to describe them");
	return listing.shown && sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
