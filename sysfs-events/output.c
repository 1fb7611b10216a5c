// SPDX-License-Identifier: GPL-2.0-only
/* Writes the tables of uncore_catalogue.h. Every text in them has passed a check of its letters. */
#include "../driver/lib/cpu.h"
#include "../driver/lib/names.h"
#include "generator.h"

/* sparse takes no string literal of more than 8 KiB, so the strings are laid out in rows. */
#define ROW	4096

/* More of a user's own names for one box type would slow perf down if every box had them. */
#define FEW_OWN_NAMES	32

/* Every array ends with a spare row, since C has no empty arrays. */
#define SPARE_ROW	"\t{ }\n};\n"

struct strings {
	FILE *out;
	GHashTable *offsets;
	u32 size;
};

static u32 add_string(struct strings *strings, const char *text)
{
	u32 size = strlen(text) + 1, offset;
	void *known;

	if (g_hash_table_lookup_extended(strings->offsets, text, NULL, &known))
		return GPOINTER_TO_UINT(known);
	/* A row keeps room for the zero that ends its literal. */
	if (strings->size % ROW + size >= ROW) {
		strings->size += ROW - strings->size % ROW;
		fputs(",", strings->out);
	}
	fprintf(strings->out, "\n\t\"%s\\0\"", text);
	offset = strings->size;
	strings->size += size;
	g_hash_table_insert(strings->offsets, g_strdup(text), GUINT_TO_POINTER(offset));
	return offset;
}

/* perf cannot know a user's own names, so it finds them on a box PMU only if they are listed. */
static u8 listing_of(const struct catalogue *catalogue, const struct event *event)
{
	if (event->listing == UNCORE_PUBLISHED && event->has_own_name &&
	    catalogue->nr_own_names[event->type] <= FEW_OWN_NAMES)
		return UNCORE_COMMON;
	return event->listing;
}

static void print_events(FILE *out, const struct catalogue *catalogue)
{
	g_autoptr(GHashTable) offsets =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) rows = g_string_new(NULL);
	struct strings strings = { out, offsets };
	const char *name = catalogue->name;
	const struct event *event;

	fprintf(out, "\nstatic const char %s_strings[][%d] __initconst = {", name, ROW);
	add_string(&strings, "");
	for_each_element(event, catalogue->events) {
		const struct uncore_type_desc *desc = catalogue->platform->types[event->type];
		g_autofree char *terms = event_terms(desc, event);
		struct uncore_named_event row;

		row.name = add_string(&strings, event->name);
		row.terms = add_string(&strings, terms);
		row.scale = add_string(&strings, event->scale);
		row.unit = add_string(&strings, event->scale_unit);
		g_string_append_printf(rows, "\t{ %u, %u, %u, %u, 0x%x, %u, %u },\n", row.name,
				       row.terms, row.scale, row.unit, event->counters,
				       listing_of(catalogue, event), event->nth_box);
	}
	fprintf(out, "\n};\n\nenum { %s_strings_size = %u };\n", name, strings.size);
	fprintf(out, "\nstatic const struct uncore_named_event %s_events[] __initconst = {\n%s",
		name, rows->str);
	fputs(SPARE_ROW, out);
}

static void print_constraints(FILE *out, const struct catalogue *catalogue)
{
	const struct uncore_constraint *row;

	fprintf(out, "\nstatic const struct uncore_constraint %s_constraints[] __initconst = {\n",
		catalogue->name);
	for_each_element(row, catalogue->constraints)
		fprintf(out, "\t{ 0x%llxULL, 0x%llxULL, 0x%x },\n", row->mask, row->config,
			row->counters);
	fputs(SPARE_ROW, out);
}

static void print_summary(FILE *out, const struct catalogue *catalogue)
{
	const char *name = catalogue->name;

	fprintf(out, "\t{\n\t\t.name = \"%s\",\n\t\t.platform = &%s_platform,\n", name, name);
	fputs("\t\t.sections = {\n", out);
	for (int i = 0; i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++) {
		const struct uncore_section *section = &catalogue->sections[i];

		fprintf(out, "\t\t\t{ %u, %u, %u, %u },\n", section->first_event,
			section->nr_events, section->first_constraint, section->nr_constraints);
	}
	fprintf(out, "\t\t},\n\t\t.events = %s_events,\n", name);
	fprintf(out, "\t\t.constraints = %s_constraints,\n", name);
	fprintf(out, "\t\t.strings = (const char *)%s_strings,\n", name);
	fprintf(out, "\t\t.nr_events = %u,\n", catalogue->events->len);
	fprintf(out, "\t\t.strings_size = %s_strings_size,\n\t},\n", name);
}

/* Platforms that differ only in their steppings share an alias. */
static void print_module_aliases(FILE *out, const GArray *catalogues)
{
	g_autoptr(GHashTable) printed =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct catalogue *catalogue;
	const struct uncore_cpu *cpu;

	fputs("\n#ifdef __KERNEL__\n#include <linux/module.h>\n\n", out);
	for_each_element(catalogue, catalogues) {
		uncore_for_each(cpu, catalogue->platform->cpus, model) {
			char *alias = g_strdup_printf("cpu:type:x86,ven0000fam%04Xmod%04X:feature:*",
						      uncore_cpu_family(cpu), cpu->model);

			if (g_hash_table_add(printed, alias))
				fprintf(out, "MODULE_ALIAS(\"%s\");\n", alias);
		}
	}
	fputs("#endif\n", out);
}

void print_tables(FILE *out, const GArray *catalogues, const char *prefix)
{
	const struct catalogue *catalogue;

	fputs("/* Generated from sysfs-events/, whose CREDITS apply. Do not edit. */\n", out);
	fputs("#include \"uncore_catalogue.h\"\n", out);
	for_each_element(catalogue, catalogues) {
		fprintf(out, "\nextern const struct uncore_platform %s_platform;\n",
			catalogue->name);
		print_events(out, catalogue);
		print_constraints(out, catalogue);
	}

	fprintf(out, "\nconst struct uncore_catalogue %s_catalogues[] __initconst = {\n", prefix);
	for_each_element(catalogue, catalogues)
		print_summary(out, catalogue);
	fputs(SPARE_ROW, out);
	/* Only the Intel module is loaded by CPU model. */
	if (!strcmp(prefix, "uncore"))
		print_module_aliases(out, catalogues);
}

void print_list(FILE *out, const struct catalogue *catalogue)
{
	static const char * const listings[] = {
		[UNCORE_PUBLISHED] = "published",
		[UNCORE_COMMON] = "common",
		[UNCORE_PORTABLE] = "portable",
	};
	const struct event *event;

	for_each_element(event, catalogue->events) {
		const struct uncore_type_desc *desc = catalogue->platform->types[event->type];
		g_autofree char *terms = event_terms(desc, event);

		fprintf(out, "%s\t%s\t%s\t%s\t0x%x\t%s\t%s\t%s\n", catalogue->name,
			*desc->name ? desc->name : UNCORE_BOX_STEM, event->name, terms,
			event->counters, listings[event->listing],
			*event->scale ? event->scale : "-",
			*event->scale_unit ? event->scale_unit : "-");
	}
}
