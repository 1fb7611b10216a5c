#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-fuzz.sh RUNS: a seeded libFuzzer run over uncorectl's parsers, under ASan and UBSan.
cd "$(dirname "$0")/../.." || exit
. selftests/tap.sh
. selftests/lab/common.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! dpkg -s clang libclang-rt-dev >/dev/null 2>&1; then
	become_root "$0" "$@"
	host_packages clang libclang-rt-dev
fi
check 'the fuzzer builds' clang -g -O1 -D_GNU_SOURCE -Iinclude -fno-sanitize-recover=all \
	-fsanitize=fuzzer,address,undefined -o "$work/fuzz" selftests/host/uncorectl-fuzz.c \
	tools/{event,formula,metric_file,metric_table,row,sample,saved,util}.c tools/shipped.S \
	sysfs-events/terms.c -ljansson -lcsv -lm

mkdir "$work/corpus"
split -l 1 - "$work/corpus/" <<'END'
min(a[0], -1e9) / source_count(b) if has_event(p@c\,x\=0x1@) & d > = 2 else #num_cores % 3
UNC_C.X:c1:opc=0x182:tid=0x3e:filter1=0x40433:one_unit
[{"MetricName":"a","MetricExpr":"b*scaled(x)","ScaleUnit":"100%"},{"MetricName":"b","MetricExpr":"2"}]
{"Metrics":[{"MetricName":"a","Formula":"a/b","Events":[{"Name":"E:c1","Alias":"a"}],"Constants":[{"Name":"20","Alias":"b"}]}]}
1.5,S0-D1,1,12.25,MiB,uncore_imc_0/x,chip=1,nth_box=2/,1.0%,100,50.00,,
{"interval" : 1.0, "cpu" : "0", "counter-value" : "<not counted>", "unit" : "", "event" : "x [uncore_cha_1]", "event-runtime" : 1, "pcnt-running" : 100.00, "metric-value" : nan}
END
printf 'Formula Name,Formula,Unit\nA%%,(PM_X * 8 * X_Freq) / PM_CYC,"a,\nb"\n' >"$work/corpus/table"

"$work/fuzz" -seed=1 -runs="${1:?how many runs?}" -max_len=2048 -timeout=10 -close_fd_mask=2 \
	-artifact_prefix="$work/" "$work/corpus" >"$work/log" 2>&1
status=$?
[ "$status" = 0 ] || tap_note "$(tail -n 60 "$work/log")"
tap_result "$status" "$1 inputs: no crash, leak, hang or number that is not finite"
tap_done
