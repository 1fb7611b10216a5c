#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On skx: the exporter's series, its gaps, and clients that misbehave.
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

READ0='uncore_dram_read_bytes_total{socket="0"}' READ1='uncore_dram_read_bytes_total{socket="1"}'
OF_SOCKET_1='{socket="1",metric="dram_read_bandwidth"}'

for address in 9737 :9737 127.0.0.1 127.0.0.1:65536 ::1:80 '[::1' localhost:http ''; do
	check_fails "--listen '$address' is refused" 'expected an IP address and a port' \
		uncorectl export --listen "$address"
done
check_fails 'it says so if it may not count' 'not allowed to count' as-nobody uncorectl export

lab-driver none
uncorectl export 2>log &
exporter=$!
scrape
check_equal 'without a driver it serves that fact alone' 'uncore_up 0' "$(grep -v '^#' page)"
check_equal 'it listens on the loopback address alone' 127.0.0.1:9737 \
	"$(netstat -ltn | awk '/LISTEN/ { print $4 }')"
check_fails 'a second one finds the port taken' 'cannot listen on .*in use' uncorectl export

lab-driver in-tree
scrape
check_equal 'it finds a driver that comes later' '1 1' \
	"$(value uncore_up 'uncore_driver_info{driver="intel_uncore"}')"
kill $exporter
wait $exporter
check_equal 'SIGTERM ends it cleanly' 0 $?

lab-driver ours
uncorectl export 2>log &
exporter=$!
scrape
send uncore_imc_4 0x304 1000 die=1
send imc 0x304 100 die=0
send uncore_upi_2 0xf02 900 die=0
scrape
check_equal 'counters hold the bytes of each socket' '38400 64000' "$(value "$READ0" "$READ1")"
check_equal 'of each node, channel and link' '64000 64000 0 6400' "$(value \
	'uncore_dram_read_by_node_bytes_total{socket="1",node="1"}' \
	'uncore_dram_read_by_channel_bytes_total{socket="1",node="1",channel="4"}' \
	'uncore_dram_read_by_channel_bytes_total{socket="1",node="1",channel="3"}' \
	'uncore_link_out_by_link_bytes_total{socket="0",node="0",link="2"}')"
flow uncore_iio_4 0x704000000183 250000 die=1
labctl flow cha 0x150 3000 even >/dev/null
labctl flow cha 0x250 1000 even >/dev/null
scrape
sleep 9.5
scrape
check 'and of each device' near 10500000 "$(value \
	'uncore_pcie_in_by_device_bytes_total{socket="1",node="1",stack="4",device="0000:86:00.0",name="144d:a80a"}')" 3
check 'a share is a ratio' near 0.25 "$(value 'uncore_remote_share_ratio{socket="0"}')" 0.5

before=$(value "uncore_covered_seconds_total$OF_SOCKET_1")
labctl say fault uncore_imc_1 ones die=1
scrape
check_equal 'a failed count is a gap and an error' '38400 none 1 0' "$(value "$READ0" "$READ1" \
	"uncore_errors_total$OF_SOCKET_1" "uncore_counted_ratio$OF_SOCKET_1")"
check_equal 'and its time is not covered' "$before" \
	"$(value "uncore_covered_seconds_total$OF_SOCKET_1")"
labctl say restore
for _ in 1 2 3 4; do scrape; done
send uncore_imc_1 0x304 1 die=1
scrape
check_equal 'it reopens, and goes on without a jump' '64064 1' \
	"$(value "$READ1" "uncore_counted_ratio$OF_SOCKET_1")"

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
kill $exporter
wait $exporter

uncorectl export -M dram_read_bandwidth 2>log &
exporter=$!
scrape
files=$(descriptors)
send uncore_imc_1 0x304 1 die=1
sleep 5000
send uncore_imc_1 0x304 1 die=1
scrape
check_equal 'counters go on into the next hour' "128 $files" "$(value "$READ1") $(descriptors)"
kill $exporter
wait $exporter

echo '[{"MetricName": "gap", "MetricExpr": "(dram_read - dram_write) / duration_time",
	"ScaleUnit": "1MB/s", "BriefDescription": "a \\ b"}, {"MetricName": "up", "MetricExpr": "1"}]' >mine.json
check_fails "a formula cannot take the exporter's own name" 'both be called uncore_up' \
	uncorectl export -f mine.json
uncorectl export -f mine.json -M gap --listen '[::1]:9737' 2>log &
sleep 1
check_match "a user's rate is a gauge, here over IPv6" '^# TYPE uncore_gap_bytes_per_second gauge' \
	"$(wget -qO- 'http://[::1]:9737/metrics')"
kill $!
wait
tap_done
