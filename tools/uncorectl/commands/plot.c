// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl plot: draws the samples of a saved run. */
#include <math.h>

#include "input.h"
#include "output/picture.h"
#include "output/timeline.h"

struct plot {
	struct series_list series;
	struct picture picture;
	double start;		/* of the sample at hand; it ends where the picture does so far */
	double offset;		/* of the run at hand, where several were appended */
	bool has_value;
};

static void add_value(void *context, struct series *series, const struct scope *scope,
		      struct value value)
{
	struct plot *plot = context;

	if (scope->place.level != LEVEL_SOCKET)
		return;
	series->data = series->data ?: timeline_new();
	if (value.state)
		timeline_add_gap(series->data);
	else
		timeline_add(series->data, plot->start, plot->picture.end, value.number);
	plot->has_value |= !value.state;
}

/* Runs that were appended follow each other, with the line broken between them. */
static void add_sample(struct plot *plot, struct report *report, const struct sample *sample)
{
	double previous = plot->picture.end, seconds = sample->scopes->seconds;
	bool first = !plot->series.all->len;
	struct series *series;

	if (!first && plot->offset + sample->time <= previous) {
		plot->offset = previous;
		for_each_item(series, plot->series.all)
			if (series->data)
				timeline_add_gap(series->data);
	}
	plot->picture.end = plot->offset + sample->time;
	plot->start = fmax(first ? 0 : previous, plot->picture.end - seconds);
	if (first)
		plot->picture.start = isnan(seconds) ? plot->picture.end : plot->start;
	series_visit(&plot->series, report, sample, add_value, plot);
}

/* A total is drawn only for a metric that has no sockets. */
static GPtrArray *choose_lines(const struct plot *plot)
{
	g_autoptr(GHashTable) by_socket = g_hash_table_new(NULL, NULL);
	GPtrArray *lines = g_ptr_array_new();
	struct series *series;

	for_each_item(series, plot->series.all)
		if (series->data && !series->total)
			g_hash_table_add(by_socket, (void *)series->metric);
	for_each_item(series, plot->series.all)
		if (series->data &&
		    !(series->total && g_hash_table_contains(by_socket, series->metric)))
			g_ptr_array_add(lines, series);
	return lines;
}

static void finish_picture(struct plot *plot, const struct saved *saved)
{
	g_autofree char *name = g_path_get_basename(saved->lines.path);
	g_autofree char *title = g_strjoin(", ", name, saved->platform, NULL);
	g_autoptr(GPtrArray) lines = choose_lines(plot);

	if (!plot->has_value || !(plot->picture.end > plot->picture.start))
		errx(EXIT_FAILURE, "%s has no value to draw", saved->lines.path);
	if (lines->len > PICTURE_LINE_LIMIT)
		errx(EXIT_FAILURE, "%u lines are more than the %d of a picture: choose metrics with -M",
		     lines->len, PICTURE_LINE_LIMIT);
	plot->picture.title = title;
	plot->picture.lines = lines;
	picture_draw(&plot->picture);
}

int run_plot(struct options *options)
{
	struct report *report = &options->report;
	struct plot plot = { .picture.path = report->path };
	struct saved saved;

	if (!report->path)
		errx(EXIT_USAGE, "plot needs -o PICTURE, whose name ends in .svg or .png");
	picture_check(report->path);
	open_saved_run(&saved, options);
	report->metrics = &saved.chosen;
	series_init(&plot.series);
	while (next_saved_sample(&saved, options)) {
		if (isnan(saved.sample.time))
			errx(EXIT_FAILURE, "%s has no timeline: save it with -I", saved.lines.path);
		add_sample(&plot, report, &saved.sample);
	}
	if (plot.series.all->len)
		finish_picture(&plot, &saved);
	series_clear(&plot.series, timeline_free);
	return saved_close(&saved) && !report->incomplete ? EXIT_SUCCESS : EXIT_FAILURE;
}
