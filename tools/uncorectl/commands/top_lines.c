// SPDX-License-Identifier: GPL-2.0-only
/* What each view of top shows. A row whose metric the machine lacks is left out. */
#include <math.h>

#include "top.h"

#define SUMMARY		BIT(VIEW_SUMMARY)
#define CHANNELS	BIT(VIEW_CHANNELS)
#define SUBCHANNELS	BIT(VIEW_SUBCHANNELS)
#define NODES		BIT(VIEW_NODES)
#define CACHE		BIT(VIEW_CACHE)
#define LINKS		BIT(VIEW_LINKS)
#define DEVICES		BIT(VIEW_DEVICES)
#define MEMORY		(SUMMARY | CHANNELS | SUBCHANNELS | NODES)
#define ALWAYS		(BIT(VIEWS) - 1)

#define TRAFFIC(kind)	{ kind "_read_bandwidth", kind "_write_bandwidth" }
#define PCIE		{ "pcie_in_bandwidth", "pcie_out_bandwidth" }

const char *const view_names[VIEWS] = {
	"", "channels", "subchannels", "nodes", "misses", "links", "devices",
};

enum style { BAR, HEADING, NUMBER, SHARE_OF_PEAK, HISTORY };

/* A row of a finer level gives a line for each of its places. */
static const struct top_row {
	const char *label;
	const char *metrics[2];		/* the second is added to the first */
	unsigned int views;
	enum style style;
	enum level level;
	double of_peak;			/* a full bar as a share of the place's DRAM peak, or 0 */
	const char *suffix;		/* follows the number of the place */
	bool (*applies)(void);
} rows[] = {
	{ "DRAM", TRAFFIC("dram"), ALWAYS, HEADING, .of_peak = 1 },
	{ "reads |", { "dram_read_bandwidth" }, MEMORY, NUMBER },
	{ "writes #", { "dram_write_bandwidth" }, MEMORY, NUMBER },
	{ "share of peak %", TRAFFIC("dram"), MEMORY, SHARE_OF_PEAK, .of_peak = 1 },
	{ "history", TRAFFIC("dram"), MEMORY, HISTORY, .of_peak = 1 },
	{ "channel", TRAFFIC("dram"), CHANNELS, BAR, LEVEL_CHANNEL, 1 },
	{ "channel 0", TRAFFIC("dram_ch0"), CHANNELS },
	{ "channel 1", TRAFFIC("dram_ch1"), CHANNELS },
	{ "channel 2", TRAFFIC("dram_ch2"), CHANNELS },
	{ "channel", TRAFFIC("dram_sch0"), SUBCHANNELS, BAR, LEVEL_CHANNEL, 0.5, ".0" },
	{ "channel", TRAFFIC("dram_sch1"), SUBCHANNELS, BAR, LEVEL_CHANNEL, 0.5, ".1" },
	{ "node", TRAFFIC("dram"), NODES, BAR, LEVEL_NODE, 1 },
	{ "DRAM", { "dram_bandwidth" }, ALWAYS, HEADING, .applies = amd_merges_directions },
	{ "history", { "dram_bandwidth" }, MEMORY, HISTORY, .applies = amd_merges_directions },
	{ "channel", { "dram_bandwidth" }, CHANNELS, BAR, LEVEL_CHANNEL,
	  .applies = amd_merges_directions },
	{ "HBM", TRAFFIC("hbm"), SUMMARY, HEADING },
	{ "CXL memory", TRAFFIC("cxl"), SUMMARY, HEADING, .applies = has_cxl_memory },
	{ "Persistent", TRAFFIC("pmem"), SUMMARY, HEADING, .applies = has_persistent_memory },

	{ "LLC misses", { "llc_misses_per_second" }, ALWAYS, HEADING },
	{ "history", { "llc_misses_per_second" }, SUMMARY | CACHE, HISTORY },
	{ "node", { "llc_misses_per_second" }, NODES, BAR, LEVEL_NODE },
	{ "miss rate", { "llc_miss_rate" }, CACHE },
	{ "miss latency", { "llc_miss_latency" }, CACHE },
	{ "miss latency", { "llc_miss_cycles" }, CACHE },
	{ "remote share", { "remote_share" }, SUMMARY | CACHE },
	{ "remote loads", { "remote_load_share" }, SUMMARY | CACHE },
	{ "local load", { "local_load_latency" }, SUMMARY | CACHE },
	{ "remote load", { "remote_load_latency" }, SUMMARY | CACHE },

	{ "Links out", { "link_out_bandwidth" }, ALWAYS, HEADING },
	{ "load", { "link_utilisation" }, SUMMARY | LINKS },
	{ "history", { "link_out_bandwidth" }, SUMMARY | LINKS, HISTORY },
	{ "link", { "link_out_bandwidth" }, LINKS, BAR, LEVEL_LINK, .suffix = " out" },
	{ "link", { "link_utilisation" }, LINKS, BAR, LEVEL_LINK, .suffix = " load" },

	{ "PCIe", PCIE, ALWAYS, HEADING },
	{ "in |", { "pcie_in_bandwidth" }, SUMMARY | DEVICES, NUMBER },
	{ "out #", { "pcie_out_bandwidth" }, SUMMARY | DEVICES, NUMBER },
	{ "history", PCIE, SUMMARY, HISTORY },
	{ "DDIO read hits", { "ddio_read_hit_rate" }, DEVICES },
	{ "DDIO write hits", { "ddio_write_hit_rate" }, DEVICES },
	{ "", PCIE, DEVICES, BAR, LEVEL_DEVICE },
};

