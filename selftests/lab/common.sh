# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The lab's cache: Debian roots that hold the compilers, kernels and perf.
# Nothing in it is installed on the host, and each part is made on first use.

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(cd "$LAB/../.." && pwd)
CACHE=${UNCORE_LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/uncore-pmu}

# The root that builds and runs QEMU and the guest's programs.
# shellcheck disable=SC2034
TOOLS=trixie

die() {
	echo "lab: $*" >&2
	exit 2
}

# These variables name published files that tests compare with: see
# Documentation/developers/tests.rst.
# A check skips if its variable is empty, so a path that leads nowhere must be an error.
REFERENCES=(PERFMON POWER8_FORMULAS GRR_IMC_EVENTS WESTMERE_NAMES)

export_references() {
	local name
	for name in "${REFERENCES[@]}"; do
		[[ ! ${!name-} || -e ${!name} ]] || die "$name=${!name} does not exist"
		export "$name=${!name:+$(realpath "${!name}")}"
	done
	[[ ! $PERFMON || -e $PERFMON/mapfile.csv ]] ||
		die "PERFMON=$PERFMON is not a clone of intel/perfmon: it has no mapfile.csv"
}
export_references

# Roots are entered with chroot. sudo drops the environment, so the variables are passed on.
become_root() {
	local name kept=("UNCORE_LAB_CACHE=$CACHE")
	for name in "${REFERENCES[@]}"; do
		kept+=("$name=${!name}")
	done
	[ "$(id -u)" = 0 ] || exec sudo env "${kept[@]}" "$@"
}

# step TITLE COMMAND...: show progress, and the command's output only if it fails.
step() {
	local title=$1 log ticker status start=$SECONDS
	shift
	log=$(mktemp)
	printf 'lab: %s ' "$title" >&2
	while sleep 5 2>/dev/null; do printf . >&2; done >/dev/null &
	ticker=$!
	(set -e; "$@") >"$log" 2>&1 </dev/null &
	wait $! && status=0 || status=$?
	kill "$ticker"
	# Otherwise the caller's next "wait -n" could get the ticker, and its status.
	wait "$ticker" 2>/dev/null || true
	echo " $((SECONDS - start)) s" >&2
	[ "$status" = 0 ] || tail -n 40 "$log" >&2
	rm -f "$log"
	[ "$status" = 0 ] || die "failed: $title"
}

# once NAME KEY TITLE COMMAND...: run a step unless it is done for this KEY.
once() {
	local stamp=$CACHE/stamps/$1 key=$2 lock
	shift 2
	mkdir -p "$CACHE/stamps"
	exec {lock}>"$stamp.lock"
	flock "$lock"
	if [ ! -e "$stamp" ] || [ "$(<"$stamp")" != "$key" ]; then
		rm -f "$stamp"
		step "$@" {lock}>&-
		echo "$key" >"$stamp"
	fi
	exec {lock}>&-
}

# A key for once() that follows the contents of files and directories.
digest() {
	find "$@" -type f -print0 | sort -z | xargs -0 cat | sha256sum | cut -c1-16
}

host_packages() {
	local missing
	missing=$(comm -23 <(printf '%s\n' "$@" | sort) \
		<(dpkg-query -Wf '${db:Status-Status} ${Package}\n' |
			sed -n 's/^installed //p' | sort))
	# shellcheck disable=SC2086
	[ -z "$missing" ] || step "installing ${missing//$'\n'/ }" apt_install $missing
}

