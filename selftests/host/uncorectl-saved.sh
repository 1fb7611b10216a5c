#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What uncorectl eval makes of saved runs: their times, their spellings and their kinds.
# The lines with 1258 MB/s are real output of perf, from a lab machine with that traffic.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cd "$work" || exit

# totals [OPTION...] <RUN: prints each sample's total, or its status, and then the exit status.
totals() {
	uncorectl eval --csv "$@" 2>errors |
		awk -F, '$2 == "total" { printf "%s ", $4 == "" ? $6 : sprintf("%.0f", $4) }'
	echo "exit ${PIPESTATUS[0]}"
}

# gives NAME EXPECTED [OPTION...] <RUN
gives() {
	check_equal "$1" "$2" "$(totals "${@:3}")"
}

says() {
	check_match '... and says why' "$1" "$(<errors)"
}

cat >runs.csv <<'END'
1202.50,MiB,dram_read,2004166336,100.00,,
1002181265,ns,duration_time,1002181265,100.00,,
12002.50,MiB,dram_read,20004166336,100.00,,
10002181265,ns,duration_time,10002181265,100.00,,
END
gives 'runs that were appended with 2>>' '1258 1258 exit 0' <runs.csv
gives 'also with the duration first' '1258 1258 exit 0' < <(tac runs.csv)
gives 'also the same run twice' '1258 1258 exit 0' < <(head -n 2 runs.csv; head -n 2 runs.csv)
gives 'and with no duration, but --set' '1258 1258 exit 0' -s duration_time=1.002083 \
	< <(sed -n '1{p;p}' runs.csv)
gives 'runs of different events and lengths are not mixed' 'exit 1' \
	< <(sed '3s/dram_read/dram_write/' runs.csv)
says 'line 4: .*--append'
gives 'an event in two groups is one run' '1258 exit 0' < <(sed -n '1{p;p};2p' runs.csv)

cat >log.csv <<'END'
1.001014612,CPU0,600.64,MiB,dram_read [uncore_sum_imc],1001076639,100.00,,
1.001014612,CPU2,600.64,MiB,dram_read [uncore_sum_imc],1001075797,100.00,,
1.001014612,CPU0,1001122146,ns,duration_time,1001122146,100.00,,
2.002282676,CPU0,600.76,MiB,dram_read [uncore_sum_imc],1001269257,100.00,,
2.002282676,CPU2,600.76,MiB,dram_read [uncore_sum_imc],1001269055,100.00,,
2.002282676,CPU0,1001267774,ns,duration_time,1001267774,100.00,,
2.501989559,CPU0,299.82,MiB,dram_read [uncore_sum_imc],499703464,100.00,,
2.501989559,CPU2,299.82,MiB,dram_read [uncore_sum_imc],499701060,100.00,,
2.501989559,CPU0,499703464,ns,duration_time,499703464,100.00,,
END
gives 'a whole log' '1258 1258 1258 exit 0' <log.csv
gives 'a tail that starts within an interval' 'missing 1258 1258 exit 1' < <(tail -n 8 log.csv)
gives 'a tail of one interval' 'missing exit 1' < <(tail -n 2 log.csv)
says 'needs two intervals'
gives 'a log that has lost an interval' '1258 missing exit 1' < <(sed '4,6d; /duration/d' log.csv)
says ':3: no rate: .*intervals are missing'

# Wherever a log is cut, and however many boxes perf has merged, a rate is right or absent.
for parts in 1 2 3 12 240; do
	awk -v parts=$parts 'BEGIN { srand(parts)
		for (i = 0; i < 12; i++) {
			t += step = 1 + rand() / 1000
			for (s = 0; s < 2; s++)
				printf "%.9f,S%d,1,%.2f,MiB,dram_read,%.0f,100.00,,\n", t, s, 600 * step,
					parts * (step + rand() / 1e5) * 1e9
		} }' >long.csv
	for first in $(seq 21); do
		tail -n "+$first" long.csv | totals
	done
	cat long.csv long.csv | totals
	printf '1.0,S%d,1,600,MiB,dram_read,%de9,100.00,,\n' 0 $parts 1 $parts | cat - long.csv | totals
done | tr ' ' '\n' | sort | uniq -c >cuts
check_equal 'any tail or join gives the right rate or none' '0 1 1258 exit missing' \
	"$(awk '{ print $2 }' cuts | xargs)"
check_equal 'and only its first sample may lack one' 100 "$(awk '/missing/ { print $1 }' cuts)"

