// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl record: samples metrics at short intervals into a file. */
#include <math.h>
#include <unistd.h>

#include "counting.h"
#include "live/sampler.h"
#include "run.h"
#include "saved/recording.h"

#define USUAL_METRICS		"dram_read_bandwidth,dram_write_bandwidth"
#define USUAL_INTERVAL_NS	1000000
#define BATCH_BYTES		65536

struct recorder {
	const struct options *options;
	struct session session;
	struct sampler sampler;
	struct gap_counts gaps;
	FILE *file;
	GString *batch;		/* has yet to be written */
};

static bool needs_boxes(const struct operand *operand)
{
	return operand->event.box != EVERY_BOX || operand->use == USE_SOURCE_COUNT ||
	       operand->use == USE_AGGR_NR;
}

/*
 * Returns an operand for each spelling of an event. Readers add up all counts of
 * a spelling, so it must name only one slot, though two groups may have the event.
 */
static GHashTable *operands_by_spelling(const struct metrics *metrics)
{
	GHashTable *operands = name_table_new(NULL);
	struct operand *operand;
	char text[EVENT_TEXT];

	for (size_t m = 0; m < metrics->nr; m++) {
		for_each_operand(operand, metrics->list[m]) {
			if (operand->slot == NO_SLOT)
				continue;
			event_format(&operand->event, text);
			if (!g_hash_table_contains(operands, text) || needs_boxes(operand))
				g_hash_table_insert(operands, g_strdup(text), operand);
		}
	}
	return operands;
}

static json_t *describe_count(GHashTable *operands, const struct opening *opening,
			      const struct booking *booking)
{
	const struct counter *counter = &opening->group->members[booking->member];
	const struct opened_event *events = (void *)opening->events->data;
	const u64 *config = events[booking->event].config;
	g_autofree char *encoding = g_strdup_printf("config=%#llx,config1=%#llx,config2=%#llx",
						    config[0], config[1], config[2]);
	json_t *count = json_pack("{s:[],s:s,s:f,s:s}", "events", "encoding", encoding,
				  "scale", counter->scale, "unit", counter->unit);
	void *spelling, *operand;
	GHashTableIter each;

	g_hash_table_iter_init(&each, operands);
	while (g_hash_table_iter_next(&each, &spelling, &operand)) {
		if (((struct operand *)operand)->slot != opening->group->slots[booking->member])
			continue;
		json_array_append_new(json_object_get(count, "events"), json_string(spelling));
		if (needs_boxes(operand))
			json_object_set_new(count, "boxes",
					    json_integer(opening->vacant ? 0 : booking->boxes));
	}
	return count;
}

static json_t *describe_streams(const struct session *session)
{
	g_autoptr(GHashTable) operands = operands_by_spelling(session->metrics);
	json_t *streams = json_array();
	const struct opening *opening;

	for_each_item(opening, session->openings) {
		const struct booking *booking;
		json_t *counts = json_array();

		for_each_in(booking, opening->bookings)
			json_array_append_new(counts, describe_count(operands, opening, booking));
		json_array_append_new(streams, json_pack("{s:i,s:i,s:i,s:s,s:o}",
							 "socket", opening->cpu.socket,
							 "node", opening->place.node,
							 "cpu", opening->cpu.number,
							 "pmu", opening->box->name, "counts", counts));
	}
	return streams;
}

static json_t *describe_sockets(const struct sample *sample)
{
	json_t *sockets = json_object();
	const struct scope *scope;

	for_each_scope(scope, sample)
		if (!is_total(sample, scope))
			json_object_set_new(sockets, scope->label,
					    json_pack("{s:i,s:i,s:i}", "dies", (int)scope->dies,
						      "cores", (int)scope->cores,
						      "cpus", (int)scope->cpus));
	return sockets;
}

static json_t *describe_run(const struct recorder *recorder)
{
	const struct session *session = &recorder->session;
	const struct sampler *sampler = &recorder->sampler;
	const struct uncore_catalogue *catalogue = session->pmus->catalogue;
	s64 start = sampler_time_of(sampler, sampler->next_tick - 1);
	json_t *metrics = json_array(), *events = json_array();

	for (size_t m = 0; m < session->metrics->nr; m++) {
		const struct metric *metric = session->metrics->list[m];

		/* What is not among the formulas is an event of -e. */
		if (g_ptr_array_find(recorder->options->metrics.array, metric, NULL))
			json_array_append_new(metrics, json_string(metric->name));
		else
			json_array_append_new(events, json_pack("{s:s,s:s}", "name", metric->name,
								"unit", metric->unit));
	}
	return json_pack("{s:s?,s:s,s:I,s:I,s:I,s:I,s:o,s:o,s:o}",
			 "platform", catalogue ? catalogue->name : NULL, "driver", session->driver,
			 "interval_ns", sampler->ticks.interval, "cost_ns", sampler->cost,
			 "start_monotonic_ns", start,
			 "start_unix_ns", 1000 * g_get_real_time() - monotonic_ns() + start,
			 "metrics", metrics, "events", events,
			 "sockets", describe_sockets(&session->sample));
}

