#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# ibs_refusal.sh REASON: on this machine the module refuses to load, with one line.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh

dmesg -c >/dev/null
check_fails "does not load" 'No such device' labctl insmod /lab/modules/ibs_nb.ko
check_equal "says why" "$1" "$(dmesg | grep -v taint | sed -n 's/.*ibs_nb: //p')"
check "leaves no PMU" test ! -e /sys/bus/event_source/devices/ibs_nb
tap_done
