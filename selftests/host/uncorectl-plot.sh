#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What uncorectl plot draws. The checks read the paths and texts of the SVG.
# shellcheck disable=SC2016
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cd "$work" || exit

# log SECONDS AWK-EXPRESSION: MB/s of DRAM reads at second t on socket s, or -1 for no count.
log() {
	awk -v seconds="$1" 'BEGIN { for (t = 1; t <= seconds; t++) for (s = 0; s < 2; s++) {
		v = '"$2"'
		printf "%d.0,S%d,1,%s,MiB,dram_read,1000000000,100.00,,\n", t, s,
			v < 0 ? "<not counted>" : sprintf("%.2f", v / 1.048576)
		printf "%d.0,S%d,1,1000000,,llc_misses,1000000000,100.00,,\n", t, s } }'
}

texts() {
	sed -n 's/.*<text>\(<tspan[^>]*>\)\{0,1\}\([^<]*\)<.*/\2/p' "$1" | grep -v '^[0-9. ]*$' | paste -sd'|'
}

# pieces SVG NTH: the unbroken pieces of the Nth line, each as its start and end in percent of
# the time, and its highest point in percent of the first panel. Its sample in the key is left out.
pieces() {
	sed -n "/id=\"gnuplot_plot_$((2 * $2 - 1))a\{0,1\}\"/,/id=\"gnuplot_plot_$((2 * $2))/p" "$1" |
		grep -o '[ML][0-9.]*,[0-9.]*' | sed 's/^./&,/' | awk -F, '
		function finish() { if (from != "") printf "%.0f-%.0f:%.0f ", from, to, top; from = "" }
		$2 > 1091 { next }
		{ x = ($2 - 90) / 10; y = (256 - $3) / 2.2 }
		$1 == "M" && (from == "" || x != to) { finish(); from = x < 0 ? 0 : x; top = y }
		{ to = x; if (y > top) top = y }
		END { finish() }' | xargs
}

log 100 's ? 500 : t > 40 && t <= 60 ? -1 : 1000' >gap.csv
check_silent 'a log is drawn' uncorectl plot gap.csv -o gap.svg
check_equal 'with a panel for each unit, and a line for each socket' \
	'gap.csv|MB/s|S0 dram_read_bandwidth|S1 dram_read_bandwidth|M/s|time (s)|S0 llc_misses_per_second|S1 llc_misses_per_second' \
	"$(texts gap.svg)"
# The axis reaches 8% beyond the peak, which so lies at 93% of it.
check_equal 'a gap is left open' '0-40:93 60-100:93' "$(pieces gap.svg 1)"
check_equal 'in its own line alone' '0-100:46' "$(pieces gap.svg 2)"
uncorectl plot --time 20,70 gap.csv -o part.svg
check_equal '--time draws a part' '0-40:93 80-100:93' "$(pieces part.svg 1)"
log 50 1000 | tee one.csv | cat - one.csv | uncorectl plot -o two.svg
check_match 'appended runs follow each other' '^(0-50:93 50|0)-100:93$' "$(pieces two.svg 1)"

log 50000 's ? (t == 33333 ? 9000 : 900) : t > 10000 && t <= 20000 ? -1 : 4500' >long.csv
uncorectl plot -M dram_read_bandwidth long.csv -o long.svg
check_equal 'a long run keeps a peak of one sample' '0-100:93' "$(pieces long.svg 2)"
check_equal 'and its gaps' '0-20:46 40-100:46' "$(pieces long.svg 1)"
check 'though it is thinned' test "$(grep -o ' L' long.svg | wc -l)" -lt 20000

cp "$TOP/selftests/host/version-1.rec" bursts.rec
check 'a recording is drawn' uncorectl plot bursts.rec -o bursts.png
uncorectl plot bursts.rec -o recording.PNG 2>/dev/null
check_equal 'a recording is drawn, also as PNG' PNG "$(head -c 4 recording.PNG | tail -c 3)"

name="'; system('touch ran') #\`touch ran\` @x \"<b>&_^{\\"
jq -n --arg name "$name" '[{MetricName: $name, MetricExpr: "llc_misses", ScaleUnit: ("1" + $name)}]' >m.json
cp gap.csv "$name"
check_silent 'names may hold anything' uncorectl plot -f m.json "$name" -o names.svg
check_equal 'and stay text' 4 "$(texts names.svg | tr '|' '\n' | grep -cF '`touch ran` @x "&lt;b>&amp;_^{')"
check 'that runs nothing' test ! -e ran

echo kept >kept.svg
check_fails 'a run without intervals is refused' 'save it with -I' \
	uncorectl plot -o kept.svg <<<'9,,llc_misses,1000,100.00,,'
check_fails 'so is one without a value' 'no value to draw' \
	uncorectl plot -M dram_read_bandwidth -o kept.svg <(log 3 -1)
check_fails 'a time outside the run' 'no sample within' uncorectl plot --time 200, -o kept.svg gap.csv
check_fails 'too many lines' '200 lines are more than' uncorectl plot -o kept.svg \
	<(printf '1.0,CPU%d,9,,llc_misses,1000000000,100.00,,\n' {0..199})
check_fails 'and another kind of picture' 'must end in .svg or .png' uncorectl plot -o a.jpg gap.csv
check_fails 'without gnuplot, it says what to install' 'install gnuplot' \
	env PATH="$TOP" uncorectl plot -o kept.svg gap.csv
check_equal 'and none of these touches the picture' kept "$(cat kept.svg)"
check 'eval needs no gnuplot' env PATH="$TOP" uncorectl eval gap.csv
tap_done
