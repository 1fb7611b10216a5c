// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that need perf's and PCI's headers, as one unit. Reading those
 * headers is most of a build, and DKMS builds on every server for every kernel.
 */
#include "attributes.c"
#include "box.c"
#include "control.c"
#include "die.c"
#include "event.c"
#include "failure.c"
#include "inventory.c"
#include "maps.c"
#include "module.c"
#include "open.c"
#include "pmu.c"
#include "poll.c"
#include "probe.c"
#include "registers.c"
#include "status.c"
#include "table.c"
#include "topology.c"
#include "type.c"
