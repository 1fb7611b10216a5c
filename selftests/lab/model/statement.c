// SPDX-License-Identifier: GPL-2.0-only
#include "statement.h"

/* The statement points into @tokens. */
void statement_parse(struct statement *s, char **tokens)
{
	*s = (struct statement){
		.words = g_ptr_array_new(),
		.options = g_hash_table_new(g_str_hash, g_str_equal),
	};
	for (; *tokens; tokens++) {
		char *equals = strchr(*tokens, '=');

		if (equals) {
			*equals = '\0';
			g_hash_table_insert(s->options, *tokens, equals + 1);
		} else {
			g_ptr_array_add(s->words, *tokens);
		}
	}
}

/* Call this once all is taken and before acting, so that a bad statement changes nothing. */
bool statement_ok(struct statement *s)
{
	GHashTableIter left;
	void *key;

	if (more_words(s))
		fail(s, "unexpected '%s'", next_word(s));
	g_hash_table_iter_init(&left, s->options);
	if (g_hash_table_iter_next(&left, &key, NULL))
		fail(s, "no option '%s'", (char *)key);
	return !s->error;
}

char *statement_finish(struct statement *s)
{
	statement_ok(s);
	g_ptr_array_unref(s->words);
	g_hash_table_unref(s->options);
	return s->error;
}

void fail(struct statement *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!s->error)
		s->error = g_strdup_vprintf(format, args);
	va_end(args);
}

uint64_t to_number(struct statement *s, const char *text)
{
	uint64_t value;
	char *end;

	value = g_ascii_strtoull(text, &end, 0);
	if (end == text || *end || errno)
		fail(s, "'%s' is not a number", text);
	return value;
}

bool more_words(const struct statement *s)
{
	return s->next < s->words->len;
}

const char *next_word(struct statement *s)
{
	if (more_words(s))
		return s->words->pdata[s->next++];
	fail(s, "a word is missing");
	return "";
}

uint64_t next_number(struct statement *s)
{
	return to_number(s, next_word(s));
}

int next_choice(struct statement *s, const char *const *choices)
{
	g_autofree char *all = g_strjoinv(", ", (char **)choices);
	const char *word = next_word(s);

	for (int i = 0; choices[i]; i++)
		if (!strcmp(word, choices[i]))
			return i;
	fail(s, "'%s' is not one of %s", word, all);
	return 0;
}

const char *take_text(struct statement *s, const char *key)
{
	const char *text = g_hash_table_lookup(s->options, key);

	g_hash_table_remove(s->options, key);
	return text;
}

uint64_t take_number(struct statement *s, const char *key, uint64_t otherwise)
{
	const char *text = take_text(s, key);

	return text ? to_number(s, text) : otherwise;
}

unsigned int take_list(struct statement *s, const char *key, uint64_t *list, unsigned int max)
{
	g_auto(GStrv) items = g_strsplit(take_text(s, key) ?: "", ",", 0);
	unsigned int n;

	for (n = 0; items[n] && n < max; n++)
		list[n] = to_number(s, items[n]);
	if (items[n])
		fail(s, "%s has more than %u values", key, max);
	return n;
}

int take_die(struct statement *s, int otherwise)
{
	int64_t die = take_number(s, "die", otherwise);

	if (die == otherwise || (die >= 0 && die < LAB_MAX_DIES))
		return die;
	fail(s, "no die %" PRId64, die);
	return otherwise;
}
