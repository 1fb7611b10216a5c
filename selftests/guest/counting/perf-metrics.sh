#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# perf-metrics.sh METRIC,METRIC...: perf's own metrics have the same values on this
# driver as on the in-tree one. They must fit the counters all at once. "iostat" in
# their place compares perf iostat.
# shellcheck source=selftests/tap.sh
. tap.sh
cd /tmp || exit

# flows TYPE CONFIG...: each at its own rate. A packet counts for every umask that includes its own.
flows() {
	type=$1
	shift
	labctl boxes "$type" >/dev/null 2>&1 || return 0
	for config; do
		rate=$((${rate:-20000000} + 1700000))
		started="$started $(labctl flow "$type" "$config" $rate ${attr0:+"attr0=$attr0"})"
	done
}

flows imc 0x0104 0x0404 0x1004 0xc105 0xe005 0xc106 0xe006
flows qpi 0x0200
flows upi 0x0f02 0x0f03
flows cha 0x00 0x01 0x0150 0x0250 0x0450 0x0135 0x0136 0x0435
flows iio 0x1000000483 0x2000000183 0x10000004c0 0x40000001c0
case $LAB_MACHINE in
snbep) opcode_at=23 ;;
*) opcode_at=52 ;;
esac
flows cbox 0x00
attr0=$((0x182 << opcode_at))
flows cbox 0x0335 0x0336 0x2335 0x8335 0x01000336

for driver in in-tree ours; do
	lab-driver $driver
	for metrics; do
		if [ "$metrics" = iostat ]; then
			perf stat --iostat=list >$driver.map 2>&1
			# Ports of one number on two dies would be multiplexed by the in-tree driver,
			# and perf would scale their counts twice.
			ports=$(sed -n 's/.*<\(.*\)>.*/\1/p' $driver.map |
				sed -n '1p; $p' | paste -sd,)
			perf stat --iostat="$ports" -x ';' sleep 100 2>&1 | tee $driver.raw |
				awk -F ';' '/^[0-9a-f]+:/ {
					for (i = 2; i <= 5; i++) print $1 "/" i, $i }'
		else
			perf stat -a -x ';' -M "$metrics" sleep 100 2>&1 | tee $driver.raw |
				awk -F ';' '$NF ~ /[a-z]/ && $(NF - 1) ~ /^[0-9]/ {
					print words[split($NF, words, " ")], $(NF - 1) }' | sort
		fi >"$driver.${metrics%%,*}"
		[ -s "$driver.${metrics%%,*}" ] || tap_note "$(cat $driver.raw)"
	done
done
for flow in $started; do
	labctl stop "$flow" >/dev/null
done

for metrics; do
	first=${metrics%%,*} least=$(echo "$metrics" | tr , '\n' | wc -l)
	paste "in-tree.$first" "ours.$first" >both
	# The drivers take different times to start, which perf includes in its seconds.
	# shellcheck disable=SC2016
	check "$LAB_MACHINE: both drivers agree within 0.2% on $metrics" awk -v least="$least" '{
		print
		if ($1 != $3 || $2 <= 0 || $4 / $2 < 0.998 || $4 / $2 > 1.002)
			bad = 1
	} END { exit bad || NR < least }' both
	[ "$metrics" = iostat ] || continue
	check_match "$LAB_MACHINE: perf iostat finds root ports" 'uncore_iio_[0-9]+<' \
		"$(cat ours.map)"
	check_equal "$LAB_MACHINE: the same on both drivers" "$(cat in-tree.map)" "$(cat ours.map)"
done
tap_done
