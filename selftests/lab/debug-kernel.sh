# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A small kernel with KASAN, UBSAN, lockdep and kmemleak, built from Debian's
# source. Source common.sh first.

DEBUG_VERSION=6.12
# The build tree, below the cache. It serves as KDIR for modules.
DEBUG_TREE=debug-kernel

debug_make() {
	in_root "$(suite_of "$DEBUG_VERSION")" make -s -C "/cache/source/$DEBUG_VERSION" \
		O="/cache/$DEBUG_TREE" "$@"
}

# Kconfig silently drops an option whose dependencies are not met.
configure_debug_kernel() {
	local config=$CACHE/$DEBUG_TREE/.config

	debug_make tinyconfig
	cat "$LAB/debug.config" >>"$config"
	debug_make olddefconfig
	if grep '^CONFIG_' "$LAB/debug.config" | grep -vxFf "$config"; then
		die "the options above did not take effect"
	fi
}

build_debug_kernel() {
	configure_debug_kernel
	debug_make -j"$(nproc)" bzImage modules
	cp "$CACHE/$DEBUG_TREE/include/config/kernel.release" "$CACHE/stamps/release-debug"
}

need_debug_kernel() {
	need_source "$DEBUG_VERSION"
	need_packages "$(suite_of "$DEBUG_VERSION")" kernel-build bc bison flex
	once kernel-debug "$(digest "$LAB/debug.config")" "building the debug kernel" \
		build_debug_kernel
}
