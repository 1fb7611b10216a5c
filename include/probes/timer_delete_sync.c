// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.2 renamed del_timer_sync(). */
#include <linux/timer.h>

#ifndef timer_delete_sync
extern typeof(timer_delete_sync) probe;
#endif
