#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Reading recordings. version-1.rec must open in every later release, so it is never made anew.
# It is from the lab's skx, every 20 ms: socket 0 read 3840 MB/s and had a burst of 38.4 MB, and
# socket 1 read 7680 MB/s until another tool took a counter. The uncore ran at 2 GHz.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cp selftests/host/version-1.rec "$work/1.rec"
cd "$work" || exit

HEADER=$(sed '/^$/q' 1.rec | wc -c) SAMPLE=80 SAMPLES=21

# runs METRIC SCOPE [OPTION...] <RECORDING: each value to three digits, and how often it repeats.
runs() {
	uncorectl eval --csv "${@:3}" 2>errors |
		awk -F, -v metric="$1" -v scope="$2" '$2 == scope && $3 == metric {
			print $4 == "" ? $6 : sprintf("%.3g", $4) + 0 }' | uniq -c | xargs
}

# with_word SAMPLE WORD BYTES: the recording, with other bytes at the start of a word.
with_word() {
	cp 1.rec changed.rec
	printf '%b' "$3" | dd of=changed.rec bs=1 seek=$((HEADER + SAMPLE * $1 + 8 * $2)) conv=notrunc status=none
	cat changed.rec
}

check_equal 'version 1 gives its rates' '2 3840 1 5760 18 3840' "$(runs dram_read_bandwidth S0 <1.rec)"
check_equal 'its gaps' '8 7680 13 failed' "$(runs dram_read_bandwidth S1 <1.rec)"
check_equal 'and no total without both sockets' '2 11500 1 13400 5 11500 13 failed' \
	"$(runs dram_read_bandwidth total <1.rec)"
check_equal 'the gaps are counted' 'uncorectl: standard input: 21 samples, 13 with gaps: 13 failed' "$(<errors)"
check_equal 'a mean over boxes is right' '21 2' "$(runs uncore_frequency total <1.rec)"
check_equal 'an event of -e is a rate' '2 610 1 916 18 610' "$(runs uncore_imc_1/cas_count_read/ S0 <1.rec)"
check_equal '--time takes the samples that end within it' '1 5760 1 3840' \
	"$(runs dram_read_bandwidth S0 --time 40ms,0.08 <1.rec)"
check_match 'a summary has the peak' '^S0,dram_read_bandwidth,3931\.[0-9]+,38(39|40)[.0-9]*,57(59|60)[.0-9,]*,MB/s,21,0$' \
	"$(uncorectl eval --summary --csv 1.rec 2>/dev/null)"

echo '[{"MetricName": "lines", "MetricExpr": "UNC_M_CAS_COUNT.RD / duration_time"}]' >m.json
check_equal "other formulas apply, by the recording's own platform" '2 60000000 1 90000000 18 60000000' \
	"$(runs lines S0 -f m.json -M lines <1.rec)"
check_fails 'but one box does not pass for all' 'has no count of' \
	uncorectl eval -f m.json -M lines <(LC_ALL=C sed '3,4s/\["dram_read"\]/[]/' 1.rec)
check_fails 'a metric whose formula is not at hand is named' 'recorded for mine: give the file' \
	uncorectl eval <(LC_ALL=C sed '2s/uncore_frequency/mine/' 1.rec)

check_equal 'a lost sample is a gap, and its neighbours are as they were' '2 3840 1 not counted 18 3840' \
	"$(with_word 2 0 '\1\0\0\0' | runs dram_read_bandwidth S0)"
check_match 'and it is counted' '14 with gaps: 1 lost, 13 failed' "$(<errors)"
check_fails 'zeroes, as a crash may leave them, are damage' 'sample 6 is damaged' \
	uncorectl eval <(with_word 5 0 '\0\0\0\0')

for size in $(seq "$HEADER" 37 $((HEADER + SAMPLE * SAMPLES))); do
	head -c "$size" 1.rec | uncorectl eval --csv 2>errors | grep -c ,S0,dram_read |
		grep -qx $(((size - HEADER) / SAMPLE)) && grep -q 'cut short' errors || echo "$size"
done >wrong
check_silent 'a file that is cut anywhere gives its whole samples, and says so' cat wrong
check_fails 'a cut in the header is refused' 'line 3 of its header' uncorectl eval <(head -n 3 1.rec | head -c -9)
check_fails 'and so is a later version' 'has version 2' uncorectl eval <(LC_ALL=C sed '1s/1$/2/' 1.rec)

for interval in 49us 0 -1 1x nan 1e99s; do
	check_fails "record refuses -I $interval" 'from 50us' uncorectl record -I "$interval" -o new.rec
done
check_fails 'and needs a file' 'needs -o FILE' uncorectl record
tap_done
