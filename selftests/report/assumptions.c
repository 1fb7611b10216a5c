// SPDX-License-Identifier: GPL-2.0-only
/* Checks that the boxes work, and tries what the driver assumes although no source confirms it. */
#include "checks.h"
#include "lib/files.h"

#define LAP_US		(G_USEC_PER_SEC / 10)
#define SOME_EVENT	0x01

#define PRESET_TRIALS	3
/* No uncore clock comes near this many ticks in a nanosecond. */
#define FASTEST_CLOCK	16
#define START_NS	1e6

#define RATE_EVENTS	6
#define RATE_MARGIN	2

#define IDLE_LAPS	10
#define AWAKE_LAPS	20
#define AWAKE_US	100
#define IDLE_SHARE	0.9
/* A clock that only follows the uncore's frequency slows down less than this. */
#define STOPPED_RATIO	10
#define MSR_PKG_C6_RESIDENCY	0x3f9

void check_boxes(const struct boxes *all)
{
	g_autofree char *missing = read_text("/sys/module/uncore_pmu/status/missing");
	g_auto(GStrv) lines = g_strsplit(missing ?: "", "\n", 0);

	for_each_type(type, all) {
		unsigned int working = 0;

		for_each_box(box, type)
			working += box->works;
		detail("%s: %u working", type->name, working);
	}
	for (char **line = lines; *line; line++)
		if (strstr(*line, " broken: "))
			finding(FAILED, "%s", *line);
		else
			detail("%s", *line);
}

/* The clock of an unused link or port may stand still, but not all of a die's. */
void check_clocks(const struct boxes *all)
{
	g_autofree bool *die_ticks = g_new0(bool, machine.nr_dies);
	struct meter meter = {};

	for_each_type(type, all)
		meter_add_type(&meter, type, &type->clock);
	g_usleep(LAP_US);
	meter_lap(&meter);

	for_each_type(type, all) {
		unsigned int counted = 0, ticking = 0;
		double fastest = 0;

		for_each_gauge(gauge, &meter) {
			if (gauge->type != type || !gauge->ns)
				continue;
			counted++;
			ticking += gauge->count > 0;
			die_ticks[gauge->box.die] |= gauge->count > 0;
			fastest = MAX(fastest, gauge_rate(gauge));
		}
		if (!*type->clock.name)
			detail("%s: it has no clock event", type->name);
		else if (!counted)
			finding(SKIPPED, "%s: no counter was free", type->name);
		else
			finding(ticking < counted ? NOTED : PASSED,
				"%s: %s ticks on %u of %u boxes, at up to %.3f GHz", type->name,
				type->clock.name, ticking, counted, fastest);
	}
	for_each_gauge(gauge, &meter) {
		if (gauge->ns && !die_ticks[gauge->box.die]) {
			finding(FAILED, "no clock of die %d ticks", gauge->box.die);
			die_ticks[gauge->box.die] = true;
		}
	}
	meter_verify(&meter);
	meter_clear(&meter);
}

void check_bits(const struct boxes *all)
{
	static const char *const registers[NR_BLIND] = {
		[BLIND_CONTROL] = "counter control", [BLIND_BOX] = "box control",
		[BLIND_FIXED] = "fixed counter's control", [BLIND_FILTER] = "filter",
	};

	for_each_type(type, all) {
		for (int kind = 0; kind < NR_BLIND; kind++) {
			unsigned int nr = 0;
			u64 bits = 0;

			for_each_box(box, type) {
				bits |= box->blind[kind];
				nr += !!box->blind[kind];
			}
			if (bits)
				finding(NOTED, "%s: bits %#llx of the %s do not read back on %u of %zu boxes",
					type->name, bits, registers[kind], nr, type->nr_boxes);
		}
	}
}

/* A preset that goes wrong ends the event, or leaves a jump in its first count. */
static bool presets_hold(const struct box_type *type, unsigned int *nr_tried)
{
	bool has_clock = *type->clock.name && !is_fixed(&type->clock), good;
	struct event event = has_clock ? type->clock : raw_event(SOME_EVENT);
	struct meter meter = {};

	for_each_box(box, type)
		if (box->presets)
			meter_add(&meter, type, box, &event);
	meter_lap(&meter);
	good = meter_verify(&meter);
	*nr_tried = 0;
	for_each_gauge(gauge, &meter) {
		*nr_tried += gauge->ns > 0;
		if (good && has_clock && gauge->count > FASTEST_CLOCK * (gauge->ns + START_NS)) {
			finding(FAILED, "%s of die %d counted %.0f ticks in its first %.0f ns",
				gauge->box.pmu, gauge->box.die, gauge->count, gauge->ns);
			good = false;
		}
	}
	meter_clear(&meter);
	return good;
}

void check_presets(const struct boxes *all)
{
	unsigned int total = 0, nr = 0;

	for_each_type(type, all) {
		for (int trial = 0; trial < PRESET_TRIALS && presets_hold(type, &nr); trial++)
			;
		detail("%s: tried on %u of %zu boxes", type->name, nr, type->nr_boxes);
		total += nr;
	}
	if (!total)
		finding(SKIPPED, "the driver preset no counter");
}

/* Occupancies rise fastest, by a whole queue in each cycle. These are spread over the list. */
static void pick_fast_events(const struct box_type *type, struct event events[RATE_EVENTS])
{
	g_autoptr(GArray) all = events_like(type, type->free_running ? "*" : "*occupancy*");
	unsigned int nr = MIN(all->len, RATE_EVENTS - 1);

	events[0] = type->clock;
	for (unsigned int i = 0; i < nr; i++) {
		struct event *event = &g_array_index(all, struct event, i * all->len / nr);

		/* This event counts nothing by itself. */
		if (!strstr(event->name, "counter0_occupancy"))
			events[1 + i] = *event;
	}
}

