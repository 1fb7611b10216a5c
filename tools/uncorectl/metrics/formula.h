/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_FORMULA_H
#define UNCORECTL_FORMULA_H

#include "lib/text.h"

#define FORMULA_MAX_DEPTH	200
#define FORMULA_MAX_STEPS	16384
#define FORMULA_MAX_SYMBOLS	1024

/* Why a value is absent. A result takes the last of these that an input has. */
enum state {
	VALUE_OK,
	VALUE_UNDEFINED,	/* divided by zero */
	VALUE_NOT_COUNTED,
	VALUE_FAILED,
	VALUE_SCALED,		/* perf saved it in a unit, and the count is wanted */
	VALUE_NO_CONSTANT,
	VALUE_NO_EVENT,
};

struct value {
	double number;
	double counted;		/* the least share of the time for which an input counted */
	enum state state;
	const char *cause;	/* the constant or event that is absent */
};

/* What a formula asks about a name. */
enum use {
	USE_VALUE,
	USE_SCALED,
	USE_SOURCE_COUNT,
	USE_AGGR_NR,
	USE_HAS_EVENT,
};

struct symbol {
	char *name;
	enum use use;
	int index;		/* of a[0], or -1 */
};

struct formula {
	struct step *steps;	/* in postfix order */
	struct symbol *symbols;
	size_t nr_steps;
	size_t nr_symbols;
};

/* Gives the formula that a name stands for, or NULL to leave it a symbol. */
struct expander {
	const char *(*expand)(void *context, const char *name);
	void *context;
};

/* Returns NULL, or a message to be freed. The formula is to be freed either way. */
char *formula_parse(struct formula *formula, const char *text, struct expander expander);
void formula_free(struct formula *formula);

/* @inputs has a value for each symbol. */
struct value formula_evaluate(const struct formula *formula, const struct value *inputs);

/* The power to which the formula raises a symbol, or NaN if it is no plain factor. */
double formula_degree(const struct formula *formula, size_t symbol);

#endif
