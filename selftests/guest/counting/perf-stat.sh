#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# perf-stat.sh [crowd]: what users type, with stock perf, on snbep or grr. "crowd"
# adds eleven runs at once.
# shellcheck source=selftests/tap.sh
. tap.sh
cd /tmp || exit

if [ "$LAB_MACHINE" = snbep ]; then
	reads=0x0304 writes=0x0c04 named=unc_m_cas_count.rd other=unc_m_cas_count.wr
	cache=cbox misses=unc_c_tor_inserts.miss_all miss=0x0a35
else
	reads=0xcf05 writes=0xf006 named=unc_m_cas_count_sch0.rd other=unc_m_cas_count_sch1.wr
	cache=cha misses=unc_cha_tor_inserts.ia_miss miss=0xc001fe00000135
fi
channels=$(labctl boxes imc | wc -l)
lines_in_a_mib=16384

# measure WORKLOAD OPTION...: leaves perf's table in "out", and the workload's output in "sent".
measure() {
	workload=$1
	shift
	: >out
	perf stat -a -x ';' -o out "$@" sh -ec "$workload" >sent 2>errors || cat errors
	case $workload in
	*labctl*) [ -s sent ] || tap_result 1 "traffic is sent for $*" ;;
	esac
}

# table FIELDS [FILE]: on one line.
table() {
	grep ';' "${2:-out}" | cut -d ';' -f "$1" | tr ';' ' ' | xargs
}

measure "labctl inject imc $reads $((3 * lines_in_a_mib)) even
	labctl inject imc $writes $lines_in_a_mib even" \
	-e dram_read,dram_write,uncore_imc/cas_count_write/
check_equal "dram_read, dram_write and the in-tree alias are in MiB" \
	"$((3 * channels)).00 MiB $channels.00 MiB $channels.00 MiB" "$(table 1,2)"

measure "labctl inject imc $reads 7000 by=box; labctl inject imc $writes 10 even >/dev/null" \
	-e "$named,$(echo $named | tr '[:lower:]' '[:upper:]'),uncore_imc_1/$named/" \
	-e "$named.sum,uncore_sum_imc/$named.sum,nth_box=2/,{$named.sum,$other.sum}"
all=$(awk '{ sum += $3 } END { print sum }' sent)
one=$(awk '$1 == "uncore_imc_1" { sum += $3 } END { print sum }' sent)
# Some versions of perf add up events of one name.
check_match "a published name in either case, on one box, as a sum, with nth_box and in a group" \
	"^($all $all $one|$((2 * all)) $one) $all $one $all $((10 * channels))\$" "$(table 1)"

measure "labctl inject $cache $miss 5000 by=die" --per-socket -e $misses.sum
check_equal "--per-socket gives each socket's sum" "$(sed 's/^/S/' sent | xargs)" "$(table 1,3)"

measure "for n in 1 2 3; do sleep 5; labctl inject $cache $miss \${n}000; sleep 5; done" \
	-I 10000 -e llc_misses
check_match "-I gives each interval's own count" "^$(xargs <sent)( 0)?\$" "$(table 2)"

if [ "$LAB_MACHINE" = snbep ]; then
	by_opcode=unc_c_tor_inserts.opcode
	measure "labctl inject cbox 0x0135 1000 attr0=$((0x182 << 23))
		labctl inject cbox 0x0135 3000 attr0=$((0x180 << 23)) >/dev/null
		labctl inject cbox 0x0334 2000 attr0=$((0x10 << 18))" \
		-e uncore_cbox/$by_opcode,filter_opc=0x182/ \
		-e unc_c_llc_lookup.data_read \
		-e uncore_sum_cbox/$by_opcode.sum,filter_opc=0x182/
	check_equal "a filter's value, on boxes and on their sum, and a filter's default" \
		"$(xargs <sent) $(head -n 1 sent)" "$(table 1)"

	# perf does not say which term is missing, but this name has just counted with it.
	check_fails "perf rejects an event that lacks its opcode" "list of valid events" \
		perf stat -a -e $by_opcode.sum true
fi

events=
for code in 0 1 2 3 4; do
	events=$events${events:+,}uncore_sum_imc/event=0x7$code,umask=0x40/
	flows="$flows $(labctl flow imc 0x407$code $((1000000 * (code + 1))) even)"
done
measure 'sleep 0.5' -e "$events"
for flow in $flows; do
	labctl stop "$flow" >/dev/null
done
# Starting the shell and sleep makes it a little over half a second.
# shellcheck disable=SC2016
check "five events on four counters run 80% of the time, and scale to their rates" \
	awk -F ';' -v channels="$channels" '/;/ {
		print
		ratio = $1 / (++n * 500000 * channels)
		if ($5 < 77 || $5 > 83 || ratio < 0.995 || ratio > 1.03)
			bad = 1
	} END { exit bad || n != 5 }' out

[ "${1-}" = crowd ] || { tap_done; exit; }

four=$named.sum,$other.sum,uncore_sum_imc/event=0x70/,uncore_sum_imc/event=0x71/
perf stat -a -x ';' -o monitor -e "$four" sleep 100 &
sleep 10
early=$(labctl inject imc $reads 100)
for user in 0 1 2 3 4 5 6 7 8 9; do
	perf stat -a -x ';' -o user$user -e "$four" sleep 60 &
done
sleep 40
late=$(labctl inject imc $reads 5000)
wait
rest="100.00 0 100.00 0 100.00 0 100.00"
check_equal "a monitor runs all the time beside ten others" "$((early + late)) $rest" \
	"$(table 1,5 monitor)"
check_equal "and so do they, each with its own count" "10 $late $rest" \
	"$(for file in user?; do table 1,5 "$file"; done | uniq -c | xargs)"

tap_done
