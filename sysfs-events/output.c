// SPDX-License-Identifier: GPL-2.0-only
/* Writes the tables of uncore_catalogue.h. Every text in them has passed a check of its letters. */
#include "generator.h"

/* sparse takes no string literal of more than 8 KiB, so the strings are laid out in rows. */
#define ROW	4096

struct strings {
	FILE *out;
	json_t *offsets;
	u32 size;
};

static u32 add_string(struct strings *strings, const char *text)
{
	json_t *known = json_object_get(strings->offsets, text);
	u32 size = strlen(text) + 1, offset;

	if (known)
		return json_integer_value(known);
	/* A row keeps room for the zero that ends its literal. */
	if (strings->size % ROW + size >= ROW) {
		strings->size += ROW - strings->size % ROW;
		fputs(",", strings->out);
	}
	fprintf(strings->out, "\n\t\"%s\\0\"", text);
	offset = strings->size;
	strings->size += size;
	json_object_set_new(strings->offsets, text, json_integer(offset));
	return offset;
}

static u32 add_terms(struct strings *strings, const struct uncore_type_desc *unit,
		     const struct event *event)
{
	char terms[ROW / 2] = "";
	FILE *out = need(fmemopen(terms, sizeof(terms), "w"));

	print_terms(out, unit, event);
	fclose(out);
	return add_string(strings, terms);
}

static void print_arrays(FILE *out, const struct catalogue *catalogue)
{
	struct uncore_named_event *rows = need(calloc(catalogue->nr_events + 1, sizeof(*rows)));
	struct strings strings = { out, need(json_object()) };
	const char *name = catalogue->name;

	fprintf(out, "\nextern const struct uncore_platform %s_platform;\n", name);
	fprintf(out, "\nstatic const char %s_strings[][%d] __initconst = {", name, ROW);
	add_string(&strings, "");
	for (size_t i = 0; i < catalogue->nr_events; i++) {
		const struct event *event = &catalogue->events[i];

		rows[i].name = add_string(&strings, event->name);
		rows[i].terms = add_terms(&strings, catalogue->platform->types[event->unit], event);
		rows[i].scale = add_string(&strings, event->scale);
		rows[i].unit = add_string(&strings, event->scale_unit);
	}
	fprintf(out, "\n};\n\nenum { %s_strings_size = %u };\n", name, strings.size);

	/* Both arrays end with a spare row, since C has no empty ones. */
	fprintf(out, "\nstatic const struct uncore_named_event %s_events[] __initconst = {\n",
		name);
	for (size_t i = 0; i < catalogue->nr_events; i++)
		fprintf(out, "\t{ %u, %u, %u, %u, 0x%x, %u },\n", rows[i].name, rows[i].terms,
			rows[i].scale, rows[i].unit, catalogue->events[i].counters,
			catalogue->events[i].listing);
	fputs("\t{ }\n};\n", out);

	fprintf(out, "\nstatic const struct uncore_constraint %s_constraints[] __initconst = {\n",
		name);
	for (size_t i = 0; i < catalogue->nr_constraints; i++) {
		const struct uncore_constraint *row = &catalogue->constraints[i];

		fprintf(out, "\t{ 0x%llxULL, 0x%llxULL, 0x%x },\n", row->mask, row->config,
			row->counters);
	}
	fputs("\t{ }\n};\n", out);
	json_decref(strings.offsets);
	free(rows);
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
	fprintf(out, "\t\t.nr_events = %zu,\n", catalogue->nr_events);
	fprintf(out, "\t\t.nr_constraints = %zu,\n", catalogue->nr_constraints);
	fprintf(out, "\t\t.strings_size = %s_strings_size,\n\t},\n", name);
}

static void print_module_aliases(FILE *out, const struct catalogue *catalogues, size_t count)
{
	const struct uncore_cpu *cpu;
	bool listed[256] = { false };

	for (size_t i = 0; i < count; i++)
		uncore_for_each(cpu, catalogues[i].platform->cpus, model)
			listed[cpu->model] = true;

	fputs("\n#ifdef __KERNEL__\n#include <linux/module.h>\n\n", out);
	for (unsigned int model = 0; model < ARRAY_SIZE(listed); model++)
		if (listed[model])
			fprintf(out,
				"MODULE_ALIAS(\"cpu:type:x86,ven0000fam0006mod%04X:feature:*\");\n",
				model);
	fputs("#endif\n", out);
}

void print_tables(FILE *out, const struct catalogue *catalogues, size_t count, const char *prefix)
{
	fputs("/* Generated from sysfs-events/, whose CREDITS apply. Do not edit. */\n", out);
	fputs("#include \"uncore_catalogue.h\"\n", out);
	for (size_t i = 0; i < count; i++)
		print_arrays(out, &catalogues[i]);

	fprintf(out, "\nconst struct uncore_catalogue %s_catalogues[] __initconst = {\n", prefix);
	for (size_t i = 0; i < count; i++)
		print_summary(out, &catalogues[i]);
	fputs("\t{ }\n};\n", out);
	/* Only Intel's platforms are told apart by a model of family 6. */
	if (!strcmp(prefix, "uncore"))
		print_module_aliases(out, catalogues, count);
}

void print_list(FILE *out, const struct catalogue *catalogue)
{
	static const char * const listings[] = {
		[UNCORE_PUBLISHED] = "published",
		[UNCORE_COMMON] = "common",
		[UNCORE_PORTABLE] = "portable",
	};

	for (size_t i = 0; i < catalogue->nr_events; i++) {
		const struct event *event = &catalogue->events[i];
		const struct uncore_type_desc *unit = catalogue->platform->types[event->unit];

		fprintf(out, "%s\t%s\t%s\t", catalogue->name, *unit->name ? unit->name : "uncore",
			event->name);
		print_terms(out, unit, event);
		fprintf(out, "\t0x%x\t%s\t%s\t%s\n", event->counters, listings[event->listing],
			*event->scale ? event->scale : "-",
			*event->scale_unit ? event->scale_unit : "-");
	}
}
