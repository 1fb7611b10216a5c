// SPDX-License-Identifier: GPL-2.0-only
/* Opens a group on a CPU, reads it with one system call, and judges what it reads. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "opening.h"

/* The clock of perf's times may be this much slower than the monotonic clock. */
#define CLOCK_TOLERANCE	0.99

static struct opened_event *event_at(const struct opening *opening, size_t index)
{
	return &g_array_index(opening->events, struct opened_event, index);
}

struct opening *opening_new(const struct group *group, const struct box *box,
			    const struct cpu *cpu, int node)
{
	struct opening *opening = g_new(struct opening, 1);

	*opening = (struct opening){
		.group = group,
		.box = box,
		.cpu = *cpu,
		.place = { LEVEL_SOCKET, cpu->socket, cpu->die, node, NOWHERE },
		.events = g_array_new(false, true, sizeof(struct opened_event)),
		.bookings = g_array_new(false, true, sizeof(struct booking)),
		.state = VALUE_NOT_COUNTED,
	};
	return opening;
}

/* Equal events are opened once, since only our driver would let them share a counter. */
static void add_event(struct opening *opening, size_t member, const u64 *config, double boxes)
{
	size_t size = UNCORE_WORDS * sizeof(*config), at = 0;

	while (at < opening->events->len && memcmp(event_at(opening, at)->config, config, size))
		at++;
	if (at == opening->events->len)
		memcpy(add_to(opening->events, struct opened_event)->config, config, size);
	*add_to(opening->bookings, struct booking) = (struct booking){ member, at, boxes };
}

void opening_add(struct opening *opening, size_t member, const u64 config[UNCORE_WORDS],
		 double boxes)
{
	const struct counter *counter = &opening->group->members[member];
	const struct uncore_encoding *encoding = &counter->encoding;
	u64 changed = config[UNCORE_CONFIG] ^ counter->config[UNCORE_CONFIG];

	if (!pmu_has_driver(counter->pmu, DRIVER_IN_TREE) || !encoding->nr_requests) {
		add_event(opening, member, config, boxes);
		return;
	}
	/* intel_uncore neither pairs events nor fills in filters, so it gets the requests. */
	for (size_t i = 0; i < encoding->nr_requests; i++) {
		const struct uncore_request *asked = &encoding->requests[i];
		u64 words[] = { asked->control ^ changed, asked->filter[0], asked->filter[1] };

		add_event(opening, member, words, i ? 0 : boxes);
	}
}

void opening_free(void *data)
{
	struct opening *opening = data;

	opening_close(opening);
	g_array_unref(opening->events);
	g_array_unref(opening->bookings);
	g_free(opening);
}

static struct perf_event_attr attr_of(const struct opened_event *event, long type)
{
	return (struct perf_event_attr){
		.type = type,
		.size = PERF_ATTR_SIZE_VER1,
		.config = event->config[UNCORE_CONFIG],
		.config1 = event->config[UNCORE_CONFIG1],
		.config2 = event->config[UNCORE_CONFIG2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

static long type_of(const struct opening *opening)
{
	return read_number(-1, PMU_DIRECTORY "/%s/type", opening->box->name);
}

struct perf_event_attr opening_attr(const struct opening *opening, size_t index)
{
	return attr_of(event_at(opening, index), type_of(opening));
}

static void close_first(struct opening *opening, size_t nr)
{
	while (nr)
		close(event_at(opening, --nr)->descriptor);
}

/* With this term, our driver checks at each read that no other tool has changed a register. */
static const struct uncore_format *verify_term(const struct opening *opening)
{
	const struct pmu *pmu = opening_pmu(opening);
	g_autofree char *format = !pmu->sum ? NULL :
		read_text(PMU_DIRECTORY "/%s/format/verify", opening->box->name);

	return format ? pmu_format(pmu, "verify") : NULL;
}

int opening_open(struct opening *opening)
{
	const struct uncore_format *verify = verify_term(opening);
	long type = type_of(opening);

	for (size_t i = 0; i < opening->events->len; i++) {
		struct opened_event *event = event_at(opening, i), asked = *event;
		struct perf_event_attr attr;

		if (verify)
			asked.config[verify->word] |= verify->mask;
		attr = attr_of(&asked, type);
		attr.disabled = !i;
		event->total = 0;
		event->descriptor = syscall(SYS_perf_event_open, &attr, -1, opening->cpu.number,
					    i ? event_at(opening, 0)->descriptor : -1,
					    PERF_FLAG_FD_CLOEXEC);
		if (event->descriptor < 0) {
			int error = errno;

			close_first(opening, i);
			return error;
		}
	}
	opening->open = true;
	opening->enabled = 0;
	opening->running = 0;
	return 0;
}

void opening_enable(struct opening *opening)
{
	if (opening->open && ioctl(event_at(opening, 0)->descriptor, PERF_EVENT_IOC_ENABLE, 0))
		opening_close(opening);
}

void opening_disable(struct opening *opening)
{
	if (opening->open)
		ioctl(event_at(opening, 0)->descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

void opening_close(struct opening *opening)
{
	if (opening->open)
		close_first(opening, opening->events->len);
	opening->open = false;
}

static void opening_update(struct opening *opening, const struct totals *totals)
{
	double enabled = totals->enabled - opening->enabled;
	double running = totals->running - opening->running;

	opening->state = running ? VALUE_OK : VALUE_NOT_COUNTED;
	opening->seconds = enabled / 1e9;
	opening->counted = running ? running / enabled : 0;
	opening->enabled = totals->enabled;
	opening->running = totals->running;
	for (size_t i = 0; i < opening->events->len; i++) {
		struct opened_event *event = event_at(opening, i);

		event->delta = totals->values[i] - event->total;
		event->total = totals->values[i];
	}
}

/* A failed event gives an error or no bytes, or has had its running time taken back. */
static bool read_totals(struct opening *opening, struct totals *totals)
{
	ssize_t size = offsetof(struct totals, values) + opening->events->len * sizeof(u64);

	if (opening->open && read(event_at(opening, 0)->descriptor, totals, size) == size &&
	    totals->running >= opening->running && totals->enabled >= opening->enabled)
		return true;
	opening_close(opening);
	opening->state = VALUE_FAILED;
	return false;
}

void opening_read(struct opening *opening, double seconds)
{
	struct totals totals;
	bool gap;

	opening->ended = false;
	if (!read_totals(opening, &totals))
		return;
	opening_update(opening, &totals);
	gap = opening->seconds < CLOCK_TOLERANCE * seconds;
	if (!gap && opening->counted == 1)
		return;

	/* Multiplexing explains lost time only if the event is still alive. */
	if (!read_totals(opening, &totals))
		return;
	if (gap && totals.enabled == opening->enabled) {
		opening_close(opening);
		opening->state = VALUE_FAILED;
		opening->ended = opening->counted;
		opening->seconds = seconds;
	} else if (gap) {
		/* The perf core leaves a move to another CPU out of both times. */
		opening->counted *= opening->seconds / seconds;
		opening->seconds = seconds;
	}
}

void opening_confirm(struct opening *opening)
{
	struct totals totals;

	if (opening->open)
		read_totals(opening, &totals);
}
