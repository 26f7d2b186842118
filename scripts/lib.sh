# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts in this folder share.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${CALLPATH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/callpath}

# The folders that go into a Linux tree to build the tracer.
# shellcheck disable=SC2034
kernel_files=(kernel include)

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "${failure_status:-1}"
}

# Prints the name or the email of whoever runs us, or else of the last author here.
identity() {
	git -C "$top" config "user.$1" ||
		{ [ -e "$top/.git" ] && git -C "$top" log -1 --format="%a${1:0:1}"; }
} 2>/dev/null

# packages_of TOPIC...: prints their Debian packages, one on a line.
packages_of() {
	local topic

	for topic; do
		grep -qxF "[$topic]" "$top/scripts/packages" ||
			die "scripts/packages has no topic named '$topic'"
	done
	awk -v topics="$(printf '[%s]' "$@")" '
		/^\[/ { wanted = index(topics, $1); next }
		wanted && !/^#/ { for (i = 1; i <= NF; i++) print $i }' "$top/scripts/packages" | sort -u
}

# Runs a command while no other holds the lock of that name.
locked() {
	local lock=$1
	shift
	mkdir -p "$cache"
	(
		flock 9
		"$@" 9>&-
	) 9>"$cache/$lock.lock"
}

unpack_source() {
	local tarball=$1 tree=$2

	[ ! -d "$tree" ] || return 0
	say "unpacking $tarball"
	rm -rf "$tree.new"
	mkdir -p "$tree.new"
	tar -I 'xz -T0' -xf "$tarball" --strip-components=1 --no-same-owner -C "$tree.new"
	mv "$tree.new" "$tree"
}

# Prints the folder of Debian's unchanged source of that Linux version.
pristine_source() {
	local package=linux-source-$1 tree

	"$top/scripts/deps" "source-$1" >&2 || return
	tree=$cache/src/$(dpkg-query -W -f '${Version}' "$package" | tr '~+:' ---)
	[ -d "$tree" ] || locked source unpack_source "/usr/src/$package.tar.xz" "$tree" >&2
	echo "$tree"
}
