/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds each die's boxes, and says whether a box or a total can be trusted. */
#ifndef UNCORE_PROBE_H
#define UNCORE_PROBE_H

#include <linux/pci.h>

#include "counters/controls.h"

/* One bad access proves nothing. */
#define UNCORE_TEST_TRIES	3

#define uncore_for_each_function(pci, device) \
	for (pci = NULL; (pci = pci_get_device(PCI_VENDOR_ID_INTEL, device, pci));)

/* A discovery table while it is read. */
struct uncore_table {
	struct uncore_die *die;
	const struct uncore_table_source *source;
	u64 address;
	void __iomem *memory;
	size_t size;
	struct uncore_table_header header;
	struct uncore_global *global;
	bool lists_fitted;		/* a box of a type that is never unused */
};

static inline unsigned int uncore_source_index(const struct uncore_table_source *source)
{
	return source - uncore_machine.platform.sources;
}

/* announce.c */
int uncore_announce(void);

/* type.c */
int uncore_types_create(const struct uncore_catalogue *catalogue);
struct uncore_type *uncore_type_in_table(u16 table_type);
int uncore_type_add_id(struct uncore_type *type, u16 id);
void uncore_types_free(void);

/* topology.c */
struct pci_dev *uncore_find_function(const struct uncore_die *die, u16 device, u8 devfn);
enum uncore_cause uncore_why_not_found(const struct uncore_die *die, u16 device, u8 devfn);
bool uncore_function_on_die(struct pci_dev *pci, const struct uncore_die *die,
			    unsigned int position, unsigned int total);
bool uncore_function_in_package(struct pci_dev *pci, const struct uncore_die *die,
				unsigned int position, unsigned int total);
struct pci_dev *uncore_find_beside(const struct uncore_die *die, u16 device, u8 devfn);
bool uncore_bus_has(int segment, u8 bus, u16 device);
bool uncore_can_hold_box(struct pci_dev *pci);

/* parameters.c */
bool uncore_box_is_left_out(const struct uncore_box *box);
bool uncore_unlisted_are_left_out(const struct uncore_die *die);
const char *uncore_cluster_map_given(const struct uncore_die *die, const struct uncore_type *type);
void uncore_report_unmatched(void);

/* clusters.c */
void uncore_clusters_find(void);
void uncore_clusters_add_cpu(unsigned int cpu);
void uncore_clusters_add_die(struct uncore_die *die);
int uncore_node_of(struct uncore_die *die, struct uncore_type *type, int id, int cluster);

/* global.c */
struct uncore_global *uncore_global_add(struct uncore_die *die,
					const struct uncore_global_desc *desc);
struct uncore_global *uncore_described_global(struct uncore_die *die, unsigned int index);
void uncore_globals_free(struct uncore_die *die);

/* host.c */
u64 uncore_host_address(u8 bar, u32 offset);

/* test.c */
enum uncore_cause uncore_box_test(struct uncore_box *box);

/* box.c */
struct uncore_box *uncore_box_new(struct uncore_die *die, struct uncore_type *type, u16 id);
int uncore_box_lay_out(struct uncore_box *box, u32 counter_mask, unsigned int width,
		       unsigned int control_step);
bool uncore_io_map(struct uncore_io *io, u64 address, size_t size);
void uncore_box_discard(struct uncore_box *box);
void uncore_box_mark_broken(struct uncore_box *box, enum uncore_cause cause);
int uncore_box_enlist(struct uncore_box *box, enum uncore_cause cause, bool maybe_unfitted);
unsigned int uncore_count_enlisted(struct uncore_die *die, struct uncore_type *type);
enum uncore_cause uncore_die_cause(const struct uncore_die *die, bool with_tables);
enum uncore_cause uncore_box_cause(struct uncore_die *die, struct uncore_type *type, u16 id);
enum uncore_cause uncore_cause_of(struct uncore_die *die, struct uncore_type *type, int *id);
bool uncore_die_covers(struct uncore_die *die, struct uncore_type *type, int id);
void uncore_box_name(const struct uncore_type *type, int id, char name[UNCORE_NAME_SIZE]);
bool uncore_box_is_numbered(const struct uncore_type *type, int id);

/* discovery.c */
int uncore_add_listed(struct uncore_table *table);
int uncore_find_unlisted(struct uncore_die *die);

/* sources.c */
void uncore_add_known_sources(void);

/* described.c, sources.c and maps.c, on a CPU of the die */
int uncore_probe_die(struct uncore_die *die);
int uncore_probe_tables(struct uncore_die *die);
void uncore_probe_maps(struct uncore_die *die);

#endif
