#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On skx: the exporter's series on both drivers, and its gaps.
# shellcheck source=selftests/guest/lib/export-lib.sh
. export-lib.sh

READ0='uncore_dram_read_bytes_total{socket="0"}' READ1='uncore_dram_read_bytes_total{socket="1"}'
OF_SOCKET_1='{socket="1",metric="dram_read_bandwidth"}'

counts_bytes() {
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
}

for address in 9737 :9737 127.0.0.1 127.0.0.1:65536 ::1:80 '[::1' localhost:http ''; do
	check_fails "--listen '$address' is refused" 'expected an IP address and a port' \
		uncorectl export --listen "$address"
done
check_fails 'it says so if it may not count' 'not allowed to count' as-nobody uncorectl export

lab-driver none
start_exporter
check_equal 'without a driver it serves that fact alone' 'uncore_up 0' "$(grep -v '^#' page)"
check_equal 'it listens on the loopback address alone' 127.0.0.1:9737 \
	"$(netstat -ltn | awk '/LISTEN/ { print $4 }')"
check_fails 'a second one finds the port taken' 'cannot listen on .*in use' uncorectl export

lab-driver in-tree
scrape
check_equal 'it finds a driver that comes later' '1 1' \
	"$(value uncore_up 'uncore_driver_info{driver="intel_uncore"}')"
counts_bytes
stop_exporter
check_equal 'SIGTERM ends it cleanly' 0 $?

lab-driver ours
start_exporter
counts_bytes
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
stop_exporter

printf %s '[{"MetricName": "gap", "MetricExpr": "(dram_read - dram_write) / duration_time",
	"ScaleUnit": "1MB/s", "BriefDescription": "a \\ b"}, {"MetricName": "up", "MetricExpr": "1"}]' >mine.json
check_fails "a formula cannot take the exporter's own name" 'itself and up would have the same name' \
	uncorectl export -f mine.json
uncorectl export -f mine.json -M gap --listen '[::1]:9737' 2>log &
sleep 1
check_match "a user's rate is a gauge, here over IPv6" '^# TYPE uncore_gap_bytes_per_second gauge' \
	"$(wget -qO- 'http://[::1]:9737/metrics')"
kill $!
wait
tap_done
