# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A new, minimal Debian 12 in a folder. It takes root, and stays there until the next time.

new_system() {
	local mirror

	rm -rf --one-file-system "$1"
	mkdir -p "$1"
	debootstrap --variant=minbase --include=make bookworm "$1" >"$1.log"
	# As the installer sets them up.
	read -r _ mirror _ <"$1/etc/apt/sources.list"
	cat >>"$1/etc/apt/sources.list" <<-END
		deb $mirror bookworm-updates main
		deb $mirror-security bookworm-security main
	END
	printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
	chmod +x "$1/usr/sbin/policy-rc.d"
}

clone_into() {
	git clone -q "file://$PWD" "$1/sbmon"
}

# inside ROOT SCRIPT
# The mounts end with the namespace. Unlike chroot, pivot_root leaves user namespaces usable.
inside() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec '
		mount --bind "$1" "$1"
		for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
		cd "$1"
		pivot_root . mnt
		umount -l /mnt
		cd /
		exec env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root \
			DEBIAN_FRONTEND=noninteractive sh -exc "$2"
	' fresh "$(realpath "$1")" "$2"
}
