# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The parts of a guest, each made on first use: QEMU, the kernel, and archives
# that are joined into an initramfs. Source common.sh first.

# shellcheck source=selftests/lab/debug-kernel.sh
. "$LAB/debug-kernel.sh"
# shellcheck source=selftests/lab/kernel-tree.sh
. "$LAB/kernel-tree.sh"

# What is built from this checkout, below the cache.
CHECKOUT=checkouts/$(printf %s "$TOP" | sha256sum | cut -c1-12)

# pack DIRECTORY: turns it into DIRECTORY.cpio. Compressing would only slow the guest.
pack() {
	(cd "$1" && find . -mindepth 1 | cpio --quiet -o -H newc -R 0:0) >"$1.new"
	mv "$1.new" "$1.cpio"
	rm -r "$1"
}

fresh_directory() {
	rm -rf "$1"
	mkdir -p "$1"
}

# bundle SUITE PROGRAM DIRECTORY HOME NAME: copies a program, as that root (or the
# "host") sees it, to DIRECTORY/HOME/NAME with the loader and libraries that it
# needs. Programs of several Debian releases can then share a guest.
bundle() {
	local suite=$1 program=$2 directory=$3 home=$4 name=$5 enter=(env) library libraries
	[ "$suite" = host ] || enter=(in_root "$suite")
	mkdir -p "$directory$home/lib"
	"${enter[@]}" cat "$program" >"$directory$home/$name"
	chmod +x "$directory$home/$name"
	libraries=$("${enter[@]}" ldd "$program" 2>/dev/null | grep -o '/[^ ]*') || return 0
	for library in $libraries; do
		"${enter[@]}" cat "$library" >"$directory$home/lib/${library##*/}"
	done
	chmod +x "$directory$home"/lib/*
	patchelf --set-interpreter "$home/lib/ld-linux-x86-64.so.2" "$directory$home/$name"
	patchelf --force-rpath --set-rpath "$home/lib" "$directory$home/$name"
}

need_tools() {
	host_packages binutils cpio patchelf rsync xz-utils zstd
	need_compiler "$TOOLS"
}

# Sets QEMU, as the tools root sees it.
need_qemu() {
	local files key
	need_packages "$TOOLS" qemu dpkg-dev ninja-build meson python3-venv python3-setuptools \
		python3-wheel libglib2.0-dev libfdt-dev zlib1g-dev seabios qemu-system-data bzip2
	mapfile -t files < <(find "$LAB"/*/ "$TOP/selftests/guest/lib/lab_abi.h" -maxdepth 1 \
		\( -name '*.[ch]' -o -name hooks -o -name '*.mak' \) | sort)
	key=$(digest "$LAB/qemu/build" "${files[@]}")
	QEMU=/cache/qemu/bin/qemu-$key
	[ -e "$CACHE/qemu/bin/qemu-$key" ] || step "building QEMU with the model" \
		in_root "$TOOLS" /src/selftests/lab/qemu/build "$QEMU" "${files[@]/#"$TOP"//src}"
}

# The guest starts at the PVH entry of an uncompressed kernel.
uncompress_kernel() {
	local image=$1 output=$2 sectors offset length
	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$image")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$image")
	# The payload's last four bytes hold its size. zstd reads xz and gzip too.
	dd if="$image" iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) | zstd -dc >"$output"
}

prepare_kernel() {
	local dir=$CACHE/kernels/$1 root=$CACHE/roots/$KERNEL_SUITE release image tree module
	release=$(kernel_release "$1")
	fresh_directory "$dir/modules/lab/modules"
	if [ "$1" = debug ]; then
		tree=$CACHE/$DEBUG_TREE
		# The PVH entry calls instrumented code before KASAN is set up.
		cp "$tree/arch/x86/boot/bzImage" "$dir/vmlinux"
	else
		tree=$root/lib/modules/$release/kernel image=$root/boot/vmlinuz-$release
		[ -f "$image" ] && [ ! -L "$image" ] || image=$root/lib/modules/$release/vmlinuz
		uncompress_kernel "$image" "$dir/vmlinux"
	fi
	find "$tree/arch/x86" -name 'intel-uncore.ko*' -o -name 'msr.ko*' | while read -r module; do
		xz -dcf "$module" >"$dir/modules/lab/modules/$(basename "$module" .xz)"
	done
	pack "$dir/modules"
}

