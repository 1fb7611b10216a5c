// SPDX-License-Identifier: GPL-2.0-only
/* From counts and constants to the value of a metric. */
#include <math.h>

#include "metric.h"

enum fact { SECONDS, SOCKETS, DIES, CORES, THREADS, CHAS, FACTS };

/* What --set calls each. Dies and cores are per socket, so that they hold in any scope. */
static const char *const fact_names[FACTS] = {
	"duration_time", "SOCKET_COUNT", "DIES_PER_SOCKET", "CORES_PER_SOCKET",
	"THREADS_PER_CORE", "CHAS_PER_SOCKET",
};

/* Other names, each a product of facts. */
static const struct {
	const char *name;
	struct product product;
} products[] = {
	{ "DURATIONTIMEINSECONDS", { BIT(SECONDS), 1 } },
	{ "DURATIONTIMEINMILLISECONDS", { BIT(SECONDS), 1000 } },
	{ "#num_packages", { BIT(SOCKETS), 1 } },
	{ "#num_dies", { BIT(SOCKETS) | BIT(DIES), 1 } },
	{ "#num_cores", { BIT(SOCKETS) | BIT(CORES), 1 } },
	{ "#num_cpus", { BIT(SOCKETS) | BIT(CORES) | BIT(THREADS), 1 } },
	{ "#num_cpus_online", { BIT(SOCKETS) | BIT(CORES) | BIT(THREADS), 1 } },
};

/* The values of --set, by name without a leading '#'. */
struct setting {
	char *name;
	double value;
};

static GHashTable *settings;
/* Facts are asked for with every value, so their settings are at hand without a search. */
static const struct setting *fact_settings[FACTS];

struct product product_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (!strcasecmp(name, products[i].name))
			return products[i].product;
	for (int fact = 0; fact < FACTS; fact++)
		if (!strcasecmp(name, fact_names[fact]))
			return (struct product){ BIT(fact), 1 };
	return (struct product){};
}

bool is_builtin_constant(const char *name)
{
	return *name == '#' || product_of(name).facts;
}

void setting_add(const char *assignment)
{
	const char *equals = strchr(assignment, '=');
	struct setting *added = g_new0(struct setting, 1);
	struct product product;
	char *end = NULL;

	if (equals)
		added->value = strtod(equals + 1, &end);
	if (!equals || equals == assignment || end == equals + 1 || *end ||
	    !isfinite(added->value))
		errx(EXIT_USAGE, "--set %s: expected NAME=NUMBER, such as PB_Freq=2e9", assignment);
	added->name = g_strndup(assignment, equals - assignment);

	product = product_of(added->name);
	if (product.facts & (product.facts - 1))
		errx(EXIT_USAGE, "--set %s: it differs by scope; set %s and %s instead", assignment,
		     fact_names[SOCKETS], fact_names[__ffs(product.facts & ~BIT(SOCKETS))]);
	if (product.facts) {
		g_free(added->name);
		added->name = g_strdup(fact_names[__ffs(product.facts)]);
		added->value /= product.factor;
		fact_settings[__ffs(product.facts)] = added;
	}
	if (!settings)
		settings = name_table_new(NULL);
	g_hash_table_insert(settings, g_strdup(added->name + (*added->name == '#')), added);
}

double setting(const char *name)
{
	const struct setting *given = settings ?
				      g_hash_table_lookup(settings, name + (*name == '#')) : NULL;

	return given ? given->value : NAN;
}

static double fact_setting(enum fact fact)
{
	return fact_settings[fact] ? fact_settings[fact]->value : NAN;
}

/* A misspelt constant would be ignored, and POWER's formulas would evaluate without it. */
void settings_check(const struct metrics *metrics)
{
	GHashTableIter each;
	void *given;

	if (!settings)
		return;
	g_hash_table_iter_init(&each, settings);
	while (g_hash_table_iter_next(&each, NULL, &given)) {
		const char *name = ((struct setting *)given)->name;
		struct nearest nearest = { .wanted = name };
		const struct operand *operand;
		bool used = product_of(name).facts;

		for (int fact = 0; fact < FACTS; fact++)
			nearest_offer(&nearest, fact_names[fact]);
		for (size_t m = 0; m < metrics->nr && !used; m++) {
			for_each_operand(operand, metrics->list[m]) {
				if (operand->kind == OPERAND_EVENT)
					continue;
				used |= !strcasecmp(operand->name + (*operand->name == '#'),
						    name + (*name == '#'));
				nearest_offer(&nearest, operand->name);
			}
		}
		if (!used)
			errx(EXIT_USAGE, "--set: no formula has a constant %s%s", name,
			     nearest_hint(&nearest));
	}
}

void count_add(struct count *sum, const struct count *part)
{
	sum->counted = sum->parts ? MIN(sum->counted, part->counted) : part->counted;
	sum->raw += part->raw;
	sum->scaled += part->scaled;
	sum->seconds += part->seconds;
	sum->parts += part->parts;
	sum->dies += part->dies;
	sum->boxes += part->boxes;
	if (part->state > sum->state)
		sum->state = part->state;
}

bool scope_has(const struct scope *scope, const struct metric *metric)
{
	const struct operand *operand;
	bool any = false;

	if (scope->place.level == LEVEL_SOCKET)
		return true;
	for_each_operand(operand, metric) {
		if (operand->slot == NO_SLOT)
			continue;
		if (!scope->counts[operand->slot].parts)
			return false;
		any = true;
	}
	return any;
}

bool metric_needs_time(const struct metric *metric)
{
	const struct operand *operand;

	for_each_operand(operand, metric)
		if (operand->kind == OPERAND_PER_SECOND || operand->product.facts & BIT(SECONDS))
			return !fact_settings[SECONDS];
	return false;
}

