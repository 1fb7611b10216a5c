#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On an spr with four HBM channels on each socket, HBM traffic shows without being asked for.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

flow hbm 0xcf05 1000000
flow hbm 0xf005 500000 die=1
uncorectl stat --csv -- sleep 1 >out.csv
expect out.csv hbm_read_bandwidth total 256
expect out.csv hbm_write_bandwidth S1 64
expect out.csv dram_read_bandwidth total 0
tap_done
