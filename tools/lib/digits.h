/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers as printf() writes them, several times faster. Saved runs have millions. */
#ifndef LIB_DIGITS_H
#define LIB_DIGITS_H

#define DIGITS_SIZE	32

/* These write at most DIGITS_SIZE bytes, and return where the zero at their end is. */
char *put_fixed(char *to, double number, int decimals);		/* as "%.*f", up to 9 */
char *put_general(char *to, double number, int precision);	/* as "%.*g", up to 12 */

#endif
