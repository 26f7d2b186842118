#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The installed product. scripts/check/install prepares this folder and the guest.

bats_require_minimum_version 1.5.0

FILES=$BATS_TEST_DIRNAME
# The guest's /usr is read-only, so dpkg gets a root of its own.
ROOT=/tmp/root

setup_file() {
	mount -t tmpfs hidden "$CHECKOUT"

	# With the host's list of packages, dpkg checks the dependencies.
	mkdir -p $ROOT/var/lib/dpkg/{info,updates}
	cp /var/lib/dpkg/status $ROOT/var/lib/dpkg
	cp /var/lib/dpkg/info/format $ROOT/var/lib/dpkg/info
	private_dpkg -i "$FILES/package.deb"
}

setup() {
	PATH=/usr/sbin:/usr/bin:/sbin:/bin
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[ -z "${COVERED:-}" ] || umount "$COVERED"
}

private_dpkg() {
	dpkg --root=$ROOT --log=/dev/null --path-include='*' "$@" 2> >(
		grep -v 'files list file for package' >&2)
}

# cover FOLDER SOURCE: for this test, FOLDER has what SOURCE has.
cover() {
	mount --bind "$2" "$1"
	COVERED=$1
}

# works PREFIX: the programs there fold and record, and have their pages and completion.
works() {
	local page

	PATH=$1/bin:$PATH
	[ "$(command -v trace-histogram)" = "$1/bin/trace-histogram" ]
	trace-histogram --format folded "$FILES/ids.dat" | sort | diff "$FILES/want" -
	trace-histogram --format html "$FILES/ids.dat" | grep -c __kmalloc_noprof

	run -1 grep -w callpath /sys/kernel/tracing/available_tracers
	run -0 --separate-stderr trace-histogram record -l ksys_sync --format folded -- \
		sh -c 'sync; sync; sync'
	[[ $output =~ ^entry_SYSCALL_64[^\ ]*\;ksys_sync\ 3$ ]]
	run -0 kmalloc-top -c 'echo | cat'
	[[ $output == *'<= alloc_pipe_info+0x'* ]]

	for page in kmalloc-top trace-histogram{,-record,-plugins}; do
		zcat -f "$1/share/man/man1/$page".1* | grep -i "^\.TH \"\?${page//-/.*}"
	done
	bash -ec '. "$1"; complete -p trace-histogram' - \
		"$1/share/bash-completion/completions/trace-histogram"
}

# The hits on standard input that show a path.
paths() {
	grep -c 'callpath: .* __kmalloc_noprof <= '
}

@test "the package: the tool folds a file and records" {
	works $ROOT/usr
}

@test "the package: trace-cmd finds its plugin, and KernelShark's is where it looks" {
	folder=$(pkg-config --variable=libdir libtraceevent)/traceevent/plugins
	cover "$folder" "$ROOT$folder"
	[ "$(trace-cmd report "$FILES/ids.dat" | paths)" -eq 1980 ]
	[ "$(trace-cmd report -N "$FILES/ids.dat" | paths)" -eq 0 ]

	folder=$(sed -n 's/^#define KS_PLUGIN_INSTALL_PREFIX "\(.*\)"/\1/p' \
		/usr/include/kernelshark/KsCmakeDef.hpp)
	[ "$("$FILES/kshark-rows" -p "$ROOT$folder/plugin-callpath.so" "$FILES/ids.dat" | paths)" -eq 2000 ]
}

@test "the package: it depends on the tool's libraries but not on Qt, and leaves nothing behind" {
	run -0 dpkg-deb -f "$FILES/package.deb" Depends
	[[ $output == *libtracecmd* && $output == *libdw* && $output != *kshark* ]]
	private_dpkg --purge trace-histogram
	[ ! -e $ROOT/usr ]
}

@test "make install: the tool folds a file and records" {
	cover /usr/local "$FILES/cloned/usr/local"
	works /usr/local
}

@test "make install: the plugins load as their man page says" {
	cover /usr/local "$FILES/cloned/usr/local"
	[ "$("$FILES/kshark-rows" -p /usr/local/lib/kernelshark/plugins/plugin-callpath.so \
		"$FILES/ids.dat" | paths)" -eq 2000 ]
	[ "$(TRACEEVENT_PLUGIN_DIR=/usr/local/lib/traceevent/plugins \
		trace-cmd report "$FILES/ids.dat" | paths)" -eq 1980 ]

	ln -s /usr/local .local
	[ "$(HOME=$PWD trace-cmd report "$FILES/ids.dat" | paths)" -eq 1980 ]
}

@test "make install: without the plugins' libraries it installs the rest, and says what is missing" {
	[ -x "$FILES/bare/usr/local/bin/trace-histogram" ]
	[ ! -e "$FILES/bare/usr/local/lib" ]
	grep libtraceevent-dev "$FILES/bare.log"
	grep libkshark-dev "$FILES/bare.log"
}
