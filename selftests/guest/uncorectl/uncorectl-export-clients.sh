#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On skx: the exporter with clients that misbehave, and over a long time.
# shellcheck source=selftests/guest/lib/export-lib.sh
. export-lib.sh

# answer: the status that the request on standard input gets.
answer() {
	nc 127.0.0.1 9737 2>/dev/null | sed -n '1s|^HTTP/1.. \([0-9]*\).*|\1|p' | grep . || echo closed
}

descriptors() {
	find "/proc/$exporter/fd" -type l | wc -l
}

kilobytes() {
	awk '/^RssAnon/ { print $2 }' "/proc/$exporter/status"
}

start_exporter -M dram_read_bandwidth
files=$(descriptors)

bad_requests() {
	printf 'GET /other HTTP/1.0\r\n\r\n' | answer
	printf 'POST /metrics HTTP/1.0\r\nContent-Length: 9999999999\r\n\r\n' | answer
	printf 'GET /metrics HTTP/1.0\r\nX: %0100000d\r\n\r\n' 0 | answer | sed s/closed/431/
	printf 'GET /%0100000d HTTP/1.0\r\n\r\n' 0 | answer | sed s/closed/414/
	printf 'GET /metrics HTTP/1.0\r\nContent-Length: 99999\r\n\r\n%099999d' 0 | answer
	printf '\026\003\001\r\n\r\n' | answer | sed s/400/closed/
	printf 'GET /metr' | answer
}

# Each sends a byte now and then, and so never times out.
slow_clients() {
	for _ in $(seq 150); do
		{ printf 'GET /metrics HTTP/1.1\r\nX: '; sleep 50; printf x; sleep 50; } |
			nc 127.0.0.1 9737 >/dev/null 2>&1 &
	done
	sleep 60
}

check_equal 'bad requests are refused' '404 405 431 414 closed closed closed' \
	"$(bad_requests | xargs)"
(slow_clients)
check 'a scrape gets past 150 slow clients' timeout 2 wget -qO page http://127.0.0.1:9737/metrics
check 'of which it keeps 64 at most' test "$(descriptors)" -le $((files + 64))
sleep 200
memory=$(kilobytes)
for _ in $(seq 20); do
	bad_requests >/dev/null
	scrape
done
check "it has not grown from $memory KiB" test "$(kilobytes)" -le $((memory + 64))
check_equal 'and has closed every connection' "$files" "$(descriptors)"
check_equal 'nor has it filled its log' 0 "$(grep -vc 'serving\|counting stopped' log)"
stop_exporter

start_exporter -M dram_read_bandwidth
files=$(descriptors)
send uncore_imc_1 0x304 1 die=1
sleep 5000
send uncore_imc_1 0x304 1 die=1
scrape
check_equal 'counters go on into the next hour' "128 $files" \
	"$(value 'uncore_dram_read_bytes_total{socket="1"}') $(descriptors)"
stop_exporter
tap_done
