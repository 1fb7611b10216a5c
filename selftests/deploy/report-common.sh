# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Brings uncore-pmu-report into a guest, with the programs that it calls.

# shellcheck source=selftests/deploy/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

REPORT_HOME=/opt/report

build_report() {
	local dir=$CACHE/$CHECKOUT/report built=/cache/$CHECKOUT/tools/build/report
	make_copy "$TOOLS" tools report
	fresh_directory "$dir"
	bundle "$TOOLS" "$built/uncore-pmu-report" "$dir" $REPORT_HOME/sbin uncore-pmu-report
	bundle "$TOOLS" "$built/stream" "$dir" $REPORT_HOME/sbin stream
	bundle "$TOOLS" /usr/bin/kmod "$dir" $REPORT_HOME/sbin kmod
}

# report_guest LAB-OPTION... COMMAND...
report_guest() {
	"$LAB/run" --without perf,uncorectl --file "$CACHE/$CHECKOUT/report$REPORT_HOME:$REPORT_HOME" "$@"
}

need_report() {
	need_tools
	need_packages "$TOOLS" uncorectl libcsv-dev libncurses-dev libmicrohttpd-dev libpci-dev
	once "${CHECKOUT/\//-}-report" \
		"$(product_digest) $(digest "$TOP"/selftests/{report,guest/lib/pmu.[ch]})" \
		"building uncore-pmu-report" build_report
}
