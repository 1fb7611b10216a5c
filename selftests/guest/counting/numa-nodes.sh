#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# numa-nodes.sh SCENARIO...: totals by NUMA node, with sub-NUMA clustering. The plan has the
# machine for each scenario. Box N is sent 2^N, so a total tells which boxes are in it.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh
cd /tmp || exit

# send TYPE CONFIG UNIT BOXES: die 1 gets twice as much as die 0.
cat >send <<'END'
for box in $(seq 0 $(($4 - 1))); do
	labctl inject "uncore_$1_$box" "$2" $(($3 << box)) even die=0
	labctl inject "uncore_$1_$box" "$2" $(($3 << box + 1)) even die=1
done >/dev/null
END
READS='sh send imc 0xcf05 16384 12'
TICKS='sh send cha 0x1 1 6'
# The boxes 2 3 8 9, 0 1 6 7 and 4 5 10 11.
READS_BY_NODE='N0=780 N1=195 N2=3120 N3=1560 N4=390 N5=6240'
TICKS_BY_NODE='N0=3 N1=12 N2=48 N3=6 N4=24 N5=96'

# by node|socket EVENT COMMAND: perf's figures.
by() {
	$PERF stat -a "--per-$1" -x, -o stat -e "$2" sh -c "$3" 2>errors
	awk -F, '/^[NS]/ { print $1 "=" ($3 ~ /^</ ? $3 : $3 + 0) }' stat | xargs
}

total() {
	shown "$1" sh -c "$2" | sed 's/\.00//g'
}

# tool EVENT COMMAND: the same from uncorectl.
tool() {
	uncorectl stat --csv --per-node -e "$1" -- sh -c "$2" 2>errors |
		awk -F, 'NR > 1 { print $2 "=" ($4 == "" ? $6 : int($4 + 0.5)) }' | xargs
}

sums_of() {
	find $PMUS/ -name "uncore_sum_$1" -o -name "uncore_sum_$1_[0-9]" | sed 's|.*/||' | sort | xargs
}

masks() {
	for pmu; do cat "$PMUS/uncore_$pmu/cpumask"; done | xargs
}

set_cpus() {
	state=$1
	shift
	for cpu; do echo "$state" >"$CPUS/cpu$cpu/online"; done
}

with_each_perf() {
	for PERF in /bin/perf-[0-9]*; do
		tap_note "$PERF"
		check_equal 'dram_read by node' "$READS_BY_NODE" "$(by node dram_read "$READS")"
		check_equal 'a box event by node' "$READS_BY_NODE" \
			"$(by node uncore_imc/event=5,umask=0xcf/ 'sh send imc 0xcf05 1 12')"
		check_equal 'a sum of CHAs by node' "$TICKS_BY_NODE" \
			"$(by node unc_cha_clockticks.sum "$TICKS")"
		check_equal 'and their box event' "$TICKS_BY_NODE" "$(by node unc_cha_clockticks "$TICKS")"
		check_equal 'by socket' 'S0=4095 S1=8190' "$(by socket dram_read "$READS")"
		check_equal 'with the old name of the PMU, and in a group' '12285 12285 0' \
			"$(total 'uncore_sum_imc/dram_read/,{dram_read,dram_write}' "$READS")"
		check_equal 'nth_box gives one box' '24 96' "$(total \
			uncore_sum_cha/event=1,nth_box=4/,uncore_sum_cha/event=1,nth_box=6/ "$TICKS")"
		check "a fault in one cluster leaves no total" fault_hides dram_read
		check "nor a zero for nth_box" fault_hides uncore_sum_imc/event=5,umask=0xcf,nth_box=5/
	done
	PERF=perf
}

fault_hides() {
	shown "$1" sh -c 'sleep 0.1; labctl poke uncore_imc_4 ctl0 0x400001 die=1; sleep 0.1' |
		tee /dev/stderr | grep -qx '<not counted>'
}

# Two CPUs in each of three nodes of a gnr with 6 CHAs.
three() {
	check_equal 'each cluster has a sum' 'uncore_sum_imc_0 uncore_sum_imc_1 uncore_sum_imc_2' \
		"$(sums_of imc)"
	check_equal 'a type without a map keeps one' uncore_sum_upi "$(sums_of upi)"
	check_equal "sysfs shows a box's node" 'die0 2 die1 5' "$(xargs <$PMUS/uncore_imc_10/node)"
	check_silent 'unless that is not known' cat $PMUS/uncore_upi_0/node
	with_each_perf

	check_equal "another box's fault spares nth_box" '<not counted> 0' "$(total \
		uncore_sum_imc/event=1,nth_box=5/,uncore_sum_imc/event=1,nth_box=1/ \
		'labctl poke uncore_imc_4 ctl0 0x400002 die=1')"
	check 'no cluster takes a box that is not there' \
		no_figure uncore_sum_cha/event=1,nth_box=7/ 'Invalid argument'
	perf stat -a -o /dev/null -e "{$(printf 'uncore_sum_cha_0/event=%d,nth_box=6/,' 1 2 3 4)uncore_sum_cha_0/event=5,nth_box=6/}" true 2>/dev/null
	check_match "nor a group that another cluster's box cannot hold" 'takes every counter' \
		"$(cat $PMUS/uncore_sum_cha_0/refusal)"

	check_equal 'uncorectl by node' "$READS_BY_NODE S0=4095 S1=8190 total=12285" \
		"$(tool dram_read "$READS")"
	flow=$(labctl flow cha 0x1 2000000000 even)
	for option in --per-node ''; do
		check_equal "a clock is that of one box${option:+ of each node}" 2.0 \
			"$(uncorectl stat --csv $option -M uncore_frequency sleep 0.5 |
				awk -F, 'NR > 1 { printf "%.1f\n", $4 }' | sort -u)"
	done
	labctl stop "$flow" >/dev/null
}

