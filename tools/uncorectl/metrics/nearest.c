// SPDX-License-Identifier: GPL-2.0-only
/* The right names that are closest to a misspelt one. */
#include <sys/param.h>

#include "lib/text.h"
#include "nearest.h"

static unsigned int edit_distance(const char *from, const char *to)
{
	size_t length = strlen(to);
	unsigned int row[length + 1];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *from; from++) {
		unsigned int diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			unsigned int changed = diagonal + !!strncasecmp(from, to + i - 1, 1);

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->wanted), room = sizeof(nearest->names[0]);
	unsigned int distance, limit = MAX(2, length / 3);
	int place = NEAREST_NAMES;

	if (length >= room || strlen(name) >= room)
		return;
	distance = edit_distance(nearest->wanted, name);
	if (length > 2 && strcasestr(name, nearest->wanted))
		distance = MIN(distance, limit);
	if (distance > limit)
		return;

	for (int i = NEAREST_NAMES - 1; i >= 0; i--) {
		if (!strcasecmp(nearest->names[i], name))
			return;
		if (!*nearest->names[i] || distance < nearest->distances[i])
			place = i;
	}
	if (place == NEAREST_NAMES)
		return;
	for (int i = NEAREST_NAMES - 1; i > place; i--) {
		memcpy(nearest->names[i], nearest->names[i - 1], room);
		nearest->distances[i] = nearest->distances[i - 1];
	}
	snprintf(nearest->names[place], room, "%s", name);
	nearest->distances[place] = distance;
}

const char *nearest_hint(struct nearest *nearest)
{
	char *end = nearest->hint;

	for (int i = 0; i < NEAREST_NAMES && *nearest->names[i]; i++)
		end = stpcpy(stpcpy(end, i ? " or " : "; did you mean "), nearest->names[i]);
	stpcpy(end, end == nearest->hint ? "" : "?");
	return nearest->hint;
}
