// SPDX-License-Identifier: GPL-2.0-only
/*
 * Register access in MSRs, memory and PCI configuration space. No access can oops.
 * Only Xen replaces the native MSR accessors, and it would trap these in either case.
 */
#include <linux/io.h>
#include <linux/pci.h>
#include <asm/msr.h>

#include "registers.h"

#define TEAR_RETRIES	4

/* The call gets a variable of its own, so that the caller's can stay in a register for MSRs. */
#define out_of_line(value, read, ...) ({			\
	u64 __value = U64_MAX;					\
	int __error = read(__VA_ARGS__, &__value);		\
								\
	*(value) = __value;					\
	__error;						\
})

static int read_half(const struct uncore_io *io, int offset, u32 *value)
{
	if (io->space == UNCORE_SPACE_MEMORY) {
		*value = readl(io->memory + offset);
		return 0;
	}
	return io->removed || pci_read_config_dword(io->pci, io->base + offset, value);
}

static int write_half(const struct uncore_io *io, int offset, u32 value)
{
	if (io->space == UNCORE_SPACE_MEMORY) {
		writel(value, io->memory + offset);
		return 0;
	}
	return io->removed || pci_write_config_dword(io->pci, io->base + offset, value);
}

static noinline int read_halves(const struct uncore_io *io, int offset, bool wide, u64 *value)
{
	u32 low, high = 0;

	if (read_half(io, offset, &low) || (wide && read_half(io, offset + 4, &high)))
		return -EIO;
	*value = (u64)high << 32 | low;
	return 0;
}

/* The lower half of a control starts the counter, so it goes last. */
static noinline int write_halves(const struct uncore_io *io, int offset, bool wide, u64 value)
{
	return (wide && write_half(io, offset + 4, upper_32_bits(value))) ||
	       write_half(io, offset, lower_32_bits(value));
}

__always_inline int uncore_read(const struct uncore_io *io, int offset, bool wide, u64 *value)
{
	if (likely(io->space == UNCORE_SPACE_MSR))
		return native_rdmsrq_safe(io->base + offset, value);
	return out_of_line(value, read_halves, io, offset, wide);
}

__always_inline int uncore_write(const struct uncore_io *io, int offset, bool wide, u64 value)
{
	if (io->space == UNCORE_SPACE_MSR)
		return native_wrmsrq_safe(io->base + offset, value);
	return write_halves(io, offset, wide, value);
}

/*
 * The lower half belongs to the upper if that was the same before and after.
 * The previous reading serves as "before", which usually saves an access.
 */
static noinline int read_split(const struct uncore_io *io, int offset, u64 previous, u64 *value)
{
	u32 before = upper_32_bits(previous);
	int tries;

	for (tries = 0; tries < TEAR_RETRIES; tries++) {
		if (read_halves(io, offset, true, value))
			break;
		if (upper_32_bits(*value) == before)
			return 0;
		/* No carry gets there, and the caller counts such readings as bad. */
		if (upper_32_bits(*value) == U32_MAX) {
			*value = U64_MAX;
			return 0;
		}
		before = upper_32_bits(*value);
	}
	return -EIO;
}

/* Reads a counter that may carry meanwhile. */
__always_inline int uncore_read_running(const struct uncore_io *io, int offset, u64 previous,
					u64 *value)
{
	if (likely(io->space == UNCORE_SPACE_MSR))
		return native_rdmsrq_safe(io->base + offset, value);
	if (io->space == UNCORE_SPACE_PCI)
		return out_of_line(value, read_split, io, offset, previous);
	if (likely(!io->narrow)) {
		*value = readq(io->memory + offset);
		return 0;
	}
	/* Callers know a box that does not answer by a reading of 64 ones. */
	*value = readl(io->memory + offset);
	if (*value == U32_MAX)
		*value = U64_MAX;
	return 0;
}

void uncore_io_release(struct uncore_io *io)
{
	if (io->memory)
		iounmap(io->memory);
	pci_dev_put(io->pci);
}