static bool write_batch(struct recorder *recorder)
{
	fwrite(recorder->batch->str, 1, recorder->batch->len, recorder->file);
	g_string_truncate(recorder->batch, 0);
	return !ferror(recorder->file);
}

static void create_file(struct recorder *recorder, const char *path)
{
	json_t *run = describe_run(recorder), *streams = describe_streams(&recorder->session);

	recorder->batch = g_string_new(NULL);
	recording_add_header(recorder->batch, run, streams);
	json_decref(run);
	json_decref(streams);
	recorder->file = fopen(path, "we");
	/* What a buffer kept after an error would be written later, behind a hole. */
	if (!recorder->file || setvbuf(recorder->file, NULL, _IONBF, 0) || !write_batch(recorder))
		err(EXIT_FAILURE, "%s", path);
}

static bool has_enough(const struct recorder *recorder)
{
	return recorder->options->samples &&
	       recorder->gaps.nr_samples == (u64)recorder->options->samples;
}

static bool write_samples(struct recorder *recorder)
{
	struct sampler *sampler = &recorder->sampler;

	while (!has_enough(recorder) && sampler_next(sampler)) {
		recording_add_sample(recorder->batch, sampler->words, sampler->nr_words);
		gaps_count(&recorder->gaps, sampler->worst);
		if (recorder->batch->len >= BATCH_BYTES && !write_batch(recorder))
			return false;
	}
	return write_batch(recorder);
}

static void start_sampling(struct recorder *recorder)
{
	struct session *session = &recorder->session;
	const char *refusal;

	if (!session->openings->len)
		errx(EXIT_FAILURE, "these metrics have no events to record");
	if (session->incomplete[session->sample.nr_scopes - 1] && session->pmus->catalogue)
		errx(EXIT_FAILURE, "a die has no CPU online, so a recording would have no totals");
	session_allow_files();
	sampler_init(&recorder->sampler, session,
		     recorder->options->interval_ns ?: USUAL_INTERVAL_NS);
	refusal = sampler_start(&recorder->sampler);
	if (refusal)
		errx(EXIT_FAILURE, "%s", refusal);
}

/* Returns whether the file is whole. */
static bool record_run(struct recorder *recorder, struct run *run, const char *path)
{
	bool going, written;

	do {
		going = run_until(run, now() + SAMPLER_COLLECT_SECONDS);
		(going ? sampler_collect : sampler_finish)(&recorder->sampler);
		written = write_samples(recorder);
	} while (going && written && !has_enough(recorder));
	recording_add_end(recorder->batch);
	written = written && write_batch(recorder) && !fclose(recorder->file);
	if (!written)
		warn("%s is cut short, and can be read up to its last whole sample", path);
	sampler_clear(&recorder->sampler);

	/* A full disk is no reason to end the command. */
	if (going && run->child)
		run_until(run, INFINITY);
	return written;
}

int run_record(struct options *options)
{
	static struct recorder recorder;
	static struct metrics chosen;
	static struct pmus pmus;
	const struct gap_counts *gaps = &recorder.gaps;
	const char *path = options->report.path;
	g_autofree char *summary = NULL;
	struct run run;
	bool complete;

	if (!path)
		errx(EXIT_USAGE, "record needs -o FILE");
	if (options->samples && *options->arguments)
		errx(EXIT_USAGE, "-n does not go with a command");
	if (!options->names && !options->events && !has_formulas(options))
		options->names = USUAL_METRICS;
	find_pmus(&pmus, options);
	complete = choose_metrics(&chosen, options, &pmus, 0);

	run_init(&run);
	recorder.options = options;
	session_init(&recorder.session, &chosen, &pmus, 0);
	start_sampling(&recorder);
	create_file(&recorder, path);
	if (*options->arguments)
		run_command(&run, options->arguments);
	else if (!options->samples && isatty(STDERR_FILENO))
		warnx("recording until Ctrl-C");
	if (!record_run(&recorder, &run, path))
		return run.status ?: EXIT_FAILURE;

	summary = gaps_describe(gaps);
	warnx("%s: %s; a sample costs %.1f us", path, summary, recorder.sampler.cost / 1e3);
	if (gaps->nr[GAP_FAILED])
		warnx("a count failed, and uncorectl status may say why");
	if (gaps->nr[GAP_THROTTLED])
		warnx("a higher sysctl kernel.perf_event_max_sample_rate means less throttling");
	complete &= gaps->nr[GAP_NONE] && !gaps->nr[GAP_FAILED];
	return run.status ?: complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
