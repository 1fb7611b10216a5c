// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which die a PCI function belongs to. NUMA nodes come second to the UBox:
 * they may be off, split a die, or be missing from the buses of the uncore.
 */
#include "probe.h"

#define NODE_ID_BITS	3
#define NODE_ID_MASK	GENMASK(NODE_ID_BITS - 1, 0)
#define UBOX_MAP_SIZE	8

/* A die's place in the order in which firmware numbers them. */
static unsigned int position_of(const struct uncore_die *die)
{
	unsigned int per_package = topology_max_dies_per_package();

	return topology_physical_package_id(die->cpu) * per_package +
	       topology_die_id(die->cpu) % per_package;
}

static int position_in_map(struct pci_dev *ubox)
{
	const struct uncore_ubox *layout = &uncore_machine.platform.ubox;
	u32 node_id, map;
	int position;

	if (pci_read_config_dword(ubox, layout->node_id, &node_id) ||
	    pci_read_config_dword(ubox, layout->node_map, &map) || map == U32_MAX)
		return -1;

	for (position = 0; position < UBOX_MAP_SIZE; position++, map >>= NODE_ID_BITS)
		if (!((map ^ node_id) & NODE_ID_MASK))
			return position;
	return -1;
}

/* From the nearest UBox on the side where the platform puts it. -1 if that does not tell. */
static int position_by_ubox(struct pci_dev *pci, unsigned int *nr_uboxes)
{
	const struct uncore_ubox *layout = &uncore_machine.platform.ubox;
	int position = -1, nearest = INT_MAX;
	struct pci_dev *ubox;

	if (!layout->device)
		return -1;

	uncore_for_each_function(ubox, layout->device) {
		int distance =
			(ubox->bus->number - pci->bus->number) * (layout->on_first_bus ? -1 : 1);

		++*nr_uboxes;
		if (pci_domain_nr(ubox->bus) == pci_domain_nr(pci->bus) &&
		    distance >= -layout->buses_beyond && distance < nearest) {
			nearest = distance;
			position = position_in_map(ubox);
		}
	}
	/* Larger machines use each node id more than once. */
	return *nr_uboxes <= UBOX_MAP_SIZE ? position : -1;
}

/* The die of all online CPUs in the function's node, if they have one. */
static const struct uncore_die *die_by_node(struct pci_dev *pci)
{
	int node = pcibus_to_node(pci->bus), cpu;
	const struct uncore_die *die = NULL;

	if (node == NUMA_NO_NODE || num_possible_nodes() == 1)
		return NULL;

	for_each_cpu_and(cpu, cpumask_of_node(node), cpu_online_mask) {
		if (die && uncore_die_of(cpu) != die)
			return NULL;
		die = uncore_die_of(cpu);
	}
	return die;
}

/* The kernel makes room for sockets that firmware says could be added. */
static unsigned int dies_fitted(void)
{
	unsigned int cpu, nr = 0;

	for_each_present_cpu(cpu) {
		if (!cpu_data(cpu).initialized)
			return uncore_machine.nr_dies;
		nr = max_t(unsigned int, nr, topology_logical_die_id(cpu) + 1);
	}
	return nr;
}

/* With nr_cpus=, the kernel may know a socket only as a distant node. */
static bool is_remote(struct pci_dev *pci, const struct uncore_die *die)
{
	int node = pcibus_to_node(pci->bus);

	return node != NUMA_NO_NODE &&
	       node_distance(node, cpu_to_node(die->cpu)) >= REMOTE_DISTANCE;
}

enum whereabouts {
	ON_THE_DIE,
	ELSEWHERE,
	LIKELY_ELSEWHERE,
	UNKNOWN,
};

static enum whereabouts whereabouts_of(struct pci_dev *pci, const struct uncore_die *die)
{
	unsigned int nr_uboxes = 0, nr_dies = dies_fitted();
	int by_ubox = position_by_ubox(pci, &nr_uboxes);
	const struct uncore_die *by_node = NULL;

	/* Where a UBox is hidden, the nearest may be the next die's. */
	if (by_ubox < 0 || nr_uboxes < nr_dies)
		by_node = die_by_node(pci);
	if (by_node)
		return by_node == die ? ON_THE_DIE : ELSEWHERE;
	if (by_ubox >= 0 && by_ubox == position_of(die))
		return ON_THE_DIE;
	if (by_ubox >= 0)
		return nr_uboxes < nr_dies ? LIKELY_ELSEWHERE : ELSEWHERE;
	if (nr_dies == 1)
		return is_remote(pci, die) ? ELSEWHERE : ON_THE_DIE;
	return UNKNOWN;
}

