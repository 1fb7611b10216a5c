// SPDX-License-Identifier: GPL-2.0-only
#include <gio/gio.h>
#include <math.h>
#include <signal.h>

#include "lib/files.h"
#include "picture.h"
#include "timeline.h"

/* Sizes are in pixels. The keys stand in the right margin. */
#define AXIS_WIDTH	1000
#define LEFT_MARGIN	90
#define KEY_MARGIN	70
#define LETTER_WIDTH	8
#define TOP_MARGIN	36
#define BOTTOM_MARGIN	64
#define PANEL_HEIGHT	220
#define PANEL_SPACING	20
#define KEY_ROW_HEIGHT	19
/* A piece of a line that is narrower than this would hardly show, and gets dots. */
#define DOT_WIDTH	3
#define LABEL_LETTERS	60

/* Okabe and Ito's colours, which the colour-blind can tell apart, without their yellow. */
static const char *const colours[] = {
	"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
};

static const char *terminal_for(const char *path)
{
	if (ends_with(path, ".svg"))
		return "svg";
	return ends_with(path, ".png") ? "pngcairo" : NULL;
}

void picture_check(const char *path)
{
	g_autofree char *program = g_find_program_in_path("gnuplot");

	if (!terminal_for(path))
		errx(EXIT_USAGE, "%s: a picture's name must end in .svg or .png", path);
	if (!program)
		errx(EXIT_FAILURE, "plot needs gnuplot: install gnuplot-nox, or gnuplot");
	replace_file(path, NULL, NULL);
}

/* Between single quotes, gnuplot expands and runs nothing. */
static void add_text(GString *script, const char *before, const char *text, const char *after)
{
	g_autofree char *valid = printable(g_utf8_make_valid(text, -1));
	const char *letter = valid;

	g_string_append_printf(script, "%s'", before);
	for (int i = 0; *letter && i < LABEL_LETTERS; i++, letter = g_utf8_next_char(letter)) {
		/* It misreads a text that begins with a doubled quote, so this one is U+2019. */
		if (*letter == '\'')
			g_string_append(script, "\u2019");
		else
			g_string_append_unichar(script, g_utf8_get_char(letter));
	}
	g_string_append_printf(script, "%s'%s", *letter ? "..." : "", after);
}

static char *title_of(const struct series *line)
{
	return g_strconcat(line->label, " ", line->metric->name, NULL);
}

/* Returns the lines of each unit, in the order in which the units first appear. */
static GPtrArray *make_panels(const struct picture *picture)
{
	GPtrArray *panels = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_unit = g_hash_table_new(g_str_hash, g_str_equal);
	struct series *line;

	for_each_item(line, picture->lines) {
		GPtrArray *panel = g_hash_table_lookup(by_unit, line->metric->unit);

		if (!panel) {
			panel = g_ptr_array_new();
			g_ptr_array_add(panels, panel);
			g_hash_table_insert(by_unit, line->metric->unit, panel);
		}
		g_ptr_array_add(panel, line);
	}
	return panels;
}

static int height_of(const GPtrArray *panel)
{
	return MAX(PANEL_HEIGHT, KEY_ROW_HEIGHT * ((int)panel->len + 1));
}

struct axis {
	const char *label;
	double per_second;
	double dot_seconds;
	double lowest;		/* value of the panel at hand, or 0 */
	double highest;
};

/* An empty line of data breaks the line that is drawn. */
static void add_data(GString *script, size_t number, const struct series *line, struct axis *axis)
{
	g_autoptr(GArray) kept = timeline_steps(line->data);
	g_autoptr(GString) dots = g_string_new(NULL);
	const struct step *steps = (void *)kept->data;

	/* gnuplot leaves a line without any data out of the key. */
	g_string_append_printf(script, "$line%zu << END\n0 NaN\n\n", number);
	for (size_t first = 0, end = 0; first < kept->len; first = end) {
		while (end < kept->len && steps[end].piece == steps[first].piece)
			end++;
		for (const struct step *step = steps + first; step < steps + end; step++) {
			double from = axis->per_second * step->start;
			double to = axis->per_second * step->end;

			g_string_append_printf(script, "%.15g %.9g\n%.15g %.9g\n", from, step->value,
					       to, step->value);
			if (steps[end - 1].end - steps[first].start < axis->dot_seconds)
				g_string_append_printf(dots, "%.15g %.9g\n", (from + to) / 2,
						       step->value);
			axis->lowest = MIN(axis->lowest, step->value);
			axis->highest = MAX(axis->highest, step->value);
		}
		g_string_append_c(script, '\n');
	}
	g_string_append_printf(script, "END\n$dots%zu << END\n0 NaN\n%sEND\n", number, dots->str);
}

