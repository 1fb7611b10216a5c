#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On skx, for host/uncorectl-prometheus.sh: what Prometheus makes of the exporter.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh
ip link set lo up

# query EXPRESSION: the values of its result.
query() {
	promtool query instant http://127.0.0.1:9090 "$1" | sed -n 's/.* => \([^ ]*\) .*/\1/p' | xargs
}

cat >prometheus.yml <<END
global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: [rules.yml]
scrape_configs: [{job_name: uncore, static_configs: [{targets: ["127.0.0.1:9737"]}]}]
END
check 'promtool takes the example rules' promtool check rules --lint-fatal rules.yml

flow imc 0x304 1000000 die=0
flow imc 0x304 2000000 die=1
flow uncore_imc_3 0x304 200000000 die=0
flow uncore_iio_4 0x701000000183 250000 die=1
uncorectl export -M all 2>log &
sleep 1
wget -qO page http://127.0.0.1:9737/metrics
check_silent "promtool has nothing against all metrics' series" sh -c 'promtool check metrics <page'
kill $!
wait

uncorectl export 2>log &
prometheus --config.file prometheus.yml --storage.tsdb.path data \
	--web.listen-address 127.0.0.1:9090 2>prometheus.log &
sleep 50
check_equal 'every scrape works' 1 "$(query 'min_over_time(up[1m])')"
check "a socket's rate is its traffic" near 768e6 \
	"$(query 'rate(uncore_dram_read_bytes_total{socket="1"}[20s])')" 0.5
check 'channels join their socket, and add up to it' near 1 "$(query '
	sum by (socket) (rate(uncore_dram_read_by_channel_bytes_total{socket="0"}[20s]))
	/ on (socket) rate(uncore_dram_read_bytes_total[20s])')" 0.01
check "a device's rate is its traffic" near 1e6 \
	"$(query 'rate(uncore_pcie_in_by_device_bytes_total{device="0000:85:00.0"}[20s])')" 2
check_equal 'the rules find the busy channel' 1 \
	"$(query 'ALERTS{alertname="UncoreChannelsUneven",socket="0"}')"

labctl say fault uncore_imc_1 ones die=1
sleep 20
check_equal 'in a gap, Prometheus has no value for that socket' 1 \
	"$(query 'count(uncore_dram_read_bytes_total)')"
check_equal 'and an alert fires' 1 \
	"$(query 'ALERTS{alertname="UncoreCountsFail",metric="dram_read_bandwidth",socket="1"}')"
labctl say restore
sleep 30
check_equal 'the counter never went back' 0 \
	"$(query 'resets(uncore_dram_read_bytes_total{socket="1"}[5m])')"
check 'the example rule gives the true rate across the gap' near 768e6 \
	"$(query 'socket:uncore_dram_read_bytes:rate5m{socket="1"}')" 2
tap_done
