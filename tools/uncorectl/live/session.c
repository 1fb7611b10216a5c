// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the openings counting while CPUs come and go and events fail. */
#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

#include "session.h"

/* An open that was refused is tried again no more often than this. */
#define RETRY_SECONDS	1.0

#define for_each_opening(opening, session) \
	for (guint at_ = 0; at_ < (session)->openings->len && \
	     ((opening) = (session)->openings->pdata[at_]); at_++)

double now(void)
{
	return g_get_monotonic_time() / 1e6;
}

static char *name_drivers(const struct session *session)
{
	GString *names = g_string_new(NULL);
	const struct group *group;

	for_each_in(group, session->plan.groups) {
		const char *driver = group->members[0].pmu->driver;

		if (driver && !in_list(names->str, driver))
			g_string_append_printf(names, "%s%s", names->len ? "," : "", driver);
	}
	if (!names->len)
		g_string_append(names, "linux");
	return g_string_free(names, false);
}

/* Returns the lines in which our driver says how it finds each die. */
static char **states_of(const struct pmu *pmu)
{
	if (!pmu->sums->len)
		return g_new0(char *, 1);
	return lines_of(PMU_DIRECTORY "/%s/state", g_array_index(pmu->sums, struct box, 0).name);
}

/* Our driver remembers a die that has lost its CPUs, also where no NUMA node tells of it. */
static void count_dies(struct session *session)
{
	const struct group *group;

	for_each_in(group, session->plan.groups) {
		g_auto(GStrv) states = states_of(group->members[0].pmu);

		session->topology.nr_dies = MAX(session->topology.nr_dies,
						(int)g_strv_length(states));
		if (*states)
			return;
	}
}

static void follow_topology(struct session *session)
{
	count_dies(session);
	layout_openings(session);

	for (guint i = session->openings->len; i--;) {
		struct opening *opening = session->openings->pdata[i];

		if (opening->wanted)
			continue;
		opening_close(opening);
		/* A die goes on with its traffic, but a CPU that is offline makes no loads. */
		if (opening_pmu(opening)->per_die ||
		    !topology_die(&session->topology, &opening->cpu)->online)
			opening->state = VALUE_NOT_COUNTED;
		else if (opening->state)
			opening->state = opening->ended ? VALUE_OK : VALUE_NOT_COUNTED;
	}
	scopes_build(session);
}

void session_init(struct session *session, const struct metrics *metrics, const struct pmus *pmus,
		  unsigned int levels)
{
	*session = (struct session){
		.metrics = metrics,
		.pmus = pmus,
		.levels = levels,
		.openings = g_ptr_array_new_with_free_func(opening_free),
		.scopes = g_array_new(false, true, sizeof(struct scope)),
		.reported = text_table_new(NULL),
	};
	plan_groups(&session->plan, metrics, pmus);
	session->driver = name_drivers(session);
	topology_update(&session->topology);
	follow_topology(session);
}

/* One message will do for a socket, however many groups, boxes and CPUs it has. */
static void report_failure(struct session *session, const struct opening *opening, const char *what)
{
	char *where = g_strdup_printf("%s on socket %d", opening_pmu(opening)->name,
				      opening->cpu.socket);

	session->failed = true;
	if (!session->quiet && !g_hash_table_contains(session->reported, where))
		warnx("%s: %s; uncorectl status may say why", where, what);
	g_hash_table_add(session->reported, where);
}

static bool needs_no_counter(const struct opening *opening)
{
	return opening->vacant || (opening->brief && opening->tried && !opening->error);
}

/* The kernel never revives a failed event, but a new one may work: after a suspend, say. */
static void open_missing(struct session *session)
{
	g_autoptr(GPtrArray) opened = g_ptr_array_new();
	struct opening *opening;

	for_each_opening(opening, session) {
		if (opening->open || !opening->wanted || needs_no_counter(opening) ||
		    (opening->error && now() < opening->tried + RETRY_SECONDS))
			continue;
		opening->error = opening_open(opening);
		opening->tried = now();
		if (opening->brief)
			opening_close(opening);
		else if (!opening->error)
			g_ptr_array_add(opened, opening);
	}
	for (guint i = 0; i < opened->len; i++)
		opening_enable(opened->pdata[i]);
}

