#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Boxes that are hidden, broken or taken over, as stock perf shows them. For snbep,
# but phantom_channels is for bdx.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

READS=unc_m_cas_count.rd
TRAFFIC='labctl inject imc 0x304 1000'
REPROGRAM='labctl poke uncore_imc_1 ctl0 0x400001 die=1'

# Matches the driver's timer in /proc/timer_list. Older kernels do not name its module there.
OUR_TIMER=', poll_die[ ,]'

hidden_links() {
	reload
	check_equal "links that are not hidden have a figure" 0.00 "$(shown link_data_out true)"
	reload 'fault qpi hidden' 'fault pci:3c86 hidden' 'fault pci:3c96 hidden'
	check_equal "links hidden on both sockets have no PMU" 0 "$(nr_pmus '*_qpi*')"
	check "and no figure" no_figure link_data_out "Unable to find event .*'link_data_out'"
	check_match "the status suggests the BIOS" 'qpi_1 die1 absent: .*BIOS' "$(cat $STATUS/missing)"
	check "memory still counts" counts $READS imc 0x304

	reload 'fault qpi hidden die=1'
	check_equal "links hidden on one socket are the other's alone" '0 0' \
		"$(cat $PMUS/uncore_qpi_0/cpumask $PMUS/uncore_sum_qpi/cpumask | xargs)"
	check_match "and are listed" 'qpi_0 die1 absent: .*BIOS' "$(cat $STATUS/missing)"
	check_equal "the other socket's link counts" 1000 \
		"$(shown uncore_qpi_0/event=0x70/ -C0 labctl inject uncore_qpi_0 0x70 1000)"
	check_equal "the state tells them apart" 'die0 ok die1 none' "$(xargs <$PMUS/uncore_qpi_0/state)"

	reload 'fault pci:3c86 hidden'
	check "a link counts without its filters' function" counts uncore_sum_qpi/event=0x70/ qpi 0x70
	check "but does not match packets" no_figure uncore_qpi_0/event=0x38,match0=1,mask0=1/

	reload 'fault pci:3ce0 hidden die=1'
	check "NUMA stands in for a hidden UBox" counts $READS.sum imc 0x304
	reload 'fault pci:3ce0 hidden die=0'
	check "also on the first socket" counts $READS.sum imc 0x304
}

broken_boxes() {
	for fault in gp ones zero stuck; do
		# A channel that does not answer at all is not in use.
		[ $fault = zero ] && wrong=zero || wrong=stuck
		reload "fault uncore_cbox_2 $fault die=1" "fault uncore_imc_1 $wrong die=0"
		check "$fault: an MSR box does not open" refuses uncore_cbox_2 'die 1, box 2: its reg'
		check "$wrong: nor does the sum over a PCI box" refuses uncore_sum_imc 'die 0, box 1'
		check "$wrong: perf does not add up the others" no_figure $READS
		check "$wrong: a neighbour counts" counts uncore_imc_2/$READS/ uncore_imc_2 0x304
	done
	check_match "the log points to the status" '^2 boxes do not; see' "$(logged)"

	reload 'fault uncore_cbox_7 gp'
	if [ "$(cat $CPUS/possible)" = "$(cat $CPUS/present)" ]; then
		skip "a box that faults on every socket is not left out" "the kernel knows of too few cores"
	else
		check "a box that faults on every socket is not left out" no_figure unc_c_clockticks
	fi
	reload 'fault uncore_cbox_2 ones times=1' 'fault uncore_imc_1 ones times=2'
	check_silent "a bad read while loading breaks no box" cat $STATUS/missing
}

phantom_channels() {
	reload 'fault uncore_imc_6 ones' 'fault uncore_imc_7 ones'
	check_equal "channels that read all ones are not listed" 6 "$(nr_pmus 'uncore_imc_*')"
	real="for box in 0 1 2 3 4 5; do labctl inject uncore_imc_\$box 0x304 1000 even; done"
	check_equal "totals are the real traffic" '12000 12000' "$(shown $READS,$READS.sum sh -c "$real")"
	check_equal "also when a good box reads all ones once" '24000 24000' \
		"$(shown $READS,$READS.sum sh -c "$real
			labctl say fault uncore_imc_2 ones times=2 die=1; sleep 6; $real")"
	check_match "which the statistics show" 'die1 bad_reads=1 faults=0' "$(cat $PMUS/uncore_imc_2/tallies)"
}