hotplug() {
	# perf 6.12 and later give up on a named event when a CPU of its mask is offline.
	check_equal 'counts outlive the named CPUs and the serving one' 12285 \
		"$(total uncore_sum_imc/event=5,umask=0xcf/ \
			"echo 0 | tee $CPUS/cpu[246]/online >/dev/null; sh send imc 0xcf05 1 12")"
	check_equal 'the masks follow' '0,7 3,8 5,10' "$(masks sum_imc_0 sum_imc_1 sum_imc_2)"
	check_equal 'and so do the figures' "$READS_BY_NODE" "$(by node dram_read "$READS")"
	set_cpus 0 3
	check_equal "a node without CPUs stays in its socket's total" 'S0=4095 S1=8190' \
		"$(by socket dram_read "$READS")"
	check_equal 'and uncorectl books it to no other node' 'S0=4095 S1=8190 total=12285' \
		"$(tool dram_read "$READS")"
	lab-driver ours
	set_cpus 1 2 3 4 6
	check_equal 'a node that was offline at the load is known' "$READS_BY_NODE" \
		"$(by node dram_read "$READS")"
}

parameter() {
	lab-driver ours clusters=IMC=000011112222,uncore_imc:die1=222211110000 clusters=cha=none
	check_equal 'the parameter reads back' imc=000011112222,uncore_imc:die1=222211110000,cha=none \
		"$(cat /sys/module/uncore_pmu/parameters/clusters)"
	expected='N0=15 N1=240 N2=3840 N3=7680 N4=480 N5=30'
	check_equal 'each die can have a map' "$expected" "$(by node dram_read "$READS")"
	check_equal "perf 7.3 does not move boxes by its own map" "$expected" \
		"$(PERF=perf-7.3 by node uncore_imc/event=5,umask=0xcf/ 'sh send imc 0xcf05 1 12')"
	check_equal 'none keeps the one sum' uncore_sum_cha "$(sums_of cha)"
	check_equal 'uncorectl then stays by socket' 'S0=63 S1=126 total=189' \
		"$(tool unc_cha_clockticks.sum "$TICKS")"
	check_match 'and says why' 'totals stay by socket.*parameter clusters' "$(cat errors)"

	lab-driver ours clusters=imc:die1=none
	check_equal 'a die without a map has a whole total' 'S0=4095 S1=8190' \
		"$(by socket dram_read "$READS")"
	check_equal 'and no nodes' 'die0 2' "$(cat $PMUS/uncore_sum_imc_2/node)"

	for misfit in 'imc=001122 leaves out a box' 'imc=000000111111 another number of clusters' \
		'imc=000111222333 another number of clusters' 'upi=even cannot be dealt out evenly'; do
		dmesg -c >/dev/null
		lab-driver ours "clusters=${misfit%% *}"
		check_match "${misfit%% *} is not used" "${misfit#* }.* uncore_sum_${misfit%%=*}\$" \
			"$(logged | xargs) $(sums_of "${misfit%%=*}")"
	done
	for text in imc imc= =0 imc=01x imc:1=012 imc:die=012 imc:die-1=012; do
		check_fails "clusters=$text is refused" "not '$text'" load "clusters=$text"
	done
	check_fails 'so is too long a text' 'at most 64 maps and 3999 characters' \
		load "clusters=imc=$(printf %04000d 0)"
}

load() {
	dmesg -c >/dev/null
	lab-driver ours "$@" || ! logged
}

broken() {
	reload 'fault uncore_imc_4 stuck die=1'
	check 'a broken box stops the sums of all clusters' refuses uncore_sum_imc_0 'die 1, box 4'
}

# The machine of "three", with isolcpus=2,4,5 and maxcpus=6.
late_and_isolated() {
	check_equal 'no mask names an isolated CPU' '0 3 0' "$(masks sum_imc_0 sum_imc_1 sum_imc_2)"
	set_cpus 1 10
	check_equal "a late die's nodes are not guessed" 'die0 0' "$(cat $PMUS/uncore_imc_2/node)"
	check_equal 'but it has its total' 'S0=4095 S1=8190' "$(by socket dram_read "$READS")"
	set_cpus 1 6 8
	check_equal 'uncorectl is right on every node' "$READS_BY_NODE S0=4095 S1=8190 total=12285" \
		"$(tool dram_read "$READS")"
}

# A gnr with two nodes and 8 channels.
two() {
	check_equal 'dram_read by node' 'N0=204 N1=51 N2=408 N3=102' \
		"$(by node dram_read 'sh send imc 0xcf05 16384 8')"
}

# An spr with four nodes, for which no map is published.
unmapped() {
	reads='sh send imc 0xcf05 16384 8'
	check_equal 'totals stay by socket' 'S0=255 S1=510 total=765' "$(tool dram_read "$reads")"
	check_silent "no box's node is guessed" cat $PMUS/uncore_imc_0/node $PMUS/uncore_cha_0/node
	lab-driver ours clusters=imc=even
	check_equal 'until a map is given' 'N0=3 N1=12 N2=48 N3=192 N4=6 N5=24 N6=96 N7=384' \
		"$(by node dram_read "$reads")"
}

run_scenarios "$@"
