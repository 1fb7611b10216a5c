#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# stat with the events of ibs_nb, which count for one CPU each, while a CPU comes and goes.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

online=/sys/devices/system/cpu/cpu1/online
insmod /lab/modules/ibs_nb.ko
# Each of the 4 CPUs makes 100 M remote loads a second.
for cpu in 0 1 2 3; do
	labctl say ibs sample $cpu 0x13 0x100081
	labctl say ibs play $cpu rate=100 loop=1
done
echo '[{"MetricName": "loads", "MetricExpr": "ibs_nb@remote@ / duration_time", "ScaleUnit": "1e-6M/s"}]' >m.json

totals() {
	uncorectl stat --csv -f m.json -I 1000 -n 3 |
		awk -F, '$2 == "total" { print $4 == "" ? $6 : int($4 / 50 + 0.5) * 50 }' | xargs
}

(sleep 1.5; echo 0 >$online) &
check_equal 'a CPU that goes offline is counted until then' '400 350 300' "$(totals)"
(sleep 1.5; echo 1 >$online) &
check_equal 'one that comes online is counted from the next sample on' '300 not counted 400' "$(totals)"
tap_done