/* Firmware deals out buses in order, to each of @nr_owners dies or packages. */
static bool comes_at(unsigned int owner, unsigned int nr_owners, unsigned int position,
		     unsigned int total)
{
	if (!total || total % nr_owners)
		return false;
	pr_notice_once("neither a UBox nor NUMA tells the die of a discovery table, so going by the order of the buses\n");
	return position / (total / nr_owners) == owner;
}

/* @pci is the function at @position among @total of its kind, by address: the last resort. */
bool uncore_function_on_die(struct pci_dev *pci, const struct uncore_die *die,
			    unsigned int position, unsigned int total)
{
	enum whereabouts whereabouts = whereabouts_of(pci, die);

	if (whereabouts == UNKNOWN)
		return comes_at(position_of(die), dies_fitted(), position, total);
	return whereabouts == ON_THE_DIE;
}

/* The same for a function that serves all dies of its package. */
bool uncore_function_in_package(struct pci_dev *pci, const struct uncore_die *die,
				unsigned int position, unsigned int total)
{
	unsigned int nr_packages = DIV_ROUND_UP(dies_fitted(), topology_max_dies_per_package());
	int node = pcibus_to_node(pci->bus), cpu;

	if (node != NUMA_NO_NODE && num_possible_nodes() > 1)
		for_each_cpu_and(cpu, cpumask_of_node(node), cpu_online_mask)
			return topology_physical_package_id(cpu) == die->package;
	if (nr_packages == 1)
		return !is_remote(pci, die);
	return comes_at(die->package, nr_packages, position, total);
}

/* A wrong address must not have the driver write to a disk or network controller. */
bool uncore_can_hold_box(struct pci_dev *pci)
{
	unsigned int class = pci->class >> 8;

	return pci->vendor == PCI_VENDOR_ID_INTEL &&
	       (class >> 8 == PCI_BASE_CLASS_SYSTEM ||
		class >> 8 == PCI_BASE_CLASS_SIGNAL_PROCESSING || class >> 8 == PCI_CLASS_OTHERS ||
		class == PCI_CLASS_NOT_DEFINED || class == PCI_CLASS_BRIDGE_HOST ||
		class == PCI_CLASS_BRIDGE_PCI);
}

bool uncore_bus_has(int segment, u8 bus, u16 device)
{
	struct pci_dev *pci;
	bool found = false;

	uncore_for_each_function(pci, device)
		found |= pci_domain_nr(pci->bus) == segment && pci->bus->number == bus;
	return found;
}

/* Returns a reference to the function at @devfn on the die's bus that has @device, or NULL. */
struct pci_dev *uncore_find_beside(const struct uncore_die *die, u16 device, u8 devfn)
{
	struct pci_dev *pci, *found = NULL;

	uncore_for_each_function(pci, device)
		if (!found && uncore_function_on_die(pci, die, 0, 0))
			found = pci_get_slot(pci->bus, devfn);
	if (found && uncore_can_hold_box(found))
		return found;
	pci_dev_put(found);
	return NULL;
}

/*
 * Returns a reference, or NULL. @devfn is 0 where the id is enough. Two that
 * fit mean that a UBox is hidden, and either could be another die's.
 */
struct pci_dev *uncore_find_function(const struct uncore_die *die, u16 device, u8 devfn)
{
	struct pci_dev *pci, *found = NULL;
	unsigned int nr_found = 0;

	uncore_for_each_function(pci, device)
		if ((!devfn || pci->devfn == devfn) && uncore_function_on_die(pci, die, 0, 0) &&
		    !nr_found++)
			found = pci_dev_get(pci);
	if (nr_found == 1)
		return found;
	pci_dev_put(found);
	return NULL;
}

/* A function that cannot be found is hidden, unless one that shows may be the die's. */
enum uncore_cause uncore_why_not_found(const struct uncore_die *die, u16 device, u8 devfn)
{
	enum uncore_cause cause = UNCORE_CAUSE_HIDDEN;
	struct pci_dev *pci;

	uncore_for_each_function(pci, device)
		if ((!devfn || pci->devfn == devfn) && whereabouts_of(pci, die) != ELSEWHERE &&
		    !is_remote(pci, die))
			cause = UNCORE_CAUSE_UNKNOWN_DIE;
	return cause;
}
