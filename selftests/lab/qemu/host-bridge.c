// SPDX-License-Identifier: GPL-2.0-only
/* "host OFFSET VALUE" gives the chipset's function 00:00.0 a register of a client part. */
#include "qemu/osdep.h"
#include "cpu.h"

#include "hooks.h"
#include "statement.h"

#define CONFIG_BYTES	256

static uint32_t registers[CONFIG_BYTES / 4];
static bool replaced[CONFIG_BYTES / 4];

static bool bridge_statement(char **words, char **error)
{
	struct statement s;
	uint64_t offset, value;

	if (strcmp(words[0], "host"))
		return false;
	statement_parse(&s, words + 1);
	offset = next_number(&s);
	value = next_number(&s);
	if (offset >= CONFIG_BYTES || offset % 4)
		fail(&s, "%#" PRIx64 " is not the offset of a register", offset);
	if (statement_ok(&s)) {
		registers[offset / 4] = value;
		replaced[offset / 4] = true;
	}
	*error = statement_finish(&s);
	return true;
}

/* The firmware, which runs in 32-bit mode, must see the chipset that it was built for. */
static bool bridge_read(uint64_t address, unsigned int size, uint32_t *value)
{
	if (address >= CONFIG_BYTES || !replaced[address / 4] || !current_cpu ||
	    !(cpu_env(current_cpu)->hflags & HF_LMA_MASK))
		return false;
	*value = extract32(registers[address / 4], address % 4 * 8, MIN(size, 4 - address % 4) * 8);
	return true;
}

static void __attribute__((constructor)) bridge_register(void)
{
	static struct lab_extension bridge = {
		.statement = bridge_statement,
		.config_read = bridge_read,
	};

	lab_extend(&bridge);
}
