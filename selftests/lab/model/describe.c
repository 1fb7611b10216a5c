// SPDX-License-Identifier: GPL-2.0-only
/* The statements that build a machine. Documentation/developers/lab.rst explains each. */
#include "statement.h"

struct model model;

void model_init(void)
{
	model.types = g_ptr_array_new();
	model.boxes = g_ptr_array_new();
	model.functions = g_ptr_array_new();
	model.tables = g_ptr_array_new();
	model.msr_ranges = g_ptr_array_new();
	model.vacancies = g_ptr_array_new();
	model.gates = g_ptr_array_new();
	model.constants = g_ptr_array_new();
	model.cells = g_hash_table_new(NULL, NULL);
	model.function_at = g_hash_table_new(NULL, NULL);
	model.targets = g_hash_table_new(g_str_hash, g_str_equal);
	model.double_write = HOLDS_IF_DISABLED;
}

GPtrArray *model_target(const char *name)
{
	return g_hash_table_lookup(model.targets, name);
}

static void add_to_target(const char *name, struct box *box)
{
	if (!model_target(name))
		g_hash_table_insert(model.targets, g_strdup(name), g_ptr_array_new());
	g_ptr_array_add(model_target(name), box);
}

/* A type that is described again has the new layout for the boxes that follow. */
static struct type *next_type(struct statement *s)
{
	const char *name = next_word(s);
	struct type *type, *latest = NULL;

	for_each(type, model.types)
		if (!strcmp(type->name, name))
			latest = type;
	if (!latest)
		fail(s, "no type '%s'", name);
	return latest;
}

/* One offset stands for a row of registers. */
static void take_row(struct statement *s, const char *key, uint64_t *row, uint64_t step)
{
	if (take_list(s, key, row, LAB_MAX_CTRS) == 1)
		for (int i = 1; i < LAB_MAX_CTRS; i++)
			row[i] = row[0] + i * step;
}

static void say_type(struct statement *s)
{
	static const char *const spaces[] = { "msr", "mmio", "pci", NULL };
	struct type *type = g_new0(struct type, 1);
	bool msr;

	type->name = g_strdup(next_word(s));
	type->space = next_choice(s, spaces);
	msr = type->space == LAB_MSR;
#define TAKE(key, otherwise) (type->key = take_number(s, #key, otherwise))
	TAKE(counters, 4);
	TAKE(width, 48);
	TAKE(unit, -1);
	TAKE(numbered, 0);
	TAKE(box, NO_REGISTER);
	TAKE(fixed_ctl, NO_REGISTER);
	TAKE(fixed_ctr, NO_REGISTER);
	TAKE(fixed_enable, 1 << 22);
	TAKE(bits, 0);
	TAKE(enable, 0);
	TAKE(tid_enable, 0);
	TAKE(equal, 0xffa400ff);
	TAKE(reset, 1);
	TAKE(wide, 0);
	TAKE(shadow, -1);
	TAKE(box_bits, 0);
	TAKE(reset_controls, 0);
	TAKE(reset_counters, 0);
	TAKE(freeze, 0);
	TAKE(freeze_enable, 0);
	TAKE(bit_by_bit, 0);
	TAKE(double_write, 0);
	TAKE(clock, 0);
	TAKE(by_code, 0);
#undef TAKE
	type->bits |= type->enable | type->tid_enable;
	type->box_bits |= type->reset_controls | type->reset_counters | type->freeze |
			  type->freeze_enable;
	take_row(s, "ctl", type->ctl, msr ? 1 : type->wide ? 8 : 4);
	take_row(s, "ctr", type->ctr, msr ? 1 : 8);
	type->free_running = take_list(s, "free", type->umask, LAB_MAX_CTRS);
	if (type->free_running)
		type->counters = type->free_running;
	if (type->counters > LAB_MAX_CTRS || type->width < 1 || type->width > 64)
		fail(s, "impossible counters");
	type->limits = g_ptr_array_new();
	type->filters = g_ptr_array_new();
	g_ptr_array_add(model.types, type);
}

