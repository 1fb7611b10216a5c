// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "traffic.h"

#define ENABLE_BIT	(1ull << 22)
#define MULTIPLEX_US	400000

bool among(const char *word, const char *words)
{
	char *rest = strdupa(words), *each;

	while ((each = strsep(&rest, " ")))
		if (!strcmp(each, word))
			return true;
	return false;
}

#define PLATFORM_FILE "/sys/module/uncore_pmu/status/platform"

const char *platform(void)
{
	static char name[16];

	snprintf(name, sizeof(name), "%s", pmu_text(PLATFORM_FILE) ?: "");
	return name;
}

const char *cache_type(void)
{
	if (pmu_type("uncore_sum_cha") >= 0)
		return "cha";
	return pmu_type("uncore_sum_cbox") >= 0 ? "cbox" : NULL;
}

void load_driver(const char *driver)
{
	char command[32];

	snprintf(command, sizeof(command), "lab-driver %s", driver);
	fflush(stdout);
	if (system(command))
		errx(1, "%s failed", command);
}

const struct lab_box *next_type(const struct lab_box *box)
{
	const struct lab_box *boxes, *earlier;
	int count = lab_boxes(&boxes);

	for (box = box ? box + 1 : boxes; box - boxes < count && !box->die; box++) {
		for (earlier = boxes; strcmp(earlier->type, box->type); earlier++)
			;
		if (earlier == box)
			return box;
	}
	return NULL;
}

const char *pmu_of(const struct lab_box *box)
{
	static char name[64];

	if (box->unit < 0 || pmu_type(box->name) >= 0)
		return box->name;
	sprintf(name, "uncore_type_%d%s", box->unit,
		box->name + strlen("uncore_") + strlen(box->type));
	return name;
}

int64_t burst(const char *target, uint64_t config, uint64_t attr0, uint64_t attr1)
{
	static struct lab_sent sent;
	static uint64_t size = 1000;
	struct lab_packet packet = { .config = config, .attr = { attr0, attr1 }, .count = size };

	size += 1009;
	if (lab_inject(target, 0, &packet, &sent))
		errx(1, "the model has no %s", target);
	return sent.total;
}

int counter_of(const char *box, int die, uint64_t config)
{
	uint64_t control;

	for (int i = 0; i < LAB_MAX_CTRS && !lab_peek(box, die, LAB_REG_CTL + i, &control); i++)
		if ((control & ~ENABLE_BIT) == config)
			return i;
	return -1;
}

bool refused_for(const char *pmu, const char *text)
{
	return strstr(pmu_text("%s/refusal", pmu) ?: "", text);
}

bool always_ran(int fd)
{
	struct reading reading;

	return !event_read(fd, &reading) && reading.enabled && reading.running == reading.enabled;
}

void multiplex(const char *target, struct contender *events, int count)
{
	struct reading before[count], after[count];
	static struct lab_sent sent;
	int flows[count];

	for (int i = 0; i < count; i++) {
		struct lab_packet packet = {
			.config = events[i].config, .attr = { events[i].attr0 },
			.count = 10000000 * (i + 1),
		};

		flows[i] = lab_flow(target, 0, &packet);
		if (event_read(events[i].fd, &before[i]))
			errx(1, "event %d cannot be read", i);
	}
	usleep(MULTIPLEX_US);
	for (int i = 0; i < count; i++) {
		if (event_read(events[i].fd, &after[i]))
			errx(1, "event %d cannot be read", i);
		events[i].share = (double)(after[i].running - before[i].running) /
				 (after[i].enabled - before[i].enabled);
		if (lab_present() && lab_flow_stop(flows[i], &sent))
			errx(1, "the model has no %s", target);
		events[i].error = !lab_present() ? 0 :
			fabs((after[i].count - before[i].count) / events[i].share / sent.total - 1);
	}
}
