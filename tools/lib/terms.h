/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's notation: terms, such as event=0x35,umask=0x1, as config bits; and scales. */
#ifndef LIB_TERMS_H
#define LIB_TERMS_H

#include "text.h"
#include "uncore_platform.h"

/* A list of formats ends at @count or at its first empty mask. */
struct formats {
	const struct uncore_format *list;
	size_t count;
};

struct term_bits {
	u64 words[UNCORE_WORDS];
	u64 asked[UNCORE_WORDS];	/* of terms whose value is "?" */
};

#define TERMS_REASON_SIZE	160

/* config, config1 and config2 are terms of every PMU. */
const struct uncore_format *format_find(struct formats formats, const char *name);

/* Spreads @value over the bits of @mask. False if it does not fit. */
bool deposit_bits(u64 *word, u64 mask, u64 value);
u64 extract_bits(u64 word, u64 mask);

/* Adds @terms, which it cuts up, to @bits. A term replaces its field. False with a reason. */
bool terms_apply(struct formats formats, char *terms, struct term_bits *bits,
		 char reason[TERMS_REASON_SIZE]);

/* Of a ScaleUnit such as 6.1e-5MiB. Returns what follows the number, or NULL if it is unfit. */
const char *parse_scale(const char *text, double *scale);

#endif
