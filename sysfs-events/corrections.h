/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of corrections.json, which Documentation/developers/catalogue.rst explains. */
#ifndef CORRECTIONS_H
#define CORRECTIONS_H

#include "event_file.h"

/* Returns NULL after a complaint. */
json_t *corrections_read(const char *directory);

/* Mends @entry, and returns false if it is to be dropped. */
bool corrections_apply(json_t *rules, const char *platform, struct entry *entry);

/* Appends the events that the platform's source lacks. */
void corrections_add(json_t *rules, const char *platform, GArray *entries);

#endif
