// SPDX-License-Identifier: GPL-2.0-only
/* What reading and writing a box's registers does. */
#include "model.h"

#define EVENT_CODE	0x2000ffull

#define NEARLY_ONES	0xfffdfffffffdffffull

enum verdict { ACCESS_OK, ACCESS_FAULT, ACCESS_ONES, ACCESS_NEARLY_ONES, ACCESS_DROPPED };

/* MSRs are the die's own. The other spaces are shared. */
static void *cell_key(enum lab_space space, int die, uint64_t address)
{
	return (void *)(uintptr_t)(address << 8 | (space == LAB_MSR ? die : 0) << 2 | space);
}

struct cell *cell_find(enum lab_space space, int die, uint64_t address)
{
	return g_hash_table_lookup(model.cells, cell_key(space, die, address));
}

/* NULL if the address is taken. */
struct cell *cell_add(enum lab_space space, int die, uint64_t address)
{
	struct cell *cell;

	if (cell_find(space, die, address))
		return NULL;
	cell = g_new0(struct cell, 1);
	g_hash_table_insert(model.cells, cell_key(space, die, address), cell);
	return cell;
}

void violation(const char *format, ...)
{
	va_list args;

	model.tally.violations++;
	va_start(args, format);
	g_vsnprintf(model.tally.last_violation, LAB_TEXT, format, args);
	va_end(args);
}

static bool is_counter(int reg)
{
	return reg >= LAB_REG_CTR || reg == LAB_REG_FIXED_CTR;
}

bool box_has(const struct box *box, uint64_t reg)
{
	const struct type *type = box->type;

	if (reg >= LAB_REG_CTR)
		return reg - LAB_REG_CTR < type->counters;
	if (type->free_running)
		return false;
	if (reg >= LAB_REG_CTL)
		return reg - LAB_REG_CTL < type->counters;
	if (reg >= LAB_REG_FILTER)
		return reg - LAB_REG_FILTER < type->nr_filter_registers;
	if (reg == LAB_REG_GLOBAL)
		return model.die[box->info.die].has_global;
	if (reg == LAB_REG_BOX)
		return type->box != NO_REGISTER;
	return type->fixed_ctl != NO_REGISTER && !box->lacks_fixed;
}

static uint64_t writable_bits(const struct box *box, int reg)
{
	const struct type *type = box->type;

	if (is_counter(reg))
		return type->free_running ? 0 : counter_mask(box, reg);
	if (reg >= LAB_REG_CTL)
		return type->bits & ~box->reserved;
	if (reg >= LAB_REG_FILTER)
		return type->filter_register[reg - LAB_REG_FILTER].bits;
	return reg == LAB_REG_BOX ? type->box_bits : type->fixed_enable | CTL_OVERFLOW;
}

void die_catch_up(int die)
{
	struct box *box;

	for_each(box, model.boxes)
		if (box->info.die == die)
			box_catch_up(box);
}

static void global_write(int number, uint64_t value)
{
	struct die *die = &model.die[number];
	struct box *box;

	die_catch_up(number);
	for_each(box, model.boxes)
		if (box->info.die == number && box->fault == FAULT_DORMANT && !value)
			box->fault = FAULT_NONE;
	if (value & die->freeze)
		die->frozen = true;
	else if (!die->thaw || value & die->thaw)
		die->frozen = false;
	die->value = (value & die->enables) | (die->frozen ? die->freeze : 0);
}

void die_freeze(int number, bool frozen)
{
	struct die *die = &model.die[number];

	gates_shut(number, frozen);
	if (!die->has_global && model.gates->len)
		return;
	if (die->enables) {
		global_write(number, frozen ? 0 : die->enables);
	} else {
		global_write(number, frozen ? die->freeze : die->thaw);
		die->frozen = frozen;
	}
}

static void box_control_write(struct box *box, uint64_t value)
{
	const struct type *type = box->type;

	for (unsigned int i = 0; i < type->counters; i++) {
		if (value & type->reset_controls) {
			box->reg[LAB_REG_CTL + i] = 0;
			box->latched[i] = 0;
		}
		if (value & type->reset_counters)
			box->reg[LAB_REG_CTR + i] = 0;
	}
	box->last_box_write = value;
	box->reg[LAB_REG_BOX] = value & ~(type->reset_controls | type->reset_counters);
}

