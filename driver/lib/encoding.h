/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORE_ENCODING_H
#define UNCORE_ENCODING_H

#include "uncore_platform.h"

/* Control bits that belong to the driver. Libraries set them, so they are ignored. */
#define UNCORE_CONTROL_RESET	BIT_ULL(17)
#define UNCORE_CONTROL_OVERFLOW	BIT_ULL(20)
#define UNCORE_CONTROL_ENABLE	BIT_ULL(22)

#define UNCORE_REASON_SIZE	120

/* What an event asks of one counter. Filters are indexed by word - UNCORE_CONFIG1. */
struct uncore_request {
	u64 control;
	u64 filter[2];
	u64 filter_fields[2];
	u32 counters;
};

struct uncore_encoding {
	struct uncore_request requests[2];
	unsigned int nr_requests;
	bool watches_counter0;
};

/* What the events of a box type are checked against. */
struct uncore_rules {
	const struct uncore_type_desc *desc;
	const struct uncore_constraint *constraints;
	unsigned int nr_constraints;
	u64 format_bits[UNCORE_WORDS];
};

void uncore_rules_init(struct uncore_rules *rules, const struct uncore_type_desc *desc,
		       const struct uncore_constraint *constraints, unsigned int nr_constraints);
const char *uncore_term_name(const struct uncore_type_desc *desc, enum uncore_word word, u64 bits);

/* Returns the known mistake that @config shows, or NULL, and applies any remedy for it. */
const struct uncore_mistake *uncore_correct(const struct uncore_type_desc *desc,
					    u64 config[UNCORE_WORDS]);

/* Corrects known mistakes first. Returns false, with a @reason, for an event that cannot count. */
bool uncore_encode(const struct uncore_rules *rules, const u64 config[UNCORE_WORDS],
		   struct uncore_encoding *encoding, char reason[UNCORE_REASON_SIZE]);

/* Identical requests share a counter. The control decides the fields and the counters. */
static inline bool uncore_requests_equal(const struct uncore_request *a,
					 const struct uncore_request *b)
{
	return a->control == b->control && a->filter[0] == b->filter[0] &&
	       a->filter[1] == b->filter[1];
}

static inline bool uncore_uses_filters(const struct uncore_request *request)
{
	return request->filter_fields[0] | request->filter_fields[1];
}

/* The bits of a filter word that both requests use and that they want differently. */
static inline u64 uncore_filter_clash(const struct uncore_request *a,
				      const struct uncore_request *b, int filter)
{
	return (a->filter[filter] ^ b->filter[filter]) &
	       a->filter_fields[filter] & b->filter_fields[filter];
}

#endif
