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
		*) echo 1 >"$function/remove" ;;
		esac
	done
	echo 1 >/sys/bus/pci/rescan
}

# reload STATEMENT...: loads the driver on the sound machine, changed by the statements.
reload() {
	lab-driver none
	labctl say restore
	for statement; do
		labctl say "$statement" || exit
	done
	case "$* ${changes-}" in
	*hidden*) rescan ;;
	esac
	changes=$*
	dmesg -c >/dev/null
	labctl reset
	lab-driver ours
}

logged() {
	dmesg | sed -n '/taint/!s/.*uncore_pmu: //p'
}

# shown EVENT COMMAND...: what perf prints for the whole machine, on one line.
shown() {
	event=$1
	shift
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

# no_figure EVENT: perf prints no number for it.
no_figure() {
	! shown "$1" true | grep '[0-9]'
}

# refuses PMU REASON: it does not open, and says why.
refuses() {
	no_figure "$1/event=0x70/" && grep -E "$2" "$PMUS/$1/refusal"
}

no_violation() {
	! labctl tally last_violation | grep .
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
