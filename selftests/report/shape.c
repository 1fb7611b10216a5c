// SPDX-License-Identifier: GPL-2.0-only
/*
 * The machine's shape, from which the lab builds a machine like it. Only registers
 * that are named here or in a platform's description are read, so none that is
 * unique to a processor or a board gets in.
 */
#include <errno.h>

#include "checks.h"
#include "drivers.h"
#include "lib/files.h"
#include "shape.h"

#define SHAPE_VERSION	1
#define CPU_BUS_NUMBER	0x300

static const char *line_prefix;
static GString *unread;

void shape_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs(line_prefix, stdout);
	vprintf(format, arguments);
	putchar('\n');
	va_end(arguments);
}

void shape_lacks(const char *what, int error)
{
	bool by_lockdown = error == -EPERM && is_locked_down();
	g_autofree char *start = g_strdup_printf("the shape lacks the %s", what);

	if (strstr(unread->str, start))
		return;
	shape_line("unread %s %s", what, by_lockdown ? "lockdown" : "error");
	g_string_append_printf(unread, "%s%s: %s", unread->len ? "; " : "", start,
			       by_lockdown ? "the kernel's lockdown forbids reading them" :
			       error == -ENOENT && !strcmp(what, "msrs") ?
			       "the msr module does not load" : strerror(-error));
}

static bool take_msr(int die, u64 address, u64 *value)
{
	int error = read_msr(die, address, value);

	if (error == -EIO)
		shape_line("refused %d %#llx", die, address);
	else if (error)
		shape_lacks("msrs", error);
	return !error;
}

void try_msr(int die, u64 address)
{
	u64 value;

	take_msr(die, address, &value);
}

static void print_msr(int die, u64 address)
{
	u64 value;

	if (take_msr(die, address, &value))
		shape_line("msr %d %#llx 0x%llx", die, address, value);
}

/* A box shows by its first counter, or by its fixed one if it has no other. */
static void try_described_boxes(int die, const struct uncore_type_desc *desc)
{
	const struct uncore_series *series = desc->banks[0].count ? &desc->banks[0].boxes :
								    &desc->boxes;
	int counter = desc->banks[0].count ? 0 :
		      desc->counters ? (int)desc->values.run[0].first : desc->fixed_value;

	for_each_in(run, series->run, ARRAY_SIZE(series->run))
		for (unsigned int i = 0; i < run->count; i++)
			try_msr(die, run->first + i * run->step + counter);
}

static void print_msrs(int die)
{
	const struct uncore_table_source *source;

	if (!machine.catalogue)
		return;
	uncore_for_each_source(source, machine.catalogue->platform)
		if (source->msr)
			print_table_behind_msr(die, source->msr);
	for_each_description(desc) {
		if (desc->box_count.address && !desc->box_count.device)
			print_msr(die, desc->box_count.address);
		if (desc->map == UNCORE_MAP_BUS_MSR)
			print_msr(die, CPU_BUS_NUMBER);
		if (desc->finder == UNCORE_IN_MSRS)
			try_described_boxes(die, desc);
	}
}

static void print_box(const struct box *box)
{
	const u64 *blind = box->blind;

	if (!box->works) {
		shape_line("box %d %s %s", box->die, box->pmu, box_line(box, "cause") ?: "unknown");
		return;
	}
	shape_line("box %d %s ok", box->die, box->pmu);
	if (blind[BLIND_CONTROL] | blind[BLIND_BOX] | blind[BLIND_FIXED] | blind[BLIND_FILTER])
		shape_line("blind %d %s 0x%llx 0x%llx 0x%llx 0x%llx", box->die, box->pmu,
			   blind[BLIND_CONTROL], blind[BLIND_BOX], blind[BLIND_FIXED],
			   blind[BLIND_FILTER]);
}

/* Whether a box keeps what is written shows only to a driver. */
static void print_boxes(const struct boxes *all)
{
	g_autofree char *causes = read_text("/sys/module/" OUR_DRIVER "/status/causes");
	g_auto(GStrv) lines = g_strsplit(causes ?: "", "\n", 0);
	char pmu[64], cause[32];
	int die;

	for_each_type(type, all)
		for_each_box(box, type)
			print_box(box);
	for (char **line = lines; *line; line++)
		if (sscanf(*line, "%63s die%d absent %31s", pmu, &die, cause) == 3 &&
		    g_str_has_prefix(pmu, "uncore") && !g_str_has_prefix(pmu, "uncore_sum"))
			shape_line("absent %d %s %s", die, pmu, cause);
}

char *print_shape(const char *prefix, const struct boxes *all)
{
	unsigned int dies = (machine.nr_dies + machine.sockets - 1) / machine.sockets, nodes = 1;

	line_prefix = prefix;
	unread = g_string_new(NULL);
	for_each_die(die)
		nodes = MAX(nodes, machine.dies[die].nr_nodes);

	shape_line("uncore-pmu-shape %d", SHAPE_VERSION);
	shape_line("cpu %s %u %u %u", machine.vendor, machine.family, machine.model,
		   machine.stepping);
	if (machine.guest)
		shape_line("guest");
	if (machine.catalogue)
		shape_line("platform %s", machine.catalogue->name);
	shape_line("topology %u %u %u %u", machine.sockets, dies, MAX(machine.cores / dies, 1),
		   nodes);
	for_each_die(die)
		print_msrs(die);
	print_functions();
	print_boxes(all);
	shape_line("end");
	return g_string_free(unread, !unread->len);
}
