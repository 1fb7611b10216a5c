#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl without a driver: the grammar, saved perf output, the formats and the command line.
# shellcheck disable=SC2016
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cd "$work" || exit

# Prints SCOPE=VALUE, or SCOPE=STATUS where there is no value, and then the exit status.
values() {
	uncorectl eval --csv "$@" 2>errors |
		awk -F, 'NR > 1 { printf "%s=%s ", $2, $4 == "" ? $6 : $4 }'
	echo "exit ${PIPESTATUS[0]}"
}

metric() {
	jq -n --arg formula "$1" '[{MetricName: "m", MetricExpr: $formula}]' >m.json
}

# formula EXPECTED FORMULA
formula() {
	metric "$2"
	check_equal "$2" "total=$1 exit 0" "$(values -f m.json abc.csv)"
}

# broken MESSAGE FORMULA
broken() {
	metric "$2"
	check_match "refused: ${2:0:30}" "entry 1: m: .*$1.* exit 1" \
		"$(status=$(values -f m.json abc.csv); xargs -d '\n' <errors | tr '\n' ' '; echo "$status")"
}

# saved NAME EXPECTED FORMULA [OPTION...] <FILE
saved() {
	metric "$3"
	cat >saved.txt
	check_equal "$1" "$2" "$(values -f m.json "${@:4}" saved.txt)"
}

# unreadable NAME MESSAGE <FILE: the file gives no value at all.
unreadable() {
	metric x
	cat >saved.txt
	check_match "$1" "^exit 1 .*saved.txt:$2" "$(values -f m.json saved.txt) $(<errors)"
}

# refused NAME STATUS MESSAGE ARGUMENT...
refused() {
	check_match "$1" "$3.* exit $2" "$({ uncorectl "${@:4}" 2>&1 >/dev/null; echo "exit $?"; } | tr '\n' ' ')"
}

repeat() {
	printf "%$2s" '' | sed "s/ /$1/g"
}

cat >abc.csv <<'END'
12,,a,2000000000,100.00,,
4,,b,2000000000,100.00,,
0,,zero,2000000000,100.00,,
<not counted>,,idle,0,0.00,,
2000000000,ns,duration_time,2000000000,100.00,,
END

formula 2 'a - b - 6'
formula 1.5 'a / b / 2'
formula -20 '-(a + 2 * b)'
formula 6 'A / duration_time'
formula 2 'a % 5'
formula 16 'min(a, b) + max(a, b)'
formula 4 'a if a < b else b'
formula 3 '1 if zero else 2 if b > a else 3'
formula 1 'a > = 12 & b < 5'
formula 110 '100 * (b <= 4) + 10 * (b == 4) + (b < 4) + (b > 4) + (a <= b) + (a == b)'
formula 1 '(a ^ zero) + 2 * (a ^ b)'
formula 1 'a > 5 ^ b > 5'
formula 1 'a | b & zero'
formula 4 'nothing if has_event(nothing) else b'
formula 12 'a if b else a / zero'
formula 0 'zero / a'
formula undefined 'a / zero'
formula undefined '0 * (a / zero)'
formula undefined '1 / (1 / zero)'
formula undefined 'min(a / zero, 1)'
formula undefined 'd_ratio(a, zero)'
formula 'not counted' '0 * idle'
formula 'not counted' '1 if idle > 0 else 0'

broken "'\)' without '\(' at character 6" 'a + b) / 2'
broken "expected '\)' at the end" '(a + b'
broken 'expected an operator' 'a $ b'
for power in 'a * 64 / 10^6' '2 ^ 20' 'a ^ 2' '10 ^ -6 * a' '10 ^ a' 'a / 10 ^ b'; do
	broken "'\^' is exclusive or, not a power" "$power"
done
broken 'malformed number' '12x'
broken 'no function mix; did you mean m(in|ax)' 'mix(a, b)'
broken 'defined by itself' 'm + 1'
broken 'nested over 200' "$(repeat '(' 5000)a"
broken 'more than 16384 terms' "$(repeat 'a+' 9000)a"

