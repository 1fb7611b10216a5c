#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# stat and top on snbep. The traffic is given in raw codes, and the values follow from its rates.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# A second's traffic for each of a socket's 4 channels, 8 CBoxes and 2 links.
flow imc 0x0304 1000000 die=0
flow imc 0x0304 3000000 die=1
flow imc 0x0c04 1000000
flow imc 0x0001 500000
flow imc 0x0102 100000
flow imc 0x0010 1000000
flow imc 0x0080 16000000
flow imc 0x0000 800000000
flow cbox 0x0000 2000000000 die=0
flow cbox 0x0000 3000000000 die=1
flow ubox 0xff 2000000000 die=0
flow ubox 0xff 3000000000 die=1
flow imc 0xff 800000000
read_opcode=$((0x182 << 23))
flow cbox 0x0135 4000000 exact attr0=$read_opcode
flow cbox 0x0335 1000000 exact attr0=$read_opcode
flow cbox 0x0336 200000000 exact attr0=$read_opcode
flow cbox 0x4335 750000 exact attr0=$((read_opcode | 1 << 10))
flow cbox 0x0135 250000 exact attr0=$((0x19e << 23))
flow cbox 0x0135 500000 exact attr0=$((0x19c << 23))
flow cbox 0x0a35 1500000 exact
flow qpi 0x0014 1000000000
flow qpi 0x0200 400000000
flow qpi 0x0400 100000000
flow qpi 0x200038 1000000 attr0=$((0x8 << 48 | 0x1c00))
flow qpi 0x200038 2000000 attr0=$((0x2 << 48 | 0x1c00))
flow qpi 0x200038 5000000 attr0=0x1c80

alone() {
	uncorectl stat --csv -M "$1" -- sleep 1 >alone.csv
	expect alone.csv "$@"
}

uncorectl stat --csv -- sleep 1 >default.csv
expect default.csv dram_read_bandwidth S0 256
expect default.csv dram_read_bandwidth S1 768
expect default.csv dram_read_bandwidth total 1024
expect default.csv llc_misses_per_second total 24
expect default.csv link_out_bandwidth S1 6400
expect default.csv uncore_frequency S1 3
expect default.csv uncore_frequency total 2.5
check_equal 'the default metrics all count all the time' ok "$(sed 1d default.csv | cut -d, -f6 | sort -u)"
alone dram_peak_bandwidth S0 51200
alone dram_utilisation S1 2
alone dram_page_hit_rate S0 75
alone dram_page_empty_rate S0 20
alone dram_page_miss_rate total 3.3333
alone dram_read_queue_latency total 20
alone llc_miss_rate S0 25
alone llc_miss_latency S0 100
alone llc_miss_latency total 80
alone node0_share S0 75
alone link_utilisation total 25
alone link_response_bandwidth S0 384
alone link_modified_bandwidth S0 128
alone link_writeback_bandwidth S0 640
alone pcie_out_bandwidth S0 128
alone pcie_in_bandwidth S0 256 2

uncorectl stat --csv -M all -- sleep 2 >all.csv
check_equal 'multiplexed metrics are marked' multiplexed "$(cell pcie_out_bandwidth S0 6 <all.csv)"
expect all.csv pcie_out_bandwidth S0 128 2
check_equal '0 over 0 is undefined, and an idle event is 0' ',undefined 0,multiplexed' \
	"$(
	echo '[{"MetricName": "m", "MetricExpr": "unc_h_requests.reads / unc_h_requests.writes"}]' >m.json
	uncorectl stat --csv -f m.json -- true | tail -n 1 | cut -d, -f4,6) $(
		grep S0,link_in_bandwidth all.csv | cut -d, -f4,6)"

# Bursts meet different groups at different times, so only a ratio within one group stays exact.
# The pauses grow, since equal ones could keep in step with the multiplexing.
cat >bursts <<'END'
for i in $(seq 20); do
	labctl inject ha 0x0301 $((i * i * 1000)) even
	usleep $((i * 400))
done >/dev/null
END
cat >ratio.json <<'END'
[{"MetricName": "filler", "MetricExpr": "ha@event=2@ + ha@event=3@ + ha@event=4@"},
 {"MetricName": "ratio", "MetricExpr": "ha@event=1,umask=3@ / ha@event=1,umask=0xf@"}]
END
uncorectl stat --csv -f ratio.json -- sh bursts >ratio.csv
check_equal "a ratio's events count together" '1 multiplexed' \
	"$(cell ratio total 4 <ratio.csv) $(cell ratio total 6 <ratio.csv)"
