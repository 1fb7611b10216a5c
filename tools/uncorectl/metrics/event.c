// SPDX-License-Identifier: GPL-2.0-only
/*
 * The spellings of an event: NAME, NAME.sum, NAME:c1:opc=0x182, NAME [PMU],
 * NAME/TERMS/, PMU/NAME,TERMS/ and PMU/TERMS/, with @ for / in formulas.
 */
#include "../driver/lib/names.h"
#include "event.h"

#define MAX_TERMS	16
#define SPELLING_LIMIT	511

struct terms {
	char list[MAX_TERMS][64];
	size_t nr;
};

/* Intel's qualifiers, each followed by a number. */
static const struct qualifier {
	const char *prefix;
	const char *term;
	int shift;
} qualifiers[] = {
	{ "c", "thresh", 0 }, { "e", "edge", 0 }, { "i", "inv", 0 }, { "u", "umask", 0 },
	{ "opc=", "filter_opc", 0 }, { "tid=", "filter_tid", 0 }, { "nid=", "filter_nid", 0 },
	{ "state=", "filter_state", 0 }, { "nc=", "filter_nc", 0 },
	{ "filter0=", "config1", 0 }, { "filter1=", "config1", 32 },
};

static const char *add_term(struct terms *terms, const char *name, u64 value)
{
	if (terms->nr == MAX_TERMS || strlen(name) > 40)
		return "it has too many terms, or too long a one";
	snprintf(terms->list[terms->nr++], sizeof(terms->list[0]), "%s=0x%llx", name, value);
	return NULL;
}

static const char *parse_term(struct event *event, struct terms *terms, char *term)
{
	const char *name = strsep(&term, "=");
	bool chip = !strcmp(name, "chip"), box = !strcmp(name, "nth_box");
	u64 value = 1;

	/* Labels, and the chip domain of hv_24x7, do not change what is counted. */
	if (!*name || !strcmp(name, "name") || !strcmp(name, "metric-id") ||
	    (term && chip && !strcmp(term, "?")))
		return NULL;
	if (term && !parse_number(term, &value))
		return "the value of a term is not a number";
	if (!strcmp(name, "domain") && value == 1)
		return NULL;
	if (!chip && !box)
		return add_term(terms, name, value);

	if (value > UINT16_MAX)
		return "no chip or box has such a number";
	if (chip)
		event->chip = value;
	else
		event->box = (int)value - 1;
	return NULL;
}

static const char *parse_qualifier(struct event *event, struct terms *terms, char *text)
{
	u64 value;

	if (!strcmp(text, "one_unit")) {
		event->one_unit = true;
		event->box = 0;
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		const struct qualifier *qualifier = &qualifiers[i];

		if (!starts_with(text, qualifier->prefix) ||
		    !parse_number(text + strlen(qualifier->prefix), &value))
			continue;
		if (value << qualifier->shift >> qualifier->shift != value)
			return "a filter value is too wide";
		/* The thread filter does nothing unless it is switched on. */
		if (!strcmp(qualifier->term, "filter_tid"))
			add_term(terms, "tid_en", 1);
		return add_term(terms, qualifier->term, value << qualifier->shift);
	}
	return parse_term(event, terms, text);
}

void event_set_pmu(struct event *event, const char *pmu)
{
	/* Formulas may leave out the stem, as in cha_0. */
	g_autofree char *stemmed = g_strconcat(UNCORE_BOX_STEM "_", pmu, NULL);
	struct uncore_pmu_name parsed;

	if (!uncore_parse_pmu_name(pmu, &parsed) && !uncore_parse_pmu_name(stemmed, &parsed)) {
		g_strlcpy(event->pmu, pmu, sizeof(event->pmu));
		return;
	}
	g_strlcpy(event->pmu, *parsed.type || !*pmu ? parsed.type : UNCORE_BOX_STEM,
		  sizeof(event->pmu));
	if (parsed.number != UNCORE_UNNUMBERED)
		*(parsed.sum ? &event->cluster : &event->box) = parsed.number;
}

char *without_sum(char *name)
{
	if (ends_with(name, ".sum"))
		*strrchr(name, '.') = '\0';
	return name;
}

static bool is_raw(const char *body)
{
	return starts_with(body, "event=") || strstr(body, ",event=") || strstr(body, "config=");
}

static int compare_terms(const void *left, const void *right)
{
	return strcmp(left, right);
}

static const char *join_terms(struct event *event, struct terms *terms)
{
	size_t used = 0;

	qsort(terms->list, terms->nr, sizeof(terms->list[0]), compare_terms);
	for (size_t i = 0; i < terms->nr; i++) {
		used += snprintf(event->terms + used, sizeof(event->terms) - used, "%s%s",
				 i ? "," : "", terms->list[i]);
		if (used >= sizeof(event->terms))
			return "its terms are too long";
	}
	return NULL;
}

const char *event_parse(struct event *event, const char *text)
{
	g_autofree char *copy = g_ascii_strdown(text, -1);
	char *rest = copy, *name, *body, *pmu;
	struct terms terms = {};
	const char *error = NULL;
	bool raw;

	*event = (struct event){ .box = EVERY_BOX, .cluster = NO_CLUSTER, .chip = NO_CHIP };
	if (strlen(text) > SPELLING_LIMIT)
		return "it is too long";
	pmu = strchr(copy, '[');
	if (pmu) {
		*pmu++ = '\0';
		pmu = strsep(&pmu, "]");
	}

	name = g_strstrip(strsep(&rest, "/@"));
	body = strsep(&rest, "/@");
	if (body && !rest)
		return "its terms are not closed";
	raw = body && is_raw(body);
	if (raw) {
		pmu = pmu ?: name;
		name = name + strlen(name);
	}
	for (bool named = raw; body && !error;) {
		char *term = g_strstrip(strsep(&body, ","));

		if (named || !*term || strchr(term, '=')) {
			error = parse_term(event, &terms, term);
			continue;
		}
		pmu = pmu ?: name;
		name = term;
		named = true;
	}

	rest = name;
	name = strsep(&rest, ":");
	while (rest && !error)
		error = parse_qualifier(event, &terms, strsep(&rest, ":"));
	if (error)
		return error;

	if (!*without_sum(name) && !raw)
		return "it has no name";
	if (snprintf(event->name, sizeof(event->name), "%s", name) >= (int)sizeof(event->name))
		return "its name is too long";
	if (pmu)
		event_set_pmu(event, pmu);
	return join_terms(event, &terms);
}

char *event_format(const struct event *event, char text[EVENT_TEXT])
{
	const char *comma = *event->name && *event->terms ? "," : "";
	char box[24] = "";

	if (event->box != EVERY_BOX && *event->pmu)
		snprintf(box, sizeof(box), "_%d", event->box);
	else if (event->box != EVERY_BOX)
		snprintf(box, sizeof(box), "%snth_box=%d", comma, event->box + 1);

	if (*event->pmu)
		snprintf(text, EVENT_TEXT, "%s%s/%s%s%s/", event->pmu, box, event->name, comma,
			 event->terms);
	else if (*event->terms || *box)
		snprintf(text, EVENT_TEXT, "%s/%s%s/", event->name, event->terms, box);
	else
		snprintf(text, EVENT_TEXT, "%s", event->name);
	return text;
}
