// SPDX-License-Identifier: GPL-2.0-only
/* Sorts the PMUs of a machine by the driver that has them, and by their type of box. */
#include "../driver/lib/names.h"
#include "pmu.h"

static const struct uncore_catalogue *const catalogue_lists[] = {
	uncore_catalogues, ibs_catalogues,
};

#define for_each_catalogue(catalogue) \
	for (size_t list_ = 0; list_ < ARRAY_SIZE(catalogue_lists); list_++) \
		for (catalogue = catalogue_lists[list_]; catalogue->platform; catalogue++)

static const struct {
	const char *type;
	enum level level;
} box_levels[] = {
	{ "imc", LEVEL_CHANNEL }, { "qpi", LEVEL_LINK }, { "upi", LEVEL_LINK },
	{ "iio", LEVEL_DEVICE },
};

struct pmu *pmu_called(struct pmus *pmus, const char *name, const char *driver)
{
	struct event event = { .box = EVERY_BOX };
	struct pmu *pmu;

	for (pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++)
		if (!strcmp(pmu->name, name))
			return pmu;

	event_set_pmu(&event, name);
	pmus->list = g_renew(struct pmu, pmus->list, pmus->nr + 1);
	pmu = &pmus->list[pmus->nr++];
	*pmu = (struct pmu){
		.number = event.box,
		.driver = driver,
		.boxes = g_array_new(false, true, sizeof(struct box)),
		.sums = g_array_new(false, true, sizeof(struct box)),
		.formats = g_array_new(false, true, sizeof(struct uncore_format)),
		.sysfs_names = true,
	};
	g_strlcpy(pmu->name, name, sizeof(pmu->name));
	g_strlcpy(pmu->type, event.pmu, sizeof(pmu->type));
	pmus->driver = pmus->driver ?: driver;
	return pmu;
}

struct box *add_box(GArray *boxes, const char *name, int number)
{
	struct box *box = add_to(boxes, struct box);

	g_strlcpy(box->name, name, sizeof(box->name));
	box->number = MAX(number, 0);
	return box;
}

/* Returns -1 if the catalogue, which may be NULL, lacks the type. */
static int index_of_type(const struct uncore_catalogue *catalogue, const char *type)
{
	for (int i = 0; catalogue && i < UNCORE_MAX_TYPES && catalogue->platform->types[i]; i++)
		if (!strcmp(catalogue->platform->types[i]->name, type))
			return i;
	return -1;
}

static void set_rules(struct pmu *pmu, const struct uncore_catalogue *catalogue, int index)
{
	pmu->catalogue = catalogue;
	pmu->desc = catalogue->platform->types[index];
	pmu->section = &catalogue->sections[index];
}

static struct pmu *intel_type(struct pmus *pmus, const char *type, bool ours)
{
	int index = index_of_type(pmus->catalogue, type);
	bool sum = ours && (index < 0 || uncore_has_total(pmus->catalogue->platform->types[index]));
	char name[UNCORE_NAME_SIZE];
	struct pmu *pmu;

	uncore_format_pmu_name(name, type, sum, UNCORE_UNNUMBERED);
	pmu = pmu_called(pmus, name, ours ? DRIVER_OURS : DRIVER_IN_TREE);
	if (pmu->per_die)
		return pmu;
	pmu->per_die = true;
	pmu->sum = sum;
	if (index >= 0)
		set_rules(pmu, pmus->catalogue, index);
	/* Our module may have private events built in, and the in-tree one lists hardly any. */
	pmu->sysfs_names = ours || !pmu->desc;
	for (size_t i = 0; i < ARRAY_SIZE(box_levels); i++)
		if (!strcmp(type, box_levels[i].type))
			pmu->level = box_levels[i].level;
	return pmu;
}

/* Both Intel drivers give their boxes the same names. Only ours has sums. */
static bool claim_intel(struct pmus *pmus, const char *name)
{
	struct uncore_pmu_name parsed;
	struct pmu *pmu;

	if (!uncore_parse_pmu_name(name, &parsed))
		return false;
	pmu = intel_type(pmus, parsed.type, pmus->has_sums);
	add_box(parsed.sum ? pmu->sums : pmu->boxes, name, parsed.number);
	return true;
}

static bool claim_ibs(struct pmus *pmus, const char *name)
{
	if (strcmp(name, DRIVER_IBS))
		return false;
	add_box(pmu_called(pmus, name, DRIVER_IBS)->boxes, name, 0);
	return true;
}

/* Users' formulas may name the events of any PMU, such as msr. */
static bool claim_any(struct pmus *pmus, const char *name)
{
	add_box(pmu_called(pmus, name, NULL)->boxes, name, 0);
	return true;
}

/* Each directory of PMU_DIRECTORY goes to the first of these that takes it. */
static bool (*const claims[])(struct pmus *pmus, const char *name) = {
	claim_intel, claim_amd, claim_ibs, claim_any,
};

void pmus_of_machine(struct pmus *pmus)
{
	g_autoptr(GPtrArray) names = names_in(PMU_DIRECTORY);
	struct processor processor = this_processor();

	*pmus = (struct pmus){ .catalogue = catalogue_for(&processor) };
	for (guint i = 0; i < names->len; i++)
		pmus->has_sums |= !!uncore_skip_stem(names->pdata[i], UNCORE_SUM_STEM);
	for (guint i = 0; i < names->len; i++)
		for (size_t c = 0; !claims[c](pmus, names->pdata[i]); c++)
			;
}

char *platform_names(void)
{
	const struct uncore_catalogue *catalogue;
	GString *names = g_string_new(NULL);

	for_each_catalogue(catalogue)
		g_string_append_printf(names, "%s%s", names->len ? " " : "", catalogue->name);
	return g_string_free(names, false);
}

void pmus_of_platform(struct pmus *pmus, const char *name)
{
	struct nearest nearest = { .wanted = name };
	const struct uncore_catalogue *catalogue;

	*pmus = (struct pmus){};
	for_each_catalogue(catalogue) {
		if (!strcasecmp(name, catalogue->name) ||
		    !strcasecmp(name, catalogue->platform->title))
			pmus->catalogue = catalogue;
		nearest_offer(&nearest, catalogue->name);
		nearest_offer(&nearest, catalogue->platform->title);
	}
	if (!pmus->catalogue)
		errx(EXIT_USAGE, "no platform is called %s%s\nPlatforms: %s", name,
		     nearest_hint(&nearest), platform_names());

	for (int i = 0; i < UNCORE_MAX_TYPES && pmus->catalogue->platform->types[i]; i++) {
		const char *type = pmus->catalogue->platform->types[i]->name;
		struct pmu *pmu = strcmp(type, DRIVER_IBS) ? intel_type(pmus, type, true) :
							     pmu_called(pmus, type, DRIVER_IBS);

		set_rules(pmu, pmus->catalogue, i);
		pmu->sysfs_names = false;
	}
}

void pmus_clear(struct pmus *pmus)
{
	for (struct pmu *pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++) {
		g_array_unref(pmu->boxes);
		g_array_unref(pmu->sums);
		g_array_unref(pmu->formats);
		if (pmu->own_events)
			g_array_unref(pmu->own_events);
	}
	g_free(pmus->list);
	if (pmus->answers)
		g_hash_table_unref(pmus->answers);
	*pmus = (struct pmus){};
}
