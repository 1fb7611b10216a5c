#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-sweep.sh [FILE COUNT]...
# The shipped metrics, against stock perf's counts of their events put through eval. Then the
# COUNT uncore metrics of each of Intel's files, against perf stat -M where perf has them.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# Groups are multiplexed, which costs a little precision. Any two rates differ by more.
TOLERANCE=2
platform=$(cat /sys/module/uncore_pmu/status/platform)

cat >watch <<'END'
cd /sys/bus/event_source/devices
for look in $(seq 40); do
	usleep 800000
	grep -H '^die0' $1
done >/tmp/held
END
first_boxes=$(cd /sys/bus/event_source/devices && printf '%s\n' uncore*/holders | grep -v '_[1-9][0-9]*/' |
	grep -E '^uncore(_(cha|cbox|imc|qpi|upi|iio|irp|pcu|ha|m2m|b2cmi|ubox|hbm|cxlcm|cxldp|imc_free_running))?(_0)?/' | xargs)
echo none >flowing

# set_mux_interval MILLISECONDS
set_mux_interval() {
	echo "$1" | tee /sys/bus/event_source/devices/uncore_sum*/perf_event_mux_interval_ms >/dev/null
}
usual_interval=$(cat /sys/bus/event_source/devices/uncore_sum*/perf_event_mux_interval_ms | head -n 1)

# Gives each event of some metrics a steady rate of its own. The multiplexing interval must outlast
# the time between two looks, or a group could count only while nobody watches.
feed() {
	set_mux_interval 1000
	rm -f watched.csv
	uncorectl stat "$@" --csv -o watched.csv -- sh watch "$first_boxes" 2>/dev/null
	set_mux_interval "$usual_interval"
	check_no_match 'every group counted while it was watched' 'not counted' "$(cat watched.csv)"
	sed 's|\(_0\)*/holders.* config=| |; s/^uncore_//; s/ config[12]=/ /g; s/ pid.*//' held |
		sort -u | grep -vxFf flowing >new
	while read -r type config filter mask; do
		echo "$type $config $filter $mask" >>flowing
		rate=$((rate * 107 / 100))
		flow "$type" "$config" "$rate" exact attr0="$filter" attr1="$mask"
	done <new
}
rate=10000000

# "NAME EVENT..." for each metric that this machine can count.
countable() {
	uncorectl list --json "$@" | grep '"kind":"metric"' | grep -v '"lacks"' |
		sed 's/.*"name":"\([^"]*\)".*"events":\[\(.*\)\].*/\1 \2/; s/","/ /g; s/"//g'
}

as_sums() {
	sed -E 's|^uncore_0/clockticks/|uncore_sum/clockticks.sum,nth_box=1/|; t
		s|^imc/|uncore_sum_imc/|; t
		s,^((unc|qmc|l3)_[^/]*|dram_[^/]*_ch0),\1.sum,'
}

countable metrics >shipped
check 'this machine can count some shipped metrics' test -s shipped
# As a user's file, the metrics keep their first definitions, which are those that list shows.
feed -f /root/shipped.json -M all
# shellcheck disable=SC2046
perf stat -a --per-socket -x, -o saved.csv -e duration_time \
	$(cut -d' ' -f2- shipped | tr ' ' '\n' | sort -u | as_sums | sed 's/^/-e /') sleep 1
uncorectl eval --csv -p "$platform" saved.csv >theirs.csv
uncorectl stat --csv -f /root/shipped.json -M all sleep 1 >ours.csv 2>/dev/null
while read -r name _; do
	# This one is a difference, of counts that perf takes at different times.
	[ "$name" = dram_page_empty_rate ] && tolerance=6 || tolerance=$TOLERANCE
	check "$name" near "$(cell "$name" total 4 <theirs.csv | grep -vx 0)" \
		"$(cell "$name" total 4 <ours.csv)" "$tolerance"
done <shipped

# Each metric gives the same on intel_uncore, if that knows the part.
feed -M all
uncorectl stat --csv -M all sleep 1 >ours.csv
lab-driver in-tree 2>/dev/null
if [ -e "/sys/bus/event_source/devices/${first_boxes%%/*}" ]; then
	uncorectl stat --csv -M all sleep 1 >in-tree.csv
	while read -r name _; do
		[ "$name" = dram_page_empty_rate ] && tolerance=6 || tolerance=$TOLERANCE
		case $platform:$name in
		spr:link_* | emr:link_* | ivt:link_response_* | ivt:link_modified_* | \
			ivt:link_writeback_* | ivt:link_interrupts_*)
			check_fails "$name is withheld on intel_uncore" intel_uncore \
				uncorectl stat -M "$name" true
			;;
		spr:uncore_frequency | emr:uncore_frequency)
			# intel_uncore has no name for the UBox, so it counts the first definition.
			check "$name on intel_uncore" near "$(cell "$name" total 4 <theirs.csv)" \
				"$(cell "$name" total 4 <in-tree.csv)" "$tolerance"
			;;
		*)
			check "$name on intel_uncore" near "$(cell "$name" total 4 <ours.csv | grep -vx 0)" \
				"$(cell "$name" total 4 <in-tree.csv)" "$tolerance"
			;;
		esac
	done <shipped
else
	skip 'the metrics on intel_uncore' 'it does not know the part'
fi
lab-driver ours

# perf may print its metric with just one decimal.
near_perf() {
	near "$1" "$2" $TOLERANCE || near "$1" "${2:+$(printf %.1f "$2")}" 0
}

differs() {
	[ "$1" ] && [ "$2" ] && ! near_perf "$@"
}

# Writes of a core, which only the thread filter tells from a device's.
case $platform in
hsx | bdx) flow cbox 0x135 5000000 exact attr0=$((0x1c8 << 52 | 1)) ;;
esac

[ $# = 0 ] || perf list --raw-dump metric | tr ' ' '\n' >known
while [ $# -ge 2 ]; do
	sed -n 's/.*"MetricName": "\(.*\)".*/\1/p' "$1" >in_file
	countable -f "$1" metrics | grep ' .*unc_' | cut -d' ' -f1 | grep -xFf in_file >names
	# The driver refuses perf's own formulas for these, whose filter is in the wrong bits.
	grep -xFf known names | sed "s/^/$platform:/" |
		grep -Ev '^skx:(llc_data_read|numa_reads)_' | cut -d: -f2 >common
	feed -f "$1" -M "$(xargs <names | tr ' ' ,)"
	uncorectl stat --csv -f "$1" -M "$(xargs <names | tr ' ' ,)" sleep 1 >ours.csv 2>warnings
	check_equal "the uncore metrics of ${1##*/} have values" "$2" \
		"$(awk -F, '$2 == "total" && $4 != "" && $4 != 0' ours.csv | wc -l)"

	perf stat -a -j -M "$(xargs <common | tr ' ' ,)" sleep 1 2>perf.json
	check 'perf has some of them' test -s common
	while read -r name; do
		theirs=$(sed -n "s/.*-value\" : \"*\([0-9.]*\)\"*, \"metric-unit\" : \"\(.* \)*$name\".*/\1/p" perf.json)
		# perf's translation of this one loses the thread filter.
		if [ "$name" = io_bandwidth_write ] && grep -q ':tid=' "$1"; then
			check "$name is not perf's unfiltered value" differs "$theirs" \
				"$(cell "$name" total 4 <ours.csv)"
			continue
		fi
		check "$name agrees with perf" near_perf "$theirs" "$(cell "$name" total 4 <ours.csv)"
	done <common
	shift 2
done
tap_done
