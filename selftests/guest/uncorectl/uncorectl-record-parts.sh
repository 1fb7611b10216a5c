#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-record-parts.sh STREAMS CONFIG: where a socket has several clusters or dies, a recording
# has a stream for each, and gives what stat gives. CONFIG is a DRAM read; each box gets its own rate.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

labctl boxes imc | while read -r box _ die _; do
	flow "$box" "$2" $(((1 + ${box##*_} + 20 * die) * 1000000)) die="$die"
done
flow cha 0x1 2000000000
flow cha 0x0 2000000000
flow ubox 0xff 2000000000

set -- "$1" -M dram_read_bandwidth,uncore_frequency -e unc_cha_clockticks
uncorectl stat --csv -I 1000 -n 1 "$2" "$3" "$4" "$5" >stat.csv
check 'it records' uncorectl record -I 500us -n 100 "$2" "$3" "$4" "$5" -o run.rec
check_equal 'a stream for each part' "$1" "$(grep -ac '"pmu":"uncore_sum_imc' run.rec)"
uncorectl eval --summary --csv run.rec | awk -F, -v OFS=, '{ print "", $1, $2, $4 }' >medians.csv
for metric in dram_read_bandwidth uncore_frequency unc_cha_clockticks; do
	check "stat has counted $metric" awk -v value="$(cell $metric total 4 <stat.csv)" 'BEGIN { exit !(value > 1) }'
	for scope in S0 S1 total; do
		expect medians.csv $metric $scope "$(cell $metric $scope 4 <stat.csv)"
	done
done
tap_done
