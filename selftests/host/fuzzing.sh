# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For NAME-fuzz.sh RUNS [SEED], which puts seeds into $corpus and calls fuzz. That runs
# NAME-fuzz.c under libFuzzer, ASan and UBSan, and keeps a failing input beside the program.
if ! dpkg -s clang libclang-rt-dev >/dev/null 2>&1; then
	# shellcheck source=selftests/lab/common.sh
	. "$(dirname "$0")/../lab/common.sh"
	become_root "$0" "$@"
	host_packages clang libclang-rt-dev
fi
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

runs=${1:?how many runs?} seed=${2:-1}
fuzzer=build/selftests/$(basename "$0" .sh)
corpus=$work/corpus
mkdir "$corpus"

# fuzz WHAT-HOLDS [OPTION...]
fuzz() {
	make -s "$fuzzer" || exit
	check "$runs $1" "$fuzzer" -runs="$runs" -seed="$seed" -max_len=2048 -timeout=10 \
		-verbosity=0 -close_fd_mask=2 -artifact_prefix="$fuzzer-" "${@:2}" "$corpus"
	tap_done
}
