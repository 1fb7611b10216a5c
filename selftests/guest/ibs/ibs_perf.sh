#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The model under the kernel's own ibs_op, and ibs_nb beside it, with stock perf.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh

DEVICES=/sys/bus/event_source/devices
MODULE=/lab/modules/ibs_nb.ko
MISSED_LOAD=0x100081
cd /tmp || exit

# Spares perf record from reading the kernel's symbols, which is most of its work.
echo 2 >/proc/sys/kernel/kptr_restrict

# record EVENT-MODIFIER COMMAND
record() {
	perf record -q -N -B --no-bpf-event -m 64 -o data -C 1 -c 500000 -R \
		-e "ibs_op/cnt_ctl=1/$1" -- sh -c "$2" 2>/dev/null
}

# recorded DATA2: how many raw samples in perf's file are missed loads with that IbsOpData2.
recorded() {
	xxd -p -c 256 data | tr -d '\n' | grep -o "${1}000000000000008100100000000000" | wc -l
}

# Thirty samples from remote DRAM and twelve from a local cache.
prove_model() {
	labctl say ibs sample 1 0x13 $MISSED_LOAD count=30
	labctl say ibs sample 1 0x02 $MISSED_LOAD count=12
	record "" 'labctl say ibs play 1; usleep 100000'
	labctl say ibs clear 1
	check_equal "$1" "30 12" "$(recorded 13) $(recorded 02)"
}

# measure SECONDS RATE [EVENTS]: CPU 1 is loading from remote DRAM RATE times a nanosecond.
# Sets "share", as perf prints it, and "percent", the count against that truth.
measure() {
	: >stat
	perf stat -C 1 -x, -o stat -e "${3:-ibs_nb/remote_dram/},cpu-clock" sleep "$1"
	share=$(awk -F, '/remote_dram/ { print $5 }' stat)
	percent=$(awk -F, -v rate="$2" '/remote_dram/ { count = $1 }
		/cpu-clock/ { print 100 * count / ($4 * rate) }' stat)
	tap_note "$percent% of the truth: $(grep remote_dram stat)"
}

within() {
	awk "BEGIN { exit !($1 >= $2 && $1 <= $3) }"
}

# competing EVENT-MODIFIER COMMAND...
competing() {
	rm -f ready finished
	record "$1" 'touch ready; until [ -e finished ]; do usleep 200000; done' &
	until [ -e ready ]; do usleep 100000; done
	shift
	"$@"
	touch finished
	wait
}

prove_model "perf record on ibs_op gets the model's samples"

before=$(ls $DEVICES)
check "loads" labctl insmod $MODULE
check_equal "adds one PMU and takes none" "$(printf '%s\n' "$before" ibs_nb | sort)" \
	"$(cd $DEVICES && printf '%s\n' * | sort)"
check "leaves IBS alone while no event is open" labctl say ibs expect 0 enabled=0 writes=0
prove_model "perf record gets them all with the module loaded"

# udev loads a module whose alias, as a pattern, matches the CPU's.
alias=$(strings $MODULE | sed -n 's/^alias=//p')
check_equal "its only alias is AMD with IBS" 'cpu:type:x86,ven0002fam*mod*:feature:*00CA*' "$alias"
# shellcheck disable=SC2254
case $(cat /sys/devices/system/cpu/modalias) in $alias) true ;; *) false ;; esac
tap_result $? "this CPU matches the alias"

labctl say ibs sample 1 0x13 $MISSED_LOAD
labctl say ibs play 1 rate=100 loop=1
check_match "a bare name counts without -a" '^[1-9][0-9]*,,remote_dram' \
	"$(perf stat -x, -e remote_dram usleep 20000 2>&1)"

competing "" measure 1 0.1
check "beside perf record the share is shown" within "$share" 45 55
check "perf record gets its half too" within "$(recorded 13)" 90 2000
check "and the count is made up for" within "$percent" 97 103
competing "" measure 1 0.1 "{ibs_nb/samples/,ibs_nb/remote_dram/}"
check "so is that of a group's member" within "$percent" 97 103

competing D measure 1 0.1
check_match "beside a pinned perf record nothing is counted" '^<not counted>' "$(grep remote_dram stat)"

rate=/proc/sys/kernel/perf_event_max_sample_rate
usual_rate=$(cat $rate)
echo 250 >$rate
labctl say ibs play 1 rate=1000 loop=1
measure 4 1
check "throttling is shown" within "$share" 90 99.99
check "and the count is made up for" within "$percent" 96 104
echo "$usual_rate" >$rate

check_match "stays loaded while an event is open" 'rmmod: .*temporarily unavailable' \
	"$(perf stat -C 1 -e ibs_nb/remote/ -o stat rmmod ibs_nb 2>&1)"

online=/sys/devices/system/cpu/cpu2/online
check_match "a total that a returning CPU is missing from is not counted" '^<not counted>' \
	"$(perf stat -a -x, -e ibs_nb/remote/ sh -c "echo 0 >$online; echo 1 >$online" 2>&1)"

for bad in 0 100 500001 2147483648 many; do
	check_fails "period=$bad is refused" 'Invalid argument' \
		sh -c "echo $bad >/sys/module/ibs_nb/parameters/period"
done
echo 2000000 >/sys/module/ibs_nb/parameters/period
measure 1 1
check "a period beyond the oldest hardware's counter weighs right" within "$percent" 98 101
labctl say ibs clear 1

# One load in four is remote and takes 300 cycles. The others take 100.
labctl say ibs sample 1 0x13 $((300 << 32 | MISSED_LOAD))
labctl say ibs sample 1 0x03 $((100 << 32 | MISSED_LOAD)) count=3
check_equal "uncorectl gives the remote share and the mean latencies" \
	"remote_load_share 25.00 local_load_latency 100.00 remote_load_latency 300.00" \
	"$(uncorectl stat -M numa -- sh -c 'labctl say ibs play 1; usleep 100000' 2>&1 |
		awk '/^remote|_latency/ { print $1, $2 }' | xargs)"
labctl say ibs clear 1

check "unloads" rmmod ibs_nb
check "leaves IBS idle" labctl say ibs expect 1 enabled=0
tap_done
