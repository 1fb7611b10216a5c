# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the deployment tests share on the host.

# shellcheck source=selftests/lab/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lab/common.sh"
# shellcheck source=selftests/lab/parts.sh
. "$LAB/parts.sh"
# shellcheck source=selftests/tap.sh
. "$TOP/selftests/tap.sh"
become_root "$0" "$@"

VERSION=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"$/\1/p' "$TOP/dkms.conf")
HARNESS=source/6.12/tools/testing/selftests
export VERSION HARNESS

# copy_sources DIRECTORY: what a clone would hold, if all were committed.
copy_sources() {
	fresh_directory "$1"
	git -c safe.directory="$TOP" -C "$TOP" ls-files -z --cached --others --exclude-standard |
		rsync -a --ignore-missing-args --from0 --files-from=- "$TOP" "$1"
}

# write_private_events DIRECTORY
write_private_events() {
	mkdir -p "$1/grr"
	echo '[{"EventName": "my_reads", "AliasOf": "UNC_M_CAS_COUNT_SCH0.RD", "Listing": "portable"}]' \
		>"$1/grr/mine.json"
}
