// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.9 replaced x86_max_cores. */
#include <linux/topology.h>

#ifndef topology_num_cores_per_package
extern typeof(topology_num_cores_per_package) probe;
#endif