apt_install() {
	apt-get update
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# in_root SUITE COMMAND...: the checkout is /src there, and the cache is /cache.
in_root() {
	local root=$CACHE/roots/$1
	shift
	# shellcheck disable=SC2016
	unshare --mount sh -ec '
		root=$1
		mount --rbind /dev "$root/dev"
		mount --rbind /proc "$root/proc"
		mount --bind -o ro "$2" "$root/src"
		mount --bind "$3" "$root/cache"
		shift 3
		exec chroot "$root" env -u MAKEFLAGS -u MAKELEVEL -u TMPDIR LC_ALL=C \
			PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@"
	' - "$root" "$TOP" "$CACHE" "$@"
}

# make_root SUITE [NAME]
make_root() {
	local root=$CACHE/roots/${2:-$1} list
	list=$root/etc/apt/sources.list
	rm -rf "$root"
	mkdir -p "$CACHE/roots"
	apt-config dump | grep -E '^Acquire::(https?::|Check-)' >"$root.apt" || true
	mmdebstrap --variant=apt --aptopt="$root.apt" --dpkgopt=force-unsafe-io \
		--aptopt='APT::Install-Recommends "false"' "$1" "$root"
	rm "$root.apt"
	mkdir "$root/src" "$root/cache"
	# Derive the other sources from the first, so that no mirror is named here.
	sed -n '1s/^deb /deb-src /p' "$list" >"$list.d/source.list"
	if [ "$1" = trixie ]; then
		sed -n '1s/ trixie / trixie-backports /p' "$list" >"$list.d/backports.list"
	fi
}

# need_packages SUITE PURPOSE PACKAGE...
need_packages() {
	local suite=$1 purpose=$2
	shift 2
	host_packages mmdebstrap debian-archive-keyring mount
	once "root-$suite" 1 "making a Debian $suite root" make_root "$suite"
	once "packages-$suite-$purpose" "$*" "installing $purpose tools in $suite" \
		with_apt "$suite" apt-get install -y "$@"
}

# with_apt SUITE COMMAND...: jobs run side by side, and apt does not wait its turn.
with_apt() {
	local suite=$1
	shift
	in_root "$suite" flock /run/lock/apt sh -ec 'apt-get update >&2; "$@"; apt-get clean' - "$@"
}

# The Debian release that serves a version of the kernel and of perf.
release_of() {
	case ${1%-*} in
	5.10) echo bullseye ;;
	6.1) echo bookworm ;;
	6.12) echo trixie ;;
	7.3) echo trixie-backports ;;
	*) die "no version $1: choose 5.10, 6.1, 6.12 or 7.3" ;;
	esac
}

suite_of() {
	local release
	release=$(release_of "$1") || exit
	echo "${release%-backports}"
}

# unpack VERSION DIRECTORY PACKAGE...: with the linux-* packages that they need,
# and without running their scripts. DIRECTORY is as the root sees it.
unpack() {
	local release suite
	release=$(release_of "$1") suite=$(suite_of "$1")
	shift
	with_apt "$suite" /src/selftests/lab/unpack-packages "$release" "$@"
}

need_compiler() {
	need_packages "$1" build make gcc libc6-dev libglib2.0-dev libjansson-dev libelf-dev kmod \
		xz-utils pkg-config
}

unpack_kernel() {
	local flavour=amd64
	[[ $1 != *-rt ]] || flavour=rt-amd64
	unpack "$1" / "linux-image-$flavour" "linux-headers-$flavour" |
		sed -n 's/^linux-headers-\([0-9].*amd64\)$/\1/p' >"$CACHE/stamps/release-$1"
	test -s "$CACHE/stamps/release-$1"
}

need_kernel() {
	local suite
	suite=$(suite_of "$1") || exit
	need_compiler "$suite"
	once "kernel-$1" 1 "fetching Linux $1" unpack_kernel "$1"
}

# What `uname -r` prints.
kernel_release() {
	cat "$CACHE/stamps/release-$1"
}

unpack_source() {
	local dir=$CACHE/source/$1
	rm -rf "$dir"
	unpack "$1" "/cache/source/$1" "linux-source-$1"
	in_root "$(suite_of "$1")" tar -C "/cache/source/$1" --strip-components=1 \
		-xf "/cache/source/$1/usr/src/linux-source-$1.tar.xz"
	rm -r "${dir:?}/usr/src" "${dir:?}/usr/share"
}

# The kernel's source lands in $CACHE/source/VERSION.
need_source() {
	need_compiler "$(suite_of "$1")"
	once "source-$1" 1 "fetching the source of Linux $1" unpack_source "$1"
}
