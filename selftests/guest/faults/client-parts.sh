#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# client-parts.sh SCENARIO...: what is particular to the client parts and Xeon E.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

OUR_TIMER=', poll_die[ ,]'
CBOX_EVENT=uncore_sum_cbox/event=0x70/
TRACING=/sys/kernel/tracing

if labctl peek imc_free_running ctr0 >/dev/null 2>&1; then
	IMC=imc_free_running READS=0x20ff WRITES=0x30ff
else
	IMC=imc READS=0x1 WRITES=0x2
fi
CONTROLLERS=$(nr_pmus "uncore_$IMC*")

# shows_sent EVENT SCRIPT: perf's count, unscaled, is the total of the numbers that SCRIPT prints.
shows_sent() {
	count=$(shown "$1" --no-scale sh -c "$2")
	cat /tmp/stat /tmp/sent /tmp/errors
	[ -s /tmp/sent ] && [ "$count" = "$(awk '{ n += $1 } END { printf "%.0f", n }' /tmp/sent)" ]
}

no_fault() {
	check_silent "no fault is recorded" cat $STATUS/faults
	check "nothing is written astray" no_violation
}

memory() {
	check_equal "dram_read and dram_write are in MiB" "$((3 * CONTROLLERS)).00 $CONTROLLERS.00" \
		"$(shown dram_read,dram_write sh -c \
			"labctl inject $IMC $READS 49152 even; labctl inject $IMC $WRITES 16384 even")"

	reads=$(labctl flow $IMC $READS $((300000000 / CONTROLLERS)) even)
	writes=$(labctl flow $IMC $WRITES $((100000000 / CONTROLLERS)) even)
	uncorectl stat --csv sleep 2 >stat.csv
	expect stat.csv dram_read_bandwidth total 19200
	expect stat.csv dram_write_bandwidth total 6400
	check_match "top shows both" '19,?(19[0-9]|20[0-9]).* 6,?(39[0-9]|40[0-9])' "$(top_screen | xargs)"
	labctl stop "$reads" >/dev/null
	labctl stop "$writes" >/dev/null
	check "uncorectl status finds nothing wrong" uncorectl status
	no_fault
}

# At 100 GB/s, 32 bits last 2.7 seconds.
wraps() {
	check "a minute at 100 GB/s is exact" shows_sent "uncore_sum_$IMC/config=$READS/" \
		"flow=\$(labctl flow $IMC $READS 1562500000 even); sleep 60; labctl stop \$flow"
	shown dram_read cat /proc/timer_list >/dev/null
	check_match "a timer runs while something counts" "$OUR_TIMER" "$(cat /tmp/sent)"
	check_no_match "and none afterwards" "$OUR_TIMER" "$(cat /proc/timer_list)"
	no_fault
}

shared_enable() {
	check "a box counts on when the others come and go" shows_sent uncore_cbox_1/event=0x70/ \
		"perf stat -a -e uncore_cbox_0/event=0x70/,dram_read true 2>/dev/null
		 labctl inject uncore_cbox_1 0x70 1000"
	labctl freeze global
	check "a freeze that was left behind is lifted" counts $CBOX_EVENT cbox 0x70
	no_fault
	check_equal "a freeze under an event leaves no figure" '<not counted>' \
		"$(shown $CBOX_EVENT sh -c 'sleep 0.1; labctl freeze global; sleep 0.1')"
	check "and free-running counters do not mind it" \
		shows_sent "uncore_sum_$IMC/config=$READS/" \
		"labctl freeze global; labctl inject $IMC $READS 1000"
	reload restore
}

# An idle package stops its clocks, and its counters stand still.
idle() {
	labctl say clock all 2000000000
	uncorectl stat --csv -M uncore_frequency sleep 1 >stat.csv
	expect stat.csv uncore_frequency total 2
	labctl say clock all 0
	check "a long idle spell costs no count" shows_sent $CBOX_EVENT \
		'labctl inject cbox 0x70 1000; sleep 30; labctl inject cbox 0x70 7'
	check_equal "a clock that stands still shows zero" 0 "$(shown unc_clock.socket.sum sleep 12)"
	no_fault
}

