# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What the scripts that write, apply and check the series share. It follows lib.sh.

# git sets these for hooks and for "rebase --exec", and they name the wrong repository here.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY

# git without the user's settings, which could sign commits or change line ends.
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		git -c core.excludesFile=/dev/null -c core.attributesFile=/dev/null "$@"
}

# Prints the files in our part of Linux's folders, less the ignored. It needs no .git.
files_present() (
	empty=$(mktemp -d)
	trap 'rm -rf "$empty"' EXIT
	git init -q --bare "$empty"
	git -C "$top" -c core.quotePath=false --git-dir="$empty" --work-tree=. \
		ls-files -o --exclude-standard -- "${kernel_files[@]}" Documentation tools
)

# Prints the files that we add to Linux. In a checkout, that is those that git knows:
# a trace left lying about must not be mailed.
our_files() {
	if [ -e "$top/.git" ]; then
		git -C "$top" -c core.quotePath=false ls-files -- "${kernel_files[@]}" Documentation tools
	else
		files_present
	fi
}

# Prints the versions of Linux that have a series, the newest first.
series_versions() {
	find "$top/patches" -mindepth 1 -maxdepth 1 -name '[0-9]*' -printf '%f\n' | sort -rV
}

has_series() {
	[[ $1 =~ ^[0-9]+\.[0-9]+$ && -d $top/patches/$1 ]]
}
