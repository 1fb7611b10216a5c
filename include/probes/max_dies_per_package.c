// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.9 renamed topology_max_die_per_package(). */
#include <linux/topology.h>

void probe(void);
void probe(void)
{
	topology_max_dies_per_package();
}
