// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.16 renamed the 64-bit MSR accessors. */
#include <linux/kernel.h>
#include <asm/msr.h>

#ifndef rdmsrq_safe
extern typeof(rdmsrq_safe) probe;
#endif
