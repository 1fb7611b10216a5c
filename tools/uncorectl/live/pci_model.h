/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_PCI_MODEL_H
#define UNCORECTL_PCI_MODEL_H

/* The model's name in pci.ids, or else its ids, as 144d:a80a; to be freed. */
char *pci_model(int vendor, int device);

#endif
