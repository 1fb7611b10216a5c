// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading: which platform this is, and who owns its boxes. */
#include <linux/cpu.h>
#include <linux/module.h>

#include "lib/cpu.h"
#include "perf/perf.h"

#define IN_TREE		"intel_uncore"

static bool generic;
module_param(generic, bool, 0444);
MODULE_PARM_DESC(generic, "On an unknown CPU, give raw PMUs to the boxes in its discovery table");

struct uncore_machine uncore_machine = { .types = LIST_HEAD_INIT(uncore_machine.types) };

static const struct uncore_platform generic_platform __initconst = {
	.title = "unknown CPU",
};

static const struct uncore_catalogue generic_catalogue __initconst = {
	.name = "generic",
	.platform = &generic_platform,
};

static const struct uncore_catalogue *__init identify(void)
{
	const struct uncore_catalogue *catalogue;
	const struct uncore_cpu *cpu;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL) {
		pr_info("not loading: this is not an Intel CPU\n");
		return NULL;
	}
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR)) {
		pr_info("not loading: this is a virtual machine, and guests have no uncore boxes\n");
		return NULL;
	}

	catalogue = uncore_catalogue_for(boot_cpu_data.x86, boot_cpu_data.x86_model,
					 boot_cpu_data.x86_stepping, &cpu);
	if (catalogue) {
		uncore_machine.lacks_map = cpu->lacks_map;
		return catalogue;
	}

	uncore_machine.generic = generic;
	if (generic)
		return &generic_catalogue;
	pr_info("not loading: CPU family %u model %#x is unknown; generic=1 tries its discovery table\n",
		boot_cpu_data.x86, boot_cpu_data.x86_model);
	return NULL;
}

/* The in-tree driver resets the boxes before it would notice this one. */
static int veto_in_tree(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (state != MODULE_STATE_COMING || strcmp(module->name, IN_TREE))
		return NOTIFY_DONE;
	pr_info_ratelimited("keeping " IN_TREE " out: run 'rmmod uncore_pmu' first\n");
	return notifier_from_errno(-EBUSY);
}

static struct notifier_block module_notifier = { .notifier_call = veto_in_tree };

/*
 * A module that is being loaded may be past the veto and not in sysfs yet, so this
 * walks the kernel's list. The list's head is the one entry outside the modules' area.
 */
static bool __init in_tree_is_loaded(void)
{
	struct module *module;
	bool loaded = false;

	rcu_read_lock();
	list_for_each_entry_rcu(module, &THIS_MODULE->list, list)
		if ((unsigned long)&module->list >= MODULES_VADDR &&
		    module->state != MODULE_STATE_UNFORMED && !strcmp(module->name, IN_TREE))
			loaded = true;
	rcu_read_unlock();
	return loaded;
}

static int __init claim_boxes(void)
{
	int error;

	if (in_tree_is_loaded()) {
		pr_err("not loading: " IN_TREE " owns the boxes; stop its users, which ends their counts, and run 'rmmod " IN_TREE "'\n");
		return -EBUSY;
	}

	error = uncore_dies_create();
	if (error == -EBUSY)
		pr_err("not loading: the built-in " IN_TREE " owns the boxes; add initcall_blacklist=intel_uncore_init to the kernel's command line, and reboot\n");
	return error;
}

static int __init uncore_init(void)
{
	const struct uncore_catalogue *catalogue = identify();
	int error;

	if (!catalogue)
		return -ENODEV;
	strscpy(uncore_machine.name, catalogue->name, sizeof(uncore_machine.name));
	uncore_machine.platform = *catalogue->platform;
	memset(uncore_machine.platform.types, 0, sizeof(uncore_machine.platform.types));
	if (uncore_machine.generic)
		uncore_add_known_sources();

	error = register_module_notifier(&module_notifier);
	if (error)
		return error;
	error = uncore_types_create(catalogue) ?: claim_boxes();
	if (error)
		goto free_types;

	cpus_read_lock();
	uncore_machine.surveyed = true;
	uncore_clusters_find();
	cpus_read_unlock();

	error = uncore_announce() ?: uncore_notifiers_register();
	if (error)
		goto free_dies;
	error = uncore_status_create();
	if (error)
		goto unregister;
	uncore_tick_init();
	error = uncore_pmus_register(catalogue);
	if (!error)
		return 0;

	uncore_status_remove();
unregister:
	uncore_notifiers_unregister();
free_dies:
	uncore_dies_free();
free_types:
	uncore_types_free();
	unregister_module_notifier(&module_notifier);
	return error;
}
module_init(uncore_init);

/* Open events hold the module, and each box went to rest when its last event left. */
static void __exit uncore_exit(void)
{
	uncore_pmus_unregister();
	uncore_tick_stop();
	uncore_status_remove();
	uncore_notifiers_unregister();
	uncore_dies_free();
	uncore_types_free();
	unregister_module_notifier(&module_notifier);
}
module_exit(uncore_exit);

MODULE_DESCRIPTION("Uncore performance counters of Intel CPUs, for perf");
MODULE_LICENSE("GPL");
MODULE_VERSION(UNCORE_VERSION);
