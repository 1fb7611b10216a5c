// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl top: a column of bars for each socket. */
#include <curses.h>
#include <locale.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "counting.h"

#define LABEL_WIDTH	20
#define VALUE_WIDTH	14
#define MIN_COLUMN	(VALUE_WIDTH + 12)
#define HEADER_ROWS	2

/* A heading, or a value for each socket that is shown as a bar. */
struct line {
	char *label;
	const char *unit;
	struct metric *metric;	/* or NULL for the sum of the deeper lines that follow */
	struct metric *second;	/* writes, drawn after the reads */
	int depth;
	bool heading;
	double *peak;		/* a full bar, shared by the lines that compare */
};

struct top {
	struct pmus pmus;
	struct source source;
	const struct metrics *shipped;
	struct metrics counted;
	struct session session;
	struct line lines[256];
	size_t nr_lines;
	double dram_peaks[3];
	int first_line;
	int first_socket;
};

static struct metric *find(const struct top *top, const char *name)
{
	return metrics_find(top->shipped, name, &top->source);
}

static struct line *add_line(struct top *top, int depth, char *label)
{
	struct line *line = &top->lines[top->nr_lines++];

	line->depth = depth;
	line->label = label;
	return line;
}

static void add_heading(struct top *top, const char *label)
{
	add_line(top, 0, g_strdup(label))->heading = true;
}

/* A copy that counts one box; it shares its formula with the original. */
static struct metric *count_metric(struct top *top, const struct metric *metric, int box)
{
	size_t size = metric->formula.nr_symbols * sizeof(*metric->operands);
	struct metric *copy = g_malloc(sizeof(*copy));
	struct operand *operand;

	*copy = *metric;
	copy->operands = memcpy(g_malloc(size), metric->operands, size);
	for_each_operand(operand, copy)
		if (box != EVERY_BOX)
			operand->event.box = box;
	metrics_append(&top->counted, copy);
	return copy;
}

static struct box *boxes_of(struct top *top, const struct metric *metric, size_t *nr)
{
	const struct operand *operand;
	struct counter counter = {};

	for_each_operand(operand, metric)
		if (operand->kind == OPERAND_EVENT && !counter.pmu)
			free(pmus_resolve(&top->pmus, &operand->event, &counter));
	*nr = counter.pmu->boxes->len;
	return (struct box *)counter.pmu->boxes->data;
}

static bool add_traffic(struct top *top, int depth, const char *label, const char *part, int box)
{
	struct metric *metrics[2];
	struct line *line;

	for (int i = 0; i < 2; i++) {
		char *name = g_strdup_printf("dram_%s%s_bandwidth", part, i ? "write" : "read");

		metrics[i] = find(top, name);
		free(name);
		if (!metrics[i])
			return false;
	}
	line = add_line(top, depth, g_strdup(label));
	line->metric = count_metric(top, metrics[0], box);
	line->second = count_metric(top, metrics[1], box);
	line->unit = line->metric->unit;
	line->peak = &top->dram_peaks[depth];
	return true;
}

static void add_sum(struct top *top, int depth, const char *label, const char *unit)
{
	struct line *line = add_line(top, depth, g_strdup(label));

	line->unit = unit;
	line->peak = &top->dram_peaks[depth];
}

/* Only the smallest parts are counted, so that they never compete with their sums. */
static void add_dram(struct top *top)
{
	const struct metric *whole = find(top, "dram_read_bandwidth");
	bool split = find(top, "dram_sch0_read_bandwidth");
	char label[32], part[16];
	struct box *boxes;
	size_t nr;
	int i;

	if (!whole)
		return;
	add_heading(top, "DRAM: reads |, writes #");
	add_sum(top, 0, "socket", whole->unit);

	/* Westmere has all its channels in one box. */
	for (i = 0;; i++) {
		snprintf(label, sizeof(label), "channel %d", i);
		snprintf(part, sizeof(part), "ch%d_", i);
		if (!add_traffic(top, 1, label, part, EVERY_BOX))
			break;
	}
	if (i)
		return;

	boxes = boxes_of(top, whole, &nr);
	for (size_t b = 0; b < nr; b++) {
		snprintf(label, sizeof(label), "channel %d", boxes[b].number);
		if (!split) {
			add_traffic(top, 1, label, "", boxes[b].number);
			continue;
		}
		add_sum(top, 1, label, whole->unit);
		add_traffic(top, 2, "subchannel 0", "sch0_", boxes[b].number);
		add_traffic(top, 2, "subchannel 1", "sch1_", boxes[b].number);
	}
}

