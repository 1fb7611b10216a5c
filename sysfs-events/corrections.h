/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of corrections.json, which Documentation/catalogue.rst explains. */
#ifndef CORRECTIONS_H
#define CORRECTIONS_H

#include "event_file.h"

/* NULL after a complaint. */
json_t *corrections_read(const char *folder);

/* Mends @entry. False if it is to be dropped. */
bool corrections_apply(json_t *rules, const char *platform, json_t *entry);

/* Appends the events that the platform's source lacks. */
void corrections_add(json_t *rules, const char *platform, json_t *entries);

#endif
