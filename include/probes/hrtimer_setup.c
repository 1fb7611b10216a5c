// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.13 replaced hrtimer_init(). */
#include <linux/hrtimer.h>

#ifndef hrtimer_setup
extern typeof(hrtimer_setup) probe;
#endif
