// SPDX-License-Identifier: GPL-2.0-only
/*
 * The code that runs for each box of a sum, as one unit. Only then can the
 * compiler inline it across files, and the cost of a sum depends on that.
 */
#include "allocate.c"
#include "controls.c"
#include "count.c"
#include "fault.c"
#include "freeze.c"
#include "poll.c"
#include "program.c"
#include "read.c"
#include "registers.c"
#include "verify.c"
