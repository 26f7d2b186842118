#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Each data/NAME.txt must fold to data/NAME.expect, whatever has happened to it on the way.

load helpers

# as_printed SAMPLE: bpftrace ends some lines with a space, which a patch cannot carry.
as_printed()
{
	case $1 in
	*/bpftrace) sed 's/,$/& /; s/^]:$/& /' "$1.txt" ;;
	*) cat "$1.txt" ;;
	esac
}

# folds_right FILTER...: every sample does, after passing through FILTER.
folds_right()
{
	local sample failed=0 count=0

	for sample in "$DATA"/*.expect; do
		as_printed "${sample%.expect}" >printed
		"$@" <printed >input
		trace-histogram --format folded input >got 2>notes || echo "exit $?" >>got
		sed -n "/ ${IGNORE:-nothing}=/d; s/^trace-histogram: note: \([a-z]*=[0-9]*\) .*/# \1/p" \
			notes >>got
		diff -u "$sample" got || failed=1
		count=$((count + 1))
	done
	[ "$count" -ge 19 ] && [ "$failed" = 0 ]
}

with_bom() { printf '\xef\xbb\xbf'; cat; }
with_prose() { printf 'Hi,\n\nthis is what I got on host 2\n\n$ sudo ./run -d 5\n'; cat; printf '\nAny idea?\n'; }
with_interrupt() { cat; printf '^C'; }
as_utf16be() { with_bom | iconv -f UTF-8 -t UTF-16BE; }
in_two_members() { tee whole | head -n 3 | gzip; tail -n +4 whole | gzip; }
after_much_prose() { yes 'Nothing to see here, move along.' | head -n 20000; echo; cat; }

@test "formats: as they are" { folds_right cat; }
@test "formats: CRLF" { folds_right sed 's/$/\r/'; }
@test "formats: CR alone" { folds_right tr '\n' '\r'; }
@test "formats: a byte order mark" { folds_right with_bom; }
@test "formats: UTF-16" { folds_right iconv -t UTF-16; }
@test "formats: UTF-16, big-endian" { folds_right as_utf16be; }
@test "formats: no final newline" { folds_right head -c -1; }
@test "formats: colour escapes" { folds_right sed 's/[a-z_]\{4,\}/\x1b[1;31m&\x1b[m\x1b[K/'; }
@test "formats: mail quoting" { folds_right sed 's/^/> > /'; }
@test "formats: syslog prefixes" { folds_right sed 's/^/Mar  3 10:00:00 host job[12]: /'; }
@test "formats: journal prefixes" { folds_right sed 's/^/2025-03-03T10:00:00+0100 host job: /'; }
@test "formats: no indentation" { folds_right sed 's/^[ \t]*//'; }
@test "formats: more indentation" { folds_right sed 's/^/\t  /'; }
@test "formats: no-break spaces" { folds_right sed 's/ /\xc2\xa0/g'; }
@test "formats: ^C" { folds_right with_interrupt; }
@test "formats: gzip" { folds_right in_two_members; }
@test "formats: zstd" { folds_right zstd -q; }
@test "formats: a prompt and prose" { IGNORE=unparsed folds_right with_prose; }
@test "formats: far into the file" { IGNORE=unparsed folds_right after_much_prose; }

@test "formats: event lines wrapped by a mailer" {
	for name in ftrace-events ftrace-ids ftrace-interleaved trace-cmd perf-script perf-trace; do
		for width in 62 72 76; do
			sed 's/^ *\([a-z_[].* (.*)\)$/\1/' "$DATA/$name.txt" | fold -s -w $width >input
			run -0 --separate-stderr trace-histogram --format folded input
			diff -u <(grep -v '^#' "$DATA/$name.expect") - <<<"$output"
		done
	done
}

@test "formats: a task called like ftrace's does not make perf script ftrace" {
	echo 'jbd2/sda1-8 405 [000] 1.000000: 1 cycles: ffffffff81000010 f+0x7 ([kernel.kallsyms])' >input
	run -0 trace-histogram --format folded --by comm --offsets input
	[ "$output" = "jbd2/sda1-8;f+0x7 1" ]
}

@test "formats: lines that are not understood are counted" {
	with_prose <"$DATA/ftrace-events.txt" >input
	run -0 trace-histogram input
	has_line "# loss: unparsed=4 (lines not understood)"
}

@test "formats: without stacks, a note says how to record them" {
	run -0 trace-histogram "$DATA/ftrace-no-stacks.txt"
	[[ $output == *--func-stack* ]]
	run -0 trace-histogram "$DATA/trace-cmd-bare.txt"
	[[ $output == *"read the trace.dat"* ]]
}

