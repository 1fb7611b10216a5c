# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A host test starts at the top of the checkout, with TAP, the lab's helpers and a scratch folder.
set -u
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
. selftests/tap.sh
. selftests/lab/common.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