static void say_limit(struct statement *s)
{
	struct type *type = next_type(s);
	uint64_t counters = next_number(s);

	while (type && more_words(s)) {
		g_auto(GStrv) ends = g_strsplit(next_word(s), "-", 2);
		struct limit *limit = g_new(struct limit, 1);

		limit->first = to_number(s, ends[0]);
		limit->last = to_number(s, ends[1] ?: ends[0]);
		limit->mask = limit->last > 0xff ? 0xffff : 0xff;
		limit->counters = counters;
		g_ptr_array_add(type->limits, limit);
	}
}

static void say_register(struct statement *s)
{
	struct type *type = next_type(s);
	struct filter_register reg;

	reg.offset = next_number(s);
	reg.bits = next_number(s);
	reg.word = !!take_number(s, "word", 0);
	reg.shift = take_number(s, "shift", 0) % 64;
	if (type && type->nr_filter_registers == LAB_MAX_FILTERS)
		fail(s, "too many filter registers");
	else if (type)
		type->filter_register[type->nr_filter_registers++] = reg;
}

static void say_filter(struct statement *s)
{
	static const char *const matches[] = {
		"equal", "any", "at-least", "masked", "either", NULL
	};
	struct type *type = next_type(s);
	struct filter filter;

	filter.match = next_choice(s, matches);
	filter.field = next_number(s);
	filter.word = !!take_number(s, "word", 0);
	filter.second = take_number(s, "second", 0);
	filter.bypass = take_number(s, "bypass", 0);
	if (!filter.field || (filter.match == MATCH_EITHER && !filter.second))
		fail(s, "a field has no bits");
	/* An event code, with the umask bits that must be set; or just such bits. */
	while (type && more_words(s)) {
		filter.value = next_number(s);
		filter.mask = filter.value | (filter.value & 0xff ? 0xff : 0);
		g_ptr_array_add(type->filters, g_memdup2(&filter, sizeof(filter)));
	}
}

static void place(struct statement *s, struct box *box, int reg, uint64_t address, bool wide)
{
	enum lab_space space = box->type->space;

	for (int half = 0; half < (wide && space != LAB_MSR ? 2 : 1); half++) {
		struct cell *cell = cell_add(space, box->info.die, address + 4 * half);

		if (!cell && box->yields)
			return;
		if (!cell)
			return fail(s, "address %#" PRIx64 " is taken", address);
		*cell = (struct cell){ .box = box, .reg = reg, .upper = half };
	}
}

static void place_registers(struct statement *s, struct box *box)
{
	const struct type *type = box->type;
	uint64_t base = box->info.address, filters = take_number(s, "filters", base);
	uint64_t own[LAB_MAX_CTRS] = { 0 };
	bool irregular = take_list(s, "ctr", own, LAB_MAX_CTRS);

	for (unsigned int i = 0; i < type->counters; i++) {
		place(s, box, LAB_REG_CTR + i, irregular ? own[i] : base + type->ctr[i],
		      type->width > 32);
		if (!type->free_running)
			place(s, box, LAB_REG_CTL + i, base + type->ctl[i], type->wide);
	}
	if (type->box != NO_REGISTER)
		place(s, box, LAB_REG_BOX, base + type->box, false);
	if (box_has(box, LAB_REG_FIXED_CTL)) {
		place(s, box, LAB_REG_FIXED_CTL, base + type->fixed_ctl, false);
		place(s, box, LAB_REG_FIXED_CTR, base + type->fixed_ctr, true);
	}
	for (unsigned int i = 0; filters != NO_REGISTER && i < type->nr_filter_registers; i++)
		place(s, box, LAB_REG_FILTER + i, filters + type->filter_register[i].offset, false);
}

static enum fault take_fault(struct statement *s)
{
	static const char *const faults[] = { FAULT_NAMES };
	const char *name = take_text(s, "fault") ?: "none";

	for (unsigned int i = 0; i < G_N_ELEMENTS(faults); i++)
		if (!strcmp(name, faults[i]))
			return i;
	fail(s, "no fault '%s'", name);
	return FAULT_NONE;
}

