# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A kernel that was built outside the lab, for "run --kernel DIRECTORY". Its modules
# are built on the host, which has the compiler that suits it. Source common.sh first.

prepare_kernel_tree() {
	local dir=$CACHE/kernels/$1
	fresh_directory "$dir/modules/lab/modules"
	cp "$KDIR/arch/x86/boot/bzImage" "$dir/vmlinux"
	find "$KDIR/arch/x86" \( -name intel-uncore.ko -o -name msr.ko \) \
		-exec cp -t "$dir/modules/lab/modules" {} +
	pack "$dir/modules"
}

# need_kernel_tree DIRECTORY: sets KERNEL_SUITE and KDIR, and the kernel's name in the
# cache as KERNEL_TREE.
# shellcheck disable=SC2034
need_kernel_tree() {
	local file
	for file in arch/x86/boot/bzImage Module.symvers; do
		[ -f "$1/$file" ] || die "$1 has no $file: run 'make bzImage modules' there"
	done
	KERNEL_SUITE=host KDIR=$(realpath "$1")
	KERNEL_TREE=$(<"$KDIR/include/config/kernel.release")-$(sha256sum <<<"$KDIR" | cut -c1-8)
	once "bootable-$KERNEL_TREE" "$(digest "$KDIR"/{arch/x86/boot/bzImage,Module.symvers})" \
		"copying the kernel in $1" prepare_kernel_tree "$KERNEL_TREE"
}
