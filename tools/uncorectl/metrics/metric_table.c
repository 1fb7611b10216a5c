// SPDX-License-Identifier: GPL-2.0-only
/* The POWER nest formula table. Its layouts differ in their columns, which go by heading. */
#include <ctype.h>
#include <math.h>

#include "metric.h"
#include "row.h"

enum column { NAME, FORMULA, UNIT, DESCRIPTION, GROUP, COLUMNS };

static const char *const headings[COLUMNS] = {
	"formulaname", "formula", "unit", "formuladescription", "group",
};

struct table {
	struct lines lines;
	struct row row;
	char separator;
	int columns[COLUMNS];
	size_t nr_fields;	/* up to the last heading */
	GHashTable *formulas;	/* by name */
};

static bool is_heading(const char *field, const char *heading)
{
	for (; *field; field++)
		if (isalnum((unsigned char)*field) && tolower(*field) != *heading++)
			return false;
	return !*heading;
}

static bool read_header(struct table *table, const char *line)
{
	struct row *row = &table->row;

	for (const char *separator = ",;\t|"; *separator; separator++) {
		row_start(row, *separator);
		row_add_line(row, line);
		memset(table->columns, -1, sizeof(table->columns));
		for (size_t i = 0; i < row->nr_fields; i++) {
			for (int column = 0; column < COLUMNS; column++)
				if (is_heading(row->fields[i], headings[column]))
					table->columns[column] = i;
			if (*row->fields[i])
				table->nr_fields = i + 1;
		}
		if (table->columns[NAME] >= 0 && table->columns[FORMULA] >= 0) {
			table->separator = *separator;
			return true;
		}
	}
	return false;
}

/* A clock's rate over its cycles is one over the elapsed time, so neither is needed. */
static void cancel_clock(struct metric *metric)
{
	struct operand *rate = NULL, *cycles = NULL;
	int candidates = 0;

	for (size_t i = 0; i < metric->formula.nr_symbols; i++) {
		struct operand *operand = &metric->operands[i];
		double degree = formula_degree(&metric->formula, i);

		if (ends_with(operand->name, "_Freq") && degree == 1)
			rate = operand;
		else if (strstr(operand->event.name, "_cyc") && degree == -1)
			cycles = operand;
		else
			continue;
		candidates++;
	}
	if (!rate || !cycles || candidates != 2)
		return;

	if (isnan(setting(rate->name))) {
		rate->kind = OPERAND_PER_SECOND;
		cycles->kind = OPERAND_ONE;
	} else {
		rate->kind = OPERAND_CLOCK_RATE;
	}
}

static char *check_row(struct table *table, const struct metric *metric)
{
	const struct row *row = &table->row;
	size_t nr_fields = row->nr_fields;
	const char *earlier = g_hash_table_lookup(table->formulas, metric->name);

	while (nr_fields > table->nr_fields && !*row->fields[nr_fields - 1])
		nr_fields--;
	if (!row->complete)
		return g_strdup("a quote is never closed");
	if (row->too_long)
		return g_strdup_printf("the row is over 64 KiB or %d fields", ROW_FIELDS);
	if (nr_fields != table->nr_fields)
		return g_strdup_printf("it has %zu fields, but the header has %zu", nr_fields,
				       table->nr_fields);
	if (earlier && strcasecmp(earlier, metric->text))
		return g_strdup("an earlier row has this name and another formula");
	g_hash_table_insert(table->formulas, g_strdup(metric->name), metric->text);
	return NULL;
}

static void read_row(struct metrics *metrics, struct table *table, unsigned long line)
{
	const struct row *row = &table->row;
	struct metric *metric, draft = {
		.name = row_field(row, table->columns[NAME]),
		.text = row_field(row, table->columns[FORMULA]),
		.unit = row_field(row, table->columns[UNIT]),
		.description = row_field(row, table->columns[DESCRIPTION]),
		.groups = row_field(row, table->columns[GROUP]),
		.scale = 1,
	};
	size_t filled = 0;
	char *error;

	for (size_t i = 0; i < row->nr_fields; i++)
		filled += *row->fields[i] != '\0';
	if (row->complete && (!filled || *row->fields[0] == '#' ||
			      is_heading(draft.name, headings[NAME])))
		return;
	if (!*draft.unit && ends_with(draft.name, "%"))
		draft.unit = "%";

	metric = metric_add(metrics, &draft);
	error = check_row(table, metric) ?: metric_compile(metrics, metric, (struct expander){});
	for (size_t i = 0; i < metric->formula.nr_symbols && !error; i++) {
		const struct symbol *symbol = &metric->formula.symbols[i];

		error = operand_bind(&metric->operands[i], symbol->name,
				     ends_with(symbol->name, "_Freq"), symbol->index);
	}
	if (error)
		warnx("%s:%lu: %s: %s", table->lines.path, line, metric->name, error);
	else
		cancel_clock(metric);
	metric->broken = error;
	g_free(error);
}

bool metrics_read_table(struct metrics *metrics, const char *path, const char *text)
{
	g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(text, -1, NULL);
	struct table *table = g_malloc0(sizeof(*table));
	size_t before = metrics->nr;
	const char *line;
	bool loaded;

	lines_open(&table->lines, stream, path);
	table->formulas = name_table_new(NULL);
	do {
		line = lines_next(&table->lines);
	} while (line && !read_header(table, line));

	while (line && (line = lines_next(&table->lines))) {
		unsigned long first = table->lines.number;

		row_start(&table->row, table->separator);
		while (line && !row_add_line(&table->row, line))
			line = lines_next(&table->lines);
		read_row(metrics, table, first);
		if (metrics_overflow(metrics, path)) {
			table->lines.failed = true;
			break;
		}
	}

	loaded = !table->lines.failed && metrics->nr > before;
	if (!loaded && !table->lines.failed)
		warnx("%s: neither JSON nor rows under the headings Formula Name and Formula",
		      path);
	g_hash_table_unref(table->formulas);
	lines_close(&table->lines);
	row_free(&table->row);
	g_free(table);
	return loaded;
}