static void say_box(struct statement *s)
{
	struct type *type = next_type(s);
	struct table *table = NULL;
	struct box *box;

	if (!type)
		return;
	if (model.boxes->len == LAB_MAX_BOXES)
		return fail(s, "more than %d boxes", LAB_MAX_BOXES);
	box = g_new0(struct box, 1);
	box->type = type;
	box->number = model.boxes->len;
	box->streams = g_ptr_array_new();
	box->held = g_ptr_array_new();
	box->info.index = next_number(s);
	box->info.address = next_number(s);
	box->info.die = take_die(s, 0);
	box->lacks_fixed = !take_number(s, "fixed", 1);
	box->yields = take_number(s, "yields", 0);
	box->gates = gates_for_new_box();
	box->built_with = take_fault(s);
	box->fault = box->built_with;
	box->info.unused = box->fault != FAULT_NONE && box->fault != FAULT_DORMANT;
	g_ptr_array_add(model.boxes, box);
	place_registers(s, box);
	if (type->space == LAB_PCI)
		box->function = function_add(box->info.die, box->info.address,
					     take_number(s, "id", 0));
	if (model.tables->len)
		table = model.tables->pdata[model.tables->len - 1];
	if (take_number(s, "listed", 1) && table && type->unit != UINT64_MAX)
		table_list(table, box);
	if (box->info.index)
		type->numbered = true;
}

/* A unit that the table lists, though there is no such box. */
static void say_phantom(struct statement *s)
{
	struct box box = { .type = next_type(s) };

	box.info.index = next_number(s);
	box.info.address = next_number(s);
	if (!model.tables->len)
		fail(s, "no table to list it");
	if (statement_ok(s))
		table_list(model.tables->pdata[model.tables->len - 1], &box);
}

/* The words of an entry of the latest table, whatever they mean. Entry 0 is the header. */
static void say_entry(struct statement *s)
{
	uint64_t index = next_number(s), words[3];
	struct table *table;

	for (unsigned int i = 0; i < G_N_ELEMENTS(words); i++)
		words[i] = next_number(s);
	if (!model.tables->len || index >= G_N_ELEMENTS(table->word))
		fail(s, "no table has room for it");
	if (!statement_ok(s))
		return;
	table = model.tables->pdata[model.tables->len - 1];
	memcpy(table->word[index], words, sizeof(words));
}

static void say_function(struct statement *s)
{
	uint64_t address = next_number(s), id = next_number(s);
	struct function *function = function_add(take_die(s, 0), address, id);
	uint64_t bar = take_number(s, "table", 0);
	struct table *table;

	if (!bar)
		return;
	function_show_table(function, bar);
	table = table_add(function->die, bar, take_number(s, "control", 0));
	table->config_base = take_number(s, "config_base", table->config_base);
	table->blank = take_number(s, "blank", 0);
	table->word[0][0] += take_number(s, "vacant", 0) << 16;
}

/* A table that no function shows: an MSR has to tell its address. */
static void say_table(struct statement *s)
{
	table_add(take_die(s, 0), next_number(s), take_number(s, "control", 0));
}

static void say_global(struct statement *s)
{
	int number = take_die(s, 0);
	struct die *die = &model.die[number];
	struct cell *cell;

	die->has_global = true;
	die->global = next_number(s);
	die->freeze = take_number(s, "freeze", 0);
	die->thaw = take_number(s, "thaw", 0);
	die->enables = take_number(s, "enables", 0);
	cell = cell_add(LAB_MSR, number, die->global);
	if (!cell)
		return fail(s, "the address is taken");
	cell->reg = LAB_REG_GLOBAL;
}

static void say_reserve(struct statement *s)
{
	uint64_t *range = g_new(uint64_t, 2);

	range[0] = next_number(s);
	range[1] = next_number(s);
	g_ptr_array_add(model.msr_ranges, range);
}

