#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: deps.sh check|install PACKAGE[=command:X|=header:X|=module:X|=file:X]...
# REMEDY is the make target that installs them.
set -eu

present() {
	proof=${1#*:}
	case $1 in
	*=command:*) command -v "$proof" ;;
	*=header:*) echo "#include <$proof>" | ${CC:-cc} -E -x c - ;;
	*=module:*) ${PKG_CONFIG:-pkg-config} --exists "$proof" ;;
	*=file:*) test -e "$proof" ;;
	*) dpkg-query -W -f '${db:Status-Status}\n' "$1" | grep -qx installed ;;
	esac >/dev/null 2>&1
}

action=$1
shift
missing=
for need; do
	present "$need" || missing="$missing ${need%%=*}"
done

if [ -z "$missing" ]; then
	[ "$action" = check ] || echo "No package is missing."
	exit 0
fi
if [ "$action" = check ] || [ "$(id -u)" != 0 ]; then
	echo "Missing, by their Debian names:$missing" >&2
	echo "Install them, or run: sudo make ${REMEDY:-deps}" >&2
	exit 1
fi

echo "Installing the missing packages:$missing"
case "$missing " in
*" prometheus "*)
	if command -v systemctl >/dev/null; then
		echo "Masking prometheus.service, which would listen on every address; the tests start their own."
		systemctl mask prometheus.service
	fi
	;;
esac
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
# shellcheck disable=SC2086 # a list of words
apt-get install -y -qq --no-install-recommends $missing
