// SPDX-License-Identifier: GPL-2.0-only
/* The one infix grammar that covers perf's, Intel's and POWER's formulas. */
#include <ctype.h>
#include <math.h>

#include "formula.h"
#include "nearest.h"

/* Those from ADD on give quantities, as opposed to conditions. */
enum operation {
	NUMBER, SYMBOL, CHOOSE, OR, XOR, AND, EQUAL, AT_MOST, AT_LEAST, LESS, GREATER,
	ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, LEAST, GREATEST,
};

struct step {
	enum operation operation;
	unsigned int symbol;
	double number;
};

/* Longer spellings come first. Intel's files may have blanks within one. */
static const struct infix {
	const char *spelling;
	int precedence;
	enum operation operation;
} infixes[] = {
	{ "||", 1, OR }, { "|", 1, OR }, { "^", 2, XOR }, { "&&", 3, AND }, { "&", 3, AND },
	{ "==", 4, EQUAL }, { "<=", 4, AT_MOST }, { ">=", 4, AT_LEAST },
	{ "<", 4, LESS }, { ">", 4, GREATER }, { "+", 5, ADD }, { "-", 5, SUBTRACT },
	{ "*", 6, MULTIPLY }, { "/", 6, DIVIDE }, { "%", 6, MODULO },
};

static const struct function {
	const char *name;
	enum operation operation;	/* SYMBOL if the argument is an event */
	enum use use;
} functions[] = {
	{ "min", LEAST, USE_VALUE },
	{ "max", GREATEST, USE_VALUE },
	/* perf makes 0 of a division by zero here, which would pass for a measurement. */
	{ "d_ratio", DIVIDE, USE_VALUE },
	{ "scaled", SYMBOL, USE_SCALED },
	{ "source_count", SYMBOL, USE_SOURCE_COUNT },
	{ "aggr_nr", SYMBOL, USE_AGGR_NR },
	{ "has_event", SYMBOL, USE_HAS_EVENT },
};

#define NAME_LIMIT	256

struct parser {
	GArray *steps;
	GArray *symbols;
	struct expander expander;
	const char *text;
	const char *next;
	int depth;
	char *error;
};

static bool parse_choice(struct parser *parser);

static __printf(2, 3) bool fail(struct parser *parser, const char *format, ...)
{
	GString *message = g_string_new(NULL);
	va_list arguments;

	va_start(arguments, format);
	g_string_vprintf(message, format, arguments);
	va_end(arguments);
	if (*parser->next)
		g_string_append_printf(message, " at character %td",
				       parser->next - parser->text + 1);
	else
		g_string_append(message, " at the end");
	parser->error = g_string_free(message, false);
	return false;
}

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:@?#\\", c));
}