@test "formats: long inputs read exactly, from a file and in odd pieces from a pipe" {
	"$GENERATE" folded 20000 700 | sort >want
	for format in ftrace perf; do
		"$GENERATE" $format 20000 700 >input
		trace-histogram --format folded input | sort | diff -q want -
		dd if=input bs=1021 status=none | trace-histogram --format folded | sort | diff -q want -
		sed 's/$/\r/' input | trace-histogram --format folded | sort | diff -q want -
	done
}

@test "formats: files of different formats merge" {
	"$GENERATE" ftrace 300 20 >a
	"$GENERATE" dat-id 300 20 >b
	"$GENERATE" folded 300 20 | gzip >c
	trace-histogram --format json a | jq -cS . >d
	trace-histogram a >e
	run -0 trace-histogram a b c d - <e
	has_line "# total: 1500 hits in 20 paths"
}

@test "formats: an event is one subject with and without its system" {
	printf '3 hits: kmem:kmalloc\n <= __kmalloc\n <= load_elf\n <= <00007f0000001000>\n' >a
	run -0 trace-histogram a "$DATA/ftrace-events.txt"
	has_line "4 hits: kmem:kmalloc (50.0%)"
}

@test "formats: JSON reports of many machines merge, in a row or as an array" {
	trace-histogram --format json "$DATA/paths.txt" >a
	run -0 trace-histogram <(cat a a) <(jq -s . a a a)
	has_line "# total: 5000 hits in 3 paths"
	has_line "# loss: dropped=20 (hits that found the table full)"
}

@test "formats: the outside samples give their expected figures" {
	[ -n "${CORPUS:-}" ] || skip "no CORPUS given"
	local count=0 file hits paths top part

	while IFS=$'\t' read -r file _ hits paths top part _; do
		echo "$file"
		trace-histogram --format folded "$CORPUS/$file" </dev/null >got
		[ "$hits" = - ] || [ "$(awk '{ n += $NF } END { printf "%d", n }' got)" = "$hits" ]
		[ "$paths" = - ] || [ "$(wc -l <got)" = "$paths" ]
		[ "$top" = - ] || [ "$(awk 'NR == 1 { print $NF }' got)" = "$top" ]
		[ "$part" = - ] || grep -qF -- "$part" got
		count=$((count + 1))
	done < <(tail -n +2 "$CORPUS/EXPECTED.tsv")
	[ "$count" -gt 0 ]
}

@test "formats: frames with no name keep their file" {
	printf 'a 1 1.0: 1 cycles:\n\t%16s [unknown] (/bin/%s)\n\n' 1210 a 1210 b 1210 a \
		555555555210 a 555555555210 b >chains
	printf 'a 1 1.0: 1 cycles: %16s [unknown] (/bin/%s)\n' 401210 a 401210 b >flat
	printf '@[\n\t401210 0x401210 (/bin/%s)\n]: 1\n' a b >bpftrace
	printf ' 0x401210 [/bin/%s+0x1210/0x5000]\n 0x401400 : main+0x8/0x20 [/bin/a]\n\n' a b >systemtap
	for input in chains flat bpftrace systemtap; do
		trace-histogram --format folded -o want $input
		cat want >>got
		for format in text folded json; do
			trace-histogram --format $format $input | trace-histogram --format folded | diff want -
		done
	done
	diff - got <<-END
		[a+0x1210] 2
		[a@0x555555555210] 1
		[b+0x1210] 1
		[b@0x555555555210] 1
		[a@0x401210] 1
		[b@0x401210] 1
		[a@0x401210] 1
		[b@0x401210] 1
		main;[a+0x1210] 1
		main;[b+0x1210] 1
	END
}

@test "formats: a name that ends with a number is no second count" {
	printf 'main;worker 3 40\nmain;parse 7\n' >input
	printf 'main;worker\\x203 40\nmain;parse 7\n' | folds_to input
	trace-histogram --format folded --top 1 input >one
	run -0 trace-histogram one
	has_line "40 hits: worker 3 (100.0%)"
}

@test "formats: perf trace with a CPU, or a tid without its name" {
	printf '%s read(fd: 3, buf: "a, count: 9", count: 6) = 6\n ksys_read ([kernel.kallsyms])\n' \
		'0.000 [003] ( 0.037 ms): cat/412' '0.100 [003] cat/412' '0.200 [003] ( 0.037 ms): 412' >input
	run -0 trace-histogram --by pid,cpu --weight count input
	has_line "3 hits: syscalls:sys_enter_read (100.0%) weight=18 pid=412 cpu=3"
}
