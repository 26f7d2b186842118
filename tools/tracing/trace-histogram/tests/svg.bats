#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The SVG flame graph. page.bats opens one in a browser.

load helpers

# svg ARGUMENT...: write out.svg.
svg()
{
	trace-histogram "$@" --format svg -o out.svg
	xmllint --noout out.svg
}

# box TITLE: the x, y, width and fill of the box with this tooltip.
box()
{
	grep -F "<title>$1</title>" out.svg |
		sed -E 's/.*<rect x="(.*)" y="(.*)" width="(.*)" height=.* fill="([^"]*)".*/\1 \2 \3 \4/'
}

@test "svg: boxes are as wide as their share" {
	svg "$DATA/paths.txt"
	[[ $(box 'ext4_readdir (700 hits, 70.00%)') == *" 826.0 "* ]]
}

@test "svg: with 5,000 paths, nothing is blank but own hits" {
	"$GENERATE" folded 200000 5000 | svg
	# Every path ends in this function, so each hit is in one of its boxes or in a "more".
	hits=$(awk -F '[(]' '/<title>(__kmalloc_noprof|[0-9]+ more) / { hits += $2 }
		END { print hits }' out.svg)
	[ "$hits" = 200000 ]
	run -1 grep -E '^<g>.* width="[01]\.' out.svg
}

@test "svg: 'N more' stands beside its siblings, and lists them from the greatest" {
	{
		echo "main;wide 5000"
		echo "main 1001"
		seq -f 'main;f%g;leaf 4' 998
		echo "main;z<b> 7"
	} | svg
	[[ $(box 'wide (5000 hits, 50.00%)') == "10.0 68 590.0 "* ]]
	[ "$(box '999 more (3999 hits, 39.99%)')" = "718.1 68 471.9 url(#hatch)" ]
	run -0 xmllint --xpath 'string(//*[@id="more0"])' out.svg
	[ "${lines[0]}" = "Back  999 more (3999 hits, 39.99%) on top of main" ]
	[ "${lines[1]}" = "z<b> (7 hits, 0.07%)" ]
	[ "${lines[2]}" = "f1 (4 hits, 0.04%) → leaf" ]
	[[ ${lines[-1]} == "799 more (3196 hits, 31.96%)"* ]]
}

@test "svg: paths beyond --top keep their width" {
	printf 'main;a 6\nmain;b 3\nmain;c 1\n' >after
	svg --top 1 after
	[[ $(box 'main (10 hits, 100.00%)') == *" 1180.0 "* ]]
	[[ $(box '2 more (4 hits, 40.00%)') == *" 472.0 "* ]]
	grep -q 'the 2 paths beyond --top' out.svg

	printf 'main;a 1\nmain;b 2\nmain;c 1\n' >before
	svg diff --top 1 before after
	[[ $(box '2 more (3 to 4 hits, -35.00 points)') == *" 590.0 "* ]]
}

@test "svg: kernel and user frames stay apart, cut stacks are marked, small shares have digits" {
	two_spaces | svg
	[[ $(box 'read (80000 hits, 80.00%)') == *" rgb(2"* ]]
	[[ $(box 'read [user] (10000 hits, 10.00%)') == *" rgb(1"* ]]
	[[ $(box '[cut stack] (9998 hits, 10.00%)') == *" 118.0 "* ]]
	grep -q '^rare \[user\] (2 hits, 0.002%)' out.svg
}

@test "svg: where a folded file marks kernel frames, a line with none is in user space" {
	printf 'app;work 3\napp;work;read_[k] 1\napp;idle 4\n' | svg
	[ "$(grep -c '<title>app' out.svg)" = 1 ]
	[ -n "$(box 'work [user] (4 hits, 50.00%)')" ]
	[ -n "$(box 'read (1 hits, 12.50%)')" ]
}
