/* SPDX-License-Identifier: GPL-2.0-only */
/* jansson, for files that people write. */
#ifndef LIB_JSON_H
#define LIB_JSON_H

#include <jansson.h>

#include "text.h"

/* Parses decoded text, and refuses a key that an object has twice. */
json_t *parse_json(const char *text, size_t size, size_t flags, json_error_t *error);

/* The value of a key in any letter case, or NULL. */
json_t *member(json_t *object, const char *key);
const char *member_text(json_t *object, const char *key);

#endif
