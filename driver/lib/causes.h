/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Why a box is absent or broken. The codes are ABI and programs act on them;
 * the texts are for people and may change.
 */
#ifndef UNCORE_CAUSES_H
#define UNCORE_CAUSES_H

#define UNCORE_CAUSES(X) \
	X(OFFLINE, "offline", "its die has no CPU online") \
	X(NO_MEMORY, "no_memory", "there was no memory for its boxes") \
	X(NO_ANSWER, "no_answer", "no box answers") \
	X(LEFT_OUT, "left_out", "the parameter leave_out names it") \
	X(UNKNOWN_DIE, "unknown_die", "nothing says which die its PCI function belongs to") \
	X(HIDDEN, "hidden", "its PCI function is absent: hidden by the BIOS, or not fitted") \
	X(NO_WINDOW, "no_window", "its memory controller has no register window") \
	X(HOST_WINDOW, "host_window", "the BIOS has not enabled its window in the host bridge") \
	X(UNPUBLISHED, "unpublished", "nobody publishes where its registers are") \
	X(REMOVED, "removed", "its PCI function was removed") \
	X(UNMAPPABLE, "unmappable", \
	  "its registers cannot be mapped, or lie in RAM or another device") \
	X(NO_REGISTERS, "no_registers", "its registers fault") \
	X(ALL_ONES, "all_ones", "its registers read all ones") \
	X(READS_ZERO, "reads_zero", "its registers read zero and ignore writes") \
	X(IGNORES_WRITES, "ignores_writes", "its registers ignore writes") \
	X(WRITES_FAULT, "writes_fault", "its registers fault when they are written") \
	X(UNLISTED, "unlisted", "the table leaves it out") \
	X(ENTRY_MSR, "entry_msr", "its table entry points outside the uncore MSRs") \
	X(ENTRY_MEMORY, "entry_memory", "its table entry points outside device memory") \
	X(ENTRY_OFFSET, "entry_offset", \
	  "its table entry points outside a function's own registers") \
	X(ENTRY_FUNCTION, "entry_function", \
	  "its table entry points at a PCI function that cannot hold it") \
	X(ENTRY_ACCESS, "entry_access", "its table entry has the wrong access type") \
	X(ENTRY_ALIGNMENT, "entry_alignment", "its table entry has a misaligned register") \
	X(ENTRY_COUNTERS, "entry_counters", "its table entry has an absurd number of counters") \
	X(ENTRY_WIDTH, "entry_width", "its table entry has an absurd counter width") \
	X(ENTRY_OVERLAP, "entry_overlap", "its table entry has registers that overlap") \
	X(SAME_ID, "same_id", "the table gives its id to two boxes") \
	X(SAME_ADDRESS, "same_address", "the table gives its address to two boxes") \
	X(TABLE_NONE, "table_none", "no discovery table is known to be this die's") \
	X(TABLE_MISSING, "table_missing", "a discovery table that other dies have is missing") \
	X(TABLE_UNMAPPABLE, "table_unmappable", "a discovery table cannot be mapped") \
	X(TABLE_HEADER, "table_header", "a discovery table has an absurd header") \
	X(TABLE_SHORT, "table_short", "a discovery table is cut short") \
	X(TABLE_LONG, "table_long", "a discovery table is longer than its header says") \
	X(TABLE_TOO_FEW, "table_too_few", \
	  "its discovery table lists fewer of these than another die's")

#define UNCORE_CAUSE_NAME(name, ...)		UNCORE_CAUSE_##name,
#define UNCORE_CAUSE_WORDS(name, code, text) \
	[UNCORE_CAUSE_##name] = { code, text },

enum uncore_cause {
	UNCORE_NO_CAUSE,
	UNCORE_CAUSES(UNCORE_CAUSE_NAME)
	UNCORE_NR_CAUSES
};

struct uncore_cause_words {
	const char *code;
	const char *text;
};

static inline const struct uncore_cause_words *uncore_cause_words(enum uncore_cause cause)
{
	static const struct uncore_cause_words words[] = { UNCORE_CAUSES(UNCORE_CAUSE_WORDS) };

	return &words[cause];
}

static inline const char *uncore_cause_code(enum uncore_cause cause)
{
	return uncore_cause_words(cause)->code;
}

static inline const char *uncore_cause_text(enum uncore_cause cause)
{
	return uncore_cause_words(cause)->text;
}

#endif
