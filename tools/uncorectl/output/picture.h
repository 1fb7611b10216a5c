/* SPDX-License-Identifier: GPL-2.0-only */
/* Has gnuplot draw timelines, with a panel for each unit. */
#ifndef UNCORECTL_PICTURE_H
#define UNCORECTL_PICTURE_H

#include "series.h"

/* More could not be told apart. */
#define PICTURE_LINE_LIMIT	128

struct picture {
	const char *path;
	const char *title;
	double start;		/* in seconds */
	double end;
	GPtrArray *lines;	/* series whose data is a timeline */
};

/* Ends the program unless a picture of that name can be drawn and written. */
void picture_check(const char *path);
/* Writes the whole file, or ends the program. */
void picture_draw(const struct picture *picture);

#endif