/* Box PMUs and ibs_nb take a descriptor for each event on each box or CPU. */
void session_allow_files(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

const char *session_start(struct session *session)
{
	const struct opening *opening;
	bool any = false;

	session_allow_files();
	open_missing(session);
	session->started = now();
	session->last_read = session->started;
	for_each_opening(opening, session) {
		if (opening->error == EACCES || opening->error == EPERM)
			return SESSION_NOT_ALLOWED;
		if (opening->error)
			report_failure(session, opening, strerror(opening->error));
		any |= opening->open || opening->vacant;
	}
	if (session->openings->len && !any)
		return "nothing could be counted";
	if (session->incomplete[session->sample.nr_scopes - 1] && session->pmus->catalogue &&
	    !session->quiet)
		warnx("a die has no CPU online, so there are no totals");
	return NULL;
}

/* A read of intel_uncore's events from the other die of their package gives that die's counts. */
static bool must_read_on_die(const struct session *session, const struct opening *opening)
{
	return !session->pmus->has_sums && opening_pmu(opening)->per_die &&
	       (topology_dies_in(&session->topology, opening->cpu.socket) > 1);
}

static bool move_to_die(const struct topology *topology, const struct cpu *neighbour)
{
	const struct die *die = topology_die(topology, neighbour);
	const struct cpu *cpu;
	cpu_set_t set;

	CPU_ZERO(&set);
	for_each_in(cpu, topology->cpus)
		if (topology_die(topology, cpu) == die)
			CPU_SET(cpu->number, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

static void read_openings(struct session *session)
{
	double seconds = now() - session->last_read;
	struct opening *opening;
	bool fault = false;

	for_each_opening(opening, session) {
		bool was_open = opening->open;

		if (opening->wanted && needs_no_counter(opening)) {
			opening->state = VALUE_OK;
			opening->counted = 1;
			opening->seconds = seconds;
		}
		if (!opening->wanted || needs_no_counter(opening))
			continue;
		if (was_open && must_read_on_die(session, opening) &&
		    !move_to_die(&session->topology, &opening->cpu))
			opening_close(opening);
		opening_read(opening, seconds);
		fault |= was_open && !opening->open;
	}
	/* What one read finds may have touched the groups that were read before it. */
	if (fault)
		for_each_opening(opening, session)
			opening_confirm(opening);
}

static void end_interval(struct session *session, double time)
{
	if (topology_update(&session->topology))
		follow_topology(session);
	scopes_gather(session, time - session->started);

	for (guint i = session->openings->len; i--;) {
		struct opening *opening = session->openings->pdata[i];

		if (opening->state == VALUE_FAILED)
			report_failure(session, opening, "counting stopped");
		if (!opening->wanted && !opening_pmu(opening)->per_die)
			g_ptr_array_remove_index(session->openings, i);
	}
}

void session_read(struct session *session)
{
	double time = now();

	read_openings(session);
	end_interval(session, time);
	open_missing(session);
	session->last_read = now();
}

void session_finish(struct session *session)
{
	struct opening *opening;
	double time = now();

	read_openings(session);
	for_each_opening(opening, session)
		opening_disable(opening);
	for_each_opening(opening, session)
		opening_confirm(opening);
	end_interval(session, time);
}

bool session_splits(const struct session *session, const struct metric *metric, enum level level)
{
	const struct scope *scope;

	for_each_in(scope, session->scopes)
		if (scope->place.level == level && scope_has(scope, metric))
			return true;
	return false;
}

void session_clear(struct session *session)
{
	scopes_clear(session);
	g_array_unref(session->scopes);
	g_ptr_array_unref(session->openings);
	g_array_unref(session->plan.groups);
	g_hash_table_unref(session->reported);
	topology_clear(&session->topology);
	g_free(session->driver);
	*session = (struct session){};
}
