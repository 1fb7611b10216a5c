/* SPDX-License-Identifier: GPL-2.0-only */
/* What the client parts and Xeon E share. */
#ifndef UNCORE_CLIENT_H
#define UNCORE_CLIENT_H

#include "describe.h"

#define CMASK_FORMATS		EVENT, UMASK, EDGE, INVERT, CONTROL("cmask", BITS(28, 24))
#define THRESHOLD_FORMATS(width) \
	EVENT, UMASK, EDGE, INVERT, CONTROL("threshold", BITS(23 + (width), 24))

#define CLIENT_MSRS(nr)		.style = UNCORE_STYLE_CLIENT, MSR_COUNTERS(nr)

/* Sources give the clock 44 bits or 48, and the lower 44 serve in either case. */
#define CLOCK(type_name) \
	.name = type_name, .style = UNCORE_STYLE_CLIENT, .finder = UNCORE_IN_MSRS, .width = 44, \
	.formats = { EVENT }

/* An MSR without which a group of boxes counts nothing. */
#define GLOBAL_ENABLE_BIT	BIT_ULL(29)
#define GLOBAL_ENABLE(msr) \
	.address = (msr), .run = GLOBAL_ENABLE_BIT, .watched = GLOBAL_ENABLE_BIT

/* The same in one of the host bridge's windows. */
#define GLOBAL_FREEZE(window, offset) \
	.bar = (window), .address = (offset), .in_memory = true, .watched = BIT_ULL(0)

/* MSR_UNC_CBO_CONFIG. A hybrid part has fewer CBoxes than cores. */
#define MOST_CBOXES		15
#define CBOXES_BY_MSR \
	.box_count = { .kind = UNCORE_MSR_OR_ONE_FEWER, .address = 0x396, .mask = BITS(3, 0) }

#define TRK_OCCUPANCY		0x80
#define COH_TRK_OCCUPANCY	0x83
#define ARB_CONSTRAINTS \
	.constraints = { { CODE(TRK_OCCUPANCY), .counters = 0x1 }, \
			 { CODE(COH_TRK_OCCUPANCY), .counters = 0x1 } }

/* The registers of the host bridge that hold the addresses of its windows. */
#define MCHBAR			0x48
#define SAFBAR			0x68
#define IN_WINDOW(window)	.finder = UNCORE_IN_HOST_WINDOW, .bar = (window)

/* From Tiger Lake on there are two memory controllers, of which small parts lack the second. */
#define SECOND_CONTROLLER	0x10000
#define CONTROLLERS_AT(offset) \
	IN_WINDOW(MCHBAR), .flags = UNCORE_MAY_BE_UNUSED | UNCORE_MAY_READ_ZERO, \
	.boxes = { .run = { { .first = (offset), .count = 1 }, \
			    { .first = (offset) + SECOND_CONTROLLER, .count = 1 } } }

/* The banks are all requests, reads and writes. */
#define IMC_FREE_RUNNING(offset) \
	FREE_RUNNING("imc_free_running"), CONTROLLERS_AT(offset), .width = 64, \
	.banks = { { .boxes = ONE_AT(0x40), .count = 1 }, { .boxes = ONE_AT(0x58), .count = 1 }, \
		   { .boxes = ONE_AT(0xa0), .count = 1 } }

#endif
