// SPDX-License-Identifier: GPL-2.0-only
/* The in-tree driver's hotplug state may go from the kernel, as RAPL's did. */
#include <linux/cpuhotplug.h>

int probe = CPUHP_AP_PERF_X86_UNCORE_ONLINE;
