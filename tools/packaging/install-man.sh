#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: install-man.sh MANDIR PAGE...
# A page for a family of calls is also found under each name in its NAME section.
set -eu

mandir=$1
shift
for page; do
	file=${page##*/}
	section=${file##*.}
	install -D -m 644 -t "$mandir/man$section" "$page"
	[ "$section" = 3 ] || continue
	sed -n '/^\.SH NAME/,/ - /p' "$page" | sed 's/ - .*//' | grep -o 'sbmon_[a-z_]*' |
		while read -r name; do
			[ "$name.3" = "$file" ] || ln -sf "$file" "$mandir/man3/$name.3"
		done
done
