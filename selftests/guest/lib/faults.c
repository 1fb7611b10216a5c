// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "faults.h"

const struct lab_box *box_in(enum lab_space space, int die)
{
	static const char *const types[] = { "cha", "cbox", "imc", "b2cmi", "upi" };
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);

	for (int i = 0; i < count; i++)
		for (size_t j = 0; j < sizeof(types) / sizeof(*types); j++)
			if (boxes[i].space == space && boxes[i].die == die &&
			    !strcmp(boxes[i].type, types[j]))
				return &boxes[i];
	return NULL;
}

int open_box(const struct lab_box *box, int group, int code)
{
	return event_open(box->cpu, group, "%s/config=%d/", box->name, code);
}

int open_sum(const struct lab_box *box, int group, int code)
{
	return event_open(box->cpu, group, "uncore_sum_%s/config=%d/", box->type, code);
}

int open_software(int cpu)
{
	return event_open(cpu, NO_GROUP, "software/config=%d/", PERF_COUNT_SW_DUMMY);
}

uint64_t send_to(const struct lab_box *box, int code)
{
	struct lab_packet packet = { .config = code, .count = 12345, .flags = LAB_EVEN };

	/* Otherwise an event that counts nothing would seem right. */
	if (lab_inject(box->name, box->die, &packet, NULL))
		errx(1, "the model has no %s on die %d", box->name, box->die);
	return packet.count;
}

int control_running(const struct lab_box *box, int code)
{
	uint64_t control;

	for (int reg = LAB_REG_CTL; reg < LAB_REG_CTL + box->counters; reg++)
		if (!lab_peek(box->name, box->die, reg, &control) && (control & 0xffff) == code)
			return reg;
	return -ENOENT;
}

void let_failures_land(void)
{
	usleep(20000);
}

bool read_fails(int fd)
{
	int64_t result = event_count(fd);

	return result == -ENODATA || result == -ENOSPC;
}

bool shows_fault(int fd, const struct reading *good)
{
	struct reading reading;
	int error = event_read(fd, &reading);

	if (error)
		return error == -ENODATA || error == -ENOSPC;
	return reading.count == good->count && reading.running == good->running;
}

void find_fault(int fd)
{
	usleep(3000);
	event_count(fd);
	let_failures_land();
}

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	int error = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	close(fd);
	return error;
}

int set_online(int cpu, bool online)
{
	char path[64];

	sprintf(path, "/sys/devices/system/cpu/cpu%d/online", cpu);
	return write_file(path, online ? "1" : "0");
}

int child_status(void)
{
	int status;

	return wait(&status) < 0 ? -errno : status;
}