gives 'perf 6.12 with -D 500' 'missing exit 1' <<'END'
602.41,MiB,dram_read,1004015681,100.00,,
1002177944,ns,duration_time,1002177944,100.00,,
END
says 'delay of -D'
gives 'with -D 300' 'missing exit 1' <<'END'
842.34,MiB,dram_read,1403904587,100.00,,
1002125771,ns,duration_time,1002125771,100.00,,
END
gives 'with -D and many boxes' 'missing exit 1' <<'END'
Events disabled
Events enabled
842.34,MiB,dram_read,168468550440,100.00,,
1002125771,ns,duration_time,1002125771,100.00,,
END
gives 'with -D and -I' '1258 1258 exit 0' <<'END'
Events disabled
Events enabled
0.400410594,480.55,MiB,dram_read,800924678,100.00,,
0.400410594,900731335,ns,duration_time,900731335,100.00,,
0.800918665,480.61,MiB,dram_read,801019667,100.00,,
0.800918665,400509145,ns,duration_time,400509145,100.00,,
END
gives 'perf 6.1 with -D 500' '1258 exit 0' <<'END'
602.51,MiB,dram_read,1004189985,100.00,,
502093428,ns,duration_time,502093428,100.00,,
END
gives "perf 7.3's tool/duration_time/" '1258 exit 0' <<'END'
CPU0,121.28,MiB,uncore_sum_imc/dram_read/,202140354,100.00,,
CPU2,121.27,MiB,uncore_sum_imc/dram_read/,202112736,100.00,,
CPU0,202138557,,tool/duration_time/,1,100.00,,
END
gives 'a share of 14.9% that perf 6.12 prints as 14.00' '1258 exit 0' <<'END'
1200.00,MiB,dram_read,298000000,14.00,,
1000000000,ns,duration_time,1000000000,100.00,,
END
gives 'a late reading has its own time' '1258 1258 1258 exit 0' <<'END'
0.1,120,MiB,dram_read,200000000,100.00,,
0.2,138,MiB,dram_read,230000000,100.00,,
0.3,102,MiB,dram_read,170000000,100.00,,
END

gives "a spreadsheet's exponents" '1258 1258 exit 0' \
	< <(printf '%d.0,1.2E+03,MiB,dram_read,2E+09,100.00,,\n' 1 2)
gives 'a decimal comma between commas' 'exit 1' <<<'602,54,MiB,dram_read,1004228620,100,00,,'
says 'locale.*LC_ALL=C'
gives 'a decimal comma between semicolons' '1258 1258 exit 0' < <(tr ',.' ';,' <runs.csv)
gives 'a decimal comma in JSON' '1258 exit 0' <<'END'
{"interval" : 0.200217803, "counter-value" : "240,345093", "unit" : "MiB", "event" : "dram_read", "event-runtime" : 400581045, "pcnt-running" : 100,00, "metric-value" : "0,000000", "metric-unit" : "(null)"}
END

# second VALUE,UNIT,EVENT...: prints an interval of one second.
second() {
	printf '1.0,S0,1,%s,1000000000,100.00,,\n' "$@"
}
for line in 1000.00,MiB,uncore_imc/cas_count_read/ 16384000,,UNC_M_CAS_COUNT.RD \
	16384000,,uncore_imc/event=0x4,umask=0x3/ 16384000,,uncore_sum_imc/config=0x304/; do
	gives "${line#*,*,} serves as dram_read" '1049 exit 0' -p clx -M dram_read_bandwidth \
		< <(second "$line")
done
gives 'but not without the platform' 'exit 1' -M dram_read_bandwidth < <(second "$line")
says 'with --platform'
gives 'nor another encoding, or the same on another box type' 'exit 1' -p clx \
	-M dram_read_bandwidth < <(second 9,,uncore_imc/event=4,umask=1/ 9,,uncore_cha/event=4,umask=3/)
gives 'each box counts once, under whichever name' '3146 exit 0' -p clx -M dram_read_bandwidth \
	< <(second 1000,MiB,uncore_imc_{0,1}/cas_count_read/ 16384000,,uncore_imc_{1,2}/event=4,umask=3/)
gives 'and not beside its sum' '2097 exit 0' -p clx -M dram_read_bandwidth \
	< <(second 1000,MiB,uncore_imc_0/cas_count_read/ 32768000,,UNC_M_CAS_COUNT.RD.sum)
gives 'the subchannels add up to dram_read' '2097 exit 0' -p gnr -M dram_read_bandwidth \
	< <(second 16384000,,UNC_M_CAS_COUNT_SCH{0,1}.RD)
gives 'but one alone is not taken for it' 'exit 1' -p gnr -M dram_read_bandwidth \
	< <(second 16384000,,UNC_M_CAS_COUNT_SCH0.RD)
