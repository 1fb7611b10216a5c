// SPDX-License-Identifier: GPL-2.0-only
/* Registers that start and stop a group of boxes, such as a client part's global enable. */
#include "statement.h"

/* The gates that govern the boxes which are described next. */
static GPtrArray *current;

void say_gate(struct statement *s)
{
	static const char *const spaces[] = { "msr", "mmio", NULL };
	struct gate *gate = g_new0(struct gate, 1);
	enum lab_space space = next_choice(s, spaces);
	struct cell *cell;

	gate->address = next_number(s);
	gate->die = take_die(s, 0);
	gate->enable = take_number(s, "enable", 0);
	gate->freeze = take_number(s, "freeze", 0);
	gate->bits = take_number(s, "bits", 0) | gate->enable | gate->freeze;
	/* A gate starts shut unless the machine says otherwise. */
	gate->value = take_number(s, "value", gate->freeze);

	cell = cell_add(space, gate->die, gate->address);
	if (!cell)
		return fail(s, "the address is taken");
	cell->gate = gate;
	g_ptr_array_add(model.gates, gate);
	current = current ? g_ptr_array_copy(current, NULL, NULL) : g_ptr_array_new();
	g_ptr_array_add(current, gate);
}

void say_ungated(struct statement *s)
{
	current = NULL;
}

GPtrArray *gates_for_new_box(void)
{
	return current ?: g_ptr_array_new();
}

bool gates_are_open(const struct box *box)
{
	const struct gate *gate;

	for_each(gate, box->gates)
		if ((gate->value & (gate->enable | gate->freeze)) != gate->enable)
			return false;
	return true;
}

bool gate_write(struct gate *gate, uint64_t value)
{
	if (value & ~gate->bits) {
		violation("die %d: wrote %#" PRIx64 " to the global control at %#" PRIx64,
			  gate->die, value, gate->address);
		return false;
	}
	die_catch_up(gate->die);
	gate->value = value;
	return true;
}

void gates_shut(int die, bool shut)
{
	struct gate *gate;

	for_each(gate, model.gates)
		if (gate->die == die)
			gate_write(gate, shut ? gate->freeze : gate->enable);
}
