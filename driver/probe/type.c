// SPDX-License-Identifier: GPL-2.0-only
/* The box types of the running machine: what stays of the tables after loading. */
#include <linux/slab.h>

#include "probe.h"

static struct uncore_type *add_type(const struct uncore_type_desc *desc,
				    const struct uncore_constraint *constraints, unsigned int nr)
{
	struct list_head *types = &uncore_machine.types;
	struct uncore_type *type = kzalloc(sizeof(*type), GFP_KERNEL);

	constraints = kmemdup(constraints, nr * sizeof(*constraints), GFP_KERNEL);
	if (!type || !constraints) {
		kfree(constraints);
		kfree(type);
		return NULL;
	}

	if (!list_empty(types))
		type->index = list_last_entry(types, struct uncore_type, node)->index + 1;
	type->desc = *desc;
	uncore_rules_init(&type->rules, &type->desc, constraints, nr);
	xa_init(&type->ids);
	type->first_id = -1;
	list_add_tail(&type->node, types);
	return type;
}

/* A described type's index is that of its description, and of its section in the catalogue. */
int __init uncore_types_create(const struct uncore_catalogue *catalogue)
{
	unsigned int i;

	for (i = 0; i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++) {
		const struct uncore_section *section = &catalogue->sections[i];

		if (!add_type(catalogue->platform->types[i],
			      catalogue->constraints + section->first_constraint,
			      section->nr_constraints))
			return -ENOMEM;
	}
	return 0;
}

/*
 * The type for a number in the discovery table. One that is not described is
 * made up while the module loads; later there could be no PMU for it.
 */
struct uncore_type *uncore_type_in_table(u16 table_type)
{
	struct uncore_type *type;

	uncore_for_each_type(type)
		if (uncore_type_is_listed(type) && type->desc.table_type == table_type)
			return type;
	if (uncore_machine.surveyed)
		return NULL;

	type = add_type(&uncore_unknown_type, uncore_unknown_type.constraints, 0);
	if (!type)
		return ERR_PTR(-ENOMEM);
	type->unknown = true;
	type->desc.table_type = table_type;
	snprintf(type->desc.name, sizeof(type->desc.name), "type_%u", table_type);
	return type;
}

/* The type gets a PMU for each id that is added. */
int uncore_type_add_id(struct uncore_type *type, u16 id)
{
	int error;

	if (xa_load(&type->ids, id))
		return 0;
	error = xa_err(xa_store(&type->ids, id, xa_mk_value(0), GFP_KERNEL));
	type->nr_ids += !error;
	return error;
}

void uncore_types_free(void)
{
	struct uncore_type *type, *next;

	list_for_each_entry_safe(type, next, &uncore_machine.types, node) {
		xa_destroy(&type->ids);
		kfree(type->rules.constraints);
		kfree(type);
	}
}
