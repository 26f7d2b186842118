# SPDX-License-Identifier: GPL-2.0
# awk -f strace-agrees.awk STRACE TRACE: do "strace -y" and "trace-histogram trace"
# tell of the same calls, arguments and results? Both come from one thread of the
# same program, with address randomization off. Prints what differs and what was
# compared, and fails if anything differs.

# Cut "a, {b, c}, d" at the commas that are inside nothing.
function split_args(text, args,    n, i, c, depth, quoted, start) {
	split("", args)
	start = 1
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		if (quoted && c == "\\")
			i++
		else if (c == "\"")
			quoted = !quoted
		else if (!quoted && c ~ /[[{(]/)
			depth++
		else if (!quoted && c ~ /[]})]/)
			depth--
		else if (!quoted && !depth && c == ",") {
			args[++n] = substr(text, start, i - start)
			start = i + 2
		}
	}
	if (text != "")
		args[++n] = substr(text, start)
	return n
}

# Sets name, inside and result from "name(inside) = result".
function parse(line) {
	name = substr(line, 1, index(line, "(") - 1)
	match(line, /\) += [^=]*$/)
	inside = substr(line, length(name) + 2, RSTART - length(name) - 2)
	result = substr(line, RSTART)
	sub(/^\) += /, "", result)
	if (result !~ /^-1 /)
		sub(/[< ].*/, "", result)
}

# The same flags, whatever their order and the prefix that only strace writes.
function same_flags(ours, theirs,    mine, others, n, m, i, j, found) {
	sub(/.* or /, "", theirs)
	sub(/^(O_RDONLY|AT_STATX_SYNC_AS_STAT)\|/, "", theirs)
	n = split(ours, mine, "|")
	m = split(theirs, others, "|")
	for (i = 1; i <= n; i++)
		for (j = 1; j <= m; j++)
			found += others[j] == mine[i] || others[j] ~ ("(_|^W|^AT_FD)" mine[i] "$")
	return n == m && found == n
}

# The two runs have their own pids, pipes and sockets. strace resolves links.
function same_file(ours, theirs) {
	gsub(/:\[[0-9]+\]/, ":[inode]", ours)
	gsub(/:\[[0-9]+\]/, ":[inode]", theirs)
	sub(/<\/lib\//, "</usr/lib/", ours)
	if (ours ~ /\.so\.[0-9]+>$/)
		return index(theirs, substr(ours, 1, length(ours) - 1)) == 1
	return ours == theirs
}

function number(text,    i, base, value) {
	base = sub(/^0x/, "", text) ? 16 : text ~ /^0/ ? 8 : 10
	for (i = 1; i <= length(text); i++)
		value = value * base + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

# Returns 1 if they agree, 0 if not, and -1 if there is nothing to compare.
function same_arg(key, ours, theirs) {
	sub(/ \/\*.*/, "", theirs)
	if (key ~ /^(file|path|old|new)name$|^path$/ && theirs ~ /^"/)
		return (ours == "\"\"" ? ours : "\"" ours "\"") == theirs
	if (ours ~ /^0x/ && theirs ~ /^[[{"~]/ || key ~ /pid$|tgid$/)
		return -1
	if (ours ~ /^[0-9]+</ && !(key == "newfd"))
		return same_file(ours, theirs)
	if (ours == "CWD" || key == "newfd")
		sub(/<.*/, "", theirs)
	if (ours ~ /^[A-Z]/)
		return same_flags(ours, theirs)
	# We leave rare constants as numbers.
	if (theirs ~ /^(ARCH|POSIX_FADV|STATX|FD)_/)
		return -1
	if (ours ~ /^(0x[0-9a-f]+|[0-9]+)$/ && theirs ~ /^(0x[0-9a-f]+|[0-9]+)$/)
		return number(ours) == number(theirs)
	return ours == theirs
}

function differ(what) {
	printf "%s differs:\n  ours:   %s\n  strace: %s\n", what, $0, expected[calls]
	failed = 1
}

# strace sees the execve() that starts the program, and we only its return.
FNR == 1 { next }

NR == FNR {
	if ($0 !~ /^(---|\+\+\+)/)
		expected[++nr_expected] = $0
	next
}

{
	parse(expected[++calls])
	their_name = name
	their_result = result
	nr_theirs = split_args(inside, theirs)

	line = $0
	sub(/^[^)]*\): [^ ]* /, "", line)
	parse(line)
	nr_ours = split_args(inside, ours)
	if (name != their_name) {
		differ("the call")
		exit
	}
	if (result != their_result && name !~ /^(getpid|gettid|set_tid_address)$/)
		differ("the result")
	if (name == "rt_sigreturn")
		next
	# strace leaves out the arguments that a command does not use.
	if (nr_ours != nr_theirs && name !~ /^(fcntl|futex|ioctl|prctl)$/)
		differ("the number of arguments")
	for (i = 1; i <= nr_ours && i <= nr_theirs; i++) {
		key = substr(ours[i], 1, index(ours[i], ":") - 1)
		verdict = same_arg(key, substr(ours[i], length(key) + 3), theirs[i])
		compared += verdict >= 0
		if (!verdict)
			differ(key)
	}
}

END {
	if (!failed && calls != nr_expected) {
		printf "we have %d calls, and strace has %d\n", calls, nr_expected
		failed = 1
	}
	printf "%d calls and %d arguments compared\n", calls, compared
	exit failed || !compared
}