static void add_panel(GString *script, const GPtrArray *panel, struct axis axis)
{
	const struct series *first = panel->pdata[0];

	for (size_t i = 0; i < panel->len; i++)
		add_data(script, i, panel->pdata[i], &axis);
	if (axis.highest == axis.lowest)
		axis.highest = 1;
	g_string_append_printf(script, "set yrange [%e:%e]\n", 1.08 * axis.lowest, 1.08 * axis.highest);
	g_string_append_printf(script, "set format y '%s'\n",
			       MAX(axis.highest, -axis.lowest) < 1e7 ? "%.7g" : "%.3g");
	/* A ylabel would give way to long numbers, and vanish past the edge. */
	add_text(script, "set label 2 ", first->metric->unit,
		 " at character 2, graph 0.5 center rotate\nplot ");
	for (size_t i = 0; i < panel->len; i++) {
		const char *colour = colours[i % ARRAY_SIZE(colours)];
		g_autofree char *title = title_of(panel->pdata[i]);

		g_string_append_printf(script, "$line%zu using 1:2 with lines lw 1.5 lc rgb '%s' dt %zu",
				       i, colour, 1 + i / ARRAY_SIZE(colours) % 5);
		add_text(script, " title ", title, ", ");
		g_string_append_printf(script,
				       "$dots%zu using 1:2 with points pt 7 ps 0.35 lc rgb '%s' notitle%s",
				       i, colour, i + 1 < panel->len ? ", " : "\n");
	}
}

static int key_width(const struct picture *picture)
{
	const struct series *line;
	long letters = 0;

	for_each_item(line, picture->lines) {
		g_autofree char *title = title_of(line);

		letters = MAX(letters, g_utf8_strlen(title, -1));
	}
	return KEY_MARGIN + LETTER_WIDTH * MIN(letters, LABEL_LETTERS);
}

static GBytes *make_script(const struct picture *picture)
{
	double width = LEFT_MARGIN + AXIS_WIDTH + key_width(picture);
	double height = TOP_MARGIN + BOTTOM_MARGIN - PANEL_SPACING, top;
	g_autoptr(GPtrArray) panels = make_panels(picture);
	bool brief = picture->end < 1;
	GString *script = g_string_new(NULL);
	const GPtrArray *panel;
	struct axis axis = {
		.label = brief ? "time (ms)" : "time (s)",
		.per_second = brief ? 1e3 : 1,
		.dot_seconds = (picture->end - picture->start) * DOT_WIDTH / AXIS_WIDTH,
	};

	for_each_item(panel, panels)
		height += height_of(panel) + PANEL_SPACING;
	/* A point of the font is a pixel in SVG, and a third more in PNG. */
	g_string_printf(script,
			"set encoding utf8\n"
			"set terminal %s size %.0f,%.0f noenhanced font 'sans,%d' background 'white'\n"
			"set border 3 lc rgb '#606060'\n"
			"set tics nomirror out scale 0.5\n"
			"set grid lt 1 lc rgb '#e8e8e8'\n"
			"set lmargin at screen %f\n"
			"set rmargin at screen %f\n"
			"set xrange [%.15e:%.15e]\n"
			"set format x ''\n",
			terminal_for(picture->path), width, height,
			ends_with(picture->path, ".svg") ? 13 : 10, LEFT_MARGIN / width,
			(LEFT_MARGIN + AXIS_WIDTH) / width, axis.per_second * picture->start,
			axis.per_second * picture->end);
	add_text(script, "set label 1 ", picture->title, " at graph 0, 1 offset 0, 1\nset multiplot\n");

	top = height - TOP_MARGIN;
	for_each_item(panel, panels) {
		if (panel == panels->pdata[panels->len - 1])
			add_text(script, "set format x '%.10g'\nset xlabel ", axis.label, "\n");
		g_string_append_printf(script,
				       "set tmargin at screen %f\nset bmargin at screen %f\n"
				       "set key at graph 1.005, 1 left top Left reverse samplen 2\n",
				       top / height, (top - height_of(panel)) / height);
		add_panel(script, panel, axis);
		g_string_append(script, "unset label 1\n");
		top -= height_of(panel) + PANEL_SPACING;
	}
	g_string_append(script, "unset multiplot\n");
	return g_string_free_to_bytes(script);
}

static void print_bytes(FILE *file, void *bytes)
{
	fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), file);
}

void picture_draw(const struct picture *picture)
{
	g_autoptr(GBytes) script = make_script(picture), drawn = NULL, messages = NULL;
	g_autoptr(GSubprocess) gnuplot = NULL;
	g_autoptr(GError) error = NULL;
	bool ran;

	signal(SIGPIPE, SIG_IGN);
	gnuplot = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
				   G_SUBPROCESS_FLAGS_STDERR_PIPE, &error,
				   "gnuplot", "--default-settings", NULL);
	ran = gnuplot && g_subprocess_communicate(gnuplot, script, NULL, &drawn, &messages, &error);
	if (!ran)
		errx(EXIT_FAILURE, "gnuplot: %s", error->message);
	/* It warns of each line that has no dots, so its messages are shown only if it fails. */
	if (!g_subprocess_get_successful(gnuplot) || !g_bytes_get_size(drawn)) {
		print_bytes(stderr, messages);
		errx(EXIT_FAILURE, "gnuplot could not draw %s", picture->path);
	}
	replace_file(picture->path, print_bytes, drawn);
}