#define for_each_row(row)	for (row = rows; row < rows + ARRAY_SIZE(rows); row++)

struct track {
	double highest;
	double history[HISTORY_LENGTH];
};

static struct metric *chosen_metric(const struct metrics *chosen, const char *name)
{
	for (size_t m = 0; m < chosen->nr && name; m++)
		if (!strcmp(chosen->list[m]->name, name))
			return chosen->list[m];
	return NULL;
}

static bool has_level(const struct pmus *pmus, enum level level)
{
	for (const struct pmu *pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++)
		if (level == LEVEL_NODE ? pmu->sums->len > 1 : pmu->level == level)
			return true;
	return false;
}

/* Returns whether the machine has any of the row's metrics, and adds those to @chosen. */
static bool choose_row(struct top *top, const struct top_row *row, struct metrics *chosen)
{
	struct source source = pmus_as_source(&top->pmus);
	bool any = false;

	if (row->level != LEVEL_SOCKET && !has_level(&top->pmus, row->level))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(row->metrics) && row->metrics[i]; i++) {
		struct metric *metric = metrics_find(top->all, row->metrics[i], &source);

		if (!metric || (row->applies && !row->applies()))
			continue;
		any = true;
		if (chosen && !chosen_metric(chosen, metric->name))
			metrics_append(chosen, metric);
	}
	return any;
}

unsigned int view_metrics(struct top *top, enum view view, struct metrics *chosen)
{
	const struct top_row *row;
	unsigned int levels = 0;

	for_each_row(row)
		if (row->views & BIT(view) && choose_row(top, row, chosen))
			levels |= BIT(row->level);
	return levels;
}

bool view_exists(struct top *top, enum view view)
{
	const struct top_row *row;

	for_each_row(row)
		if (row->views == BIT(view) && choose_row(top, row, NULL))
			return true;
	return false;
}

static __printf(2, 3) struct track *track_of(struct top *top, const char *format, ...)
{
	struct track *track;
	va_list arguments;
	char *name;

	va_start(arguments, format);
	name = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	track = g_hash_table_lookup(top->tracks, name);
	if (track) {
		g_free(name);
		return track;
	}
	track = g_new0(struct track, 1);
	for (size_t i = 0; i < HISTORY_LENGTH; i++)
		track->history[i] = NAN;
	g_hash_table_insert(top->tracks, name, track);
	return track;
}

