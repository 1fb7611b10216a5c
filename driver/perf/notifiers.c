// SPDX-License-Identifier: GPL-2.0-only
/* What the rest of the kernel does to the boxes: suspend, and the removal of PCI functions. */
#include <linux/suspend.h>

#include "perf.h"

static int power_changes(struct notifier_block *block, unsigned long action, void *unused)
{
	bool sleeps = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
		      action == PM_RESTORE_PREPARE;
	struct uncore_die *die;

	uncore_for_each_die(die) {
		if (sleeps)
			uncore_sleep(&uncore_servers[die->id]);
		else
			uncore_wake(&uncore_servers[die->id]);
	}
	return NOTIFY_OK;
}

static void forget_function(struct uncore_box *box, struct pci_dev *pci)
{
	unsigned long flags;

	if (box->io.pci != pci && box->filter_io.pci != pci)
		return;

	flags = uncore_lock(box->die);
	if (box->pmon && box->pmon->running)
		uncore_pmon_rest(box->pmon);
	box->io.removed = true;
	box->filter_io.removed = true;
	if (box->state == UNCORE_BOX_WORKS) {
		uncore_box_mark_broken(box, UNCORE_CAUSE_REMOVED);
		if (box->pmon) {
			uncore_pmon_fail(box->pmon, uncore_cause_text(box->cause));
			uncore_handle_faults(box->pmon->peers->counting);
		}
	}
	uncore_unlock(box->die, flags);
}

/* The functions are looked up and not bound, because some belong to other drivers. */
static int pci_changes(struct notifier_block *block, unsigned long action, void *device)
{
	struct uncore_die *die;
	struct uncore_box *box;
	unsigned long key;

	if (action != BUS_NOTIFY_DEL_DEVICE)
		return NOTIFY_DONE;

	uncore_for_each_die(die)
		xa_for_each(&die->boxes, key, box)
			forget_function(box, to_pci_dev((struct device *)device));
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_changes };
static struct notifier_block pci_notifier = { .notifier_call = pci_changes };

int uncore_notifiers_register(void)
{
	int error;

	error = register_pm_notifier(&power_notifier);
	if (error)
		return error;
	error = bus_register_notifier(&pci_bus_type, &pci_notifier);
	if (error)
		unregister_pm_notifier(&power_notifier);
	return error;
}

void uncore_notifiers_unregister(void)
{
	bus_unregister_notifier(&pci_bus_type, &pci_notifier);
	unregister_pm_notifier(&power_notifier);
}
