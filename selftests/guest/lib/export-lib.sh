# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What the exporter's guest tests share.

# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh
ip link set lo up

scrape() {
	sleep 0.5
	wget -qO page "http://127.0.0.1:9737/metrics"
}

# value SERIES...: each value on the last page, or "none".
value() {
	for series; do
		grep -F "$series " page | grep -v '^#' | cut -d' ' -f2 | grep . || echo none
	done | xargs
}

send() {
	labctl inject "$@" even >/dev/null
}

# It has no more privilege than its unit must give it.
# shellcheck disable=SC2120
start_exporter() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	as-nobody --perfmon uncorectl export "$@" 2>log &
	exporter=$!
	sleep 0.5
	scrape
}

stop_exporter() {
	kill "$exporter"
	wait "$exporter"
}
