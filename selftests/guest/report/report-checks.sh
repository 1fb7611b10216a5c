#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# report-checks.sh PART...: each check of uncore-pmu-report passes on a sound machine, and
# objects on one that is built to fail it. selftests/plans/report.plan gives the machines.
# shellcheck source=selftests/guest/report/report-lib.sh
. report-lib.sh
install_modules msr uncore_pmu intel-uncore

report() {
	uncore-pmu-report "$@" >/tmp/report 2>/tmp/told
	status=$?
}

# shows NAME PATTERN: in the last report.
shows() {
	check_match "$1" "$2" "$(cat /tmp/report)"
}

tells() {
	check_match "$1" "$2" "$(cat /tmp/told)"
}

# results: of the last report, as a letter for each check: passed, noted, FAILED or skipped.
results() {
	sed -En 's/^\[[ 0-9/]+\] .* \.\.\. (.).*/\1/p' /tmp/told | tr -d '\n'
	echo " $status"
}

modules() {
	cut -d' ' -f1 /proc/modules | sort | xargs
}

harmless() {
	hostname a-secret-host
	echo 'Command line: initcall_blacklist=intel_uncore_init root=UUID=a-secret-disk' >/dev/kmsg
	before=$(cat /sys/bus/event_source/devices/uncore*/type)
	labctl reset
	WHEN_OURS='touch /tmp/streamed' report
	check_equal "a sound machine passes, and what needs consent is skipped" \
		"ppppppppsssssp 0" "$(results)"
	check "no workload ran" test ! -e /tmp/streamed
	check_equal "the driver was not reloaded" "$before" \
		"$(cat /sys/bus/event_source/devices/uncore*/type)"
	check_equal "the msr module has gone again" uncore_pmu "$(modules)"
	check_equal "no register was misused" 0 "$(labctl tally violations)"
	tells "the verdict is in words" '^Verdict: no fault in what was checked \(9 passed'
	tells "it says how to check more" 'it needs --swap-drivers'
	shows "the report holds the shape" '^# uncore-pmu-shape 1$'
	check_no_match "and nothing that names the host" secret "$(cat /tmp/report)"

	check_fails "a full disk is an error" 'could not be written' \
		sh -c 'uncore-pmu-report --shape >/dev/full'
	check_fails "an unknown option is refused" 'Unknown option --swap:' uncore-pmu-report --swap
	check_fails "and so is a file's name" "unexpected 'out'" uncore-pmu-report out
	check_fails "and a user who is not root" 'only root' as-nobody uncore-pmu-report
}

assumptions() {
	labctl say erratum running-write on
	report
	labctl say erratum running-write off
	shows "counters that ignore a preset fail" '^not ok 6 a running counter takes a preset'
	tells "and the verdict says so" '^Verdict: something is wrong'
	check_equal "with status 1" 1 $status

	labctl say blind uncore_imc_1 control=0x40000
	labctl say fault uncore_cha_1 stuck
	lab-driver ours
	fast=$(labctl flow cha 0x01 20000000000000 even exact)
	report
	labctl stop "$fast" >/dev/null
	shows "a broken box fails" '^# FAILED: uncore_cha_1 die0 broken: '
	shows "a bit that does not read back is noted" \
		'^# noted: imc: bits 0x40000 of the counter control do not read back on 1 of 2'
	shows "and is in the shape" '^# blind 0 uncore_imc_1 0x40000 0x0 0x0 0x0$'
	shows "a counter beyond its top rate fails" '^not ok 7 no counter outruns'
	labctl say restore
	lab-driver ours

	fast=$(labctl flow cha 0x01 3000000000000 even exact)
	report
	labctl stop "$fast" >/dev/null
	shows "one near its top rate is noted" '^# noted: cha: .* reached 300[01]\.[0-9]* in a nano'

	# The PCU's clock runs for 50 ms in every 300.
	sed -n 's/^pcu //p' /tmp/flows | xargs -n1 labctl stop >/dev/null
	while [ ! -e /tmp/enough ]; do
		flow=$(labctl flow pcu 0x01 1000000000 even exact)
		usleep 50000
		labctl stop "$flow" >/dev/null
		usleep 250000
	done &
	report
	touch /tmp/enough
	wait
	shows "a clock that stops in idle is noted" '^# noted: pcu: the clock stops in idle on die 0'
	check_equal "and is no failure" 0 $status

	grep -v ^pcu /tmp/flows | cut -d' ' -f2 | xargs -n1 labctl stop >/dev/null
	report
	shows "a die without a ticking clock fails" '^# FAILED: no clock of die 0 ticks'
	report-traffic clocks >/tmp/flows
}

