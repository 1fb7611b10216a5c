// SPDX-License-Identifier: GPL-2.0-only
/* The statements that change a machine, before it boots or while it runs. */
#include "statement.h"

/* A field of a discovery table's entry. */
struct field {
	const char *name;
	unsigned int word, shift, bits;
};

#define WHOLE_WORDS { "word0", 0, 0, 64 }, { "word1", 1, 0, 64 }, { "word2", 2, 0, 64 }

static const struct field header_fields[] = {
	WHOLE_WORDS, { "stride", 0, 8, 8 }, { "units", 0, 16, 10 }, { "access", 0, 62, 2 },
	{ "address", 1, 0, 64 }, { }
};

static const struct field unit_fields[] = {
	WHOLE_WORDS, { "counters", 0, 0, 8 }, { "ctl", 0, 8, 8 }, { "width", 0, 16, 8 },
	{ "ctr", 0, 24, 8 }, { "access", 0, 62, 2 }, { "address", 1, 0, 64 },
	{ "type", 2, 0, 16 }, { "id", 2, 16, 16 }, { }
};

struct edit {
	uint64_t clear[3], set[3];
};

static struct edit take_edit(struct statement *s, const struct field *field)
{
	struct edit edit = { };

	for (; field->name; field++) {
		const char *text = take_text(s, field->name);
		uint64_t max = UINT64_MAX >> (64 - field->bits);

		if (!text)
			continue;
		if (to_number(s, text) > max)
			fail(s, "%s has only %u bits", field->name, field->bits);
		edit.clear[field->word] |= max << field->shift;
		edit.set[field->word] |= to_number(s, text) << field->shift;
	}
	return edit;
}

static void apply_edit(const struct edit *edit, uint64_t *word)
{
	for (int i = 0; i < 3; i++)
		word[i] = (word[i] & ~edit->clear[i]) | edit->set[i];
}

static bool on_die(int wanted, int die)
{
	return wanted == LAB_ALL_DIES || wanted == die;
}

static GPtrArray *find_boxes(struct statement *s, const char *name, int die)
{
	GPtrArray *found = g_ptr_array_new(), *named = model_target(name);
	struct box *box;

	if (named)
		for_each(box, named)
			if (on_die(die, box->info.die))
				g_ptr_array_add(found, box);
	if (!found->len)
		fail(s, "no box '%s' there", name);
	return found;
}

/* By device id, as pci:3ce0, or by address. */
static GPtrArray *find_functions(struct statement *s, const char *name, int die)
{
	bool by_id = g_str_has_prefix(name, "pci:");
	uint64_t wanted = by_id ? g_ascii_strtoull(name + 4, NULL, 16) : to_number(s, name);
	GPtrArray *found = g_ptr_array_new();
	struct function *function;

	for_each(function, model.functions) {
		uint64_t id = function->config[2] | function->config[3] << 8;

		if (on_die(die, function->die) && wanted == (by_id ? id : function->address))
			g_ptr_array_add(found, function);
	}
	if (!found->len)
		fail(s, "no function '%s' there", name);
	return found;
}

void say_fault(struct statement *s)
{
	static const char *const faults[] = { FAULT_NAMES, NULL };
	const char *name = next_word(s);
	enum fault fault = next_choice(s, faults);
	uint64_t after = take_number(s, "after", 0), times = take_number(s, "times", 0);
	bool whole_function = g_str_has_prefix(name, "pci:");
	int die = take_die(s, LAB_ALL_DIES);
	GPtrArray *found = (whole_function ? find_functions : find_boxes)(s, name, die);
	struct function *function;
	struct box *box;

	if (whole_function && fault > FAULT_HIDDEN)
		fail(s, "a function can only be hidden");
	if (fault == FAULT_HIDDEN && (after || times))
		fail(s, "hiding lasts until it is undone");
	if (statement_ok(s) && whole_function) {
		for_each(function, found)
			function->hidden = fault == FAULT_HIDDEN;
	} else if (statement_ok(s)) {
		for_each(box, found) {
			box->fault = fault;
			box->fault_after = after;
			box->fault_times = times;
			if (box->function)
				box->function->hidden = fault == FAULT_HIDDEN;
		}
	}
	g_ptr_array_unref(found);
}

