// SPDX-License-Identifier: GPL-2.0-only
/* Linux 5.18 turned the housekeeping flags into types. */
#include <linux/sched/isolation.h>

enum { PROBE = HK_TYPE_DOMAIN };
