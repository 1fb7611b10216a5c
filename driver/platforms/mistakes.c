// SPDX-License-Identifier: GPL-2.0-only
/*
 * Well-known clients put some fields in the wrong place. Where the meaning is
 * certain, because no valid event looks the same, the driver counts what was meant.
 */
#include "ring.h"

#define LOWER_HALF		BITS(31, 0)
#define UPPER_HALF		BITS(63, 32)
#define IN_UMASK(bits)		((u64)(bits) << UNCORE_UMASK_SHIFT)
#define FOR_CODES(first, last)	.first_code = (first), .last_code = (last)

/*
 * perf's built-in events lack the extra select bit, as does libpfm4's CTO_COUNT
 * for Sandy Bridge. The bit is certain where the code, or a bit of the umask,
 * means nothing without it.
 */
#define SELECT_BY_CODE(first, last) \
	{ .remedy = UNCORE_ADD_SELECT_BIT, FOR_CODES(first, last) }
#define SELECT_BY_UMASK(first, last, bits) \
	{ .remedy = UNCORE_ADD_SELECT_BIT, FOR_CODES(first, last), \
	  .word = UNCORE_CONFIG, .field = IN_UMASK(bits) }

/*
 * Intel's files omit three FLITS_G0 events on Haswell and Broadwell. libpfm4 and
 * LIKWID count them as on Ivy Bridge, so umask bits 0 to 2 stay with group 0.
 */
#define QPI_FLITS \
	SELECT_BY_UMASK(0x00, 0x01, 0x18), SELECT_BY_UMASK(0x02, 0x03, 0x1c)

const struct uncore_mistake snbep_qpi_mistakes[] = {
	QPI_FLITS,
	SELECT_BY_CODE(0x0e, 0x0e),
	SELECT_BY_CODE(0x15, 0x1e),
	SELECT_BY_CODE(CTO_COUNT, CTO_COUNT),
	{ }
};

const struct uncore_mistake snbep_pcu_mistakes[] = { SELECT_BY_CODE(0x08, 0x08), { } };
const struct uncore_mistake snbep_ubox_mistakes[] = { SELECT_BY_CODE(0x45, 0x47), { } };

/* From Ivy Bridge to Broadwell, the umask of a queue's event names a virtual network. */
const struct uncore_mistake ivt_qpi_mistakes[] = {
	QPI_FLITS,
	SELECT_BY_UMASK(0x09, 0x10, 0x03),
	SELECT_BY_UMASK(0x12, 0x12, 0x03),
	SELECT_BY_UMASK(0x14, 0x14, 0x03),
	SELECT_BY_CODE(0x0e, 0x0e),
	SELECT_BY_CODE(0x11, 0x11),
	SELECT_BY_CODE(0x15, 0x2c),
	SELECT_BY_CODE(0x35, 0x35),
	SELECT_BY_CODE(CTO_COUNT, 0x3a),
	{ }
};

const struct uncore_mistake ivt_pcu_mistakes[] = {
	SELECT_BY_CODE(0x17, 0x1d),
	SELECT_BY_CODE(0x26, 0x26),
	SELECT_BY_CODE(0x2a, 0x2d),
	{ }
};

/* Unless an event matches an opcode, libpfm4 gives the second filter register as config2. */
const struct uncore_mistake ivt_cbox_mistakes[] = {
	{
		.remedy = UNCORE_MOVE_FIELD, FOR_CODES(0x28, LLC_VICTIMS),
		.set[UNCORE_CONFIG] = IN_UMASK(BY_NODE), .clear[UNCORE_CONFIG1] = CBOX_NODE,
		.word = UNCORE_CONFIG2, .field = CBOX_NODE >> 32,
		.to_word = UNCORE_CONFIG1, .shift = 32,
	},
	{ }
};

/* libpfm4 writes the umasks of bank groups 1 to 3, 0x12 to 0x14, four bits too high. */
const struct uncore_mistake hsx_imc_mistakes[] = {
	{
		.remedy = UNCORE_MOVE_FIELD, FOR_CODES(0xb0, 0xbf),
		.set[UNCORE_CONFIG] = IN_UMASK(0x100), .clear[UNCORE_CONFIG] = IN_UMASK(0x08f),
		.word = UNCORE_CONFIG, .field = IN_UMASK(0x1f0),
		.to_word = UNCORE_CONFIG, .shift = -4,
	},
	{ }
};

/* These bits of a Skylake CHA's second filter register are alike in all of perf's values. */
#define NEAR_OR_NOT		BITS(5, 4)
#define ALL_OPCODES_AND_SPARE	(BITS(8, 6) | BITS(3, 2))
#define REQUEST_OPCODE		BIT_ULL(18)
#define THREAD			BITS(8, 0)	/* of the first register */

/* Five of perf's metrics, and some of its events, give the second register as the first. */
const struct uncore_mistake skx_cha_mistakes[] = {
	{
		.remedy = UNCORE_MOVE_FIELD, FOR_CODES(TOR_INSERTS, TOR_OCCUPANCY),
		.set[UNCORE_CONFIG1] = NEAR_OR_NOT | REQUEST_OPCODE,
		.clear[UNCORE_CONFIG] = TID_ENABLE_BIT,
		.clear[UNCORE_CONFIG1] = UPPER_HALF | ALL_OPCODES_AND_SPARE,
		.word = UNCORE_CONFIG1, .field = LOWER_HALF, .to_word = UNCORE_CONFIG1, .shift = 32,
	},
	/* Any other value there may be that mistake, or a thread without its tid_en. */
	{
		.remedy = UNCORE_REFUSE, FOR_CODES(TOR_INSERTS, TOR_OCCUPANCY),
		.clear[UNCORE_CONFIG] = TID_ENABLE_BIT, .clear[UNCORE_CONFIG1] = UPPER_HALF,
		.word = UNCORE_CONFIG1, .field = THREAD,
	},
	{ }
};

/* libpfm4 gives the extended umask of the two BASIC_HDR_MATCH events as config1. */
const struct uncore_mistake skx_upi_mistakes[] = {
	{
		.remedy = UNCORE_MOVE_FIELD, FOR_CODES(0x04, 0x05),
		.word = UNCORE_CONFIG1, .field = BITS(23, 0), .to_word = UNCORE_CONFIG, .shift = 32,
	},
	{ }
};
