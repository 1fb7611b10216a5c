// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that need perf's and PCI's headers, as one unit. Reading those
 * headers is most of a build, and DKMS builds on every server for every kernel.
 */
#include "attributes.c"
#include "box.c"
#include "control.c"
#include "count.c"
#include "die.c"
#include "event.c"
#include "failure.c"
#include "group.c"
#include "inventory.c"
#include "journal.c"
#include "maps.c"
#include "module.c"
#include "notifiers.c"
#include "open.c"
#include "pmu.c"
#include "poll.c"
#include "probe.c"
#include "registers.c"
#include "status.c"
#include "table.c"
#include "topology.c"
#include "type.c"
#include "verify.c"
