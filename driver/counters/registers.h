/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_REGISTERS_H
#define UNCORE_REGISTERS_H

#include "lib/discovery.h"

struct pci_dev;

/* Where offsets count from. MSRs answer only on a CPU of their own die. */
struct uncore_io {
	enum uncore_space space;
	u32 base;		/* in MSRs and in PCI */
	void __iomem *memory;
	struct pci_dev *pci;
	bool narrow;		/* its counters in memory have 32 bits */
	bool removed;		/* the function's bus may be gone too */
};

/* Each returns non-zero if the access faulted. @wide asks for 64 bits, which an MSR always has. */
int uncore_read(const struct uncore_io *io, int offset, bool wide, u64 *value);
int uncore_write(const struct uncore_io *io, int offset, bool wide, u64 value);
int uncore_read_running(const struct uncore_io *io, int offset, u64 previous, u64 *value);
void uncore_io_release(struct uncore_io *io);

#endif
