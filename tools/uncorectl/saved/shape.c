// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "shape.h"

#define MOST_DIGITS	19
#define THOUSANDS_DIGITS	3

static const double powers_of_ten[MOST_DIGITS + 1] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
	1e17, 1e18, 1e19,
};

static inline const char *read_digits(const char *text, u64 *digits)
{
	for (; (unsigned int)(*text - '0') < 10; text++)
		*digits = 10 * *digits + (*text - '0');
	return text;
}

/*
 * Returns the end of the number, or NULL if it is no plain one. Three decimals may
 * be thousands, which is for the parser to judge.
 */
static inline const char *read_plain(const char *text, char other_point, double *number)
{
	u64 digits = 0;
	const char *whole = read_digits(text, &digits), *end = whole;
	size_t decimals = 0;

	if (*whole == '.' || *whole == other_point) {
		end = read_digits(whole + 1, &digits);
		decimals = end - whole - 1;
	}
	if (whole == text || whole - text + decimals > MOST_DIGITS || decimals == THOUSANDS_DIGITS)
		return NULL;
	*number = decimals ? digits / powers_of_ten[decimals] : digits;
	return end;
}

double number_of(const char *text)
{
	char copy[48], *end;
	const char *plain;
	double number;

	plain = read_plain(text, '.', &number);
	if (plain && !*plain)
		return number;
	if (!g_ascii_isdigit(*text) || g_strlcpy(copy, text, sizeof(copy)) >= sizeof(copy))
		return NAN;
	number = strtod(g_strdelimit(copy, ",", '.'), &end);
	return *end || !isfinite(number) ? NAN : number;
}

void shape_clear(struct shape *shape)
{
	g_clear_pointer(&shape->text, g_free);
}

/* perf pads the time with blanks. */
static inline const char *skip_padding(const char *line)
{
	while (*line == ' ')
		line++;
	return line;
}

void shape_learn(struct shape *shape, const char *line, const size_t *offsets, size_t nr,
		 char separator)
{
	g_autofree char *text = g_malloc(strlen(line) + 1);
	const char *from = skip_padding(line);
	char *to = text;
	double number;

	shape_clear(shape);
	shape->other_point = separator == ',' ? '.' : ',';
	for (size_t i = 0; i < nr; i++) {
		const char *start = skip_padding(line + offsets[i]);

		if (start < from || start - from > UINT16_MAX)
			return;
		shape->pieces[i] = start - from;
		to = mempcpy(to, from, start - from);
		from = read_plain(start, shape->other_point, &number);
		/* An exponent would pass for the text between two numbers. */
		if (!from || g_ascii_isalpha(*from))
			return;
	}
	shape->nr_numbers = nr;
	shape->end = *from;
	shape->text = g_steal_pointer(&text);
}

bool shape_read(const struct shape *shape, const char *line, size_t size, double *numbers)
{
	const char *piece = shape->text, *end = line + size;

	if (!piece)
		return false;
	line = skip_padding(line);
	for (size_t i = 0; i < shape->nr_numbers; i++) {
		size_t length = shape->pieces[i];

		if ((size_t)(end - line) < length || memcmp(line, piece, length))
			return false;
		piece += length;
		line = read_plain(line + length, shape->other_point, &numbers[i]);
		if (!line)
			return false;
	}
	return *line == shape->end;
}

size_t offset_of_field(const char *line, char separator, size_t field)
{
	const char *start = line;

	if (strchr(line, '"'))
		return 0;
	for (; field; field--) {
		start = strchr(start, separator);
		if (!start)
			return 0;
		start++;
	}
	return start - line;
}

size_t offset_of_value(const char *line, const char *key)
{
	char quoted[32];
	const char *value;

	snprintf(quoted, sizeof(quoted), "\"%s\"", key);
	value = strstr(line, quoted);
	if (!value || strchr(line, '\\') || strstr(value + 1, quoted))
		return 0;
	value += strlen(quoted);
	return value + strspn(value, " :\"") - line;
}
