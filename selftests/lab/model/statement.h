/* SPDX-License-Identifier: GPL-2.0-only */
/* One line of a description: a verb, plain words, and KEY=VALUE options. */
#ifndef LAB_STATEMENT_H
#define LAB_STATEMENT_H

#include "model.h"

struct statement {
	GPtrArray *words;
	guint next;
	GHashTable *options;	/* those not yet taken */
	char *error;		/* the first */
};

void statement_parse(struct statement *s, char **tokens);
char *statement_finish(struct statement *s);
bool statement_ok(struct statement *s);
void fail(struct statement *s, const char *format, ...) G_GNUC_PRINTF(2, 3);

uint64_t to_number(struct statement *s, const char *text);
bool more_words(const struct statement *s);
const char *next_word(struct statement *s);
uint64_t next_number(struct statement *s);
int next_choice(struct statement *s, const char *const *choices);
const char *take_text(struct statement *s, const char *key);
uint64_t take_number(struct statement *s, const char *key, uint64_t otherwise);
unsigned int take_list(struct statement *s, const char *key, uint64_t *list, unsigned int max);
int take_die(struct statement *s, int otherwise);

/* gates.c */
void say_gate(struct statement *s);
void say_ungated(struct statement *s);

/* faults.c: the statements that also work while the guest runs. */
void say_fault(struct statement *s);
void say_blind(struct statement *s);
void say_msr(struct statement *s);
void say_config(struct statement *s);
void say_header(struct statement *s);
void say_unit(struct statement *s);
void say_erratum(struct statement *s);
void say_clock(struct statement *s);
void say_restore(struct statement *s);

#endif
