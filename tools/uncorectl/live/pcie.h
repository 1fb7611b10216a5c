/* SPDX-License-Identifier: GPL-2.0-only */
/* Which PCIe device is behind each part of an I/O stack. */
#ifndef UNCORECTL_PCIE_H
#define UNCORECTL_PCIE_H

#include "machine.h"

#define PCIE_ALL_PARTS	0xff

/* What is behind one root port: a device with all its functions, or a switch with its devices. */
struct pcie_device {
	unsigned int parts;	/* bits of ch_mask; PCIE_ALL_PARTS if it has the stack to itself */
	char address[16];	/* 0000:3b:00.0 */
	char name[48];		/* nvme0, eth0+eth1, or the model if no driver names it */
};

/*
 * Returns a struct pcie_device for each device that is certain to be behind @box_pmu, such as
 * uncore_iio_3, on the die of @cpu. Parts that none of them has may carry other traffic.
 */
GArray *pcie_devices(const struct topology *topology, const char *box_pmu, const struct cpu *cpu);

#endif
