# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A host test starts at the top of the checkout, with TAP, the lab's helpers and $work.
set -u
# shellcheck source=selftests/lab/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lab/common.sh"
cd "$TOP" || exit
. selftests/tap.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
