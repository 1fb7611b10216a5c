// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.13 replaced hrtimer_init(). */
#include <linux/hrtimer.h>

void probe(void);
void probe(void)
{
	hrtimer_setup(NULL, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
}
