#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../support/cli

@test "the packages pass lintian, and work without the tree" {
	local package

	env -u MAKEFLAGS DEBFULLNAME='sbmon' DEBEMAIL=sbmon@sbmon.example \
		make -C "$SOURCE" O="${O:-build}" deb >log 2>&1 || { tail -n 30 log; false; }
	lintian --allow-root --fail-on error,warning "$BUILD"/deb/*.changes
	for package in "$BUILD"/deb/*.deb; do
		dpkg -x "$package" root
	done
	ls root/usr/include/sbmon/sbmon.h root/usr/lib/*/libsbmon.so.0 root/lib/systemd/system/sbmon.service \
		root/usr/share/man/man1/sbmon.1.gz root/usr/share/bash-completion/completions/sbmon \
		root/usr/share/zsh/vendor-completions/_sbmon

	contains "$(root/usr/bin/sbmon --bpf-events -- actor load=packaged)" packaged
	contains "$(root/usr/bin/sbmon stat -e task-clock -- true 2>&1)" task-clock
	root/usr/bin/sbmon record --off-cpu -- sleep 0.1
	contains "$(root/usr/bin/sbmon report --format folded)" nanosleep
}
