#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-machines.sh MACHINE [INTEL-COUNT PERF-COUNT]: sweeps the metrics on a small MACHINE.
# shellcheck source=selftests/lab/common.sh
. "$(dirname "$0")/../lab/common.sh"
cd "$TOP" || exit
machine=$1
metrics=$PERFMON/${machine^^}/metrics
options=(--file tools/uncorectl/metrics/metrics.json:/root/shipped.json) files=()

# Formulas take the number of cores for that of cache boxes, so the two are made equal.
while read -r name; do
	options+=(--set "${name}2")
done < <(grep -ohE '\b(chas|cores|imcs|links)=' "selftests/lab/machines/$machine")
if [ $# = 3 ] && [ "$PERFMON" ]; then
	codename=$(<"sysfs-events/catalogue/$machine/codename")
	options+=(--file "$metrics/${codename}_metrics.json:/root/intel.json"
		--file "$metrics/perf/${codename}_metrics_perf.json:/root/perf.json")
	files=(/root/intel.json "$2" /root/perf.json "$3")
elif [ $# = 3 ]; then
	echo "ok 0 Intel's metrics # SKIP PERFMON= is not set"
fi
exec selftests/lab/run --machine "$machine" --perf 7.3 "${options[@]}" uncorectl-sweep.sh "${files[@]}"