# Random formulas, against awk's own arithmetic.
awk 'function term(depth,  r) {
		r = rand()
		if (depth > 5 || r < 0.2) return substr("ab357", 1 + int(5 * rand()), 1)
		if (r < 0.4) return "(" term(depth + 1) ")"
		if (r < 0.5) return "(-" term(depth + 1) ")"
		if (r < 0.6) return term(depth + 1) " / " substr("ab7", 1 + int(3 * rand()), 1)
		return term(depth + 1) " " substr("+-*", 1 + int(3 * rand()), 1) " " term(depth + 1)
	}
	BEGIN { srand(7); for (i = 0; i < 500; i++) print term(0) }' >random.txt
jq -Rn '[inputs] | to_entries | map({MetricName: "m\(.key)", MetricExpr: .value})' \
	random.txt >random.json
sed 's/.*/BEGIN { a = 12; b = 4; printf "%.17g\\n", (&) }/' random.txt >random.awk
check_equal '500 random formulas agree with awk' 500 "$(
	uncorectl eval --csv -f random.json abc.csv | sed 1d | cut -d, -f4 | paste - <(awk -f random.awk) |
		awk '$1 != "" && ($1 - $2) ^ 2 <= 1e-20 * (1 + $2 ^ 2) { n++ } END { print n }')"

saved 'intervals and sockets' 'S0=10 S1=30 total=40 S0=4 S1=not counted total=not counted exit 0' \
	'x / duration_time' <<'END'
# started on Sat Jan  2 12:00:00 2027

     0.500000000,S0,1,5,,x.sum,500000000,100.00,,
     0.500000000,S1,1,15,,x.sum,500000000,100.00,,
     2.500000000,S0,1,8,,x.sum,2000000000,100.00,,
     2.500000000,S1,1,<not counted>,,x.sum,0,0.00,,
         summary,S0,1,13,,x.sum,2500000000,100.00,,
END
saved 'a total is a ratio of sums' 'S0=0.5 S1=0.125 total=0.2 exit 0' 'x / y' <<'END'
S0;1;1;;x;9;100,00;;
S1;1;1;;x;9;100,00;;
S0;1;2;;y;9;100,00;;
S1;1;8;;y;9;100,00;;
END
saved 'dies add up to sockets, and one_unit is their mean' 'S0=3 S1=9 total=5 exit 0' \
	'clock:one_unit' <<'END'
S0-D0,1,2,,uncore_cha_0/clock/,9,100.00,,
S0-D1,1,4,,uncore_cha_0/clock/,9,100.00,,
S1-D0,1,9,,uncore_cha_0/clock/,9,100.00,,
S1-D0,1,70,,uncore_cha_1/clock/,9,100.00,,
END
saved 'also where perf has added the dies' 'S0=3 total=3 exit 0' 'clock:one_unit' \
	<<<'S0,2,6,,uncore_cha_0/clock/,9,100.00,,'
saved 'boxes add up, and are counted' 'S0=4 total=4 exit 0' 'x / source_count(x)' <<'END'
S0,1,3,,x [uncore_imc_0],9,100.00,,
S0,1,5,,x [uncore_imc_1],9,100.00,,
END
saved 'a repeat, or a sum beside its boxes, counts once' 'total=8 exit 0' x <<'END'
3,,uncore_imc_0/x/,9,100.00,,
5,,uncore_imc_1/x/,9,100.00,,
8,,X,9,100.00,,
8,,x.sum,9,100.00,,
8,,uncore_sum_imc/x.sum/,9,100.00,,
END
saved 'boxes of a socket, and in all' 'S0=22 S1=22 total=24 exit 0' \
	'10 * source_count(x) + aggr_nr(x)' < <(printf '%s,1,1,,uncore_imc_%s/x/,9,100,,\n' S0 0 S0 1 S1 0 S1 1)
saved 'of repeats, the one that counted longest holds' 'total=2 exit 0' x \
	< <(printf '%s,,%s,9,%s,,\n' 1 x 20 2 x 70 3 x 40 4 y 100)
saved 'a PMU that is named is not mixed with another' 'total=3 exit 0' 'imc@x@' \
	< <(printf '%s,,uncore_%s_0/x/,9,100,,\n' 3 imc 5 cha)
saved 'nor a chip' 'chip1=5 total=5 exit 0' 'nest@x,chip=1@' \
	< <(printf '%s,,nest/x,chip=%s/,9,100,,\n' 3 0 5 1)
