// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "terms.h"

static const struct uncore_format whole_words[] = {
	{ "config", UNCORE_CONFIG, ~0ULL },
	{ "config1", UNCORE_CONFIG1, ~0ULL },
	{ "config2", UNCORE_CONFIG2, ~0ULL },
};

const struct uncore_format *format_find(struct formats formats, const char *name)
{
	for (size_t i = 0; i < formats.count && formats.list[i].mask; i++)
		if (!strcasecmp(formats.list[i].name, name))
			return &formats.list[i];
	for (size_t i = 0; i < ARRAY_SIZE(whole_words); i++)
		if (!strcasecmp(whole_words[i].name, name))
			return &whole_words[i];
	return NULL;
}

bool deposit_bits(u64 *word, u64 mask, u64 value)
{
	for (; mask && value; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	return !value;
}

u64 extract_bits(u64 word, u64 mask)
{
	u64 value = 0;

	for (u64 bit = 1; mask; mask &= mask - 1, bit <<= 1)
		if (word & mask & -mask)
			value |= bit;
	return value;
}

#define reject(...)	(snprintf(reason, TERMS_REASON_SIZE, __VA_ARGS__), false)

static bool apply_term(struct formats formats, char *term, struct term_bits *bits, char *reason)
{
	const char *name = g_strstrip(strsep(&term, "=")), *text = term ? g_strstrip(term) : "1";
	const struct uncore_format *format = format_find(formats, name);
	u64 value;

	if (!format)
		return reject("the unit has no term \"%.40s\"", name);
	if (format->mask != ~0ULL)
		bits->words[format->word] &= ~format->mask;
	if (!strcmp(text, "?")) {
		bits->asked[format->word] |= format->mask;
		return true;
	}
	bits->asked[format->word] &= ~format->mask;
	if (!parse_number(text, &value))
		return reject("%s=%.40s is not a number", format->name, text);
	if (!deposit_bits(&bits->words[format->word], format->mask, value))
		return reject("%s=%.40s is too wide for its field of %d bits", format->name, text,
			      __builtin_popcountll(format->mask));
	return true;
}

bool terms_apply(struct formats formats, char *terms, struct term_bits *bits,
		 char reason[TERMS_REASON_SIZE])
{
	char *term;

	while ((term = strsep(&terms, ",")))
		if (*g_strstrip(term) && !apply_term(formats, term, bits, reason))
			return false;
	return true;
}

const char *parse_scale(const char *text, double *scale)
{
	char *unit;

	*scale = strtod(text, &unit);
	/* strtod() takes hexadecimal too, and stops at a decimal comma. */
	if (!isnormal(*scale) || *scale < 0 || text + strspn(text, " 0123456789.eE+-") < unit ||
	    (*unit && strchr(",.", *unit)))
		return NULL;
	return unit;
}