static void add_metric(struct top *top, const char *heading, const char *name, char *label, int box)
{
	const struct metric *metric = find(top, name);
	struct line *line;

	if (!metric)
		return;
	if (heading)
		add_heading(top, heading);
	line = add_line(top, 0, label);
	line->metric = count_metric(top, metric, box);
	line->unit = metric->unit;
	line->peak = g_new0(double, 1);
	*line->peak = strcmp(metric->unit, "%") ? 0 : 100;
}

/* DRAM comes last: it can be longer than the screen. */
static void add_lines(struct top *top)
{
	const struct metric *load = find(top, "link_utilisation");
	size_t nr = 0;
	struct box *links = load ? boxes_of(top, load, &nr) : NULL;

	add_metric(top, "Last-level cache", "llc_misses_per_second", "misses", EVERY_BOX);
	add_metric(top, NULL, "llc_miss_rate", "miss rate", EVERY_BOX);
	add_metric(top, "Latency of loads that miss", "local_load_latency", "local", EVERY_BOX);
	add_metric(top, NULL, "remote_load_latency", "remote", EVERY_BOX);
	if (!top->pmus.catalogue)
		add_metric(top, NULL, "remote_share", "remote share", EVERY_BOX);
	add_metric(top, "Socket links", "link_out_bandwidth", "data out", EVERY_BOX);
	for (size_t i = 0; i < nr; i++)
		add_metric(top, NULL, load->name, g_strdup_printf("link %d load", links[i].number),
			   links[i].number);
	add_dram(top);
}

static void add_value(struct value *sum, struct value part)
{
	sum->number += part.number;
	sum->counted = fmin(sum->counted, part.counted);
	sum->state = MAX(sum->state, part.state);
}

/* Returns the whole, and the first of its two parts in @first. */
static struct value value_of(const struct top *top, const struct line *line,
			     const struct scope *scope, double *first)
{
	const struct line *part = line, *end = top->lines + top->nr_lines;
	struct value sum = { .counted = 1 };

	*first = 0;
	do {
		struct value value;

		if (!part->metric)
			continue;
		value = metric_evaluate(part->metric, scope);
		*first += value.number;
		add_value(&sum, value);
		if (part->second)
			add_value(&sum, metric_evaluate(part->second, scope));
	} while (++part < end && part->depth > line->depth);
	return sum;
}

static void draw_bar(const struct top *top, const struct line *line, const struct scope *scope,
		     int width)
{
	double first;
	struct value value = value_of(top, line, scope, &first);
	double cells = value.state || !*line->peak ? 0 : width / *line->peak;
	char text[32];

	printw("%*s%c[", VALUE_WIDTH - 1, value_text(value, text),
	       is_multiplexed(value) ? '*' : ' ');
	for (int i = 0; i < width; i++) {
		if (cells && i + 0.5 < first * cells)
			addch('|' | COLOR_PAIR(1));
		else if (cells && i + 0.5 < value.number * cells)
			addch('#' | COLOR_PAIR(2));
		else
			addch(' ');
	}
	addch(']');
}

static void update_peaks(struct top *top)
{
	const struct sample *sample = &top->session.sample;
	double first;

	for (const struct line *line = top->lines; line < top->lines + top->nr_lines; line++) {
		for (size_t s = 0; s + 1 < sample->nr_scopes && !line->heading; s++) {
			struct value value = value_of(top, line, &sample->scopes[s], &first);

			if (!value.state && strcmp(line->unit, "%"))
				*line->peak = fmax(*line->peak, value.number);
		}
	}
}