static const char *skip_blanks(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Where the input goes on after @spelling, if that is next. */
static const char *after(struct parser *parser, const char *spelling)
{
	const char *next;

	parser->next = skip_blanks(parser->next);
	next = parser->next;
	if (isalpha(*spelling)) {
		if (!starts_with(next, spelling))
			return NULL;
		next += strlen(spelling);
		return in_name(*next) ? NULL : next;
	}
	for (; *spelling; spelling++) {
		next = skip_blanks(next);
		if (*next++ != *spelling)
			return NULL;
	}
	return next;
}

static bool take(struct parser *parser, const char *spelling)
{
	const char *next = after(parser, spelling);

	if (next)
		parser->next = next;
	return next;
}

static bool expect(struct parser *parser, const char *spelling)
{
	return take(parser, spelling) || fail(parser, "expected '%s'", spelling);
}

static bool emit(struct parser *parser, struct step step)
{
	if (parser->steps->len == FORMULA_MAX_STEPS)
		return fail(parser, "more than %d terms", FORMULA_MAX_STEPS);
	g_array_append_val(parser->steps, step);
	return true;
}

static bool emit_operation(struct parser *parser, enum operation operation)
{
	return emit(parser, (struct step){ .operation = operation });
}

static bool emit_symbol(struct parser *parser, const char *name, enum use use, int index)
{
	size_t i;

	for (i = 0; i < parser->symbols->len; i++) {
		const struct symbol *known = &g_array_index(parser->symbols, struct symbol, i);

		if (known->use == use && known->index == index && !strcasecmp(known->name, name))
			break;
	}
	if (i == FORMULA_MAX_SYMBOLS)
		return fail(parser, "more than %d names", FORMULA_MAX_SYMBOLS);
	if (i == parser->symbols->len)
		g_array_append_vals(parser->symbols,
				    &(struct symbol){ g_strdup(name), use, index }, 1);
	return emit(parser, (struct step){ .operation = SYMBOL, .symbol = i });
}

static bool parse_name(struct parser *parser, char name[NAME_LIMIT])
{
	bool in_terms = false;
	size_t length = 0;

	for (parser->next = skip_blanks(parser->next);
	     in_name(*parser->next) || (in_terms && *parser->next && strchr(",=", *parser->next));
	     parser->next++) {
		in_terms ^= *parser->next == '@';
		if (*parser->next == '\\' && isgraph((unsigned char)parser->next[1]))
			parser->next++;
		if (length == NAME_LIMIT - 1)
			return fail(parser, "a name longer than %zu characters", length);
		name[length++] = *parser->next;
	}
	name[length] = '\0';
	return length || fail(parser, "expected a number, a name or '('");
}

static bool parse_literal(struct parser *parser)
{
	char *end;
	double number = strtod(parser->next, &end);

	if (in_name(*end) || !isfinite(number))
		return fail(parser, "a malformed number");
	parser->next = end;
	return emit(parser, (struct step){ .operation = NUMBER, .number = number });
}

static bool parse_call(struct parser *parser, char name[NAME_LIMIT])
{
	g_autofree struct nearest *nearest = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		const struct function *function = &functions[i];

		if (strcasecmp(name, function->name))
			continue;
		if (function->operation == SYMBOL)
			return parse_name(parser, name) && expect(parser, ")") &&
			       emit_symbol(parser, name, function->use, -1);
		return parse_choice(parser) && expect(parser, ",") && parse_choice(parser) &&
		       expect(parser, ")") && emit_operation(parser, function->operation);
	}

	nearest = g_malloc0(sizeof(*nearest));
	nearest->wanted = name;
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		nearest_offer(nearest, functions[i].name);
	parser->error = g_strdup_printf("no function %s%s", name, nearest_hint(nearest));
	return false;
}

static bool parse_whole(struct parser *parser, const char *text)
{
	const char *outer_text = parser->text, *outer_next = parser->next;

	parser->text = text;
	parser->next = text;
	if (!parse_choice(parser))
		return false;
	if (after(parser, ")"))
		return fail(parser, "')' without '('");
	if (*parser->next)
		return fail(parser, "expected an operator");
	parser->text = outer_text;
	parser->next = outer_next;
	return true;
}

static bool parse_operand(struct parser *parser)
{
	const struct expander *expander = &parser->expander;
	bool negative = false;
	char name[NAME_LIMIT];
	const char *meaning;
	bool parsed;

	while (take(parser, "-"))
		negative = !negative;

	if (take(parser, "(")) {
		parsed = parse_choice(parser) && expect(parser, ")");
	} else if (isdigit((unsigned char)*parser->next) || *parser->next == '.') {
		parsed = parse_literal(parser);
	} else if (!parse_name(parser, name)) {
		return false;
	} else if (take(parser, "(")) {
		parsed = parse_call(parser, name);
	} else if (take(parser, "[")) {
		char *end;
		unsigned long index = strtoul(parser->next, &end, 10);

		if (end == parser->next || index > UINT16_MAX)
			return fail(parser, "expected the number of a box");
		parser->next = end;
		parsed = expect(parser, "]") && emit_symbol(parser, name, USE_VALUE, index);
	} else {
		meaning = expander->expand ? expander->expand(expander->context, name) : NULL;
		parsed = meaning ? parse_whole(parser, meaning) :
				   emit_symbol(parser, name, USE_VALUE, -1);
	}

	if (!parsed || !negative)
		return parsed;
	return emit(parser, (struct step){ .operation = NUMBER, .number = -1 }) &&
	       emit_operation(parser, MULTIPLY);
}

/* Whether the operand that was parsed last can be meant as true or false. */
static bool is_condition(const struct parser *parser)
{
	const struct step *last = &g_array_index(parser->steps, struct step,
						 parser->steps->len - 1);

	if (last->operation == NUMBER)
		return last->number == 0 || last->number == 1;
	return last->operation < ADD;
}

static bool parse_infix(struct parser *parser, int precedence)
{
	if (!parse_operand(parser))
		return false;
	for (;;) {
		const struct infix *infix = infixes, *end = infixes + ARRAY_SIZE(infixes);
		const char *place;
		bool condition;

		while (infix < end && !after(parser, infix->spelling))
			infix++;
		if (infix == end || infix->precedence < precedence)
			return true;
		place = parser->next;
		condition = is_condition(parser);
		take(parser, infix->spelling);
		if (!parse_infix(parser, infix->precedence + 1))
			return false;
		/* As perf reads it, 10^6 is "true xor true", which would pass for a count of 0. */
		if (infix->operation == XOR && !(condition && is_condition(parser))) {
			parser->next = place;
			return fail(parser, "'^' is exclusive or, not a power (write 1e6 for 10^6),");
		}
		if (!emit_operation(parser, infix->operation))
			return false;
	}
}

