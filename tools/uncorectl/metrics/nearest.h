/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_NEAREST_H
#define UNCORECTL_NEAREST_H

#define NEAREST_NAMES	3

/* Set @wanted, offer each right name, and append nearest_hint() to the message. */
struct nearest {
	const char *wanted;
	char names[NEAREST_NAMES][128];
	unsigned int distances[NEAREST_NAMES];
	char hint[NEAREST_NAMES * 132 + 32];
};

void nearest_offer(struct nearest *nearest, const char *name);
const char *nearest_hint(struct nearest *nearest);

#endif
