// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.16 renamed the 64-bit MSR accessors. */
#include <linux/kernel.h>
#include <asm/msr.h>

void probe(void);
void probe(void)
{
	u64 value;

	rdmsrq_safe(0, &value);
}
