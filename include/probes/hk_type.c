// SPDX-License-Identifier: GPL-2.0-only
/* Linux 5.18 turned the housekeeping flags into types. */
#include <linux/sched/isolation.h>

void probe(void);
void probe(void)
{
	housekeeping_cpu(0, HK_TYPE_DOMAIN);
}