# Sets KERNEL_SUITE, and KDIR as that root sees it.
need_bootable_kernel() {
	local key
	if [ "$1" = debug ]; then
		need_debug_kernel
		KERNEL_SUITE=$(suite_of "$DEBUG_VERSION") KDIR=/cache/$DEBUG_TREE
	else
		need_kernel "$1"
		KERNEL_SUITE=$(suite_of "$1") KDIR=/lib/modules/$(kernel_release "$1")/build
	fi
	key=$(cat "$CACHE/stamps/kernel-$1" "$CACHE/stamps/release-$1")
	once "bootable-$1" "$key" "unpacking Linux $1" prepare_kernel "$1"
}

prepare_perf() {
	local version=$1 suite dir=$CACHE/perf/$1 package=linux-perf program=perf
	suite=$(suite_of "$version")
	[ "$version" != 5.10 ] || package=linux-perf-5.10 program=perf_5.10
	fresh_directory "$dir/bin"
	# shellcheck disable=SC2016
	with_apt "$suite" sh -ec '
		cd "$(mktemp -d)"
		apt-get -o APT::Sandbox::User=root -t "$1" download "$2"
		# Preferring a plain release would bar the security updates that the root has.
		case $1 in *-backports) prefer=--target-release=$1 ;; esac
		apt-get -y ${prefer-} satisfy "$(dpkg-deb -f ./*.deb Depends)"
		dpkg-deb -x ./*.deb "$3"
		rm -r "$PWD"
	' - "$(release_of "$version")" "$package" "/cache/perf/$version.files"
	bundle "$suite" "/cache/perf/$version.files/usr/bin/$program" "$dir" \
		"/opt/perf-$version" perf
	ln -s "/opt/perf-$version/perf" "$dir/bin/perf-$version"
	pack "$dir"
}

need_perf() {
	local suite
	suite=$(suite_of "$1") || exit
	need_compiler "$suite"
	once "perf-$1" 1 "fetching perf $1" prepare_perf "$1"
}

prepare_base() {
	local dir=$CACHE/base root=$CACHE/roots/$TOOLS applet
	fresh_directory "$dir"
	mkdir -p "$dir"/{bin,dev,etc,proc,root,run,sys,tmp,usr/share/terminfo}
	chmod 1777 "$dir/tmp"
	ln -s ../bin "$dir/usr/bin"
	cp "$root/usr/bin/busybox" "$dir/bin"
	for applet in $(in_root "$TOOLS" busybox --list); do
		[ -e "$dir/bin/$applet" ] || ln -s busybox "$dir/bin/$applet"
	done
	cp -rL "$root"/usr/share/terminfo/[dlvx] "$dir/usr/share/terminfo"
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$dir/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$dir/etc/group"
	pack "$dir"
}

need_base() {
	need_packages "$TOOLS" guest busybox-static ncurses-base
	once base 1 "packing busybox" prepare_base
}

# The key of once() for what is built from the whole checkout but its tests and manual.
product_digest() {
	find "$TOP" \( -path "$TOP/.git" -o -path "$TOP/selftests" -o -path "$TOP/build" -o \
		-path "$TOP/generated" -o -path "$TOP/Documentation" \) -prune -o -type f \
		! -name '*.o' ! -name '*.ko' ! -name '.*' ! -name '*.md' -printf '%P %s %T@\n' |
		sort | sha256sum | cut -c1-16
}

# make_copy SUITE DIRECTORY ARGUMENT...: runs make on a copy of the checkout that
# keeps its products, so that each compiler and kernel has its own.
make_copy() {
	local suite=$1 copy=$CHECKOUT/$2
	shift 2
	mkdir -p "$CACHE/$copy"
	rsync -rlpc --delete --exclude={/.git,/build,/generated,/uncorectl} \
		--exclude={'*.o','*.ko','*.mod','*.mod.c','.*.cmd',Module.symvers,modules.order} \
		"$TOP/" "$CACHE/$copy"
	if [ "$suite" = host ]; then
		env -u MAKEFLAGS -u MAKELEVEL make -s -j"$(nproc)" -C "$CACHE/$copy" "$@"
	else
		in_root "$suite" make -s -j"$(nproc)" -C "/cache/$copy" "$@"
	fi
}

# build_modules [EVENTS]
build_modules() {
	local dir=$CACHE/$CHECKOUT/modules-$BUILD events=
	if [ "${1-}" ]; then
		# The root sees only the cache. A directory's own name can say the platform.
		events=$CHECKOUT/events-$BUILD/$(basename "$(realpath -s "$1")")
		fresh_directory "$CACHE/${events%/*}"
		cp -rLT "$1" "$CACHE/$events"
	fi
	# BTF needs pahole, and nothing in the guest reads it.
	make_copy "$KERNEL_SUITE" "linux-$BUILD" KDIR="$KDIR" CONFIG_DEBUG_INFO_BTF_MODULES= \
		EVENTS="${events:+../${events#"$CHECKOUT"/}}"
	fresh_directory "$dir/lab/modules"
	cp "$CACHE/$CHECKOUT/linux-$BUILD"/*.ko "$dir/lab/modules"
	strip -g "$dir"/lab/modules/*.ko
	pack "$dir"
}

# need_modules VERSION [EVENTS]: sets BUILD, which names the result. Each set of event
# files has a build of its own, since guests run side by side.
need_modules() {
	BUILD=$1
	[ ! "${2-}" ] || BUILD+=-$(cd "$(dirname "$2")" &&
		find -L "./$(basename "$2")" -type f -exec cksum {} + | sort | sha256sum | cut -c1-12)
	once "${CHECKOUT/\//-}-modules-$BUILD" "$(product_digest) $(<"$CACHE/stamps/bootable-$1")" \
		"building the modules for Linux $1" build_modules "${2-}"
}

build_uncorectl() {
	local dir=$CACHE/$CHECKOUT/uncorectl
	make_copy "$TOOLS" tools uncorectl
	fresh_directory "$dir/bin"
	bundle "$TOOLS" "/cache/$CHECKOUT/tools/uncorectl" "$dir" /opt/uncorectl uncorectl
	ln -s /opt/uncorectl/uncorectl "$dir/bin"
	pack "$dir"
}

need_uncorectl() {
	need_packages "$TOOLS" uncorectl libcsv-dev libncurses-dev libmicrohttpd-dev libpci-dev
	once "${CHECKOUT/\//-}-uncorectl" "$(product_digest)" "building uncorectl" build_uncorectl
}

build_programs() {
	local dir=$CACHE/$CHECKOUT/programs file
	mkdir -p "$dir.objects"
	in_root "$TOOLS" make -s -j"$(nproc)" -C "/cache/$CHECKOUT/programs.objects" \
		-f /src/selftests/lab/programs.mk KSELFTEST=/cache/source/6.12/tools/testing/selftests
	fresh_directory "$dir/bin"
	for file in "$TOP"/selftests/guest/*/*.{c,sh}; do
		case ${file#"$TOP"/selftests/guest/} in
		lib/*.c) continue ;;
		*.c) file=$dir.objects/${file#"$TOP"/selftests/guest/} file=${file%.c} ;;
		esac
		[ ! -e "$dir/bin/${file##*/}" ] || die "two of the guest's commands are ${file##*/}"
		install -t "$dir/bin" "$file"
	done
	file=$(find "$TOP/selftests/guest" -maxdepth 1 \( -name '*.c' -o -name '*.sh' \))
	[ ! "$file" ] || die "$file belongs in a directory below selftests/guest"
	install -t "$dir/bin" "$TOP/selftests/tap.sh" "$LAB/lab-driver"
	mkdir -p "$dir/selftests" "$dir/lab"
	ln -s /bin/tap.sh "$dir/selftests"
	ln -s /bin/tap.sh "$dir/lab"
	install "$LAB/init" "$dir/init"
	pack "$dir"
}

need_programs() {
	need_source 6.12
	once "${CHECKOUT/\//-}-programs" \
		"$(digest "$TOP"/selftests/{guest,tap.sh} "$LAB"/{init,lab-driver,programs.mk})" \
		"building the guest's programs" build_programs
}
