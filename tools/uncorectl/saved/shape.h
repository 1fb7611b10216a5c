/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A log repeats its lines for every interval, with other numbers. The shape of a
 * line is the text around its numbers, and a later line of that shape is read by
 * comparing that text. This is about ten times faster than parsing it again.
 */
#ifndef UNCORECTL_SHAPE_H
#define UNCORECTL_SHAPE_H

#include "lib/text.h"

#define SHAPE_NUMBERS	4

struct shape {
	char *text;		/* the pieces, one after another; NULL if there is no shape */
	u16 pieces[SHAPE_NUMBERS];	/* the length of the text before each number */
	u8 nr_numbers;
	char end;		/* what follows the last number; the rest is not looked at */
	char other_point;	/* a comma where that separates nothing, else a point again */
};

/*
 * Numbers start at @offsets in @line, whose fields are divided by @separator. The
 * shape stays empty if the offsets are out of order, or one is at no plain number.
 */
void shape_learn(struct shape *shape, const char *line, const size_t *offsets, size_t nr,
		 char separator);
bool shape_read(const struct shape *shape, const char *line, size_t size, double *numbers);
void shape_clear(struct shape *shape);

/* Returns NaN unless all of @text is a number without a sign. It may have a decimal comma. */
double number_of(const char *text);

/* These give the offset of a field in a row without quotes, and of a key's value; or 0. */
size_t offset_of_field(const char *line, char separator, size_t field);
size_t offset_of_value(const char *line, const char *key);

#endif
