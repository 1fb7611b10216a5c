// SPDX-License-Identifier: GPL-2.0-only
/* libpci has a file to itself, because its u64 is not the type that the driver's headers use. */
#include <glib.h>
#include <pci/pci.h>

#include "pci_model.h"

char *pci_model(int vendor, int device)
{
	static struct pci_access *names;
	char buffer[256], *name;

	if (!names) {
		names = pci_alloc();
		names->method = PCI_ACCESS_SYS_BUS_PCI;
		pci_init(names);
	}
	name = pci_lookup_name(names, buffer, sizeof(buffer),
			       PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS, vendor, device);
	return name ? g_strdup(name) : g_strdup_printf("%04x:%04x", vendor, device);
}
