#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The lab takes a shape as people send it, and runs nothing that a hostile one holds.
set -u
cd "$(dirname "$0")/../.." || exit
# shellcheck source=selftests/tap.sh
. selftests/tap.sh

KEPT=selftests/lab/shapes/reports/version-1-grr.txt
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

describe() {
	selftests/lab/run --shape "$1" --describe
}

# edited SED-SCRIPT
edited() {
	sed -E "$1" $KEPT >"$work/edited"
	describe "$work/edited"
}

# refuses NAME MESSAGE SED-SCRIPT
refuses() {
	check_fails "$1 is refused" "$2" edited "$3"
}

clean=$(describe $KEPT)
check_match "a report gives a machine" '^box imc 1 .* die=0' "$clean"
check_equal "so does its shape alone" "$clean" "$(edited 's/^# //; /^uncore-pmu-shape/,/^end/!d')"
check_equal "with a byte order mark and CRLF" "$clean" \
	"$(edited 's/^# //; /^uncore-pmu-shape/,/^end/!d; s/^uncore-pmu-shape/\xef\xbb\xbf&/; s/$/\r/')"
check_equal "quoted in a mail, with tabs and empty lines" "$clean" \
	"$(edited 's/ /\t/2; s/^/> /; s/$/ \n>/')"

refuses "a file without a shape" 'no shape is in it' '/uncore-pmu-shape/d'
refuses "a later version" "has version '2', and this lab knows 1" 's/(uncore-pmu-shape) 1/\1 2/'
refuses "a shape that is cut short" 'cut short' '/^# entry 3 /Q'
refuses "one whose tables lockdown hid" 'lockdown hid' 's/^# end$/unread tables lockdown\n&/'
refuses "an AMD machine" 'only shapes of Intel' 's/GenuineIntel/AuthenticAMD/'
refuses "a machine of 99 sockets" 'at most 16 dies' 's/topology 1/topology 99/'
refuses "a die that is not there" 'line [0-9]+: the topology has no die 7' 's/^# box 0/box 7/'
refuses "an entry past any table" 'no table has an entry 2000' 's/entry 3 /entry 2000 /'
refuses "a register of no function" 'no earlier line has' 's/config 0000:../config 0000:77/'
refuses "a statement of the model" 'is no line of a shape' 's/^# end$/reserve 0 0xffff\n&/'
refuses "a path as the platform" "not a valid 'platform'" 's|platform grr|platform ../../run|'
refuses "a zero byte" 'UTF-16' 's/GenuineIntel/\x00/'
check_fails "two shapes are refused" 'a second shape' describe "$(cat $KEPT $KEPT >"$work/two" &&
	echo "$work/two")"
truncate -s 5M "$work/large"
check_fails "a large file is refused" 'limit of 4 MiB' describe "$work/large"
check_fails "so is a device" 'not a file' describe /dev/zero
check_no_match "an error does not drive the terminal" $'\e' "$(edited 's/GenuineIntel/\x1b[2J/' 2>&1)"

# Each word of each kind of line in turn is one that bash would run, if it took it for a number.
attack="x[\$(touch\${IFS}$work/ran)]"
accepted='' tried=0
while read -r number nr_words; do
	for ((word = 2; word <= nr_words; word++, tried++)); do
		awk -v n="$number" -v w=$word -v text="$attack" 'NR == n { $w = text } 1' $KEPT \
			>"$work/hostile"
		describe "$work/hostile" &>/dev/null
		[ $? = 2 ] || accepted+=" $number:$word"
	done
done < <(awk '/^# uncore-pmu-shape/, /^# end/ { if (!seen[$2]++) print NR, NF }' $KEPT)
check "that was tried on $tried words" test $tried -ge 30
check_silent "each was refused" printf %s "$accepted"
check "and none ran" test ! -e "$work/ran"
tap_done