/* A if CONDITION else B. Every recursion passes through here. */
static bool parse_choice(struct parser *parser)
{
	if (++parser->depth > FORMULA_MAX_DEPTH)
		return fail(parser, "nested over %d deep, or defined by itself", FORMULA_MAX_DEPTH);
	if (!parse_infix(parser, 0))
		return false;
	if (take(parser, "if") &&
	    !(parse_infix(parser, 0) && expect(parser, "else") && parse_choice(parser) &&
	      emit_operation(parser, CHOOSE)))
		return false;
	parser->depth--;
	return true;
}

char *formula_parse(struct formula *formula, const char *text, struct expander expander)
{
	struct parser parser = {
		.steps = g_array_new(false, false, sizeof(struct step)),
		.symbols = g_array_new(false, false, sizeof(struct symbol)),
		.expander = expander,
	};

	parse_whole(&parser, text);
	formula->nr_steps = parser.steps->len;
	formula->nr_symbols = parser.symbols->len;
	formula->steps = (void *)g_array_free(parser.steps, false);
	formula->symbols = (void *)g_array_free(parser.symbols, false);
	return parser.error;
}

void formula_free(struct formula *formula)
{
	for (size_t i = 0; i < formula->nr_symbols; i++)
		g_free(formula->symbols[i].name);
	g_free(formula->symbols);
	g_free(formula->steps);
	*formula = (struct formula){};
}

static double calculate(enum operation operation, double left, double right)
{
	switch (operation) {
	case OR:	return left || right;
	case XOR:	return !left != !right;
	case AND:	return left && right;
	case EQUAL:	return left == right;
	case AT_MOST:	return left <= right;
	case AT_LEAST:	return left >= right;
	case LESS:	return left < right;
	case GREATER:	return left > right;
	case ADD:	return left + right;
	case SUBTRACT:	return left - right;
	case MULTIPLY:	return left * right;
	case DIVIDE:	return left / right;
	case MODULO:	return fmod(trunc(left), trunc(right));
	case LEAST:	return fmin(left, right);
	case GREATEST:	return fmax(left, right);
	default:	return NAN;
	}
}

/* Makes @value the result of an operation on itself and @other. */
static void derive(struct value *value, double number, const struct value *other)
{
	if (other->state > value->state) {
		value->state = other->state;
		value->cause = other->cause;
	}
	value->number = number;
	value->counted = MIN(value->counted, other->counted);
	if (!value->state && !isfinite(number))
		value->state = VALUE_UNDEFINED;
}

/* Each level of nesting leaves at most one value for each precedence, and two of a choice. */
#define STACK_LIMIT	(10 * FORMULA_MAX_DEPTH)

struct value formula_evaluate(const struct formula *formula, const struct value *inputs)
{
	struct value stack[STACK_LIMIT], *top = stack;

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct step *step = &formula->steps[i];

		if (step->operation == NUMBER) {
			*++top = (struct value){ .number = step->number, .counted = 1 };
		} else if (step->operation == SYMBOL) {
			*++top = inputs[step->symbol];
		} else if (step->operation == CHOOSE) {
			top -= 2;
			if (!top[1].state && !top[1].number)
				*top = top[2];
			if (top[1].state)
				*top = top[1];
			else
				derive(top, top->number, top + 1);
		} else {
			top--;
			derive(top, calculate(step->operation, top->number, top[1].number),
			       top + 1);
		}
	}
	return *top;
}

double formula_degree(const struct formula *formula, size_t symbol)
{
	double stack[STACK_LIMIT], *top = stack;

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct step *step = &formula->steps[i];

		if (step->operation == NUMBER || step->operation == SYMBOL) {
			*++top = step->operation == SYMBOL && step->symbol == symbol;
			continue;
		}
		top -= step->operation == CHOOSE ? 2 : 1;
		if (step->operation == MULTIPLY)
			*top += top[1];
		else if (step->operation == DIVIDE)
			*top -= top[1];
		else if (step->operation == ADD || step->operation == SUBTRACT)
			*top = *top == top[1] ? *top : NAN;
		else if (*top || top[1] || (step->operation == CHOOSE && top[2]))
			*top = NAN;
	}
	return *top;
}