flow cbox 0x0836 3000000 exact
echo '[{"MetricName": "m", "MetricExpr": "unc_c_counter0_occupancy / unc_c_tor_occupancy.all"}]' >m.json
check 'an event that watches counter 0 may come first in a formula' \
	near 1 "$(uncorectl stat --csv -f m.json -- sleep 1 | cell m total 4)" 0.1
check_silent 'planning leaves no refusals behind' cat /sys/module/uncore_pmu/status/refusals

perf stat -C 2 -e '{uncore_imc_3/event=5/,uncore_imc_3/event=6/,uncore_imc_3/event=7/,uncore_imc_3/event=9/}:D' \
	-o /dev/null -- uncorectl stat --csv -M dram_read_bandwidth -- sleep 1 >taken.csv
check_equal 'with no counter free, a socket and the total are not counted' \
	'ok ,not counted ,not counted' \
	"$(cell dram_read_bandwidth S0 6 <taken.csv) $(tail -n 2 taken.csv | cut -d, -f4,6 | xargs)"

uncorectl stat --json -M clock -I 250 -n 4 >intervals.json
check_equal 'intervals keep time' '0.25 0.50 0.75 1.00' \
	"$(sed -n 's/{"time":\(....\).*"total".*/\1/p' intervals.json | xargs)"

uncorectl stat -M dram_read_bandwidth -I 100 --prometheus uncore.prom &
sleep 0.35
check 'the Prometheus file is there while it runs' \
	near 768 "$(sed -n 's/^uncore_socket_dram_read_bandwidth{socket="1",.*} //p' uncore.prom)" 0.1
kill $!
wait $!
check_equal 'SIGTERM ends it cleanly' '0 uncore.prom*' "$? $(echo uncore.prom*)"

uncorectl stat -- sh -c 'exit 7' >/dev/null
check_equal "the command's status is passed on" 7 $?
uncorectl stat -- sleep 9 >/dev/null &
sleep 1
kill $!
wait $!
check_equal 'and so is a signal, to the command and back' 143 $?
uncorectl stat -- no-such-command >/dev/null 2>&1
check_equal 'a command that is not there gives 127' 127 $?

echo '[{"MetricName": "a", "MetricExpr": "unc_m_cas_cuont.rd"},
	{"MetricName": "b", "MetricExpr": "unc_c_tor_inserts.opcode"},
	{"MetricName": "c", "MetricExpr": "unc_c_tor_inserts.opcode@filter_ocp=1@"},
	{"MetricName": "d", "MetricExpr": "unc_c_clockticks@filter_tid=1@"},
	{"MetricName": "e", "MetricExpr": "unc_c_clockticks"}]' >wrong.json
said=$(uncorectl stat -f wrong.json -M a,b,c,d,e -- true 2>&1; echo "exit $?")
check_match 'a misspelt event' 'a: .*did you mean unc_m_cas_count.rd' "$said"
check_match 'a filter that is needed' 'b: .*without a value for filter_opc' "$said"
check_match 'a misspelt term' 'c: .*did you mean filter_opc' "$said"
check_match 'a filter without effect' 'd: .*would count unfiltered, since bits 0x1 ' "$said"
check_match 'the good metric is shown, and the status is 1' '^e .* exit 1' "$(echo "$said" | tail -n 2 | xargs)"

check_match 'top shows sockets and the system' '^DRAM MB/s 51[12]... \[ \] 102[34]... \[ \] 153[56]' \
	"$(top_screen)"
check_match 'channels' '^ channel 3 12[78]... .* 25[56]... ' "$(top_screen c)"
check_match 'and link load' '^ link 1 load % 2(4.9|5.0)' "$(top_screen l)"

(sleep 2.5; labctl poke uncore_imc_2 ctl0 0 die=1) &
uncorectl stat --csv -M dram_read_bandwidth -I 2000 -n 6 >hit.csv 2>/dev/null
check_equal 'interference fails the run' 1 $?
check_match 'and the socket, which then counts again' '^ok .*failed .*ok$' \
	"$(grep ,S1, hit.csv | cut -d, -f6 | xargs)"
expect hit.csv dram_read_bandwidth S1 768
uncorectl stat --csv -M dram_read_bandwidth -- labctl poke uncore_imc_2 ctl0 0 die=1 >hit.csv 2>&1
check_equal 'a short run is checked when it ends' '1 failed' "$? $(cell dram_read_bandwidth S1 6 <hit.csv)"

tap_done
