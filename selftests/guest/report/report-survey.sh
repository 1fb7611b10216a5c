#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Prints the machine's shape, and then what its boxes are wired to and what they count.
# Last comes the shape as it is without a driver.
# shellcheck source=selftests/guest/report/report-lib.sh
. report-lib.sh
install_modules msr

uncore-pmu-report --shape
cd /sys/bus/event_source/devices || exit
grep -sH . uncore*/die[0-9]* uncore*/alias uncore_sum*/state | sed 's/^/sysfs /'
[ ! -e /sys/module/uncore_pmu ] || report-traffic counts
lab-driver none
uncore-pmu-report --shape | sed 's/^/bare /'
