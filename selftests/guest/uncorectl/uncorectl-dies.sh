#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# stat on clxap, whose sockets have two dies, while CPUs come and go and another tool tampers.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# The 6 channels of die N read (N + 1) * 384 MB/s.
for die in 0 1 2 3; do
	flow imc 0x304 $(((die + 1) * 1000000)) die=$die
done
flow ubox 0xff 2000000000

cat >cpus <<'END'
for cpu in $2; do echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"; done
END

# sample SCRIPT [OPTION...]: four samples, with the script run in the middle of the second.
sample() {
	script=$1
	shift
	(sleep 1.5; eval "$script") &
	uncorectl stat --csv -M dram_read_bandwidth -I 1000 -n 4 "$@" >out.csv 2>/dev/null
	wait
}

is() {
	check_match "$1" "^$3\$" "$(statuses dram_read_bandwidth "$2" <out.csv)"
}

# all_right SCOPE VALUE: no sample has another value.
all_right() {
	check_equal "each value of $1 is $2" 0 "$(awk -F, -v scope="$1" -v value="$2" \
		'$2 == scope && $4 != "" { n++; wrong += $4 < 0.99 * value || $4 > 1.01 * value }
		END { print n ? wrong : "none" }' out.csv)"
}

for driver in in-tree ours; do
	lab-driver $driver
	tap_note "$driver"
	sample 'sh cpus 0 2'
	is 'a die that keeps a CPU keeps its figure' S0 'ok (ok|multiplexed) ok ok'
	all_right S0 1152
	all_right S1 2688
	sh cpus 1 2

	sample 'sh cpus 0 "2 3"'
	is 'a socket that loses a die has no figure' S0 'ok( not counted){3}'
	is 'nor has the system' total 'ok( not counted){3}'
	is 'the other socket goes on' S1 'ok ok ok ok'

	sample 'sh cpus 1 "2 3"'
	is 'a socket that starts without a die has a figure once that is back' S0 \
		'not counted not counted ok ok'
	is 'the other has one throughout' S1 'ok ok ok ok'
	all_right S0 1152
	all_right total 3840

	sh cpus 0 '2 3 6 7'
	sample 'sh cpus 1 "2 3 6 7"'
	is 'sockets that all lack a die do not pass for whole' S1 'not counted not counted ok ok'
done

sample : --per-node
all_right N1 768
sample : --per-channel
all_right "S1-D$(cat /sys/devices/system/cpu/cpu6/topology/die_id)-ch5" 256

# A change so late in a sample hardly shows in its count.
for options in '' --per-channel; do
	# shellcheck disable=SC2086
	sample 'sleep 0.48; labctl poke uncore_imc_4 ctl0 0x400c04 die=3' $options
	is "${options:-a sum}: the sample in which one box is reprogrammed fails" S1 'ok failed ok ok'
	is 'and has no total' total 'ok failed ok ok'
	is 'but the other socket keeps its figure' S0 'ok ok ok ok'
done
sample 'labctl poke uncore_imc_1 ctr0 0 die=0'
is 'so does a sample in which a counter is cleared' S0 'ok failed ok ok'
sample 'labctl freeze imc'
check_no_match 'frozen boxes give no short figure' '^ok ok' "$(statuses dram_read_bandwidth total <out.csv)"
all_right total 3840
labctl thaw imc

uncorectl stat -o /dev/null -- sh -c 'cat /sys/bus/event_source/devices/uncore_cha_0/holders >held'
check_equal 'the default metrics leave a counter of each CHA free' 3 "$(grep -c ^die0 held)"

mkdir -p bus/event_source bus/nd/devices/nmem0
flow imc 0xe3 1000000
check_no_match 'no persistent memory is shown where there is none' pmem "$(uncorectl stat true)"
mount --bind /sys/bus/event_source bus/event_source
mount --rbind bus /sys/bus
uncorectl stat --csv sleep 1 >out.csv
expect out.csv pmem_read_bandwidth S0 768
umount -l /sys/bus
tap_done
