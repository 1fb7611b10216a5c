// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl top: counts what the view on the screen needs, and no more. */
#include <curses.h>
#include <math.h>
#include <unistd.h>

#include "top.h"

#define PEAK_MICROSECONDS	100000

static void close_session(struct top *top)
{
	session_clear(&top->session);
	g_ptr_array_unref(top->chosen.array);
	top->chosen = (struct metrics){};
}

/* Returns NULL, or why nothing counts. */
static const char *open_session(struct top *top, unsigned int levels)
{
	plan_definitions(&top->chosen, top->all, &top->pmus, levels);
	session_init(&top->session, &top->chosen, &top->pmus, levels);
	top->session.quiet = true;
	return session_start(&top->session);
}

/*
 * The clocks are measured once, since they would take a counter from the bandwidth on some parts.
 * All channels run at one rate, and the fastest is taken, because a sleeping socket's clocks pause.
 */
static void measure_peak(struct top *top)
{
	struct source source = pmus_as_source(&top->pmus);
	struct metric *metric = metrics_find(top->all, "dram_peak_bandwidth", &source);
	const struct scope *scope;
	bool whole = true;

	if (!metric)
		return;
	metrics_append(&top->chosen, metric);
	if (!open_session(top, BIT(LEVEL_CHANNEL))) {
		g_usleep(PEAK_MICROSECONDS);
		session_finish(&top->session);
	}
	for_each_scope(scope, &top->session.sample) {
		struct value value = metric_evaluate(top->chosen.list[0], scope);

		whole &= !value.state;
		if (value.state || !value.number || scope->place.level != LEVEL_CHANNEL)
			continue;
		g_array_append_val(top->channels, scope->place);
		top->channel_peak = fmax(top->channel_peak, value.number);
	}
	if (!whole)
		top->channel_peak = 0;
	close_session(top);
}

static const char *open_view(struct top *top, enum view view)
{
	unsigned int levels = view_metrics(top, view, &top->chosen);
	const char *error;

	if (!top->chosen.nr)
		return "this machine has none of the events: see uncorectl status";
	error = open_session(top, levels);
	top->view = view;
	top->first_line = 0;
	lines_make(top, false);
	return error;
}

/* Returns whether the key has changed the view. Its own key folds a view again. */
static bool take_key(struct top *top, int key)
{
	top->first_line += (key == KEY_DOWN) - (key == KEY_UP) +
			   ((key == KEY_NPAGE) - (key == KEY_PPAGE)) * (LINES - 4);
	top->first_socket += (key == KEY_RIGHT) - (key == KEY_LEFT);
	if (key == 'r')
		lines_forget_highest(top);
	for (enum view view = VIEW_SUMMARY + 1; view < VIEWS; view++) {
		if (key != *view_names[view] || !(top->views & BIT(view)))
			continue;
		close_session(top);
		open_view(top, view == top->view ? VIEW_SUMMARY : view);
		return true;
	}
	return false;
}

int run_top(struct options *options)
{
	static struct top top;
	double interval = (options->interval ?: 1000) / 1e3, deadline;
	const char *error;
	long taken = 0;
	int key = ERR;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		errx(EXIT_FAILURE, "top needs a terminal; stat -I prints to anything");
	top = (struct top){
		.all = &options->metrics,
		.started = now(),
		.channels = g_array_new(false, false, sizeof(struct place)),
		.tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.lines = g_array_new(false, false, sizeof(struct line)),
		.sockets = g_array_new(false, false, sizeof(int)),
	};
	find_pmus(&top.pmus, options);
	for (enum view view = 0; view < VIEWS; view++)
		top.views |= view_exists(&top, view) << view;
	measure_peak(&top);
	error = open_view(&top, VIEW_SUMMARY);
	if (error)
		errx(EXIT_FAILURE, "%s", error);

	screen_open();
	for (deadline = now() + interval; key != 'q' && isatty(STDIN_FILENO); key = getch()) {
		/* A view that has just been unfolded should not stay empty for long. */
		if (take_key(&top, key))
			deadline = now() + fmin(interval, 0.5);
		if (now() >= deadline) {
			session_read(&top.session);
			lines_make(&top, true);
			deadline = fmax(deadline + interval, now() + interval / 2);
			taken++;
		}
		screen_draw(&top);
		refresh();
		if (taken && taken == options->samples)
			break;
		timeout(ceil(1000 * fmax(deadline - now(), 0)));
	}
	endwin();
	return EXIT_SUCCESS;
}