/* The lines of a row share their highest value, so that their bars compare. */
static double *highest_of(struct top *top, const struct top_row *row)
{
	return &track_of(top, "%s %s %d", row->metrics[0], row->metrics[1] ?: "",
			 row->level)->highest;
}

static double *history_of(struct top *top, const struct top_row *row, const struct scope *scope)
{
	return track_of(top, "%s %s", row->metrics[0], scope->label)->history;
}

void lines_forget_highest(struct top *top)
{
	const struct top_row *row;

	for_each_row(row)
		*highest_of(top, row) = 0;
}

static bool agrees(int wanted, int number)
{
	return wanted == NOWHERE || wanted == number;
}

static double peak_of(const struct top *top, const struct place *place)
{
	const struct place *channel;
	int nr = 0;

	for_each_in(channel, top->channels)
		nr += agrees(place->socket, channel->socket) && agrees(place->die, channel->die) &&
		      agrees(place->box, channel->box) &&
		      (place->level != LEVEL_NODE || place->node == channel->node);
	return nr * top->channel_peak;
}

/* Returns the first of the row's metrics that is counted, or NULL. */
static const struct metric *row_metric(const struct top *top, const struct top_row *row)
{
	return chosen_metric(&top->chosen, row->metrics[0]) ?:
	       chosen_metric(&top->chosen, row->metrics[1]);
}

static struct top_cell cell_of(const struct top *top, const struct top_row *row,
			       const struct scope *scope)
{
	struct top_cell cell = { .shown = true, .value.counted = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(row->metrics); i++) {
		const struct metric *metric = chosen_metric(&top->chosen, row->metrics[i]);
		struct value part;

		if (!metric)
			continue;
		part = metric_evaluate(metric, scope);
		cell.shown &= scope_has(scope, metric);
		cell.first += i ? 0 : part.number;
		cell.value.number += part.number;
		cell.value.counted = fmin(cell.value.counted, part.counted);
		cell.value.state = MAX(cell.value.state, part.state);
	}
	return cell;
}

/* The system has no bar, so its value sets no scale. */
static void remember(struct top *top, const struct top_row *row, const struct scope *scope)
{
	struct top_cell cell = cell_of(top, row, scope);
	double *history;

	if (!cell.shown || is_total(&top->session.sample, scope))
		return;
	if (!cell.value.state)
		*highest_of(top, row) = fmax(*highest_of(top, row), cell.value.number);
	if (row->style != HISTORY)
		return;
	history = history_of(top, row, scope);
	memmove(history, history + 1, (HISTORY_LENGTH - 1) * sizeof(*history));
	history[HISTORY_LENGTH - 1] = cell.value.state ? NAN : cell.value.number;
}

static struct top_cell styled_cell(struct top *top, const struct top_row *row,
				   const struct scope *scope)
{
	double peak = row->of_peak * peak_of(top, &scope->place);
	bool total = is_total(&top->session.sample, scope);
	struct top_cell cell = cell_of(top, row, scope);

	if (row->style == SHARE_OF_PEAK) {
		cell.shown = peak;
		cell.value.number *= 100 / peak;
	} else if (row->style != NUMBER && !total) {
		cell.full = !strcmp(row_metric(top, row)->unit, "%") ? 100 :
			    peak ?: *highest_of(top, row);
	}
	if (row->style == HISTORY) {
		cell.shown = !total;
		cell.history = history_of(top, row, scope);
	}
	return cell;
}

/* A sum that lacks one of its two metrics must not pass for the whole. */
static const char *part_shown(const struct top *top, const struct top_row *row)
{
	if (!row->metrics[1] || !chosen_metric(&top->chosen, row->metrics[0]) ==
				!chosen_metric(&top->chosen, row->metrics[1]))
		return "";
	return chosen_metric(&top->chosen, row->metrics[0]) ? " rd" : " wr";
}

