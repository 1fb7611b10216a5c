#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-machines.sh MACHINE [INTEL-COUNT PERF-COUNT]: sweeps the metrics on a small MACHINE.
cd "$(dirname "$0")/../.." || exit
machine=$1
folder=../shared/data/perfmon/${machine^^}/metrics
options=() files=()

# Formulas take the number of cores for that of cache boxes, so the two are made equal.
while read -r name; do
	options+=(--set "${name}2")
done < <(grep -ohE '\b(chas|cores|imcs|links)=' "selftests/lab/machines/$machine")
if [ $# = 3 ] && [ -d "$folder" ]; then
	options+=(--file "$(compgen -G "$folder/*.json"):/root/intel.json"
		--file "$(compgen -G "$folder/perf/*.json"):/root/perf.json")
	files=(/root/intel.json "$2" /root/perf.json "$3")
elif [ $# = 3 ]; then
	echo "ok 0 Intel's metrics # SKIP there is no $folder"
fi
exec selftests/lab/run --machine "$machine" --perf 7.3 "${options[@]}" uncorectl-sweep.sh "${files[@]}"
