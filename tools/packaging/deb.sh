#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: deb.sh FOLDER VERSION KERNEL_SRC
# Builds the packages from a copy of the tree. DEBFULLNAME and DEBEMAIL name
# their maintainer; by default that is the author of the newest commit.
set -eu

folder=$1 version=$2
export KERNEL_SRC="$3"
tree=$folder/sbmon-$version

# A tarball has no commits.
newest() {
	git log -1 --format="$1" 2>/dev/null
}

name=${DEBFULLNAME:-$(newest %an || echo "The sbmon authors")}
address=${DEBEMAIL:-$(newest %ae || echo sbmon@sbmon.example)}
maintainer="$name <$address>"
date=$(newest %aD || date -R)

rm -rf "$folder"
mkdir -p "$tree"
cp -R Makefile README.md CHANGELOG.md COPYING core sideband bpf tools tests Documentation "$tree"
cp -R tools/packaging/debian "$tree"
cd "$tree"
sed -i "s|@MAINTAINER@|$(printf %s "$maintainer" | sed 's/[\\&|]/\\&/g')|" debian/control
printf 'sbmon (%s) unstable; urgency=medium\n\n  * See /usr/share/doc/sbmon/NEWS.md.\n\n -- %s  %s\n' \
	"$version" "$maintainer" "$date" >debian/changelog

unset MAKEFLAGS MAKELEVEL MFLAGS O
dpkg-buildpackage --build=binary --no-sign