static void control_write(struct box *box, int i, uint64_t value, bool erratum)
{
	const struct type *type = box->type;
	uint64_t before = box->reg[LAB_REG_CTL + i];

	if (value & CTL_RESET && type->reset)
		box->reg[LAB_REG_CTR + i] = 0;
	value &= ~CTL_RESET;
	if (erratum && model.double_write == HOLDS_IF_REPEATED) {
		uint64_t code = value & EVENT_CODE;

		if (code != box->last_code[i])
			value = (value & ~EVENT_CODE) | (before & EVENT_CODE);
		box->last_code[i] = code;
		erratum = false;
	}
	box->reg[LAB_REG_CTL + i] = value;
	/* A new event code that arrives together with the enable bit does not hold. */
	if (erratum && value & type->enable && (value ^ before) & EVENT_CODE)
		value = (value & ~EVENT_CODE) | (box->latched[i] & EVENT_CODE);
	box->latched[i] = value;
}

static void store(struct box *box, int reg, uint64_t value, bool erratum)
{
	box_catch_up(box);
	if (reg == LAB_REG_BOX)
		box_control_write(box, value);
	else if (reg >= LAB_REG_CTL && reg < LAB_REG_CTR)
		control_write(box, reg - LAB_REG_CTL, value, erratum);
	else
		box->reg[reg] = value;
}

uint64_t box_peek(struct box *box, int reg)
{
	if (reg == LAB_REG_GLOBAL)
		return model.die[box->info.die].value;
	box_catch_up(box);
	return box->reg[reg];
}

void box_poke(struct box *box, int reg, uint64_t value)
{
	if (reg == LAB_REG_GLOBAL)
		global_write(box->info.die, value);
	else if (is_counter(reg))
		store(box, reg, value & counter_mask(box, reg), false);
	else
		store(box, reg, value & writable_bits(box, reg), false);
}

static void tally(int die, bool write)
{
	if (write) {
		model.tally.writes++;
		model.tally.die_writes[die]++;
	} else {
		model.tally.reads++;
		model.tally.die_reads[die]++;
	}
	host_note_access();
}

/* Tally an access, and apply the box's fault if this access is one that it strikes. */
static enum verdict admit(struct box *box, bool write)
{
	enum fault fault = box->fault;

	tally(box->info.die, write);
	if (fault == FAULT_NONE || (fault == FAULT_STUCK && !write))
		return ACCESS_OK;
	if (fault == FAULT_ONES && write && (box->fault_after || box->fault_times))
		return ACCESS_OK;
	if (box->fault_after) {
		box->fault_after--;
		return ACCESS_OK;
	}
	if (box->fault_times && !--box->fault_times)
		box->fault = FAULT_NONE;
	if (fault == FAULT_ZERO || fault == FAULT_STUCK || fault == FAULT_DORMANT)
		return ACCESS_DROPPED;
	if (fault == FAULT_NEARLY_ONES)
		return ACCESS_NEARLY_ONES;
	return fault == FAULT_ONES ? ACCESS_ONES : ACCESS_FAULT;
}

static uint64_t checked_read(struct box *box, int reg, enum verdict verdict)
{
	switch (verdict) {
	case ACCESS_OK:
		if (is_counter(reg))
			return box_peek(box, reg);
		return (box_peek(box, reg) & ~box->blind[reg]) | box->blind_ones[reg];
	case ACCESS_DROPPED:
		return 0;
	case ACCESS_NEARLY_ONES:
		return NEARLY_ONES;
	default:
		return UINT64_MAX;
	}
}

static bool is_running_counter(const struct box *box, int reg)
{
	return reg >= LAB_REG_CTR &&
	       box->latched[reg - LAB_REG_CTR] & (box->type->enable ?: UINT64_MAX);
}

static bool checked_write(struct box *box, int reg, uint64_t value)
{
	const struct type *type = box->type;
	uint64_t fresh = value & ~box->last_box_write;
	const char *why;

	if (type->free_running) {
		why = "is read-only";
	} else if (value & ~writable_bits(box, reg)) {
		why = "has reserved bits";
	} else if (reg == LAB_REG_BOX && type->bit_by_bit && fresh & (fresh - 1)) {
		why = "takes one new bit at a time";
	} else {
		if (!model.running_write || !is_running_counter(box, reg))
			store(box, reg, value, type->double_write && model.double_write);
		return true;
	}
	violation("%s on die %d: wrote %#" PRIx64 " to register %d, which %s",
		  box->info.name, box->info.die, value, reg, why);
	return false;
}

