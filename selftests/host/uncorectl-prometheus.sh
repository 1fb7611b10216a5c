#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Debian's Prometheus scrapes the exporter in a guest, which has no network but its loopback.
set -euo pipefail
# shellcheck source=selftests/lab/common.sh
. "$(dirname "$0")/../lab/common.sh"
become_root "$0" "$@"

# Installing the packages would start a server.
fetch_prometheus() {
	# shellcheck disable=SC2016
	with_apt "$TOOLS" sh -ec '
		cd "$(mktemp -d)"
		apt-get -o APT::Sandbox::User=root download prometheus promtool
		for package in *.deb; do dpkg-deb -x "$package" /cache/prometheus; done
		rm -r "$PWD"'
}

need_compiler "$TOOLS"
once prometheus 1 "fetching Prometheus" fetch_prometheus
"$LAB/run" --machine skx --set chas=2 --without perf --memory 1536 \
	--file "$CACHE/prometheus/usr/bin/prometheus" --file "$CACHE/prometheus/usr/bin/promtool" \
	--file "$TOP/tools/uncorectl/export/prometheus-rules.yml:/tmp/rules.yml" uncorectl-scraped.sh
