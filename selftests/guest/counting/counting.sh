#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# counting.sh COMMAND...: runs each test. None may upset the model or make an event fail.
# The tests send the ticks that they expect.
labctl say clock all 0 || exit
status=0
for command; do
	echo "# $LAB_MACHINE, Linux $LAB_KERNEL: $command"
	labctl reset
	sh -c "$command" || status=1
	case $command in
	# These load the in-tree driver too, and so judge for themselves.
	*agree* | pitfalls* | perf-metrics*) continue ;;
	esac
	upsets=$(exec 2>&1; labctl tally last_violation; cat /sys/module/uncore_pmu/status/faults)
	[ -z "$upsets" ] || { echo "not ok - $command: $upsets"; status=1; }
done
exit $status