static enum msr_result msr_fault(void)
{
	model.tally.faults++;
	return MSR_FAULT;
}

bool in_ranges(GPtrArray *ranges, uint64_t address)
{
	uint64_t *range;

	for_each(range, ranges)
		if (address >= range[0] && address <= range[1])
			return true;
	return false;
}

static enum msr_result unknown_msr(uint32_t msr)
{
	return in_ranges(model.msr_ranges, msr) ? msr_fault() : MSR_NOT_OURS;
}

enum msr_result model_rdmsr(int die, uint32_t msr, uint64_t *value)
{
	struct cell *cell = cell_find(LAB_MSR, die, msr);
	enum verdict verdict;

	if (!cell)
		return unknown_msr(msr);
	if (cell->gate) {
		tally(die, false);
		*value = cell->gate->value;
		return MSR_DONE;
	}
	if (!cell->box) {
		tally(die, false);
		*value = cell->reg == LAB_REG_GLOBAL ? model.die[die].value : cell->value;
		return MSR_DONE;
	}
	verdict = admit(cell->box, false);
	if (verdict == ACCESS_FAULT)
		return msr_fault();
	*value = checked_read(cell->box, cell->reg, verdict);
	if (is_counter(cell->reg))
		box_counter_was_read(cell->box);
	return MSR_DONE;
}

enum msr_result model_wrmsr(int die, uint32_t msr, uint64_t value)
{
	struct cell *cell = cell_find(LAB_MSR, die, msr);
	struct die *own = &model.die[die];
	enum verdict verdict;

	if (!cell) {
		if (unknown_msr(msr) == MSR_NOT_OURS)
			return MSR_NOT_OURS;
		violation("die %d: wrote to MSR %#x, which does not exist", die, msr);
		return MSR_FAULT;
	}
	if (cell->gate) {
		tally(die, true);
		return gate_write(cell->gate, value) ? MSR_DONE : msr_fault();
	}
	if (!cell->box) {
		tally(die, true);
		if (cell->reg != LAB_REG_GLOBAL ||
		    value & ~(own->freeze | own->thaw | own->enables)) {
			violation("die %d: wrote %#" PRIx64 " to MSR %#x", die, value, msr);
			return msr_fault();
		}
		global_write(die, value);
		return MSR_DONE;
	}
	verdict = admit(cell->box, true);
	if (verdict == ACCESS_FAULT ||
	    (verdict == ACCESS_OK && !checked_write(cell->box, cell->reg, value)))
		return msr_fault();
	return MSR_DONE;
}

/* The register that an access of four or eight bytes covers, and no more than covers. */
static struct cell *cell_at(enum lab_space space, uint64_t address, unsigned int size)
{
	struct cell *cell = cell_find(space, 0, address);
	struct cell *next = size == 8 ? cell_find(space, 0, address + 4) : NULL;

	if (cell && (size == 4 || (next && next->upper)))
		return cell;
	violation("%u bytes at %s address %#" PRIx64 " are not a register", size,
		  space == LAB_PCI ? "PCI" : "MMIO", address);
	return NULL;
}

uint64_t cells_read(enum lab_space space, uint64_t address, unsigned int size)
{
	struct cell *cell = cell_at(space, address, size);
	enum verdict verdict;
	uint64_t value;

	if (!cell)
		return UINT64_MAX;
	if (cell->gate) {
		tally(cell->gate->die, false);
		return cell->gate->value;
	}
	verdict = admit(cell->box, false);
	value = checked_read(cell->box, cell->reg, verdict) >> (cell->upper ? 32 : 0);
	if (is_counter(cell->reg))
		box_counter_was_read(cell->box);
	return value;
}

void cells_write(enum lab_space space, uint64_t address, unsigned int size, uint64_t value)
{
	struct cell *cell = cell_at(space, address, size);
	uint64_t old;

	if (cell && cell->gate) {
		tally(cell->gate->die, true);
		gate_write(cell->gate, value);
		return;
	}
	if (!cell || admit(cell->box, true) != ACCESS_OK)
		return;
	old = box_peek(cell->box, cell->reg);
	if (cell->upper)
		value = value << 32 | (uint32_t)old;
	else if (size == 4)
		value = (old & ~0xffffffffull) | (uint32_t)value;
	checked_write(cell->box, cell->reg, value);
}
