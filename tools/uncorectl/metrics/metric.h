/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_METRIC_H
#define UNCORECTL_METRIC_H

#include "event.h"
#include "formula.h"
#include "lib/json.h"
#include "lib/tables.h"
#include "nearest.h"
#include "place.h"

enum operand_kind {
	OPERAND_EVENT,
	OPERAND_CONSTANT,
	OPERAND_CLOCK_RATE,	/* a constant that is divided by a count of the clock's cycles */
	OPERAND_PER_SECOND,	/* such a rate, cancelled */
	OPERAND_ONE,		/* and those cycles */
};

#define NO_SLOT	(-1)

/* A built-in constant is a factor times some of the facts that sample.c knows. */
struct product {
	unsigned int facts;	/* 0 for any other constant */
	double factor;
};

/* What a symbol of a formula stands for. */
struct operand {
	enum operand_kind kind;
	enum use use;
	char *name;
	struct event event;
	struct product product;
	int slot;		/* its place among a scope's counts */
};

struct metric {
	char *name;
	char *text;
	char *unit;
	char *description;
	char *groups;		/* separated by semicolons */
	char *platforms;	/* likewise; empty for any that has the events */
	double scale;
	bool shipped;
	bool per_chip;		/* a total would mean nothing */
	bool broken;		/* and reported as such when it was loaded */
	bool explained;		/* why it has no value */
	struct formula formula;
	struct operand *operands;	/* one for each symbol */
};

/* A list starts zeroed, and grows by metrics_append(). */
struct metrics {
	struct metric **list;	/* @list and @nr are a typed view of @array. */
	size_t nr;
	GPtrArray *array;
	size_t nr_steps;
	GHashTable *by_word;	/* an index of the metrics by name and by group */
};

#define for_each_operand(operand, metric) \
	for (size_t nth_ = 0; nth_ < (metric)->formula.nr_symbols && \
	     ((operand) = &(metric)->operands[nth_]); nth_++)

/* tools/uncorectl/metrics/metrics.json, in shipped.S. */
extern const char shipped_metrics[];

/* metric.c, for the readers of each kind of file. metric_add() copies the texts of @draft. */
void metrics_append(struct metrics *metrics, struct metric *metric);
struct metric *metric_add(struct metrics *metrics, const struct metric *draft);
char *metric_compile(struct metrics *metrics, struct metric *metric, struct expander expander);
char *operand_bind(struct operand *operand, const char *name, bool constant, int box);
bool metrics_overflow(const struct metrics *metrics, const char *path);
void metrics_free(struct metrics *metrics);

/* metric_file.c and its readers. Broken metrics are reported and kept; false if none was read. */
bool metrics_load(struct metrics *metrics, const char *path, FILE *file);
void metrics_load_shipped(struct metrics *metrics);
bool metrics_read_json(struct metrics *metrics, const char *path, const char *text);
bool metrics_read_table(struct metrics *metrics, const char *path, const char *text);

/* selection.c */
struct source {
	bool (*has)(void *context, const struct event *event);
	/* Says why it has not; to be freed. */
	char *(*explain)(void *context, const struct event *event);
	void *context;
	const char *name;
	const char *platform;	/* or NULL if it is not known */
};

/* Goes between loading and the rest of these. */
void metrics_index(struct metrics *metrics);
bool metric_in_group(const struct metric *metric, const char *group);
const struct operand *metric_lacks(const struct metric *metric, const struct source *source);
struct metric *metrics_find(const struct metrics *metrics, const char *name,
			    const struct source *source);
void metrics_check_names(const struct metrics *metrics, const char *names);
/* Whether the list of -M asks for @name, which need not be among @metrics. */
bool metrics_names_cover(const struct metrics *metrics, const char *names, const char *name);
/* False if one that was asked for is left out, which has then been explained. */
bool metrics_select(struct metrics *chosen, const struct metrics *metrics, const char *names,
		    const struct source *source);

/* sample.c. What is not known is NaN. */
struct count {
	double raw;
	double scaled;
	double counted;		/* share of the time */
	double seconds;		/* of all parts together */
	double parts;
	double dies;
	double boxes;		/* of all dies together */
	enum state state;
};

/* A socket, a part of one, a chip or the whole machine. */
struct scope {
	char label[80];		/* such as "S0", "S0-ch3", "chip0" or "total" */
	double sockets;
	double dies;
	double cores;
	double cpus;
	double seconds;
	struct count *counts;
	struct place place;	/* for saved runs, only its level is set */
};

struct sample {
	double time;
	struct scope *scopes;	/* the last is the total */
	size_t nr_scopes;
};

void count_add(struct count *sum, const struct count *part);
/* Whether a part of a socket counts every event of @metric. Other scopes always do. */
bool scope_has(const struct scope *scope, const struct metric *metric);
struct value metric_seconds(const struct metric *metric, const struct scope *scope);
bool metric_needs_time(const struct metric *metric);
/* The word for a state in tables and files. */
const char *state_name(enum state state);
struct value metric_evaluate(const struct metric *metric, const struct scope *scope);

void setting_add(const char *assignment);
double setting(const char *name);
void settings_check(const struct metrics *metrics);
struct product product_of(const char *name);
bool is_builtin_constant(const char *name);

#endif
