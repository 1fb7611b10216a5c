# SPDX-License-Identifier: GPL-2.0-only
#
# Example rules for the series of "uncorectl export". Name this file under rule_files.
groups:
  - name: uncore
    rules:
      # rate() alone would take a gap for a time without traffic. Dividing by the
      # share of the time that the counter covers puts that right.
      - record: socket:uncore_dram_read_bytes:rate5m
        expr: >
          rate(uncore_dram_read_bytes_total[5m]) / ignoring (metric)
          (rate(uncore_covered_seconds_total{metric="dram_read_bandwidth"}[5m]) > 0)
      - record: socket:uncore_dram_write_bytes:rate5m
        expr: >
          rate(uncore_dram_write_bytes_total[5m]) / ignoring (metric)
          (rate(uncore_covered_seconds_total{metric="dram_write_bandwidth"}[5m]) > 0)

      - alert: UncoreCountsNothing
        expr: uncore_up == 0
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} has no driver for its metrics: run uncorectl status there."

      - alert: UncoreCountsFail
        expr: increase(uncore_errors_total[15m]) > 2
        annotations:
          summary: "{{ $labels.metric }} has gaps on socket {{ $labels.socket }} of {{ $labels.instance }}."

      # Even traffic needs evenly fitted DIMMs. A channel without any is left out.
      - alert: UncoreChannelsUneven
        expr: >
          max without (channel, node, die) (rate(uncore_dram_read_by_channel_bytes_total[5m]) > 1e9)
          > 2 * min without (channel, node, die) (rate(uncore_dram_read_by_channel_bytes_total[5m]) > 0)
        for: 1h
        annotations:
          summary: "A channel on socket {{ $labels.socket }} of {{ $labels.instance }} has twice the reads of another."
