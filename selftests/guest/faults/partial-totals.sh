#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# One memory channel of three is broken. No perf may show the other two as the total.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

READS=uncore_imc/event=0x70/
WRITES=uncore_imc/event=0x71/
ERROR='Input/output error'

# Nor may a metric, which takes the counts of those PMUs that perf could read.
no_metric() {
	$PERF stat -a -M memory_bandwidth_read labctl inject imc 0xcf05 1000000 even >/tmp/stat 2>&1
	cat /tmp/stat
	grep -Eq "not (counted|supported)|$ERROR" /tmp/stat &&
		! grep -Eq '[1-9][0-9.]* +MB/s' /tmp/stat
}

for place in 'uncore_imc_0 stuck die=0' 'uncore_imc_1 stuck die=0' 'uncore_imc_1 stuck die=1'; do
	reload "fault $place"
	for PERF in /opt/perf-*/perf; do
		check "$PERF, $place: no total" no_figure $READS,$WRITES "$ERROR"
		check "$PERF, $place: none from a group" no_figure "{$READS,$WRITES}" "$ERROR"
		# perf 6.12 has no metric for this CPU.
		[ "$PERF" = /opt/perf-6.12/perf ] || check "$PERF, $place: no metric" no_metric
		check "$PERF, $place: a neighbour counts" counts uncore_imc_2/event=0x70/ uncore_imc_2 0x70
	done
done
tap_done
