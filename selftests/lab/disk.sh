# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A Debian server on a disk, for "run --disk": systemd, udev, an initramfs, dkms
# and a compiler. Source common.sh first.

SERVER=$CACHE/roots/server

# Runs in the new root. Emulation is slow, so the modules that no guest needs are
# left out, and the later kernel's packages are stored without compression.
furnish_server() {
	local package
	printf 'path-%s\n' 'exclude=*/modules/*/kernel/*.ko*' 'exclude=/usr/share/locale/*' \
		'include=*/kernel/'{arch/x86/events/,fs/{ext4,jbd2,mbcache,efivarfs},lib/}'*' \
		'include=*/kernel/'{crypto/crc,drivers/virtio/,drivers/block/virtio}'*' \
		>/etc/dpkg/dpkg.cfg.d/lean
	mkdir -p /etc/initramfs-tools/conf.d /srv/kernel
	printf '%s\n' MODULES=list COMPRESSLEVEL=1 RESUME=none BUSYBOX=n FSTYPE=ext4 \
		>/etc/initramfs-tools/conf.d/lean
	apt-get update
	apt-get install -y systemd-sysv udev initramfs-tools zstd cpio dkms git make gcc ccache \
		pkg-config libglib2.0-dev libmicrohttpd-dev libpci-dev \
		libjansson-dev libcsv-dev libncurses-dev linux-perf mokutil openssl sudo dnf
	printf '%s\n' virtio_pci virtio_blk ext4 crc32c >>/etc/initramfs-tools/modules
	apt-get install -y linux-image-amd64 linux-headers-amd64

	cd /srv/kernel || return
	# Of the later kernel, only what it depends on is installed.
	apt-get --simulate -t trixie-backports install linux-image-amd64 linux-headers-amd64 |
		sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p' >/tmp/wanted
	grep -v '^linux-.*-amd64=' /tmp/wanted | xargs apt-get install -y
	grep '^linux-.*[0-9]-amd64=' /tmp/wanted | xargs apt-get -o APT::Sandbox::User=root download
	for package in *.deb; do
		dpkg-deb -R "$package" files
		find files -name '*.ko*' \( -path '*/drivers/*' ! -name 'virtio*' -o -path '*/net/*' \
			-o -path '*/sound/*' \) -delete
		dpkg-deb -Znone -b files "$package"
		rm -r files
	done
	apt-get clean
	rm -r /var/lib/apt/lists/*
}

make_server() {
	make_root trixie server
	in_root server bash -ec "$(declare -f furnish_server); furnish_server"
}

need_server() {
	host_packages mmdebstrap debian-archive-keyring e2fsprogs
	once root-server "$(declare -f furnish_server | cksum)" "making a Debian server" make_server
}

# make_disk IMAGE: a fresh server, which runs the lab's command at each boot.
make_disk() {
	need_server
	install -m 644 "$LAB/disk.service" "$SERVER/etc/systemd/system/lab.service"
	in_root server systemctl --quiet enable lab
	# None of these bears on modules, and each takes seconds.
	in_root server systemctl --quiet mask getty.target timers.target {ldconfig,e2scrub_reap}.service \
		systemd-{logind,sysusers,hwdb-update,journal-{catalog-update,flush},random-seed}.service \
		modprobe@.service
	echo '/dev/vda / ext4 noatime,nobarrier 0 0' >"$SERVER/etc/fstab"
	rm -f "$1"
	mke2fs -q -t ext4 -d "$SERVER" "$1" 4G
}

# read_disk IMAGE PATH COPY
read_disk() {
	debugfs -R "cat $2" "$1" >"$3" 2>/dev/null
	[ -s "$3" ] || die "the disk has no $2"
}

# prepare_disk IMAGE VERSION WORK: does a boot loader's job, and packs the second disk.
prepare_disk() {
	local release
	[[ -f $1 && $(realpath "$1") = "$(realpath "$CACHE")"/* ]] || die "no disk $1 in $CACHE"
	release=$(debugfs -R 'ls -p /boot' "$1" 2>/dev/null | grep -o "vmlinuz-$2\.[^/]*" |
		sort -V | tail -n 1) || die "the disk has no Linux $2"
	read_disk "$1" "/boot/$release" "$3/vmlinuz"
	uncompress_kernel "$3/vmlinuz" "$3/kernel"
	read_disk "$1" "/boot/initrd.img-${release#vmlinuz-}" "$3/initramfs"
	cpio --quiet -id -D "$3/own" <"$CACHE/$CHECKOUT/programs.cpio"
	install "$LAB/disk-init" "$3/own/init"
	pack "$3/own"
}

# A path in the cache, as the roots see it.
in_cache() {
	echo "/cache/$(realpath --relative-to="$CACHE" "$1")"
}

need_firmware() {
	need_packages "$TOOLS" firmware ovmf shim-signed python3-virt-firmware \
		grub-efi-amd64-signed mtools
}

# add_secure_boot WORK VARIABLES COMMAND-LINE: adds OVMF and a system partition to "qemu".
add_secure_boot() {
	local inside flash=if=pflash,format=raw
	inside=$(in_cache "$1")
	need_firmware
	printf '%s\n' "linux /vmlinuz $3" 'initrd /initramfs' boot >"$1/grub.cfg"
	in_root "$TOOLS" sh -ec "cd $inside
		mformat -i esp -C -T 131072 ::
		mmd -i esp EFI EFI/BOOT EFI/debian
		mcopy -i esp /usr/lib/shim/shimx64.efi.signed ::EFI/BOOT/BOOTX64.EFI
		mcopy -i esp /usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed ::EFI/BOOT/grubx64.efi
		mcopy -i esp grub.cfg ::EFI/debian
		mcopy -i esp vmlinuz initramfs ::"
	qemu+=(-machine smm=on -global "driver=cfi.pflash01,property=secure,value=on"
		-drive "$flash,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.secboot.fd"
		-drive "$flash,file=$(in_cache "$2")"
		-drive "if=none,id=esp,format=raw,file=$inside/esp"
		-device "virtio-blk-pci,drive=esp,bootindex=0,addr=0x1e")
}
