#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Every test of ibs_nb that suits the lab's zen2, in one boot.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh

LEAKS=/sys/kernel/debug/kmemleak

ibs_perf.sh || status=1
ibs_counts.sh || status=1
labctl insmod /lab/modules/ibs_nb.ko && ibs_events && rmmod ibs_nb || status=1

if [ -e $LEAKS ]; then
	# An object is reported once two scans agree, and it is five seconds old.
	sleep 6
	echo scan >$LEAKS
	echo scan >$LEAKS
	check_equal "nothing has leaked" "" "$(cat $LEAKS)"
	tap_done || status=1
fi

exit "${status:-0}"