another_tool() {
	reload
	for event in $READS $READS.sum dram_read "{$READS,unc_m_cas_count.wr}"; do
		check_match "$event is not counted after one box was reprogrammed" \
			'^(<not counted> ?)+$' "$(shown "$event" sh -c "$TRAFFIC; $REPROGRAM")"
	done
	check_match "nor are multiplexed events on a frozen box" '^(<not counted> ?){5}$' \
		"$(shown "$(seq 112 116 | sed 's|.*|uncore_cbox/event=&/|' | xargs | tr ' ' ,)" \
			sh -c 'usleep 50000; labctl freeze uncore_cbox_3 die=1; usleep 9000')"
	check_equal "a frozen box ends its event and no other" '<not counted> 2256' \
		"$(shown $READS,uncore_ha/event=0x70/ sh -c \
			'labctl freeze uncore_imc_0 die=0; labctl inject ha 0x70 1000')"
	shown $READS.sum -I 2000 sh -c "$TRAFFIC; sleep 3; $REPROGRAM; sleep 6" >/dev/null
	check_match "intervals stop within one period" '^9036 0( <not counted>){3}$' \
		"$(awk -F, '/,/ { print $2 }' /tmp/stat | xargs)"
	check_match "it is logged" 'uncore_imc_1 die 1: a control register changed' "$(logged)"
	check_match "and kept" 'uncore_imc_0 die 0: the box was frozen' "$(cat $STATUS/faults)"
	check_match "and in the statistics" 'die1 bad_reads=0 faults=5' "$(cat $PMUS/uncore_imc_1/tallies)"
	check_equal "a cleared counter is not counted" '<not counted>' \
		"$(shown $READS sh -c "$TRAFFIC; labctl poke uncore_imc_1 ctr0 0 die=1; $TRAFFIC")"
	shown $READS.sum -I 1000 sh -c "$TRAFFIC; sleep 1.5; $TRAFFIC
		labctl poke uncore_imc_1 ctr0 0 die=1; sleep 1" >/dev/null
	# Up to 6.1, perf scales the other die's count by the share that it prints.
	check_match "the interval that finds it has no spike, and does not claim to be whole" \
		'^9036 100 (4006|80[01][0-9]) (49|50) <not counted>' \
		"$(awk -F, '/,/ { print $2, int($6) }' /tmp/stat | xargs)"
	check "the next run counts" counts $READS imc 0x304

	check_equal "a changed filter is noticed" '<not counted>' \
		"$(shown unc_c_llc_lookup.data_read.sum labctl poke uncore_cbox_3 filter0 0x40000)"
	check_equal "two sessions of perf both count" '9036 9036' \
		"$(shown $READS sh -c "perf stat -a -x, -o /tmp/inner -e $READS $TRAFFIC") $(
			sed -n 's/,.*//p' /tmp/inner)"
}

removed_function() {
	reload
	check_equal "removing a function ends its events" '<not counted> <not counted> 2256' \
		"$(shown $READS,$READS.sum,uncore_ha/event=0x70/ sh -c "$TRAFFIC
			echo 1 >/sys/bus/pci/devices/0000:ff:10.1/remove; labctl inject ha 0x70 1000")"
	check_equal "its box is left idle" 0x0 "$(labctl peek uncore_imc_1 ctl0 die=1)"
	check "and does not open again" refuses uncore_imc_1 'function was removed'
	echo 1 >/sys/bus/pci/rescan
	reload
	check "until a rescan and a reload" counts $READS imc 0x304
}

reasons() {
	reload
	opcode=uncore_cbox_0/event=0x35,umask=1,filter_opc
	shown "{$opcode=0x182/,$opcode=0x180/}" true >/dev/null
	check_match "a filter clash is named" 'filter_opc clashes' "$(cat $PMUS/uncore_cbox_0/refusal)"
	shown '{uncore_cbox_1/event=0x11/,uncore_cbox_1/event=0x36,umask=8/}' true >/dev/null
	check_match "so is a taken counter" 'can use \(mask 0x1\)$' "$(cat $PMUS/uncore_cbox_1/refusal)"
	shown uncore_ha/config=0x10001/ true >/dev/null
	check_match "and a reserved bit" 'bit 16 of config' "$(cat $PMUS/uncore_ha/refusal)"
	shown uncore_sum_imc/event=1,nth_box=40/ true >/dev/null
	check_match "and a box that is not there" 'nth_box=40' "$(cat $PMUS/uncore_sum_imc/refusal)"
	check_match "the journal has them in order" 'cbox_0 .*cbox_1 .*uncore_ha config=0x10001 pid=' \
		"$(xargs -0 <$STATUS/refusals | tr '\n' ' ')"
	check_equal "and the log has none" 1 "$(logged | wc -l)"

	shown $READS.sum cat $PMUS/uncore_imc_3/holders >/dev/null
	check_match "a box shows who holds it" '^die1 counter=0 config=0x304 .* comm=perf$' \
		"$(cat /tmp/sent)"
	check_equal "only to root" 3 "$(su nobody -c \
		"cat $PMUS/uncore_ha/holders $PMUS/uncore_ha/refusal $STATUS/refusals" 2>&1 | grep -c denied)"

	reload 'fault all stuck die=1' 'fault uncore_ubox none'
	check_match "a long status is whole lines" '(writes|\.\.\.)$' "$(tail -n 1 $STATUS/missing)"
}

permissions() {
	reload
	count="perf stat -a -x, -e $READS.sum $TRAFFIC 2>&1 >/dev/null"
	for level in 2 1; do
		echo $level >/proc/sys/kernel/perf_event_paranoid
		check_match "paranoid $level: a user is told to look at the setting" perf_event_paranoid \
			"$(as-nobody sh -c "$count")"
		check_match "paranoid $level: CAP_PERFMON counts" '^9036,' \
			"$(as-nobody --perfmon sh -c "$count")"
	done
	check "a user can list events" as-nobody cat $PMUS/uncore_sum_imc/events/dram_read
	echo 0 >/proc/sys/kernel/perf_event_paranoid
	check_match "paranoid 0: a user counts" '^9036,' "$(as-nobody sh -c "$count")"
}

unloading() {
	reload
	shown dram_read sh -c 'rmmod uncore_pmu; cat /proc/timer_list' >/dev/null
	check "an open event keeps the module" test -e $STATUS/platform
	check "and a timer" grep "$OUR_TIMER" /tmp/sent
	shown "$READS,unc_c_clockticks,unc_u_lock_cycles,uncore_imc/event=0xff/,uncore_ubox/event=0xff/" \
		true >/dev/null
	labctl reset
	sleep 20
	check_equal "with nothing open, nothing is read" 0 "$(labctl tally reads)"
	check_no_match "and no timer is set" "$OUR_TIMER" "$(cat /proc/timer_list)"
	check "the module then unloads" rmmod uncore_pmu
	check_no_match "and no control is left set" 'ctl[0-9]* 0x[^0]' "$(labctl registers all)"
}

run_scenarios "$@"
