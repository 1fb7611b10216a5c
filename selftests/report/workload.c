// SPDX-License-Identifier: GPL-2.0-only
#include "verdict.h"
#include "workload.h"

#define QUIET_US	(G_USEC_PER_SEC / 2)

int workload_mib;

const char *tests_directory(void)
{
	static char *directory;

	if (!directory) {
		g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
		g_autofree char *sbin = g_path_get_dirname(program ?: ".");

		directory = g_build_filename(sbin, "../libexec/uncore-pmu-selftests", NULL);
	}
	return directory;
}

static char *answer(struct workload *workload)
{
	return g_data_input_stream_read_line(workload->answers, NULL, NULL, NULL);
}

bool workload_start(struct workload *workload, const struct node *node)
{
	g_autofree char *program = g_build_filename(tests_directory(), "workloads/stream", NULL);
	g_autofree char *cpu = g_strdup_printf("%d", node->cpu);
	g_autofree char *id = g_strdup_printf("%d", node->id);
	g_autofree char *mib = g_strdup_printf("%d", workload_mib);
	g_autofree char *line = NULL;
	g_autoptr(GError) error = NULL;

	workload->process = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE |
					     G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error,
					     program, cpu, id, mib, NULL);
	if (!workload->process) {
		finding(FAILED, "%s", error->message);
		return false;
	}
	workload->answers =
		g_data_input_stream_new(g_subprocess_get_stdout_pipe(workload->process));
	line = answer(workload);
	if (!g_strcmp0(line, "ready"))
		return true;
	finding(SKIPPED, "node %d: %s", node->id, line ?: "the workload ended as it started");
	workload_stop(workload);
	return false;
}

double workload_run(struct workload *workload, const char *order, struct meter *meter)
{
	g_autofree char *moved = NULL;

	meter_lap(meter);
	g_output_stream_printf(g_subprocess_get_stdin_pipe(workload->process), NULL, NULL, NULL,
			       "%s\n", order);
	moved = answer(workload);
	if (!moved || atof(moved) <= 0)
		errx(EXIT_FAILURE, "the workload ended before its time");
	meter_lap(meter);
	return atof(moved);
}

double workload_run_net(struct workload *workload, const char *order, struct meter *meter,
			double *noise)
{
	g_autofree double *rates = g_new(double, meter->nr_gauges);
	double moved;

	/* A first run leaves the caches as the second does. */
	workload_run(workload, order, meter);
	g_usleep(QUIET_US);
	meter_lap(meter);
	for_each_gauge(gauge, meter)
		rates[gauge - meter->gauges] = gauge_rate(gauge);

	moved = workload_run(workload, order, meter);
	*noise = 0;
	for_each_gauge(gauge, meter) {
		double others = rates[gauge - meter->gauges] * gauge->ns;

		gauge->count -= others;
		*noise += others;
	}
	return moved;
}

void workload_stop(struct workload *workload)
{
	g_output_stream_close(g_subprocess_get_stdin_pipe(workload->process), NULL, NULL);
	g_subprocess_wait(workload->process, NULL, NULL);
	g_object_unref(workload->answers);
	g_object_unref(workload->process);
}