# Package C7 clears the global enable while only the memory controller counts.
lost_enable() {
	perf stat -a -e dram_read sleep 3 2>/dev/null &
	sleep 1
	check "an event counts before deep idle" counts $CBOX_EVENT cbox 0x70
	labctl freeze global
	check "and after it" counts $CBOX_EVENT cbox 0x70
	wait
	no_fault
}

# latency_requests COMMAND...: what was asked of the CPUs' idle states meanwhile.
latency_requests() {
	: >$TRACING/trace
	"$@" >/dev/null
	sed -En 's/.*dev_pm_qos_(add|remove)_request: device=(cpu[0-9]+) .*=(-?[0-9]+)$/\1 \2 \3/p' \
		$TRACING/trace | sed 's/ -1$//' | xargs
}

# For parts whose global enable does not survive package C7. It needs --full-boot, and
# three CPUs with isolcpus=0, so that a CPU which can go offline serves.
keeps_from_c7() {
	mount -t tracefs none $TRACING
	echo 1 | tee $TRACING/events/power/dev_pm_qos_*/enable >/dev/null
	check_equal "CBox events keep the serving CPU out of C7, and the memory's do not" \
		'add cpu1 80 remove cpu1' "$(latency_requests shown $CBOX_EVENT,uncore_arb/event=0x81/ true
			latency_requests shown dram_read true)"
	check_equal "the limit follows the events to another CPU" \
		'add cpu1 80 remove cpu1 add cpu2 80 remove cpu2' \
		"$(latency_requests shown $CBOX_EVENT sh -c "echo 0 >$CPUS/cpu1/online")"
	echo 1 >$CPUS/cpu1/online
}

# The kernel's test mode goes down to the last step before sleep, and back.
suspend() {
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	for way in platform:freeze core:mem; do
		echo "${way%:*}" >/sys/power/pm_test
		nap="echo ${way#*:} >/sys/power/state; sleep 0.1"
		check "a CBox counts on after ${way#*:}" shows_sent $CBOX_EVENT \
			"labctl inject cbox 0x70 1000; $nap; labctl inject cbox 0x70 7"
		check "and so does the memory" shows_sent "uncore_sum_$IMC/config=$READS/" \
			"labctl inject $IMC $READS 1000; $nap; labctl inject $IMC $READS 7"
	done
	no_fault
}

no_window() {
	change_machine 'host 0x48 0xfed10000'
	lab-driver ours
	check "without MCHBAR there is no figure for the memory" no_figure dram_read 'Input/output error'
	check_match "and a cause" "^uncore_$IMC.* broken host_window" "$(cat $STATUS/causes)"
	check "the CBoxes still count" counts $CBOX_EVENT cbox 0x70
}

one_controller() {
	reload 'fault uncore_imc_1 ones' 'fault uncore_imc_free_running_1 ones'
	check "a part with one memory controller has its total" \
		shows_sent uncore_sum_$IMC/config=$READS/ "labctl inject uncore_${IMC}_0 $READS 1000"
	check "and so do its general counters" \
		shows_sent unc_m_cas_count_rd.sum 'labctl inject uncore_imc_0 0x22 1000'
}

# For cores=10.
ten_cores() {
	check "a total that would lack two CBoxes has no figure" no_figure $CBOX_EVENT \
		'Input/output error'
	check_match "and a cause" '^uncore_cbox_9 die0 broken unpublished' "$(cat $STATUS/causes)"
	check "the eighth counts" counts uncore_cbox_7/event=0x70/ uncore_cbox_7 0x70
	lab-driver ours leave_out=uncore_cbox_8,uncore_cbox_9
	check "and so do all eight, for a user who accepts that" counts $CBOX_EVENT cbox 0x70
}

run_scenarios "$@"