saved 'sockets go by number' 'S2=2 S10=1 total=3 exit 0' x < <(printf '%s,1,%s,,x,9,100,,\n' S10 1 S2 2)
saved "perf's milliseconds are counts of nanoseconds" 'total=2500000 exit 0' x <<<'2.50,msec,x,9,100,,'
saved '--set takes a constant in any of its units' 'total=16 exit 0' 'x / duration_time' \
	-s DURATIONTIMEINMILLISECONDS=500 <<<'8,,x,9,100.00,,'
saved 'a return alone ends a line' 'total=3 exit 0' 'x + y' < <(printf '1,,x,9,100\r2,,y,9,100\r')
printf '%s,1,4,,x,9,%s,,\n' S0 100 S1 25 >shares.csv
metric x
check_equal 'a total was counted as little as its least part' 'multiplexed,25.00' \
	"$(uncorectl eval --csv -f m.json shares.csv | tail -n 1 | cut -d, -f6,7)"
check_equal 'a metric for each chip has no total' 'S0=4 S1=4 exit 0' \
	"$(values -f <(jq '.[0].AggregationMode = "PerChip"' m.json) shares.csv)"
saved 'a box that drops out leaves no part of a total' 'total=8 total=missing exit 1' x <<'END'
1.0,3,,uncore_imc_0/x/,1000000000,100.00,,
1.0,5,,uncore_imc_1/x/,1000000000,100.00,,
2.0,3,,uncore_imc_0/x/,1000000000,100.00,,
END
unreadable 'nor does a damaged first line' '1: expected a count' <<'END'
n/a,,uncore_imc_0/x/,9,100.00,,
5,,uncore_imc_1/x/,9,100.00,,
END
unreadable 'or a last one that is cut short' '2: expected a count' <<'END'
3,,uncore_imc_0/x/,9,100.00,,
5,,uncore_im
END
saved 'terms with commas, in any order and base' 'total=7 exit 0' \
	'cbox@X\,thresh\=1\,filter_opc\=0x182@' <<'END'
1,,uncore_cbox/x,filter_opc=0x181,thresh=1/,9,100.00,,
7,,uncore_cbox/x,filter_opc=386,thresh=0x1/,2.00%,9,100.00,,
END
saved 'JSON, with a metric of nan' 'S0=2 total=2 exit 0' 'x / duration_time' <<'END'
{"interval" : 2.0, "socket" : "S0", "aggregate-number" : 1, "counter-value" : "4.000000", "unit" : "", "event" : "x", "event-runtime" : 2000000000, "pcnt-running" : 100.00, "metric-value" : -nan, "metric-unit" : "ns"}
{"metric-value" : 1.0, "metric-unit" : "ns"}
END
saved 'appended runs each have their own clock' 'total=2 total=4 exit 0' 'x / duration_time' <<'END'
# started on Monday
1.0,2,,x,1000000000,100.00,,
# started on Tuesday
1.5,6,,x,1500000000,100.00,,
END
saved 'a file without its beginning has no first rate' 'total=missing total=6 exit 1' \
	'x / duration_time' <<'END'
900.0,5,,x,1000000000,100.00,,
901.0,6,,x,1000000000,100.00,,
END
saved 'a byte order mark, a title, tabs, CRLF and quotes' 'total=5 exit 0' x \
	< <(printf '\xef\xbb\xbfMy run\r\n\r\n"5"\t\t"x"\t9\t100\r\n')
saved 'a scaled count does not pass for a raw one' 'total=missing exit 1' 'cas_count_read' \
	<<<'1.00,MiB,uncore_imc/cas_count_read/,9,100.00,,'
saved 'but the platform undoes the scale' 'total=16384 exit 0' 'cas_count_read' -p skx \
	<<<'1.00,MiB,uncore_imc/cas_count_read/,9,100.00,,'
saved 'a constant that is not known' 'total=missing exit 1' 'x / #num_packages' <<<'8,,x,9,100.00,,'
check_match 'is asked for by name' 'give --set SOCKET_COUNT=' "$(<errors)"
saved 'and is taken from --set' 'total=4 exit 0' 'x / #num_packages' -s socket_count=2 \
	<<<'8,,x,9,100.00,,'
