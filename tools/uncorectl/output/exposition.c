// SPDX-License-Identifier: GPL-2.0-only
#include "exposition.h"
#include "report.h"

char *exposition_name(const struct metric *metric)
{
	return g_strcanon(g_ascii_strdown(metric->name, -1), G_CSET_a_2_z G_CSET_DIGITS, '_');
}

void exposition_claim(GHashTable *taken, const char *name, const char *owner)
{
	const char *other = g_hash_table_lookup(taken, name);

	if (other)
		errx(EXIT_FAILURE, "%s and %s would have the same name in Prometheus", other, owner);
	g_hash_table_insert(taken, g_strdup(name), (char *)owner);
}

/* Control characters went when the text was loaded. */
static void add_escaped(GString *text, const char *raw, const char *special)
{
	for (; *raw; raw++) {
		if (strchr(special, *raw))
			g_string_append_c(text, '\\');
		g_string_append_c(text, *raw);
	}
}

void exposition_heading(GString *page, const char *name, const char *help, bool counter)
{
	g_string_append_printf(page, "# HELP %s ", name);
	add_escaped(page, help, "\\");
	g_string_append_printf(page, "\n# TYPE %s %s\n", name, counter ? "counter" : "gauge");
}

void exposition_driver(GString *page, const char *driver)
{
	exposition_heading(page, DRIVER_SERIES, "The driver that counted", false);
	g_string_append_printf(page, DRIVER_SERIES "{driver=\"%s\"} 1\n", driver);
}

void exposition_label(GString *labels, const char *name, const char *value)
{
	g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
	add_escaped(labels, value, "\\\"");
	g_string_append_c(labels, '"');
}

static void add_number(GString *labels, const char *name, int number)
{
	if (number != NOWHERE)
		g_string_append_printf(labels, "%s%s=\"%d\"", labels->len ? "," : "", name, number);
}

static bool socket_has_dies(const struct sample *sample, const struct place *place)
{
	const struct scope *scope;

	for_each_scope(scope, sample)
		if (scope->place.level == place->level && scope->place.socket == place->socket &&
		    scope->place.die != place->die)
			return true;
	return false;
}

void exposition_place(GString *labels, const struct sample *sample, const struct scope *scope)
{
	const struct place *place = &scope->place;

	/* In a saved run the label is all that is known, and may be a chip's or a CPU's. */
	if (place->level == LEVEL_SOCKET) {
		exposition_label(labels, "socket", scope->label + (*scope->label == 'S'));
		return;
	}
	add_number(labels, "socket", place->socket);
	add_number(labels, "node", place->node);
	if (place->level == LEVEL_NODE)
		return;
	if (socket_has_dies(sample, place))
		add_number(labels, "die", place->die);
	add_number(labels, place->level == LEVEL_DEVICE ? "stack" : level_name(place->level),
		   place->box);
	if (*place->address) {
		exposition_label(labels, "device", place->address);
		exposition_label(labels, "name", place->device);
	}
}