static void label_line(char *label, size_t size, const struct top *top, const struct top_row *row,
		       const struct scope *scope)
{
	const struct place *place = &scope->place;
	const char *unit = row_metric(top, row)->unit;
	bool dies = topology_dies_in(&top->session.topology, place->socket) > 1;

	if (place->level == LEVEL_SOCKET)
		snprintf(label, size, "%s%s %s", row->label, part_shown(top, row),
			 row->style <= HEADING ? unit : "");
	else if (place->level == LEVEL_DEVICE)
		snprintf(label, size, "%s", scope->label);
	else if (place->level == LEVEL_NODE)
		snprintf(label, size, "%s %d", row->label, place->node);
	else if (dies)
		snprintf(label, size, "die %d %s %d%s", place->die, row->label, place->box,
			 row->suffix ?: "");
	else
		snprintf(label, size, "%s %d%s %s", row->label, place->box, row->suffix ?: "",
			 strcmp(unit, "%") ? "" : unit);
}

/* Places of the same name on different sockets, from line @first on, share a line. */
static struct line *line_for(struct top *top, guint first, const struct top_row *row,
			     const struct scope *scope)
{
	struct line wanted = { .heading = row->style == HEADING };

	label_line(wanted.label, sizeof(wanted.label), top, row, scope);
	for (guint i = first; i < top->lines->len; i++)
		if (!strcmp(g_array_index(top->lines, struct line, i).label, wanted.label))
			return &g_array_index(top->lines, struct line, i);
	wanted.cells = g_new0(struct top_cell, top->sockets->len + 1);
	g_array_append_val(top->lines, wanted);
	return &g_array_index(top->lines, struct line, top->lines->len - 1);
}

static guint column_of(const struct top *top, const struct scope *scope)
{
	guint column = 0;

	while (column < top->sockets->len &&
	       g_array_index(top->sockets, int, column) != scope->place.socket)
		column++;
	return column;
}

/* Most stacks have no device, and get a line only once they have had traffic. */
static bool is_idle_stack(struct top *top, const struct scope *scope, struct value value)
{
	double *seen;

	if (scope->place.level != LEVEL_DEVICE || *scope->place.address)
		return false;
	seen = &track_of(top, "%s", scope->label)->highest;
	*seen = *seen || value.state == VALUE_FAILED || (!value.state && value.number);
	return !*seen;
}

static bool is_in_view(const struct top *top, const struct top_row *row)
{
	return row->views & BIT(top->view) && row_metric(top, row);
}

/* The rows from @first up to @end have the same places, and alternate for each of them. */
static void add_lines(struct top *top, const struct top_row *first, const struct top_row *end,
		      bool sampled)
{
	guint first_line = top->lines->len;
	const struct scope *scope;

	for_each_scope(scope, &top->session.sample) {
		for (const struct top_row *row = first; row < end; row++) {
			struct top_cell cell;

			if (scope->place.level != row->level || !is_in_view(top, row))
				continue;
			cell = styled_cell(top, row, scope);
			if (!cell.shown || is_idle_stack(top, scope, cell.value))
				continue;
			cell.shown = sampled;
			line_for(top, first_line, row, scope)->cells[column_of(top, scope)] = cell;
		}
	}
}

void lines_make(struct top *top, bool sampled)
{
	const struct sample *sample = &top->session.sample;
	const struct top_row *row, *end;
	const struct scope *scope;
	struct line *line;

	for_each_in(line, top->lines)
		g_free(line->cells);
	g_array_set_size(top->lines, 0);
	g_array_set_size(top->sockets, 0);
	for_each_scope(scope, sample)
		if (scope->place.level == LEVEL_SOCKET && !is_total(sample, scope))
			g_array_append_val(top->sockets, scope->place.socket);

	/* A history goes on while its row is folded away. */
	for_each_row(row)
		for_each_scope(scope, sample)
			if (sampled && scope->place.level == row->level && row_metric(top, row))
				remember(top, row, scope);

	for (row = rows; row < rows + ARRAY_SIZE(rows); row = end) {
		for (end = row + 1; row->suffix && end < rows + ARRAY_SIZE(rows) && end->suffix;)
			end++;
		add_lines(top, row, end, sampled);
	}
}