unreadable 'a decimal comma between commas is refused' '1: .*decimal comma' \
	<<<'22,25,MiB,x,9,100,00,,'
unreadable 'thousands separators are refused' '1: .*thousands' <<<'1.234;;x;9;100;;'

unreadable "a spreadsheet's error is not taken for a comment" '1: expected a count' <<'END'
#N/A,,uncore_imc_0/x/,9,100.00,,
5,,uncore_imc_1/x/,9,100.00,,
END
unreadable 'a bad line is refused' '1: expected a count' < <(printf '\e[2J,,x,9,100.00,,\n')
check_equal 'and shown without its control characters' 0 "$(grep -c $'\e' errors)"
saved 'runs that were appended without a title' 'total=2 total=4 exit 0' 'x / duration_time' <<'END'
1.000000,2,,x,2000000000,100.00,,
1.000250,4.0010,,x,2000500000,100.00,,
END
saved 'the tail of a log of merged boxes has no first rate' 'total=missing total=4 exit 1' \
	'x / duration_time' <<'END'
100.0,2,,x,240000000000,100.00,,
101.0,4,,x,240000000000,100.00,,
END
saved 'but a whole one has, also before a short interval' 'total=2 total=40 exit 0' \
	'x / duration_time' <<'END'
1.0,2,,x,240000000000,100.00,,
1.1,4,,x,24000000000,100.00,,
END
cat >cpus.csv <<'END'
CPU0,2,,x,9,100.00,,
CPU1,6,,x,9,100.00,,
END
saved 'CPUs are not taken for sockets' 'CPU0=2 CPU1=6 total=missing exit 1' 'x / #num_packages' <cpus.csv
saved 'so --set holds' 'CPU0=2 CPU1=6 total=8 exit 0' 'x / #num_packages' -s SOCKET_COUNT=1 <cpus.csv
name=$(repeat x 120)
saved "a name as long as a private event's" 'total=8 exit 0' "$name" <<<"8,,$name,9,100.00,,"

cat >widths.json <<'END'
[{"MetricName": "width", "MetricExpr": "8", "Platforms": "snbep;ivt"},
 {"MetricName": "width", "MetricExpr": "16"},
 {"MetricName": "bytes", "MetricExpr": "a * width", "Platforms": "ivt"},
 {"MetricName": "bytes", "MetricExpr": "a * width", "Platforms": "hsx"},
 {"MetricName": "bytes", "MetricExpr": "a * width"}]
END
check_equal "a formula names its own platform's definition" 'total=96 exit 0 total=192 exit 0' \
	"$(for platform in ivt hsx; do values -f widths.json -M bytes -p $platform abc.csv; done | xargs)"
check_equal 'and none where that differs among its platforms' 'exit 1' \
	"$(values -f widths.json -M bytes -p bdx abc.csv)"
refused 'the platform is not guessed' 1 'width differs by platform: give --platform' \
	eval -f widths.json -M width abc.csv

# bad_keys MESSAGE KEYS
bad_keys() {
	refused "refused: $2" 1 "$1" eval abc.csv -f <(echo "[{\"MetricName\": \"m\", \"MetricExpr\": \"a\", $2}]")
}
bad_keys 'ScaleUnit is not a factor' '"ScaleUnit": "1,5MB"'
bad_keys 'ScaleUnit is not a factor' '"ScaleUnit": "0x10B"'
bad_keys 'ScaleUnit is not a string' '"ScaleUnit": 100'
bad_keys 'Platforms is not a string' '"Platforms": ["ivt"]'
bad_keys 'duplicate object key' '"MetricExpr": "b"'
bad_keys 'metricexpr is given twice' '"metricexpr": "b"'

cat >dram.csv <<'END'
1.0,S0,1,1000.00,MiB,dram_read,500000000,50.00,,
1.0,S1,1,<not counted>,MiB,dram_read,0,0.00,,
END
check_equal 'the table' "\
      time  metric                         S0             S1          total  unit
     1.000  dram_read_bandwidth       1048.58* <not counted>  <not counted>  MB/s  (* multiplexed: counted 50.0% of the time)" \
	"$(uncorectl eval dram.csv)"