void say_blind(struct statement *s)
{
	g_autoptr(GPtrArray) found = find_boxes(s, next_word(s), take_die(s, LAB_ALL_DIES));
	uint64_t control = take_number(s, "control", 0), filter = take_number(s, "filter", 0);
	uint64_t box_control = take_number(s, "box", 0), fixed = take_number(s, "fixed", 0);
	uint64_t first = take_number(s, "from", 0), reads = take_number(s, "reads", 0);
	uint64_t reserved = take_number(s, "reserved", 0);
	struct box *box;

	if (!statement_ok(s))
		return;
	for_each(box, found) {
		box->reserved = reserved;
		box->blind[LAB_REG_BOX] = box_control;
		box->blind[LAB_REG_FIXED_CTL] = fixed;
		for (unsigned int i = 0; i < LAB_MAX_FILTERS; i++)
			box->blind[LAB_REG_FILTER + i] = filter;
		for (unsigned int i = 0; i < LAB_MAX_CTRS; i++)
			box->blind[LAB_REG_CTL + i] = i < first ? 0 : control;
		for (unsigned int reg = 0; reg < LAB_REG_CTR; reg++)
			box->blind_ones[reg] = reads ? box->blind[reg] : 0;
	}
}

void say_msr(struct statement *s)
{
	uint64_t msr = next_number(s), value = next_number(s);
	int wanted = take_die(s, LAB_ALL_DIES);
	bool found = false;

	if (!statement_ok(s))
		return;
	for (int die = 0; die < LAB_MAX_DIES; die++) {
		struct cell *cell;

		if (!on_die(wanted, die))
			continue;
		cell = (model.ready ? cell_find : cell_add)(LAB_MSR, die, msr);
		if (!cell || cell->box || cell->gate || cell->reg == LAB_REG_GLOBAL)
			continue;
		found = true;
		cell->value = value;
		if (!model.ready) {
			cell->pristine = value;
			g_ptr_array_add(model.constants, cell);
		}
	}
	if (!found)
		fail(s, "MSR %#" PRIx64 " is not a constant of this machine", msr);
}

void say_config(struct statement *s)
{
	g_autoptr(GPtrArray) found = find_functions(s, next_word(s), take_die(s, LAB_ALL_DIES));
	uint64_t offset = next_number(s);
	uint32_t value = next_number(s);
	struct function *function;

	if (offset & ~0xffcull)
		fail(s, "%#" PRIx64 " is not the offset of a register", offset);
	if (statement_ok(s))
		for_each(function, found)
			memcpy(function->config + offset, &value, sizeof(value));
}

void say_header(struct statement *s)
{
	uint64_t truncate = take_number(s, "truncate", UINT64_MAX);
	struct edit edit = take_edit(s, header_fields);
	uint64_t only = take_number(s, "table", UINT64_MAX), number = 0;
	int die = take_die(s, LAB_ALL_DIES);
	struct table *table;
	bool found = false;

	if (!statement_ok(s))
		return;
	for_each(table, model.tables) {
		if (!on_die(die, table->die) || (only != UINT64_MAX && only != number++))
			continue;
		found = true;
		apply_edit(&edit, table->word[0]);
		if (truncate != UINT64_MAX)
			table->readable = truncate;
	}
	if (!found)
		fail(s, "no discovery table there");
}

void say_unit(struct statement *s)
{
	g_autoptr(GPtrArray) found = find_boxes(s, next_word(s), take_die(s, LAB_ALL_DIES));
	struct edit edit = take_edit(s, unit_fields);
	bool listed = false;
	struct box *box;

	if (!statement_ok(s))
		return;
	for_each(box, found) {
		if (box->table) {
			apply_edit(&edit, box->table->word[box->entry]);
			listed = true;
		}
	}
	if (!listed)
		fail(s, "no discovery table lists that box");
}

void say_erratum(struct statement *s)
{
	static const char *const errata[] = { "double-write", "running-write", NULL };
	static const char *const states[] = { "off", "on", "strict", NULL };
	bool running_write = next_choice(s, errata);
	enum double_write state = next_choice(s, states);

	if (!statement_ok(s))
		return;
	if (running_write)
		model.running_write = state;
	else
		model.double_write = state;
}

void say_clock(struct statement *s)
{
	g_autoptr(GPtrArray) found = find_boxes(s, next_word(s), take_die(s, LAB_ALL_DIES));
	uint64_t rate = next_number(s);
	struct box *box;

	if (!statement_ok(s))
		return;
	for_each(box, found) {
		box_catch_up(box);
		box_set_clock(box, rate);
	}
}

void say_restore(struct statement *s)
{
	struct function *function;
	struct table *table;
	struct cell *cell;
	struct box *box;

	if (!statement_ok(s))
		return;
	for_each(box, model.boxes) {
		box->fault = box->built_with;
		box->fault_after = 0;
		box->fault_times = 0;
		box->reserved = 0;
		memset(box->blind, 0, sizeof(box->blind));
		memset(box->blind_ones, 0, sizeof(box->blind_ones));
	}
	for_each(cell, model.constants)
		cell->value = cell->pristine;
	for_each(function, model.functions) {
		function->hidden = false;
		memcpy(function->config, function->pristine, sizeof(function->config));
	}
	for_each(table, model.tables) {
		table->readable = UINT_MAX;
		memcpy(table->word, table->pristine, sizeof(table->word));
	}
}
