#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Every test of ibs_nb that suits the lab's zen2, in one boot.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh

LEAKS=/sys/kernel/debug/kmemleak

if [ -e /bin/perf ]; then
	ibs_perf.sh || status=1
	ibs_counts.sh || status=1
else
	skip "ibs_nb under perf" "this guest has no perf"
fi
labctl insmod /lab/modules/ibs_nb.ko && ibs_events && rmmod ibs_nb || status=1

if [ "$LAB_KERNEL" = debug ]; then
	# An object is reported once it is five seconds old and two scans agree.
	sleep 5
	check_silent "nothing has leaked" sh -ec "echo scan >$LEAKS; echo scan >$LEAKS; cat $LEAKS"
	tap_done || status=1
fi

exit "${status:-0}"