memory() {
	PERCENT=50 report --load
	shows "half the traffic fails" '^# FAILED: node 0: dram_read counted 600.0 MiB of 1200'
	shows "also of writes" '^# FAILED: node 0: dram_write counted 600.0 MiB of 1200'
	PERCENT=200 report --load
	shows "twice the traffic fails" '^# FAILED: node 0: dram_read .* a ratio of 2.000'

	printf '#!/bin/sh\necho "not ok 1 a trial"; exit 1\n' >$TESTS/failing
	chmod +x $TESTS/failing
	reads=$(labctl flow imc 0xcf05 100000000 even exact)
	writes=$(labctl flow imc 0xf005 10000000000 even exact)
	report --load
	labctl stop "$reads" >/dev/null
	labctl stop "$writes" >/dev/null
	rm $TESTS/failing
	shows "other work is subtracted" '^# passed: node 0: dram_read .* (0.99|1.00)., beside 1[0-9]{2}\.'
	shows "a busy machine gets no verdict" '^# skipped: node 0: .* too busy to check dram_write'
	shows "a failing kselftest fails" "^# FAILED: the test 'failing' failed"

	# The model counts nothing of what the real workload does.
	ln -sf /opt/report/sbin/stream $TESTS/workloads/stream
	ln -s /bin/filters $TESTS/filters
	report --load --buffer 2
	shows "the real workload moves what it is told to" 'dram_write counted 0.0 MiB of 8,'
	shows "a real kselftest passes" '^ok 11 the kselftests pass$'
	rm $TESTS/filters
	report --load
	shows "it does not take a machine's last memory" '^# skipped: node 0: 1024 MiB is more than half'
	ln -sf /bin/report-traffic $TESTS/workloads/stream
}

parameters() {
	echo "$(modules) $(cat /sys/module/uncore_pmu/parameters/list_all \
		/sys/module/uncore_pmu/parameters/leave_out | xargs)"
}

swap() {
	report --swap-drivers
	check_equal "both drivers agree on a sound machine" "ppppppppppsppp 0" "$(results)"
	for type in $(labctl boxes | grep -o 'uncore_[a-z0-9_]*' | sed 's/^uncore_//; s/_[0-9]*$//' |
		sort -u | grep -v '^type'); do
		shows "they are compared on $type" "^# passed: $type: .* 1.000 GHz under uncore_pmu, and 1.000"
	done

	# As on a host, a rule stands in the way of intel_uncore, and a file holds a parameter.
	mkdir /etc/modprobe.d
	printf '%s\n' 'install intel_uncore false' 'options uncore_pmu leave_out=uncore_cha_1' \
		>/etc/modprobe.d/host.conf
	lab-driver ours list_all=1 leave_out=uncore_cha_1
	IN_TREE_PERCENT=70 report --swap-drivers
	shows "a box that only the in-tree driver counts fails" \
		'^# FAILED: uncore_cha_1 of die 0 counts under intel_uncore, and not'
	shows "counts that differ fail" '^# FAILED: imc: dram_read .* 1.000 .* and 0.700 under intel'
	check_equal "the driver comes back with its parameters" "uncore_pmu Y uncore_cha_1" \
		"$(parameters)"
	rm -r /etc/modprobe.d

	lab-driver in-tree
	report
	shows "without consent the in-tree driver stays" '^# FAILED: intel_uncore is loaded instead'
	report --swap-drivers
	check_equal "with it, ours is tried for the while" "ppppppppppsppp 0 intel_uncore" \
		"$(results) $(modules)"
	lab-driver ours
}

# kill_report SIGNAL supervisor|worker: while the in-tree driver is loaded.
kill_report() {
	pick='head'
	[ "$2" = supervisor ] || pick='tail'
	WHEN_IN_TREE="kill -$1 \$(pidof uncore-pmu-report | xargs -n1 | sort -n | $pick -n1); sleep 1" \
		report --swap-drivers
}

