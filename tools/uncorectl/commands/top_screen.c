// SPDX-License-Identifier: GPL-2.0-only
/* Draws top's lines: a label, a value with a bar for each socket, and the system's value. */
#include <curses.h>
#include <locale.h>
#include <math.h>

#include "top.h"

#define LABEL_WIDTH	20
#define MAX_LABEL_WIDTH	40
#define VALUE_WIDTH	10
#define SYSTEM_WIDTH	14	/* leaves room for <not counted> */
#define MIN_COLUMN	23
#define NARROW_COLUMN	18	/* beside long labels */
#define HEADER_ROWS	2

enum { FIRST_COLOUR = 1, SECOND_COLOUR };

void screen_open(void)
{
	setlocale(LC_CTYPE, "");
	initscr();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	if (start_color() == OK && use_default_colors() == OK) {
		init_pair(FIRST_COLOUR, COLOR_GREEN, -1);
		init_pair(SECOND_COLOUR, COLOR_YELLOW, -1);
	}
}

static void draw_bar(const struct top_cell *cell, int width)
{
	double scale = width / cell->full;

	addch('[');
	for (int i = 0; i < width; i++) {
		if (i + 0.5 < cell->first * scale)
			addch('|' | COLOR_PAIR(FIRST_COLOUR));
		else if (i + 0.5 < cell->value.number * scale)
			addch('#' | COLOR_PAIR(SECOND_COLOUR));
		else
			addch(' ');
	}
	addch(']');
}

/* The newest sample is on the right, and one without a value is blank. */
static void draw_history(const struct top_cell *cell, int width)
{
	static const char ramp[] = "_.:-=+*#";
	const int steps = sizeof(ramp) - 2;

	for (int i = HISTORY_LENGTH - width; i < HISTORY_LENGTH; i++) {
		double value = i < 0 ? NAN : cell->history[i];
		double share = cell->full ? fmin(fmax(value / cell->full, 0), 1) : 0;

		addch(isnan(value) ? ' ' : ramp[lround(share * steps)] | COLOR_PAIR(FIRST_COLOUR));
	}
}

static void draw_cell(const struct top_cell *cell, int value_width, int width)
{
	char text[32];

	if (!cell->shown)
		return;
	if (cell->history) {
		printw("  ");
		draw_history(cell, width - 3);
		return;
	}
	printw("%*s%c", value_width, value_text(cell->value, text),
	       is_multiplexed(cell->value) ? '*' : ' ');
	if (cell->full && !cell->value.state)
		draw_bar(cell, width - value_width - 3);
}

static void draw_title(const struct top *top, bool more)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "uncorectl top  %s%s%s  %.0f s",
			top->pmus.catalogue ? top->pmus.catalogue->platform->title : "",
			top->pmus.catalogue ? "  " : "", top->session.driver, now() - top->started);
	g_string_append(text, more ? "  (arrows show more)" : "  (* is multiplexed)");
	mvaddnstr(0, 0, text->str, COLS);
}

/* Each key is the first letter of its word. */
static void draw_key(const char *word, bool active)
{
	if (getcurx(stdscr) + (int)strlen(word) + 2 >= COLS)
		return;
	attrset(active ? A_REVERSE : A_NORMAL);
	printw("[%c]%s", *word, word + 1);
	attrset(A_NORMAL);
	addch(' ');
}

static void draw_keys(const struct top *top)
{
	move(LINES - 1, 0);
	draw_key("quit", false);
	for (enum view view = VIEW_SUMMARY + 1; view < VIEWS; view++)
		if (top->views & BIT(view))
			draw_key(view_names[view], view == top->view);
	draw_key("reset", false);
}

/* Bars give way to the names of devices. */
static int label_width(const struct top *top, int sockets)
{
	int room = COLS - SYSTEM_WIDTH, spare = room - LABEL_WIDTH - sockets * MIN_COLUMN;
	int width = MIN(LABEL_WIDTH + spare / 2, MAX_LABEL_WIDTH);
	const struct line *line;

	for_each_in(line, top->lines)
		width = MAX(width, (int)strlen(line->label) + 1);
	return MIN(width, room - sockets * NARROW_COLUMN);
}

void screen_draw(struct top *top)
{
	int sockets = top->sockets->len, rows = LINES - HEADER_ROWS - 1, lines = top->lines->len;
	int shown = MIN(sockets, (COLS - LABEL_WIDTH - SYSTEM_WIDTH) / MIN_COLUMN);
	int left = label_width(top, shown), column;

	erase();
	if (shown < 1 || rows < 1) {
		addnstr("The terminal is too small.", COLS);
		return;
	}
	column = (COLS - left - SYSTEM_WIDTH) / shown;
	top->first_line = MAX(MIN(top->first_line, lines - rows), 0);
	top->first_socket = MAX(MIN(top->first_socket, sockets - shown), 0);

	draw_title(top, rows < lines || shown < sockets);
	for (int s = 0; s < shown; s++)
		mvprintw(1, left + s * column + 2, "socket %d",
			 g_array_index(top->sockets, int, top->first_socket + s));
	mvprintw(1, COLS - SYSTEM_WIDTH, "%*s", SYSTEM_WIDTH - 1, "system");
	mvchgat(1, 0, -1, A_REVERSE, 0, NULL);

	for (int row = 0; row < rows && top->first_line + row < lines; row++) {
		const struct line *line = &g_array_index(top->lines, struct line,
							 top->first_line + row);

		attrset(line->heading ? A_BOLD : A_NORMAL);
		mvaddnstr(HEADER_ROWS + row, !line->heading, line->label, left - 1);
		for (int s = 0; s < shown; s++) {
			move(HEADER_ROWS + row, left + s * column);
			draw_cell(&line->cells[top->first_socket + s], VALUE_WIDTH, column);
		}
		move(HEADER_ROWS + row, COLS - SYSTEM_WIDTH);
		draw_cell(&line->cells[sockets], SYSTEM_WIDTH - 1, SYSTEM_WIDTH);
	}
	attrset(A_NORMAL);
	draw_keys(top);
}
