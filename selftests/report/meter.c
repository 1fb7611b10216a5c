// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "meter.h"
#include "verdict.h"

void meter_add(struct meter *meter, const struct box_type *type, const struct box *box,
	       const struct event *event)
{
	struct gauge gauge = { .type = type, .box = *box, .event = *event };

	if (!box->works || !*event->name)
		return;
	gauge.faults = box_term(box, "tallies", "faults");
	gauge.event.attr.type = pmu_type(box->pmu);
	gauge.fd = event_open_attr(&gauge.event.attr, box->cpu, NO_GROUP);
	*append(meter->gauges, meter->nr_gauges) = gauge;
}

void meter_add_type(struct meter *meter, const struct box_type *type, const struct event *event)
{
	for_each_box(box, type)
		meter_add(meter, type, box, event);
}

static void read_gauge(struct gauge *gauge)
{
	struct reading now, *last = &gauge->last;

	gauge->count = 0;
	gauge->ns = 0;
	if (gauge->fd < 0)
		return;
	/* The in-tree driver reads whichever die of the package the reader is on. */
	if (gauge->box.in_tree && machine.nr_dies > machine.sockets)
		move_to_cpu(gauge->box.cpu);
	if (event_read(gauge->fd, &now)) {
		gauge->ended = true;
		return;
	}
	if (now.running != last->running) {
		gauge->ns = now.enabled - last->enabled;
		gauge->count = (now.count - last->count) * gauge->ns /
			       (now.running - last->running);
	}
	*last = now;
}

void meter_lap(struct meter *meter)
{
	for_each_gauge(gauge, meter)
		read_gauge(gauge);
}

bool meter_verify(struct meter *meter)
{
	const struct gauge *told = NULL;

	for_each_gauge(gauge, meter) {
		gauge->ended |= box_term(&gauge->box, "tallies", "faults") > gauge->faults;
		if ((gauge->fd >= 0 && !gauge->ended) || (told && told->type == gauge->type))
			continue;
		told = gauge;
		if (gauge->fd < 0)
			finding(FAILED, "%s does not open on %s of die %d: %s", gauge->event.name,
				gauge->box.pmu, gauge->box.die, strerror(-gauge->fd));
		else
			finding(FAILED, "the driver ended %s on %s of die %d", gauge->event.name,
				gauge->box.pmu, gauge->box.die);
	}
	return !told;
}

void meter_clear(struct meter *meter)
{
	for_each_gauge(gauge, meter)
		if (gauge->fd >= 0)
			close(gauge->fd);
	g_free(meter->gauges);
	*meter = (struct meter){};
}
