// SPDX-License-Identifier: GPL-2.0-only
#include "digits.h"
#include "text.h"

/* Below this, a product is exact to within NEAR_TIE. */
#define MOST_SCALED	4e12
#define NEAR_TIE	1e-3
/* Below this, "%g" writes an exponent. */
#define LEAST_PLAIN	1e-4
#define LEAST_PLAIN_ZEROS	3

static const double powers_of_ten[] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
};

#define TEN(first) first "0" first "1" first "2" first "3" first "4" first "5" first "6" \
		   first "7" first "8" first "9"

static const char pairs[] = TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6")
			    TEN("7") TEN("8") TEN("9");

/* Returns false where only exact arithmetic could tell how the last digit rounds. */
static bool scale(double number, int decimals, u64 *scaled)
{
	double product = number * powers_of_ten[decimals], rest;

	if (!(product < MOST_SCALED) || __builtin_signbit(number))
		return false;
	*scaled = (long long)product;
	rest = product - (long long)*scaled;
	*scaled += rest > 0.5;
	return __builtin_fabs(rest - 0.5) > NEAR_TIE;
}

/* Writes the last @nr digits of @number, which it takes off, so that they end at @end. */
static inline void put_digits(char *end, u64 *number, int nr)
{
	for (; nr >= 2; nr -= 2, *number /= 100) {
		end -= 2;
		memcpy(end, pairs + 2 * (*number % 100), 2);
	}
	if (nr) {
		end[-1] = '0' + *number % 10;
		*number /= 10;
	}
}

/* @scaled has @whole digits before the point, of which there is at least one. */
static char *put_scaled(char *to, u64 scaled, int whole, int decimals)
{
	char *point = to + whole, *end = point + decimals + !!decimals;

	put_digits(end, &scaled, decimals);
	put_digits(point, &scaled, whole);
	*point = '.';
	*end = '\0';
	return end;
}

static char *end_of(char *to, int length)
{
	return to + MIN(length, DIGITS_SIZE - 1);
}

char *put_fixed(char *to, double number, int decimals)
{
	int whole = 1;
	u64 scaled;

	if (!scale(number, decimals, &scaled))
		return end_of(to, snprintf(to, DIGITS_SIZE, "%.*f", decimals, number));
	while (scaled >= powers_of_ten[whole + decimals])
		whole++;
	return put_scaled(to, scaled, whole, decimals);
}

char *put_general(char *to, double number, int precision)
{
	int whole = 0, decimals;
	u64 scaled;

	if (number == 0)
		return put_fixed(to, number, 0);
	while (whole <= precision && number >= powers_of_ten[whole])
		whole++;
	decimals = precision - whole;
	for (int zeros = 0; !whole && zeros < LEAST_PLAIN_ZEROS; zeros++)
		decimals += number * powers_of_ten[zeros + 1] < 1;
	if (!(number >= LEAST_PLAIN) || decimals < 0 || !scale(number, decimals, &scaled) ||
	    scaled >= powers_of_ten[precision])
		return end_of(to, snprintf(to, DIGITS_SIZE, "%.*g", precision, number));

	to = put_scaled(to, scaled, MAX(whole, 1), decimals);
	for (; decimals && to[-1] == '0'; decimals--)
		to--;
	to -= to[-1] == '.';
	*to = '\0';
	return to;
}