restoring() {
	lab-driver ours list_all=1
	for signal in INT:130 TERM:143 HUP:129; do
		kill_report "${signal%:*}" supervisor
		check_equal "SIG${signal%:*} restores the driver" "${signal#*:} uncore_pmu Y" \
			"$status $(parameters)"
	done
	tells "and says so" 'the report is incomplete, and the drivers are as they were'
	shows "also in the report" '^Bail out! Hangup'
	kill_report KILL worker
	check_equal "so does the death of the worker" "137 uncore_pmu Y" "$status $(parameters)"
	kill_report KILL supervisor
	while pidof uncore-pmu-report >/dev/null; do sleep 1; done
	check_equal "and that of the supervisor" "137 uncore_pmu Y" "$status $(parameters)"

	WHEN_IN_TREE='rm /lib/modules/*/uncore_pmu.ko' report --swap-drivers
	shows "a driver that cannot come back fails" '^not ok 14 the drivers are as they were'
	tells "and the way out is told" 'cannot restore the drivers .* load uncore_pmu'
	lab-driver ours

	install_modules msr intel-uncore
	report --swap-drivers
	shows "a driver that modprobe lacks is not unloaded" '^# skipped: the running uncore_pmu is not'
	install_modules msr uncore_pmu
	report --swap-drivers
	shows "without the in-tree driver, nothing is compared" '^# skipped: .*intel_uncore not found'
	check_equal "and ours comes back" uncore_pmu "$(modules)"

	install_modules msr uncore_pmu intel-uncore
	report-traffic hold &
	sleep 1
	report --swap-drivers
	kill $!
	wait
	shows "a driver in use is left alone" '^# skipped: uncore_pmu is in use'
	WHEN_IN_TREE='! uncore-pmu-report --swap-drivers' report --swap-drivers
	tells "two reports do not swap at once" 'another program is changing the uncore driver'
}

refused() {
	lab-driver none
	labctl say fault all ones
	report --swap-drivers
	labctl say restore
	shows "a module that refuses to load fails, with its reason" '^# FAILED: .*no box answers'
	shows "the shape has the tables all the same" '^# entry 1 0x'
	check_equal "and no driver is left behind" "1 " "$status $(modules)"

	install_modules
	report
	shows "without the msr module, the shape says so" '^# unread msrs error$'
	install_modules msr uncore_pmu intel-uncore
	lab-driver ours
}

# This lasts until the guest ends.
lockdown() {
	echo integrity >/sys/kernel/security/lockdown
	report
	shows "the shape says what lockdown hides" '^# unread tables lockdown$'
	tells "and so does the verdict" "the shape lacks the tables: the kernel's lockdown forbids"
	shows "the boxes are in it" '^# box 0 uncore_imc_1 ok$'
	check_equal "and the checks run" "pnppppppsssssp 0" "$(results)"
}

# Two Skylake sockets of two nodes, four CHAs and six channels.
clusters() {
	export NODES=2 MAP_imc=000111 MAP_cha=0101
	report --load
	shows "without a map, the report finds one" '^# noted: imc, die 1: .* no map, .* show 000111$'
	parameter=$(sed -n 's/.* options uncore_pmu //p' /tmp/told)
	check_equal "and prints the parameter" clusters=cha=0101,imc=000111 "$parameter"

	lab-driver ours "$parameter"
	report --swap-drivers
	# The in-tree driver misses an M2PCIe, and leaves the filter of llc_misses at zero.
	check_equal "the module takes it, and the report confirms it" "ppppppppppsnnp 0" "$(results)"
	shows "a box that only ours has is noted" '^# noted: only uncore_pmu has: uncore_m2pcie_3:die0'
	shows "and so is a count" '^# noted: cha: only uncore_pmu counts llc_misses'
	shows "for each type and die" '^# passed: cha, die 1: the counts confirm .* 0101$'
	check_match "the map outlasts the swap" imc=000111 \
		"$(cat /sys/module/uncore_pmu/parameters/clusters)"

	MAP_imc_1=111000 report --load
	shows "a wrong map fails" "^# FAILED: imc, die 1: the driver's map is 000111, .* show 111000$"
	tells "and the right one is printed" '=cha=0101,imc:die0=000111,imc:die1=111000$'
	MAP_imc=00-1-1 report --load
	shows "channels without memory are no fault" '^ok 10 each node has the boxes .* it$'
	unset MAP_cha
	report --load
	shows "boxes that serve every node fail a map" '^# FAILED: cha, die 0: .* do not divide .*\?{4}'
}

# Granite Rapids with three nodes on each socket, and its 120 CHAs.
built_in_map() {
	export NODES=3 MAP_imc=110022110022
	MAP_cha=$(for cluster in 0 1 2; do printf %040d 0 | tr 0 $cluster; done)
	export MAP_cha
	report --swap-drivers
	check_equal "a large machine passes" "ppppppppppsppp 0" "$(results)"
	shows "the built-in map is confirmed" "^# passed: imc, die 1: the counts confirm .* $MAP_imc$"
	check_no_match "and no parameter is asked for" 'clusters=' "$(cat /tmp/told)"
}

report-traffic clocks >/tmp/flows
for part; do
	"$part"
done
tap_done
