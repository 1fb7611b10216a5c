#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-export-nodes.sh SCENARIO...: the exporter's node labels, on a gnr with two sockets.
# shellcheck source=selftests/guest/lib/export-lib.sh
. export-lib.sh

# Channel N reads 2^N lines, and twice that on socket 1, so a total tells which are in it.
send_reads() {
	for box in $(seq 0 11); do
		send "uncore_imc_$box" 0xcf05 $((1 << box)) die=0
		send "uncore_imc_$box" 0xcf05 $((2 << box)) die=1
	done
	scrape
}

# lines_by KIND: the labels and cache lines of each such series.
lines_by() {
	sed -n "s/^uncore_dram_read_$1bytes_total{\(.*\)} /\1 /p" page | tr -d '"' |
		awk '{ print $1 ":" $2 / 64 }' | xargs
}

node_of_channel() {
	lines_by by_channel_ | tr ' ' '\n' | grep "^socket=$1,.*channel=$2:"
}

# Each socket has three nodes, with the channels 2 3 8 9, 0 1 6 7 and 4 5 10 11.
clusters() {
	start_exporter
	send_reads
	check_equal 'the sockets are whole' 'socket=0:4095 socket=1:8190' "$(lines_by '')"
	check_equal 'each node has its own channels' "socket=0,node=0:780 socket=0,node=1:195 \
socket=0,node=2:3120 socket=1,node=3:1560 socket=1,node=4:390 socket=1,node=5:6240" \
		"$(lines_by by_node_)"
	check_equal 'a channel names its node' socket=1,node=5,channel=4:32 "$(node_of_channel 1 4)"
	check_match 'a link names none' '^uncore_link_out_by_link_bytes_total.socket="1",link="1". ' \
		"$(cat page)"

	echo 0 >/sys/devices/system/cpu/cpu2/online
	echo 0 >/sys/devices/system/cpu/cpu3/online
	scrape
	scrape
	send_reads
	check_equal 'a node without CPUs goes on counting' 24960 \
		"$(value 'uncore_dram_read_by_node_bytes_total{socket="0",node="1"}')"
	echo 1 >/sys/devices/system/cpu/cpu2/online
	echo 1 >/sys/devices/system/cpu/cpu3/online

	labctl say fault uncore_imc_4 ones die=1
	scrape
	check_equal 'a broken channel leaves a gap in its node and socket, not in the other socket' \
		'none none 524160' "$(value 'uncore_dram_read_by_node_bytes_total{socket="1",node="5"}' \
		'uncore_dram_read_bytes_total{socket="1"}' 'uncore_dram_read_bytes_total{socket="0"}')"
	labctl say restore
	stop_exporter
}

in_tree_clusters() {
	lab-driver in-tree
	start_exporter
	send_reads
	check_equal 'on intel_uncore the sockets are whole' 'socket=0:4095 socket=1:8190' \
		"$(lines_by '')"
	check_no_match 'and no node is guessed' 'dram_read.*node' "$(cat page)"
	check_equal 'but the channels are there' socket=1,channel=4:32 "$(node_of_channel 1 4)"
	stop_exporter
}

one_node() {
	start_exporter
	send_reads
	check_equal 'a node that spans the sockets names neither' node=0:12285 "$(lines_by by_node_)"
	stop_exporter
}

for scenario; do "$scenario"; done
tap_done
