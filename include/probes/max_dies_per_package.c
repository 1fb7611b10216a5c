// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.9 renamed topology_max_die_per_package(). */
#include <linux/topology.h>

#ifndef topology_max_dies_per_package
extern typeof(topology_max_dies_per_package) probe;
#endif
