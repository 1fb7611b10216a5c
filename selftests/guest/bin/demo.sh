#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Stock perf beside the traffic that the model was given. Fails if they differ.
set -eu

work=$(mktemp -d)
LINE=16384 FLIT=131072	# cache lines and link flits in a MiB

# send NAME TYPE CONFIG COUNT [ATTRIBUTES]: traffic for every box of a type, while perf runs.
send() {
	echo "labctl inject $2 $3 $4 ${5:-} >$work/sent.$1" >>"$work/traffic"
}

# expect EVENT COUNTS-IN-ITS-UNIT NAME...: perf should print the sum of that traffic.
expect() {
	echo "$*" >>"$work/expected"
}

sent() {
	scale=$1
	shift
	(cd "$work" && for name; do cat "sent.$name"; done) |
		awk -v scale="$scale" '{ sum += $1 } END { printf scale == 1 ? "%.0f" : "%.2f", sum / scale }'
}

show() {
	events=$(cut -d' ' -f1 "$work/expected" | paste -sd,)
	printf '\n== %s\n\n$ perf stat -a -e %s ./traffic\n' "$1" "$events"
	perf stat -a -e "$events" -o "$work/perf" sh "$work/traffic"
	sed -n '/counter stats/,/elapsed/p' "$work/perf"

	printf '\n%18s %18s\n' injected counted
	while read -r event scale names; do
		# shellcheck disable=SC2086
		injected=$(sent "$scale" $names)
		counted=$(awk -v event="$event" '$2 == event || $3 == event { print $1 }' "$work/perf")
		printf '%18s %18s  %s\n' "$injected" "$counted" "$event"
		if [ "$injected" != "$counted" ] || [ "${injected%.00}" = 0 ]; then
			touch "$work/wrong"
		fi
	done <"$work/expected"
	rm "$work/expected" "$work/traffic"
}

grr() {
	send read0 imc 0xcf05 $((300 * LINE))
	send read1 imc 0xcf06 $((200 * LINE))
	expect cas_count_read_sch0 $LINE read0
	expect cas_count_read_sch1 $LINE read1
	expect dram_read $LINE read0 read1
	send write0 imc 0xf005 $((70 * LINE))
	send write1 imc 0xf006 $((30 * LINE))
	expect dram_write $LINE write0 write1
	show "DRAM traffic, by DDR5 subchannel and in all"

	send misses cha 0xc001fe00000135 5000000
	send reads cha 0x0150 800000
	expect unc_cha_tor_inserts.ia_miss 1 misses
	expect unc_cha_requests.reads_local.sum 1 reads
	show "Cache events by name, box by box and as a socket's sum"
}

snbep() {
	send data qpi 0x0200 $((40 * FLIT))
	send other qpi 0x0400 900000
	expect link_data_out $FLIT data
	expect unc_q_txl_flits_g0.non_data 1 other
	send lookups cbox 0x0334 3000000
	expect unc_c_llc_lookup.data_read 1 lookups
	send reads imc 0x0304 $((100 * LINE))
	expect dram_read $LINE reads
	show "QPI links, cache and DRAM, on two sockets"
}

echo
echo "This machine is EMULATED: QEMU with modelled registers, and injected traffic."
echo "Debian's Linux $(uname -r), $(perf --version), and the uncore_pmu.ko that ships:"
dmesg | sed -n 's/.*\(uncore_pmu: .* work\)/  \1/p'
"$LAB_MACHINE"

if [ -e "$work/wrong" ]; then
	printf '\nnot ok - perf did not count what was injected\n'
	exit 1
fi
printf '\nok - perf counted exactly what was injected\n'