static void say_vacant(struct statement *s)
{
	uint64_t *range = g_new(uint64_t, 2);

	range[0] = next_number(s);
	range[1] = range[0] + next_number(s) - 1;
	g_ptr_array_add(model.vacancies, range);
}

static void say_die(struct statement *s)
{
	struct die *die = &model.die[take_die(s, 0)];

	die->node = take_number(s, "node", 0);
	die->cpu = take_number(s, "cpu", 0);
}

static void finish_box(struct box *box, GRand *junk)
{
	const struct type *type = box->type;
	struct lab_box *info = &box->info;

	if (!strcmp(type->name, "uncore"))
		g_strlcpy(info->name, type->name, sizeof(info->name));
	else if (type->numbered)
		g_snprintf(info->name, sizeof(info->name), "uncore_%s_%d", type->name, info->index);
	else
		g_snprintf(info->name, sizeof(info->name), "uncore_%s", type->name);
	g_strlcpy(info->type, type->name, sizeof(info->type));
	info->control_bits = type->bits;
	info->unit = type->unit;
	info->cpu = model.die[info->die].cpu;
	info->space = type->space;
	info->counters = type->counters;
	info->width = type->width;
	info->has_fixed = box_has(box, LAB_REG_FIXED_CTR);
	info->free_running = !!type->free_running;

	/* No driver may take it that a counter starts at zero. */
	for (unsigned int i = 0; i < type->counters; i++) {
		info->config[i] = free_running_config(type, i);
		box_poke(box, LAB_REG_CTR + i, (uint64_t)g_rand_int(junk) << 8);
	}
	if (info->has_fixed)
		box_poke(box, LAB_REG_FIXED_CTR, (uint64_t)g_rand_int(junk) << 8);

	box_set_clock(box, type->clock);
	add_to_target("all", box);
	add_to_target(info->name, box);
	if (strcmp(info->name, info->type))
		add_to_target(info->type, box);
}

static void say_ready(struct statement *s)
{
	g_autoptr(GRand) junk = g_rand_new_with_seed(1);
	struct function *function;
	struct table *table;
	struct box *box;

	for_each(box, model.boxes)
		finish_box(box, junk);
	for_each(function, model.functions)
		function_finish(function);
	for_each(table, model.tables)
		memcpy(table->pristine, table->word, sizeof(table->word));
	model.ready = true;
}

static const struct verb {
	const char *name;
	void (*say)(struct statement *s);
	bool builds;
} verbs[] = {
	{ "type", say_type, true },
	{ "limit", say_limit, true },
	{ "register", say_register, true },
	{ "filter", say_filter, true },
	{ "box", say_box, true },
	{ "phantom", say_phantom, true },
	{ "entry", say_entry, true },
	{ "function", say_function, true },
	{ "table", say_table, true },
	{ "gate", say_gate, true },
	{ "ungated", say_ungated, true },
	{ "global", say_global, true },
	{ "reserve", say_reserve, true },
	{ "vacant", say_vacant, true },
	{ "die", say_die, true },
	{ "ready", say_ready, true },
	{ "msr", say_msr },
	{ "config", say_config },
	{ "fault", say_fault },
	{ "blind", say_blind },
	{ "header", say_header },
	{ "unit", say_unit },
	{ "erratum", say_erratum },
	{ "clock", say_clock },
	{ "restore", say_restore },
};

/* Returns NULL, or an error for the caller to free. */
char *model_say(const char *line)
{
	g_auto(GStrv) tokens = NULL;
	char *error = NULL;
	struct statement s;

	if (!g_shell_parse_argv(line, NULL, &tokens, NULL))
		return g_strdup("not a statement");
	if (host_statement(tokens, &error))
		return error;
	for (const struct verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
		if (strcmp(verb->name, tokens[0]))
			continue;
		if (verb->builds && model.ready)
			return g_strdup("the machine is already built");
		statement_parse(&s, tokens + 1);
		verb->say(&s);
		return statement_finish(&s);
	}
	return g_strdup_printf("no statement '%s'", tokens[0]);
}
