#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl list says to use .sum where perf's encoding is wrong and the driver cannot tell.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

check_match "a select bit that cannot be guessed" 'warning: +use \.sum: .* select bit' \
	"$(./uncorectl list -p hsx unc_q_txl_flits_g1.hom_req)"
check_no_match "a select bit that the driver adds" warning \
	"$(./uncorectl list -p hsx unc_q_txl_flits_g1.drs_data)"
check_match "an extended umask alone" 'warning: +use \.sum: .* extended umask' \
	"$(./uncorectl list -p snr unc_cha_llc_lookup.data_read_f)"
check_no_match "both parts of a umask" warning "$(./uncorectl list -p snr unc_cha_tor_inserts.ia_miss)"
tap_done
