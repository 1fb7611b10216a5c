// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens every uncore event and umask that libpfm4 knows for this CPU, on the
 * first box of each type, with both drivers. Prints those for which ours does
 * not program the box as the in-tree driver does, and then how many were tried.
 */
#include <err.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lab.h"

#define ENABLE		(1ULL << 22)
#define MAX_EVENTS	10000

struct outcome {
	bool opened;
	uint64_t control;
	uint64_t filters[LAB_MAX_FILTERS];
};

static struct outcome in_tree[MAX_EVENTS];
static bool comparing;
static int nr_tried;
static const struct lab_box *known_box;
static unsigned int known_type;

/* libpfm4 encodes some events only with a second umask, a node, a frequency or an address. */
static const char * const additions[] = {
	"", ":nf=1", ":ff=20", ":a=4096", ":OPC_DRD", ":OPC_DRD:nf=1", ":OPCODE",
	":IRQ", ":IPQ", ":PRQ", ":STATE_M:nf=1", ":M_STATE:nf=1",
};

static const struct lab_box *box_of_type(unsigned int type)
{
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);

	for (int i = 0; i < count && type != known_type; i++) {
		char path[100], text[20] = "";
		FILE *file;

		sprintf(path, "/sys/bus/event_source/devices/%s/type", boxes[i].name);
		file = fopen(path, "r");
		if (!file)
			continue;
		if (fgets(text, sizeof(text), file) && strtoul(text, NULL, 10) == type) {
			known_box = &boxes[i];
			known_type = type;
		}
		fclose(file);
	}
	return type == known_type ? known_box : NULL;
}

static void read_registers(const struct lab_box *box, struct outcome *outcome)
{
	uint64_t value;

	if (!lab_peek(box->name, 0, LAB_REG_FIXED_CTL, &value) && value)
		outcome->control = 0xff;
	for (int i = 0; i < box->counters; i++)
		if (!lab_peek(box->name, 0, LAB_REG_CTL + i, &value))
			outcome->control |= value & ~ENABLE;
	for (int i = 0; i < LAB_MAX_FILTERS; i++)
		lab_peek(box->name, 0, LAB_REG_FILTER + i, &outcome->filters[i]);
}

/* The in-tree driver also writes the filter fields of earlier events, which do no harm. */
static bool agrees(const struct outcome *ours, const struct outcome *theirs)
{
	for (int i = 0; i < LAB_MAX_FILTERS; i++)
		if (ours->filters[i] & ~theirs->filters[i])
			return false;
	return ours->opened == theirs->opened && ours->control == theirs->control;
}

static void print_outcome(const char *driver, const struct outcome *outcome)
{
	if (outcome->opened)
		printf(" %s=%lx,%lx,%lx", driver, outcome->control, outcome->filters[0],
		       outcome->filters[1]);
	else
		printf(" %s=refused", driver);
}

static void try_event(const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	const struct lab_box *box = NULL;
	struct outcome outcome = { };
	char text[300];
	int fd;

	for (size_t i = 0; i < sizeof(additions) / sizeof(*additions) && !box; i++) {
		snprintf(text, sizeof(text), "%s%s", name, additions[i]);
		if (pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
					      &encoding) == PFM_SUCCESS)
			box = box_of_type(attr.type);
	}
	if (!box || nr_tried == MAX_EVENTS)
		errx(1, "cannot try %s", name);

	/* Neither driver clears every register of an event that it has closed. */
	for (int reg = LAB_REG_FIXED_CTL; reg < LAB_REG_CTL + box->counters; reg++)
		lab_poke(box->name, 0, reg, 0);
	fd = perf_event_open(&attr, -1, 0, -1, 0);
	outcome.opened = fd >= 0;
	read_registers(box, &outcome);
	close(fd);

	if (!comparing) {
		in_tree[nr_tried] = outcome;
	} else if (!agrees(&outcome, &in_tree[nr_tried])) {
		printf("%s config=%lx,%lx,%lx", text, attr.config, attr.config1, attr.config2);
		print_outcome("ours", &outcome);
		print_outcome("in-tree", &in_tree[nr_tried]);
		putchar('\n');
	}
	nr_tried++;
}

static void try_umasks(const pfm_pmu_info_t *pmu, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_umasks = false;
	char name[200];

	if (pfm_get_event_info(index, PFM_OS_NONE, &event))
		errx(1, "libpfm4 cannot describe event %d", index);
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t umask = { .size = sizeof(umask) };

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) ||
		    umask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s::%s:%s", pmu->name, event.name, umask.name);
		try_event(name);
		has_umasks = true;
	}
	snprintf(name, sizeof(name), "%s::%s", pmu->name, event.name);
	if (!has_umasks)
		try_event(name);
}

/* libpfm4 has a PMU for each box, and ends the names of all but single boxes with a number. */
static bool is_first_box(const char *name)
{
	size_t length = strlen(name);

	while (length && strchr("0123456789", name[length - 1]))
		length--;
	return !atoi(name + length);
}

static void try_all(const char *load_driver)
{
	if (system(load_driver) || pfm_initialize())
		errx(1, "cannot start after %s", load_driver);
	nr_tried = 0;
	known_type = 0;
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_UNCORE || !strstr(pmu.name, "_unc") ||
		    !is_first_box(pmu.name))
			continue;
		for (int event = pmu.first_event; event != -1; event = pfm_get_event_next(event))
			try_umasks(&pmu, event);
	}
	pfm_terminate();
}

int main(void)
{
	try_all("lab-driver in-tree");
	comparing = true;
	try_all("lab-driver ours");
	printf("%d tried\n", nr_tried);
	return 0;
}
