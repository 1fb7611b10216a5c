// SPDX-License-Identifier: GPL-2.0-only
/* The windows of registers that a client part's host bridge has, such as MCHBAR. */
#include "probe.h"

#define WINDOW_ENABLE	BIT_ULL(0)

static u16 offset_of_this_model(void)
{
	const struct uncore_cpu *cpu;

	uncore_for_each(cpu, uncore_machine.platform.cpus, model)
		if (cpu->model == boot_cpu_data.x86_model)
			return cpu->window_offset;
	return 0;
}

/* The address of @offset in the window whose base is in the register @bar, or 0. */
u64 uncore_host_address(u8 bar, u32 offset)
{
	struct uncore_io bridge = {
		.space = UNCORE_SPACE_PCI,
		.pci = pci_get_domain_bus_and_slot(0, 0, PCI_DEVFN(0, 0)),
	};
	u64 base = 0;

	if (bridge.pci && bridge.pci->vendor == PCI_VENDOR_ID_INTEL)
		uncore_read(&bridge, bar, true, &base);
	uncore_io_release(&bridge);
	if (!(base & WINDOW_ENABLE) || !(base & PAGE_MASK) || base == U64_MAX)
		return 0;
	return (base & PAGE_MASK) + offset_of_this_model() + offset;
}
