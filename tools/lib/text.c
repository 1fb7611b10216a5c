// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "text.h"

#define BYTE_ORDER_MARK	"\ufeff"

bool starts_with(const char *text, const char *prefix)
{
	return !strncasecmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcasecmp(text + length - tail, suffix);
}

char *printable(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		bool c1 = g_utf8_get_char_validated(from, -1) - 0x80 < 0x20;

		*to++ = c1 || g_ascii_iscntrl(*from) ? ' ' : *from;
		from += c1;
	}
	*to = '\0';
	return text;
}

char *decode_text(const char *bytes, size_t size)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (memchr(bytes, '\0', size))
		return NULL;
	if (size < mark || memcmp(bytes, BYTE_ORDER_MARK, mark))
		mark = 0;
	return g_utf8_make_valid(bytes + mark, size - mark);
}

bool in_list(const char *list, const char *word)
{
	for (const char *next = list; *next; next += *next != '\0') {
		size_t length = strcspn(next, ";,");

		if (length && length == strlen(word) && !strncasecmp(next, word, length))
			return true;
		next += length;
	}
	return false;
}

bool parse_number(const char *text, u64 *value)
{
	bool hex = !strncasecmp(text, "0x", 2);
	const char *digits = text + 2 * hex;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno;
}