const char *state_name(enum state state)
{
	static const char *const names[] = {
		[VALUE_OK] = "ok",
		[VALUE_UNDEFINED] = "undefined",
		[VALUE_NOT_COUNTED] = "not counted",
		[VALUE_FAILED] = "failed",
		[VALUE_SCALED] = "missing",
		[VALUE_NO_CONSTANT] = "missing",
		[VALUE_NO_EVENT] = "missing",
	};

	return names[state];
}

static struct value known(double number, const char *name)
{
	return (struct value){ number, 1, isnan(number) ? VALUE_NO_CONSTANT : VALUE_OK, name };
}

static double either(double preferred, double fallback)
{
	return isnan(preferred) ? fallback : preferred;
}

/* The time for which the metric's own counts were enabled, which a late read cannot skew. */
struct value metric_seconds(const struct metric *metric, const struct scope *scope)
{
	const struct operand *operand;
	double seconds = 0, parts = 0;
	bool counts = false;

	for_each_operand(operand, metric) {
		if (operand->slot == NO_SLOT)
			continue;
		counts = true;
		if (scope->counts[operand->slot].state)
			continue;
		seconds += scope->counts[operand->slot].seconds;
		parts += scope->counts[operand->slot].parts;
	}
	if (counts && !parts)
		return (struct value){ .state = VALUE_NOT_COUNTED };
	return known(either(fact_setting(SECONDS), counts ? seconds / parts : scope->seconds),
		     fact_names[SECONDS]);
}

static struct value fact_value(enum fact fact, const struct metric *metric,
			       const struct scope *scope)
{
	double number = fact_setting(fact);

	if (fact == SECONDS)
		return metric_seconds(metric, scope);
	if (fact == SOCKETS)
		number = either(scope->sockets, number);
	else if (fact == DIES)
		number = either(number, either(scope->dies / scope->sockets, 1));
	else if (fact == CORES)
		number = either(number, scope->cores / scope->sockets);
	else if (fact == THREADS)
		number = either(number, scope->cpus / scope->cores);
	return known(number, fact_names[fact]);
}

static struct value constant_value(const struct operand *operand, const struct metric *metric,
				   const struct scope *scope)
{
	struct product product = operand->product;
	struct value result = known(product.facts ? product.factor : setting(operand->name),
				    operand->name);

	for (unsigned int facts = product.facts; facts; facts &= facts - 1) {
		struct value factor = fact_value(__ffs(facts), metric, scope);

		if (factor.state)
			return factor;
		result.number *= factor.number;
	}
	return result;
}

static bool is_cache_event(const struct event *event)
{
	return starts_with(event->name, "unc_cha_") || starts_with(event->name, "unc_c_");
}

static struct value event_value(const struct operand *operand, const struct metric *metric,
				const struct scope *scope)
{
	const struct count *count = operand->slot == NO_SLOT ? NULL : &scope->counts[operand->slot];
	struct value value = { .state = VALUE_NO_EVENT, .cause = operand->name };

	if (operand->use == USE_HAS_EVENT)
		return known(count && count->parts, NULL);
	if (operand->use == USE_SOURCE_COUNT && is_cache_event(&operand->event)) {
		struct value chas = fact_value(CHAS, metric, scope);

		if (!chas.state || !count || isnan(count->boxes))
			return chas;
	}
	if (!count || !count->parts)
		return value;

	if (operand->use == USE_SOURCE_COUNT) {
		struct value sockets = fact_value(SOCKETS, metric, scope);

		return sockets.state ? sockets :
				       known(count->boxes / sockets.number, "source_count");
	}
	if (operand->use == USE_AGGR_NR)
		return known(count->boxes, "source_count");
	if (operand->event.one_unit && isnan(count->dies))
		return known(count->dies, fact_names[SOCKETS]);

	value.number = operand->use == USE_SCALED ? count->scaled : count->raw;
	if (operand->event.one_unit)
		value.number /= count->dies;
	value.counted = count->counted;
	value.state = !count->state && isnan(value.number) ? VALUE_SCALED : count->state;
	return value;
}

static struct value operand_value(const struct operand *operand, const struct metric *metric,
				  const struct scope *scope)
{
	struct value value;

	switch (operand->kind) {
	case OPERAND_EVENT:
		return event_value(operand, metric, scope);
	case OPERAND_CONSTANT:
		return constant_value(operand, metric, scope);
	case OPERAND_CLOCK_RATE:
		/* The cycles are those of all chips together, so the rate must be too. */
		value = constant_value(operand, metric, scope);
		value.number *= either(fact_value(SOCKETS, metric, scope).number, 1);
		return value;
	case OPERAND_PER_SECOND:
		value = metric_seconds(metric, scope);
		value.number = 1 / value.number;
		return value;
	default:
		return known(1, NULL);
	}
}

/* Values are passed on field by field: a wider copy of fields just written stalls the CPU. */
struct value metric_evaluate(const struct metric *metric, const struct scope *scope)
{
	struct value inputs[FORMULA_MAX_SYMBOLS], value;
	double number;

	for (size_t i = 0; i < metric->formula.nr_symbols; i++) {
		struct value input = operand_value(&metric->operands[i], metric, scope);

		inputs[i] = (struct value){ input.number, input.counted, input.state, input.cause };
	}
	value = formula_evaluate(&metric->formula, inputs);
	/* Adding 0 takes the sign off a negative zero. */
	number = value.number * metric->scale + 0;
	return (struct value){ number, value.counted,
			       value.state ?: isfinite(number) ? VALUE_OK : VALUE_UNDEFINED,
			       value.cause };
}