gives 'clusters add up, and are not taken for boxes' '2097 exit 0' -p spr -M dram_read_bandwidth \
	< <(second 1000,MiB,uncore_sum_imc_{0,1}/dram_read/ 500,MiB,uncore_imc_{0,1,2,3}/cas_count_read/)
unfiltered='uncore_cbox/UNC_C_TOR_INSERTS.OPCODE,filter_opc=0x1c8,filter_tid=0x3e/'
jq -n --arg event "${unfiltered//\//@}" '[{MetricName: "m", MetricExpr: $event}]' >m.json
gives 'a filter that has no effect gives no value' 'exit 1' -p hsx -f m.json \
	< <(second "9,,$unfiltered")
says 'counts unfiltered on hsx'

# The value is 1 to 200 in turn. The last sample is short, and the hundredth has no count.
awk 'BEGIN { for (t = 1; t <= 200; t++)
		printf "%d.0,S0,1,%s,,x,1000000000,100.00,,\n", t, t == 100 ? "<not counted>" : t
	print "200.5,S0,1,500,,x,500000000,100.00,," }' >ramp.csv
echo '[{"MetricName": " =x", "MetricExpr": "x / duration_time", "ScaleUnit": "1/s"}]' >m.json
summary="S0,' =x,102.756892231,101,199,1000,/s,200,1"
check_equal 'a summary weighs its mean by time, and counts gaps' "$summary" \
	"$(uncorectl eval -f m.json --summary --csv ramp.csv | sed -n 2p)"
check_equal 'in a table' "\
metric  scope       mean     median        p99       peak  samples   gaps  unit
 =x     S0        102.76     101.00     199.00    1000.00      200      1  /s" \
	"$(uncorectl eval -f m.json --summary ramp.csv | head -n 2)"
check_equal 'without a value, it has no figures' '[null,null,0,1]' \
	"$(sed -n 100p ramp.csv | uncorectl eval -f m.json --summary --json |
		jq -c 'select(.scope == "S0") | [.mean, .peak, .samples, .gaps]')"

cat >stat.csv <<'END'
time,scope,metric,value,unit,status,counted,driver
1.000000,S0-ch0,dram_read_bandwidth,1.5e-05,MB/s,multiplexed,50.00,uncore_pmu
1.000000,S0,dram_read_bandwidth,1258.2912,MB/s,ok,100.00,uncore_pmu
1.000000,total,dram_read_bandwidth,,MB/s,failed,,uncore_pmu
1.000000,S0,'=mine,-3,,ok,100.00,uncore_pmu
1.000000,total,'=mine,,,undefined,,uncore_pmu
END
sed -i '1!{p; s/^1/2/}' stat.csv
sort -s -t, -k1,1n -o stat.csv stat.csv
check_equal 'the CSV of stat is read as it was written' "$(cut -d, -f1-7 stat.csv)" \
	"$(uncorectl eval --csv stat.csv)"
check_equal 'and so is its JSON' "$(cut -d, -f1-7 stat.csv)" \
	"$(uncorectl eval --json stat.csv | uncorectl eval --csv)"
gives '-M takes its groups' 'failed failed exit 0' -M dram <stat.csv
gives 'and names what it lacks' 'failed failed exit 1' -M dram,llc_miss_rate <stat.csv
says 'no value of llc_miss_rate'
gives 'a damaged value is refused' 'failed failed exit 1' -M dram < <(sed '3s/1258/1x58/' stat.csv)
says ':3: expected a value'
for format in csv json; do
	check_equal "a summary of stat's $format is that of its counts" "$summary" \
		"$(uncorectl eval -f m.json --$format ramp.csv | uncorectl eval --summary --csv |
			sed -n "2s/'*=x/' =x/p" | sed "s/' *'/'/; s/, '/,'/")"
done

# Lines that repeat are read by their shape. A changing variance keeps that from happening.
awk 'BEGIN { srand(3); for (t = 1; t <= 300; t++) for (s = 0; s < 2; s++)
	printf "%16.9f,S%d,1,%.*f,,x,%d.00%%,%d,%s,,\n", t, s, 2 * int(3 * rand()), 10 ^ (15 * rand()),
		t, t % 7 ? 1e9 : 5e8, t % 7 ? "100.00" : "50.00" }' >varied.csv
check_equal 'a line is read alike by its shape and by the parser' \
	"$(uncorectl eval -f m.json --csv varied.csv | grep total)" \
	"$(sed 's/,[0-9.]*%//' varied.csv | uncorectl eval -f m.json --csv | grep total)"

tap_done