struct rate_trial {
	struct event events[RATE_EVENTS];
	struct gauge fastest;
};

static void try_rates(const struct boxes *all, struct rate_trial *trials, struct workload *workload)
{
	for (int round = 0; round < RATE_EVENTS; round++) {
		struct meter meter = {};

		for_each_type(type, all)
			meter_add_type(&meter, type, &trials[type - all->types].events[round]);
		if (workload) {
			workload_run(workload, "read", &meter);
		} else {
			g_usleep(LAP_US);
			meter_lap(&meter);
		}
		for_each_gauge(gauge, &meter) {
			struct gauge *fastest = &trials[gauge->type - all->types].fastest;

			if (gauge_rate(gauge) > gauge_rate(fastest))
				*fastest = *gauge;
		}
		meter_verify(&meter);
		meter_clear(&meter);
	}
}

void check_top_rates(const struct boxes *all)
{
	g_autofree struct rate_trial *trials = g_new0(struct rate_trial, all->nr_types);
	struct workload workload;
	bool loaded = may_load && workload_start(&workload, machine.nodes);

	for_each_type(type, all)
		pick_fast_events(type, trials[type - all->types].events);
	detail("under %s", loaded ? "the workload" : "the machine's own load");
	try_rates(all, trials, loaded ? &workload : NULL);
	if (loaded)
		workload_stop(&workload);

	for_each_in(trial, trials, all->nr_types) {
		const struct gauge *fastest = &trial->fastest;

		if (fastest->type)
			finding(gauge_rate(fastest) * RATE_MARGIN > fastest->box.top_rate ?
				NOTED : PASSED,
				"%s: %s reached %.3f in a nanosecond, and the driver allows %llu",
				fastest->type->name, fastest->event.name, gauge_rate(fastest),
				fastest->box.top_rate);
	}
}

struct idleness {
	double idle, all;		/* in the ticks of /proc/stat */
	u64 in_c6, tsc;			/* @tsc is 0 without the MSR */
};

static struct idleness idleness_now(void)
{
	enum { IDLE = 3, IOWAIT = 4, NR_STATES = 8 };
	g_autofree char *stat = read_text("/proc/stat");
	char *rest = stat ? stat + strlen("cpu") : "";
	struct idleness now = {};

	for (int state = 0; state < NR_STATES; state++) {
		double ticks = strtoull(rest, &rest, 10);

		now.all += ticks;
		now.idle += state == IDLE || state == IOWAIT ? ticks : 0;
	}
	if (!read_msr(0, MSR_PKG_C6_RESIDENCY, &now.in_c6))
		now.tsc = __builtin_ia32_rdtsc();
	return now;
}

struct span {
	double slowest, fastest;
};

static void widen_spans(const struct meter *meter, struct span *spans, bool idle)
{
	for_each_gauge(gauge, meter) {
		struct span *span = &spans[gauge - meter->gauges];

		span->fastest = MAX(span->fastest, gauge_rate(gauge));
		if (idle && gauge->ns)
			span->slowest = MIN(span->slowest, gauge_rate(gauge));
	}
}

/* One box of each type and die is enough, and reading more would keep the packages awake. */
static void add_first_clocks(struct meter *meter, const struct boxes *all)
{
	for_each_type(type, all) {
		for_each_die(die) {
			size_t before = meter->nr_gauges;

			for_each_box(box, type)
				if (box->die == die && meter->nr_gauges == before)
					meter_add(meter, type, box, &type->clock);
		}
	}
}

/* A clock that stops with its package must not be taken for a sign of another tool. */
void check_idle_clocks(const struct boxes *all)
{
	const struct box_type *told = NULL;
	g_autofree struct span *spans = NULL;
	struct idleness before, after;
	struct meter meter = {};
	double share;

	add_first_clocks(&meter, all);
	spans = g_new(struct span, meter.nr_gauges);
	for_each_in(span, spans, meter.nr_gauges)
		*span = (struct span){ .slowest = G_MAXDOUBLE };
	for (int lap = 0; lap < AWAKE_LAPS; lap++) {
		g_usleep(AWAKE_US);
		meter_lap(&meter);
		widen_spans(&meter, spans, false);
	}
	before = idleness_now();
	for (int lap = 0; lap < IDLE_LAPS; lap++) {
		g_usleep(LAP_US);
		meter_lap(&meter);
		widen_spans(&meter, spans, true);
	}
	after = idleness_now();

	share = (after.idle - before.idle) / (after.all - before.all);
	finding(share >= IDLE_SHARE ? PASSED : SKIPPED, "the CPUs were idle %.0f%% of the time",
		100 * share);
	if (after.tsc > before.tsc)
		detail("package 0 was in C6 %.0f%% of the time",
		       100.0 * (after.in_c6 - before.in_c6) / (after.tsc - before.tsc));
	meter_verify(&meter);
	for_each_gauge(gauge, &meter) {
		const struct span *span = &spans[gauge - meter.gauges];

		if (span->slowest >= span->fastest / STOPPED_RATIO || gauge->type == told)
			continue;
		told = gauge->type;
		finding(NOTED, "%s: the clock stops in idle on die %d (%.3f GHz, down from %.3f)",
			told->name, gauge->box.die, span->slowest, span->fastest);
	}
	meter_clear(&meter);
}