check_equal 'JSON lines' '[1,"S0",1048.576,"multiplexed",50] [1,"S1",null,"not counted",null]' \
	"$(uncorectl eval --json <dram.csv |
		jq -c '[.time, .scope, .value, .status, .counted] | map(numbers += 0)' |
		head -n 2 | paste -sd' ')"
echo old >out.prom
ln out.prom old.prom
(umask 022; uncorectl eval --prometheus out.prom dram.csv)
check_equal 'Prometheus leaves out what is absent' "\
uncore_socket_dram_read_bandwidth{socket=\"0\",unit=\"MB/s\"} 1048.576
uncore_counted_ratio{metric=\"dram_read_bandwidth\",scope=\"S0\"} 0.5
uncore_counted_ratio{metric=\"dram_read_bandwidth\",scope=\"S1\"} 0
uncore_counted_ratio{metric=\"dram_read_bandwidth\",scope=\"total\"} 0" "$(grep -v '^#' out.prom)"
check_equal 'its file is replaced, not rewritten' 'old out.prom' "$(<old.prom) $(echo out.prom*)"
check_equal 'and a collector can read it' 644 "$(stat -c %a out.prom)"
refused 'two metrics of one series' 1 'a.b and a_b would have the same name' eval --prometheus - \
	-f <(printf 'Formula Name,Formula\na.b,a\na_b,b\n') abc.csv

jq -n '[{MetricName: "=a,\"b\"\n", MetricExpr: "1e-9 * a", ScaleUnit: "1\"}\\"}]' >odd.json
check_equal 'text stays text in CSV' ',total,"'\''=a,""b"" ",1.2e-08,"""}\",ok,100.00' \
	"$(uncorectl eval -f odd.json --csv abc.csv | sed 1d)"
check_equal 'and in Prometheus' 'uncore_system__a__b__{unit="\"}\\"} 1.2e-08' \
	"$(uncorectl eval -f odd.json --prometheus - abc.csv | grep ^uncore_system)"
check_match 'C1 control characters are blanked, and other letters kept' '^a 2Jµ ' \
	"$(uncorectl eval -f <(printf '%s' '[{"MetricName": "a\u009b2Jµ", "MetricExpr": "a"}]') abc.csv | sed 1d)"
check_equal 'a table that is not UTF-8 opens' 'total=12 exit 0' \
	"$(values -f <(printf 'Formula Name,Formula,Formula Description\nx,a,5 \xb5s\n') abc.csv)"
check_match 'a small value is not shown as 0' ' 1.2e-08 ' "$(uncorectl eval -f odd.json abc.csv)"

metric unc_m_cas_cuont.rd
refused 'a misspelt command' 2 'did you mean stat' stta
refused 'a misspelt option' 2 'did you mean --formulas' eval --fromulas x
refused 'a misspelt metric' 2 'did you mean dram_read_bandwidth' eval -M dram_read_bandwith
refused 'a misspelt platform' 2 'did you mean snbep' list -p snb-ep
refused 'a misspelt pattern' 1 'did you mean unc_m_cas_count.rd' list -p skx unc_m_cas_cuont.rd
refused 'a misspelt constant' 2 'did you mean SOCKET_COUNT' eval -s SOKET_COUNT=2
refused 'a misspelt event' 1 'did you mean unc_m_cas_count.rd' eval -f m.json \
	<(echo '1,,UNC_M_CAS_COUNT.RD,9,100.00,,')
refused 'a shipped metric is not misspelt' 1 'needs unc_m_cas_count_sch0.rd, which standard input lacks' \
	eval -M channels <<<'1,,UNC_M_CAS_COUNT.RD,9,100.00,,'
refused 'metrics without their events are mentioned' 0 'lack of events: 1 .*such as y' \
	eval -f <(printf 'Formula Name,Formula\nx,a\ny,c\n') abc.csv
refused 'a bad interval' 2 'whole number' stat -I 1.5
refused "perf's table is not for eval" 1 'perf stat -x' eval <(echo '  1,234  x')
refused 'broken JSON' 1 ':2: ' eval -f <(printf '[{\n"a" 1}]') abc.csv
refused 'too many metrics' 1 'limit of 20000 metrics' eval -f <(echo 'Formula Name,Formula'
	seq -f 'm%g,a' 20001) abc.csv
refused 'a name with two formulas in a table' 1 ':3: X: an earlier row' \
	eval -f <(printf 'Formula Name,Formula\nx,a\nX,b\n') abc.csv
refused 'an endless formula file' 1 'limit of 32 MiB' eval -f <(yes) abc.csv
check_match 'running out of memory is said in words' 'out of memory' \
	"$(ulimit -v 100000; uncorectl eval -f <(echo '['; yes '{},' | head -n 3000000) abc.csv 2>&1)"
refused 'an endless line' 1 'longer than 64 KiB' eval <(yes | tr -d '\n')
refused 'the input is not overwritten' 2 'both an input and the output' eval -o dram.csv dram.csv
refused 'a full disk' 1 'No space' eval -o /dev/full dram.csv

check_equal 'list gives encoding, counters and filters' \
	'["event=0x36,umask=0x3,filter_opc=?",[0],["filter_opc"]]' \
	"$(uncorectl list -p snbep --json unc_c_tor_occupancy.miss_opcode |
		jq -c '[.encoding, .counters, .needs]')"
for directory in "$TOP"/sysfs-events/catalogue*/*/; do
	uncorectl list -p "$(basename "$directory")" --json metrics | jq -r '.name + .formula'
	# stat chooses among all definitions of these, by the counters that they take.
	uncorectl list -p "$(basename "$directory")" --json -f "$TOP/tools/uncorectl/metrics/metrics.json" metrics |
		jq -r 'select(.lacks | not) | .name + .formula' |
		grep -E '^(dram_(read_|write_)?bandwidth|uncore_frequency)'
done | sort -u >used
# amd_uncore has no catalogue, so uncorectl-amd.sh counts its definitions.
jq -r '.[] | .MetricName + .MetricExpr' "$TOP/tools/uncorectl/metrics/metrics.json" |
	grep -v amd_ | sort -u >shipped
check_equal 'every shipped definition serves some platform' "$(<shipped)" "$(comm -12 shipped used)"

seconds() {
	awk -v n="$1" 'BEGIN { for (t = 1; t <= n; t++) for (s = 0; s < 2; s++)
		printf "%d.000100000,S%d,1,%d.25,MiB,dram_read,1000000000,100.00,,\n", t, s, t }'
}
check_equal 'a day of samples streams through 4 MiB of memory' 259201 \
	"$(seconds 86400 | (ulimit -d 4096; uncorectl eval --csv) | wc -l)"

# Pairing each name with each metric, or each raw event with each other, would take a minute.
seq 19000 | jq -n '[inputs | {MetricName: "m\(.)", MetricExpr: "cha@event=1,umask=\(.)@"}]' >many.json
seq 19000 | awk '{ for (s = 0; s < 2; s++)
	printf "S%d,1,%d,,uncore_cha/event=1,umask=%d/,9,100.00,,\n", s, $1, $1 }' >many.csv
check_equal 'many metrics by name, of many raw events, take little time' 15000 "$(
	ulimit -t 10
	uncorectl eval --csv -f many.json -M "$(seq -s , -f m%g 15000)" many.csv |
		awk -F, '$2 == "total" && $3 == "m" $4 / 2' | wc -l)"

make -s -C "$TOP" install-uncorectl DESTDIR="$work/root" PREFIX=/opt >/dev/null
options=$(uncorectl --help | grep -o -- '--[a-z-]\+')
check_equal 'the manual has every option' "$options" "$(for option in $options; do
	grep -qF -- "${option//-/\\-}" root/opt/share/man/man1/uncorectl.1 && echo "$option"
done)"
complete_line() {
	bash -c '. root/opt/share/bash-completion/completions/uncorectl
		COMP_WORDS=(uncorectl "$@") COMP_CWORD=$#
		_uncorectl uncorectl "${*: -1}" "${COMP_WORDS[$# - 1]}"
		echo "${COMPREPLY[*]}"' - "$@"
}
check_equal 'completion' 'status stat|--formulas|snbep|llc,uncore_frequency' \
	"$(complete_line st)|$(complete_line stat --f)|$(complete_line list -p snbe)|$(
		complete_line eval -p gnr -M llc,unc)"
make -s -C "$TOP" uninstall-uncorectl DESTDIR="$work/root" PREFIX=/opt
check_silent 'uninstalling leaves no file' find root -type f

tap_done
