# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Sets the guest up as a host with uncore-pmu-report, kmod and the drivers installed.
# shellcheck source=selftests/tap.sh
. tap.sh

PATH=/opt/report/sbin:$PATH
TESTS=/opt/report/libexec/uncore-pmu-selftests
MODULES=/lib/modules/$(uname -r)

for tool in depmod modinfo modprobe rmmod; do
	ln -s kmod /opt/report/sbin/$tool
done
mkdir -p $TESTS/workloads "$MODULES"
mount -t securityfs security /sys/kernel/security

install_modules() {
	rm -f "$MODULES"/*
	for module; do
		ln "/lab/modules/$module.ko" "$MODULES"
	done
	/opt/report/sbin/depmod 2>/dev/null
}

# The model does not see real memory traffic, so a program that tells it stands in.
ln -s /bin/report-traffic $TESTS/workloads/stream
