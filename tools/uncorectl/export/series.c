// SPDX-License-Identifier: GPL-2.0-only
#include "output/exposition.h"
#include "output/report.h"
#include "series.h"

/* How a metric's unit becomes one of Prometheus's base units. */
static const struct base_unit {
	const char *units;
	double factor;
	const char *gauge;	/* the ending of a gauge's name */
	const char *counter;	/* and of a counter's, if this is a rate */
} base_units[] = {
	{ "MB/s,MB/sec", 1e6, "_bytes_per_second", "_bytes_total" },
	{ "GB/s,GB/sec", 1e9, "_bytes_per_second", "_bytes_total" },
	{ "M/s", 1e6, "_per_second", "_total" },
	{ "/s", 1, "_per_second", "_total" },
	{ "%,percent", 0.01, "_ratio" },
	{ "ns", 1e-9, "_seconds" },
	{ "GHz", 1e9, "_hertz" },
	{ "cycles", 1, "_cycles" },
	{ NULL, 1, "" },
};

/* These tell, for each metric and socket, how far its series can be trusted. */
enum health { COUNTED_RATIO, COVERED_SECONDS, ERRORS, HEALTH_SERIES };

static const struct {
	const char *name;
	const char *help;
} health[HEALTH_SERIES] = {
	[COUNTED_RATIO] = { COUNTED_SERIES,
		"Share of the time since the last scrape that was counted. The rest is estimated" },
	[COVERED_SECONDS] = { "uncore_covered_seconds_total",
		"Time that a metric's counters cover, without their gaps" },
	[ERRORS] = { "uncore_errors_total",
		"Scrapes at which a count had failed or had found no free hardware counter" },
};

#define UP_SERIES	"uncore_up"

struct page {
	GHashTable *totals;
	const struct session *session;
	GString *text;
};

static const struct base_unit *base_unit_of(const struct metric *metric)
{
	const struct base_unit *unit = base_units;

	while (unit->units && !in_list(unit->units, metric->unit))
		unit++;
	return unit;
}

/* A user's formula may be negative, which a counter's rate cannot be. */
static bool is_counter(const struct metric *metric)
{
	return metric->shipped && base_unit_of(metric)->counter;
}

static void cut_ending(char *name, const char *ending)
{
	if (g_str_has_suffix(name, ending))
		name[strlen(name) - strlen(ending)] = '\0';
}

/* Each level has a name of its own, so that sum() over a name counts nothing twice. */
static char *name_of(const struct metric *metric, enum level level)
{
	const struct base_unit *unit = base_unit_of(metric);
	const char *ending = is_counter(metric) ? unit->counter : unit->gauge;
	g_autofree char *stem = exposition_name(metric);

	if (is_counter(metric))
		cut_ending(stem, "_bandwidth");
	cut_ending(stem, unit->gauge);
	return g_strconcat(g_str_has_prefix(stem, "uncore_") ? "" : "uncore_", stem,
			   level == LEVEL_SOCKET ? "" : "_by_",
			   level == LEVEL_SOCKET ? "" : level_name(level), ending, NULL);
}

void series_check_names(const struct metrics *metrics)
{
	g_autoptr(GHashTable) taken = text_table_new(NULL);
	const char *own = "a series of the exporter itself";

	exposition_claim(taken, UP_SERIES, own);
	exposition_claim(taken, DRIVER_SERIES, own);
	for (int i = 0; i < HEALTH_SERIES; i++)
		exposition_claim(taken, health[i].name, own);
	for (size_t m = 0; m < metrics->nr; m++) {
		for (enum level level = 0; level < LEVELS; level++) {
			g_autofree char *name = name_of(metrics->list[m], level);

			exposition_claim(taken, name, metrics->list[m]->name);
		}
	}
}

static GString *labels_of(const struct sample *sample, const struct scope *scope)
{
	GString *labels = g_string_new(NULL);

	exposition_place(labels, sample, scope);
	return labels;
}

/* A gauge shows @number, and a counter grows by it. */
static void add_series(struct page *page, const char *name, const GString *labels, double number,
		       bool counter)
{
	char *series = g_strdup_printf("%s{%s}", name, labels->str);

	if (counter) {
		double *total = g_hash_table_lookup(page->totals, series);

		if (!total) {
			total = g_new0(double, 1);
			g_hash_table_insert(page->totals, g_strdup(series), total);
		}
		*total += number;
		number = *total;
	}
	g_string_append_printf(page->text, "%s %.*g\n", series, counter ? 15 : 9, number);
	g_free(series);
}

static bool is_at(const struct sample *sample, const struct scope *scope,
		  const struct metric *metric, enum level level)
{
	return scope->place.level == level && !is_total(sample, scope) && scope_has(scope, metric);
}

static void add_metric(struct page *page, const struct metric *metric, enum level level)
{
	const struct sample *sample = &page->session->sample;
	g_autofree char *name = name_of(metric, level);
	const struct scope *scope;
	bool headed = false;

	for_each_scope(scope, sample) {
		g_autoptr(GString) labels = NULL;
		struct value value;

		if (!is_at(sample, scope, metric, level))
			continue;
		value = metric_evaluate(metric, scope);
		if (value.state)
			continue;
		if (!headed)
			exposition_heading(page->text, name,
					   *metric->description ? metric->description : name,
					   is_counter(metric));
		headed = true;
		value.number *= base_unit_of(metric)->factor;
		if (is_counter(metric))
			value.number *= metric_seconds(metric, scope).number;
		labels = labels_of(sample, scope);
		add_series(page, name, labels, value.number, is_counter(metric));
	}
}

/* A division by zero, as on an idle link, has no value but is no error. */
static double health_of(enum health kind, const struct metric *metric, const struct scope *scope)
{
	struct value value = metric_evaluate(metric, scope);

	if (value.state > VALUE_UNDEFINED)
		return kind == ERRORS;
	if (kind == COUNTED_RATIO)
		return value.counted;
	return kind == COVERED_SECONDS ? metric_seconds(metric, scope).number : 0;
}

static void add_health(struct page *page, enum health kind)
{
	const struct metrics *metrics = page->session->metrics;
	const struct sample *sample = &page->session->sample;
	const struct scope *scope;

	exposition_heading(page->text, health[kind].name, health[kind].help, kind != COUNTED_RATIO);
	for (size_t m = 0; m < metrics->nr; m++) {
		for_each_scope(scope, sample) {
			g_autoptr(GString) labels = NULL;

			if (!is_at(sample, scope, metrics->list[m], LEVEL_SOCKET))
				continue;
			labels = labels_of(sample, scope);
			exposition_label(labels, "metric", metrics->list[m]->name);
			add_series(page, health[kind].name, labels,
				   health_of(kind, metrics->list[m], scope), kind != COUNTED_RATIO);
		}
	}
}

char *series_page(GHashTable *totals, const struct session *session)
{
	struct page page = { totals, session, g_string_new(NULL) };

	exposition_heading(page.text, UP_SERIES, "Whether a driver has the events of any metric", false);
	g_string_append_printf(page.text, UP_SERIES " %d\n", !!session);
	if (!session)
		return g_string_free(page.text, false);

	exposition_driver(page.text, session->driver);
	for (size_t m = 0; m < session->metrics->nr; m++)
		for (enum level level = 0; level < LEVELS; level++)
			add_metric(&page, session->metrics->list[m], level);
	for (enum health kind = 0; kind < HEALTH_SERIES; kind++)
		add_health(&page, kind);
	return g_string_free(page.text, false);
}
