# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
#
# What the faults-*.sh tests share. Each runs the scenarios named as its arguments.
# shellcheck source=selftests/tap.sh
. tap.sh

PMUS=/sys/bus/event_source/devices
STATUS=/sys/module/uncore_pmu/status
CPUS=/sys/devices/system/cpu
PERF=perf

# The kernel finds the PCI functions anew, as it would at boot.
rescan() {
	for function in /sys/bus/pci/devices/*; do
		case $function in
		*/0000:00:*) ;;
		*) [ ! -e "$function" ] || echo 1 >"$function/remove" ;;
		esac
	done
	echo 1 >/sys/bus/pci/rescan
}

# change_machine STATEMENT...: unloads the driver, and applies those to the sound machine.
change_machine() {
	lab-driver none && labctl say restore || exit
	for statement; do
		labctl say "$statement" || exit
	done
	case "$* ${changes-}" in
	*hidden*) rescan ;;
	esac
	changes=$*
	dmesg -c >/dev/null
	labctl reset
}

# reload STATEMENT...: loads the driver on that machine. Without it, no check would mean anything.
reload() {
	change_machine "$@"
	lab-driver ours || exit
}

logged() {
	dmesg | sed -n '/taint/!s/.*uncore_pmu: //p'
}

# shown EVENT COMMAND...: what perf prints for the whole machine, on one line.
shown() {
	event=$1
	shift
	: >/tmp/stat
	$PERF stat -a -x, -o /tmp/stat -e "$event" "$@" >/tmp/sent 2>/tmp/errors
	sed -n '/^[^#]/s/,.*//p' /tmp/stat | xargs
}

# counts EVENT TARGET CONFIG [PACKET...]: perf shows on each die what was sent there.
counts() {
	$PERF stat -a --per-die -x, -o /tmp/stat -e "$1" \
		labctl inject "$2" "$3" 1000 by=die ${4:+"$4"} >/tmp/sent || return
	awk '$2 { print $2 }' /tmp/sent >/tmp/expected
	awk -F, '/^S/ { print $3 }' /tmp/stat | diff /tmp/expected - && [ -s /tmp/expected ]
}

# no_figure EVENT [ERROR]: perf shows only <not counted> or <not supported>, or else stops with
# that error. The default is the error of a broken box.
no_figure() {
	figures=$(shown "$1" true)
	echo "$1: $figures"
	cat /tmp/errors
	if [ "$figures" ]; then
		echo "$figures" | grep -Eqx '(<not (counted|supported)> ?)+'
	else
		grep -Eq "${2:-returned with 5 .Input/output error}" /tmp/errors
	fi
}

# refuses PMU REASON: it does not open, and says why.
refuses() {
	no_figure "$1/event=0x70/" && grep -E "$2" "$PMUS/$1/refusal"
}

no_violation() {
	labctl tally last_violation && [ "$(labctl tally violations)" = 0 ]
}

nr_pmus() {
	find $PMUS/ -maxdepth 1 -name "$1" | wc -l
}

run_scenarios() {
	for scenario; do
		tap_note "$scenario"
		"$scenario" || [ $? != 127 ] || tap_result 1 "there is a scenario $scenario"
	done
	tap_done
}