static void draw(struct top *top, bool sampled)
{
	const struct sample *sample = &top->session.sample;
	int sockets = sample->nr_scopes - 1, rows = LINES - HEADER_ROWS - 1;
	int shown = MIN(sockets, (COLS - LABEL_WIDTH) / MIN_COLUMN), column;
	const struct scope *scopes;
	char footer[160];

	erase();
	if (shown < 1 || rows < 1) {
		addnstr("The terminal is too small.", COLS);
		return;
	}
	column = (COLS - LABEL_WIDTH) / shown;
	top->first_line = MAX(MIN(top->first_line, (int)top->nr_lines - rows), 0);
	top->first_socket = MAX(MIN(top->first_socket, sockets - shown), 0);
	scopes = sample->scopes + top->first_socket;

	printw("uncorectl top  %s  %.0f s",
	       top->pmus.catalogue ? top->pmus.catalogue->platform->title : "", sample->time);
	for (int s = 0; s < shown; s++)
		mvprintw(1, LABEL_WIDTH + s * column + VALUE_WIDTH - 9, "socket %s",
			 scopes[s].label + 1);
	mvchgat(1, 0, -1, A_REVERSE, 0, NULL);

	for (int row = 0; row < rows && top->first_line + row < (int)top->nr_lines; row++) {
		const struct line *line = &top->lines[top->first_line + row];

		attrset(line->heading ? A_BOLD : A_NORMAL);
		mvprintw(HEADER_ROWS + row, line->heading ? 0 : 1 + line->depth, "%s %s",
			 line->label, line->heading || line->depth ? "" : line->unit);
		for (int s = 0; s < shown && sampled && !line->heading; s++) {
			move(HEADER_ROWS + row, LABEL_WIDTH + s * column);
			draw_bar(top, line, &scopes[s], column - VALUE_WIDTH - 2);
		}
	}
	snprintf(footer, sizeof(footer), "q quit  %sr reset peaks  full bar: peak  * multiplexed",
		 rows < (int)top->nr_lines || shown < sockets ? "arrows show more  " : "");
	attrset(A_DIM);
	mvaddnstr(LINES - 1, 0, footer, COLS);
	attrset(A_NORMAL);
}

static void reset_peaks(struct top *top)
{
	for (const struct line *line = top->lines; line < top->lines + top->nr_lines; line++)
		if (!line->heading && strcmp(line->unit, "%"))
			*line->peak = 0;
	update_peaks(top);
}

static void open_screen(void)
{
	setlocale(LC_CTYPE, "");
	initscr();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	if (start_color() == OK && use_default_colors() == OK) {
		init_pair(1, COLOR_GREEN, -1);
		init_pair(2, COLOR_YELLOW, -1);
	}
}

int run_top(struct options *options)
{
	static struct top top;
	double interval = (options->interval ?: 1000) / 1e3, deadline;
	long taken = 0;
	int key = ERR;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		errx(EXIT_FAILURE, "top needs a terminal; stat -I prints to anything");
	find_pmus(&top.pmus, options);
	top.source = pmus_as_source(&top.pmus);
	top.shipped = &options->metrics;
	add_lines(&top);
	if (!top.nr_lines)
		errx(EXIT_FAILURE, "this machine has none of the events: see uncorectl status");
	session_init(&top.session, &top.counted, &top.pmus, 0);
	start_session(&top.session);
	top.session.quiet = true;

	open_screen();
	for (deadline = now() + interval; key != 'q' && isatty(STDIN_FILENO); key = getch()) {
		top.first_line += (key == KEY_DOWN) - (key == KEY_UP) +
				  ((key == KEY_NPAGE) - (key == KEY_PPAGE)) * (LINES - 4);
		top.first_socket += (key == KEY_RIGHT) - (key == KEY_LEFT);
		if (key == 'r' && taken)
			reset_peaks(&top);
		if (now() >= deadline) {
			session_read(&top.session);
			update_peaks(&top);
			deadline = fmax(deadline + interval, now() + interval / 2);
			taken++;
		}
		draw(&top, taken);
		refresh();
		if (taken && taken == options->samples)
			break;
		timeout(ceil(1000 * fmax(deadline - now(), 0)));
	}
	endwin();
	return EXIT_SUCCESS;
}
