#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# record on skx: bursts, each kind of gap, files that are cut short, and refusals.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# The 6 channels of die N read (N + 1) * 3840 MB/s.
flow imc 0x304 10000000 die=0
flow imc 0x304 20000000 die=1

# record OPTION...: leaves the messages in said, and the samples in out.csv.
record() {
	uncorectl record -M dram_read_bandwidth -o run.rec "$@" 2>said
	echo "exit $?" >>said
	evaluate run.rec
}

evaluate() {
	uncorectl eval --csv "$@" >out.csv 2>eval-said
}

says() {
	check_match "$1" "$2" "$(xargs <said)"
}

# goes NAME SCOPE PATTERN: its statuses, with repeats left out.
goes() {
	check_match "$1" "^$3\$" "$(awk -F, -v scope="$2" '$2 == scope { print $6 }' out.csv | uniq | xargs)"
}

# unusual SCOPE VALUE [PERCENT]: prints each other value.
unusual() {
	awk -F, -v scope="$1" -v value="$2" -v percent="${3:-4}" '$2 == scope && $4 != "" { n++
		if ($4 < value * (1 - percent / 100) || $4 > value * (1 + percent / 100)) print $4 }
		END { if (!n) print "no value at all" }' out.csv
}

all_right() {
	check_silent "${1:-each value is right}" eval 'unusual S0 3840; unusual S1 7680; unusual total 11520'
}

record -I 50us -n 2000
# The lab runs one CPU at a time, so record's own start can make a few timers late.
says 'an idle machine is sampled every 50 us, and never throttled' \
	' 2000 samples, (0 with gaps|1?[0-9] with gaps: [0-9]+ late);.* exit 0'
# A reading takes time, and the lab may run another CPU in the middle of it.
check '98% of the values are within 2%' test "$(unusual total 11520 2 | wc -l)" -le 40
check_silent 'and the others within what a reading may take' unusual total 11520 25
check_equal 'the last sample ends at 0.1 s' 0.100000 "$(tail -n 1 out.csv | cut -d, -f1)"

# 6 * 10000 lines in 100 us are 38400 MB/s. The burst waits for a read, so that all is idle.
record -I 100us -- sh -c 'labctl inject imc 0x304 10000 even die=1 after=200; sleep 0.05; exit 3' >/dev/null
check 'a burst shows whole, in one sample' near 46080 "$(unusual S1 7680 25 | paste -sd_ | grep -v _)" 1
check_silent 'and on its own socket' unusual S0 3840 25
says "the exit status is the command's" 'exit 3$'

# shellcheck disable=SC2016
usage='awk "/^sysc|^RssAnon/ { print \$2 }" /proc/$PPID/status /proc/$PPID/io'
uncorectl record -I 200us -o /dev/null -- sh -c "sleep 0.5; $usage; sleep 1; $usage" >figures 2>said
# shellcheck disable=SC2046
set -- $(cat figures)
check "5000 samples take few reads and writes: $(($5 - $2 + $6 - $3))" test $(($5 - $2 + $6 - $3)) -lt 100
check "and their 240 kB do not stay in memory: $1 and $4 kB" test $(($4 - $1)) -lt 100

# shellcheck disable=SC2016
record -I 2 -- sh -c 'sleep 0.2; kill -STOP $PPID; sleep 4; labctl inject imc 0x304 1000000; kill -CONT $PPID; sleep 0.3' >/dev/null
says 'samples that did not fit the ring buffer are counted' ' [0-9]{3} lost.* exit 0'
goes 'and are a gap' S1 'ok.* not counted ok.*'
all_right 'and a burst among them is not spread'
check_match 'eval counts them too' "$(grep -o '[0-9]* samples.* lost' said)" "$(cat eval-said)"

limit=/proc/sys/kernel/perf_event_max_sample_rate
record -I 500us -- sh -c "echo 1000 >$limit; sleep 0.2"
says 'throttled samples are counted' ' [0-9]{3} throttled.*max_sample_rate'
all_right
check_fails 'an interval that would be throttled is refused' 'fewer than 1000 samples a second' \
	uncorectl record -I 500us -o run.rec true
echo 100000 >$limit

record -I 5 -- sh -c 'sleep 0.5; labctl poke uncore_imc_4 ctl0 0x400c04 die=1; sleep 1.5'
says 'a count that another tool spoils is reported' ' [0-9]+ failed.* exit 1'
goes 'it fails, and comes back' S1 'ok failed ok'
goes 'the other socket goes on' S0 ok
all_right

record -I 5 -- sh -c 'sleep 0.3; echo 0 >/sys/devices/system/cpu/cpu2/online; sleep 1.5'
goes 'sampling outlasts its CPU' S1 'ok(.* ok)?'
all_right
echo 1 >/sys/devices/system/cpu/cpu2/online

rivals=$(printf 'uncore_imc_0/event=%d/\n' 1 2 3 5 | paste -sd,)
record -- uncorectl stat -o /dev/null -e "$rivals" sleep 0.2
check_no_match 'events that want all counters of a box take none from it' 'failed|[0-9]{2} with gaps' "$(cat said)"
all_right

# shellcheck disable=SC2016
record -- sh -c 'sleep 0.55; kill -KILL $PPID'
check_match 'a killed recording says so' 'cut short' "$(cat eval-said)"
check 'and lacks a quarter of a second at most' test "$(grep -c total out.csv)" -ge 300
all_right

mkdir small
mount -t tmpfs -o size=8k none small
check_fails 'a full disk is reported' 'cut short.*No space left' \
	uncorectl record -M dram_read_bandwidth -o small/run.rec -- sh -c 'sleep 0.8; touch ended'
check 'the command runs to its end' test -e ended
evaluate small/run.rec
check_equal 'and each whole sample can be read' $(((8192 - $(head -n 5 small/run.rec | wc -c)) / 32)) \
	"$(grep -c total out.csv)"
all_right

flow cha 0 2000000000
flow ubox 0xff 2000000000
uncorectl record -n 5 -M uncore_frequency,dram_bandwidth -e uncore_imc_1/cas_count_read/,unc_cha_clockticks -o run.rec 2>said
evaluate run.rec
expect out.csv uncore_frequency total 2
expect out.csv dram_bandwidth total 11520
expect out.csv uncore_imc_1/cas_count_read/ S0 610.35
expect out.csv unc_cha_clockticks S1 56e9

echo kept >run.rec
set -- -M dram_bandwidth -e unc_cha_clockticks,unc_cha_dir_lookup.snp
refusal=$(uncorectl record -I 50us "$@" -o run.rec true 2>&1)
check_match 'an interval of which a sample takes over a quarter is refused' 'takes [0-9.]+ us.*-I [0-9]+us' "$refusal"
check 'and the advice works' uncorectl record -I "$(echo "$refusal" | grep -oE '[0-9]+us')" -n 10 "$@" -o other.rec
check_fails 'more events than counters are refused' 'too few counters' \
	uncorectl record -e "$rivals,uncore_imc_0/event=6/" -o run.rec true
check_fails 'so is a user without the right' 'not allowed' as-nobody uncorectl record -o run.rec true
check_equal 'refusals leave the file alone' kept "$(cat run.rec)"

lab-driver in-tree
record -I 5 -n 40
says 'the in-tree driver is recorded too' ' 40 samples, 0 with gaps'
all_right
tap_done
