#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The guest's part of selftests/jobs.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

case $LAB_MACHINE in
hsx) read=0x0304 home=ha requests=0x01 link=qpi ;;
gnr) read=0xcf06 home=cha requests=0x50 link=upi ;;
esac
labctl say fault "$link" stuck die=1
lab-driver ours

flow imc "$read" 1000000
flow uncore_imc_5 "$read" 9000000 die=1
cat >workload <<END
labctl inject $home $((0x100 | requests)) 9000 even die=0
labctl inject $home $((0x200 | requests)) 1000 even die=0
labctl inject $home $((0x100 | requests)) 2500 even die=1
labctl inject $home $((0x200 | requests)) 7500 even die=1
END

# explains EVENT WHAT-PERF-SAYS REASON: the reason is the latest refusal, and status shows it.
explains() {
	check_match "$perf: $1 fails" "$2" "$($perf stat -a -e "$1" true 2>&1)"
	check_match "because: $3" "$3" "$(tail -n 1 /sys/module/uncore_pmu/status/refusals)"
	reasons="$reasons.*$3"
}

for perf in perf-6.1 perf-7.3; do
	busiest=$($perf stat -a -A --no-merge -e cas_count_read sleep 1 2>&1 | sort -k2 -rn | head -1)
	check_match "$perf: the busiest channel" '^CPU2 +61[0-9]\... MiB .*uncore_imc_5[]/]' "$busiest"

	check_equal "$perf: the remote share of each socket's memory" "S0 10 S1 75" "$(
		$perf stat -a --per-socket -x, -e local_reads,remote_reads sh workload 2>&1 | awk -F, '
			/local_reads/ { local = $3 }
			/remote_reads/ { print $1, 100 * $3 / (local + $3) }' | xargs)"

	refused='<not supported>|Invalid argument' reasons=
	explains dram_read:u "$refused" 'privilege level'
	explains uncore_imc_0/config=0x10001/ "$refused" 'bit 16 of config is reserved'
	explains "{$(printf 'uncore_imc_0/event=%d/\n' 1 2 3 4 5 | paste -sd,)}" "$refused" 'group'
	explains link_data_out 'Input/output error' 'die 1'
	check_match "status gives those reasons, and a remedy" "Refusals$reasons.*Remedy" \
		"$(uncorectl status | tr -s ' \n' ' ')"
	check_match "$perf: a user is told of permissions" perf_event_paranoid \
		"$(as-nobody $perf stat -a -e dram_read true 2>&1)"

	sent=$($perf stat -a -x, -o counts -e row_opens.sum,opened labctl inject imc 0x0b01 1000)
	check_equal "$perf: private events count" "$sent row_opens.sum $((8 * sent)) KiB opened" \
		"$(grep , counts | cut -d, -f1-3 | tr , ' ' | xargs)"
done

uncorectl stat --csv -M numa -o numa.csv -- sh workload >/dev/null
expect numa.csv remote_share S0 10
expect numa.csv remote_share S1 75
expect numa.csv remote_share total 42.5

check_match "list mends a misspelt name" 'did you mean dram_read' "$(uncorectl list dram_raed 2>&1)"
check_match "list takes what perf was given" 'encoding: event=0x1,umask=0xb$' \
	"$(uncorectl list uncore_imc_3/row_opens,thresh=1/ 2>&1)"
[ "$LAB_MACHINE" != hsx ] || check_match "list names the filter that an event needs" \
	'needs: +filter_opc' "$(uncorectl list unc_c_tor_inserts.opcode.sum)"
lab-driver in-tree
check_match "status names the other driver" 'intel_uncore has the boxes' "$(uncorectl status)"
tap_done
