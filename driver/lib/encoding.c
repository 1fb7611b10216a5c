// SPDX-License-Identifier: GPL-2.0-only
/* From the config words of an event to what it needs of a box, or to why it cannot count. */
#include "encoding.h"

#define COUNTER0_OCCUPANCY	0x1f

#define refuse(reason, ...)	(snprintf(reason, UNCORE_REASON_SIZE, __VA_ARGS__), false)

void uncore_rules_init(struct uncore_rules *rules, const struct uncore_type_desc *desc,
		       const struct uncore_constraint *constraints, unsigned int nr_constraints)
{
	const struct uncore_format *format;

	*rules = (struct uncore_rules){ desc, constraints, nr_constraints };
	uncore_for_each(format, desc->formats, mask)
		rules->format_bits[format->word] |= format->mask;
}

const char *uncore_term_name(const struct uncore_type_desc *desc, enum uncore_word word, u64 bits)
{
	const struct uncore_format *format;

	uncore_for_each(format, desc->formats, mask)
		if (format->word == word && format->mask & bits)
			return format->name;
	return "a filter";
}

static u32 allowed_counters(const struct uncore_rules *rules, u64 control)
{
	const struct uncore_constraint *constraint = rules->constraints;

	for (; constraint < rules->constraints + rules->nr_constraints; constraint++)
		if ((control & constraint->mask) == constraint->config)
			return constraint->counters;
	return GENMASK_ULL(UNCORE_MAX_GENERAL - 1, 0);
}

/* A field that the event does not use is dropped: PCM gives a box's filter to all its events. */
static bool claim_filters(const struct uncore_type_desc *desc, const u64 *config,
			  struct uncore_request *request, char *reason)
{
	const struct uncore_filter_rule *rule;

	uncore_for_each(rule, desc->filter_rules, mask) {
		u64 value = config[rule->word] & rule->field;

		if (!uncore_rule_applies(rule, request->control))
			continue;
		if (rule->need == UNCORE_FILTER_UNKNOWN)
			return refuse(reason,
				      "the event needs a filter register that is not published");
		if (rule->need == UNCORE_FILTER_REQUIRED && !value)
			return refuse(reason, "the event counts nothing without a value for %s",
				      uncore_term_name(desc, rule->word, rule->field));
		request->filter[rule->word - UNCORE_CONFIG1] |= value ?: rule->fallback;
		request->filter_fields[rule->word - UNCORE_CONFIG1] |= rule->field;
	}
	return true;
}

static bool encode(const struct uncore_rules *rules, const u64 *config,
		   struct uncore_encoding *encoding, char *reason)
{
	const struct uncore_type_desc *desc = rules->desc;
	u64 control = config[UNCORE_CONFIG] &
		      ~(UNCORE_CONTROL_RESET | UNCORE_CONTROL_OVERFLOW | UNCORE_CONTROL_ENABLE);
	u64 event2 = desc->flags & UNCORE_PAIRS_EVENTS ? config[UNCORE_CONFIG2] & UNCORE_EVENT2 : 0;
	u64 code = control & UNCORE_EVENT_CODE;
	struct uncore_request *request = encoding->requests;
	int dedicated = uncore_dedicated_counter(desc, control);
	unsigned int i;

	for (i = 0; i < UNCORE_WORDS; i++) {
		u64 stray = (i == UNCORE_CONFIG ? control : config[i]) & ~rules->format_bits[i];

		if (stray)
			return refuse(reason, "bit %u of %s is reserved: no format term covers it",
				      (unsigned int)__ffs(stray), uncore_word_name(i));
	}

	*encoding = (struct uncore_encoding){ .nr_requests = 1 };
	request->control = control;
	if (dedicated >= 0 && !event2) {
		request->counters = BIT(dedicated);
		return true;
	}
	if (code == UNCORE_FIXED_CODE || event2 == UNCORE_FIXED_CODE || desc->banks[0].count)
		return refuse(reason, "the box has no such fixed or free-running counter");

	if (event2) {
		request[1].control = (control & ~UNCORE_EVENT_CODE) | event2;
		encoding->nr_requests++;
	}
	encoding->watches_counter0 = desc->flags & UNCORE_WATCHES_COUNTER0 &&
				     code == COUNTER0_OCCUPANCY;

	for (i = 0; i < encoding->nr_requests; i++, request++) {
		request->counters = allowed_counters(rules, request->control);
		if (!claim_filters(desc, config, request, reason))
			return false;
	}
	return true;
}

static bool shows_mistake(const u64 *config, const struct uncore_mistake *mistake)
{
	u64 code = config[UNCORE_CONFIG] & UNCORE_EVENT_CODE;
	unsigned int i;

	if (code < mistake->first_code || code > mistake->last_code)
		return false;
	for (i = 0; i < UNCORE_WORDS; i++)
		if (~config[i] & mistake->set[i] || config[i] & mistake->clear[i])
			return false;
	return !mistake->field || config[mistake->word] & mistake->field;
}

const struct uncore_mistake *uncore_correct(const struct uncore_type_desc *desc,
					    u64 config[UNCORE_WORDS])
{
	const struct uncore_mistake *mistake = desc->mistakes;
	u64 value;

	while (mistake && mistake->remedy && !shows_mistake(config, mistake))
		mistake++;
	if (!mistake || !mistake->remedy)
		return NULL;

	if (mistake->remedy == UNCORE_ADD_SELECT_BIT)
		config[UNCORE_CONFIG] |= UNCORE_EXTRA_SELECT;
	if (mistake->remedy == UNCORE_MOVE_FIELD) {
		value = config[mistake->word] & mistake->field;
		config[mistake->word] &= ~mistake->field;
		config[mistake->to_word] |= mistake->shift < 0 ? value >> -mistake->shift :
								 value << mistake->shift;
	}
	return mistake;
}

bool uncore_encode(const struct uncore_rules *rules, const u64 config[UNCORE_WORDS],
		   struct uncore_encoding *encoding, char reason[UNCORE_REASON_SIZE])
{
	u64 meant[] = { config[UNCORE_CONFIG], config[UNCORE_CONFIG1], config[UNCORE_CONFIG2] };
	const struct uncore_mistake *mistake = uncore_correct(rules->desc, meant);

	if (mistake && mistake->remedy == UNCORE_REFUSE)
		return refuse(reason, "%s has no effect: is it in the wrong half?",
			      uncore_term_name(rules->desc, mistake->word, mistake->field));
	return encode(rules, meant, encoding, reason);
}
