# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the benchmarks that time the tool on the host. They run in the folder $work.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tool=$top/tools/tracing/trace-histogram/trace-histogram
make -s -C "${tool%/*}" all obj/generate >&2
work=$(mktemp -d "${TMPDIR:-/var/tmp}/fold-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# measure RUNS FEEDER COMMAND...: the best of RUNS, in $wall and $cpu (seconds) and $rss (MB).
# FEEDER's output is piped to COMMAND, whose own output lands in "out".
measure() {
	local runs=$1 feeder=$2 TIMEFORMAT='%3R %3U %3S'

	shift 2
	for _ in $(seq "$runs"); do
		$feeder | { time /usr/bin/time -f %M -o rss "$@" >out; } 2>&1 | tail -n 1
	done | awk 'NR == 1 || $1 < wall { wall = $1 }
		    NR == 1 || $2 + $3 < cpu { cpu = $2 + $3 }
		    END { print wall, cpu }' >best
	read -r wall cpu <best
	rss=$(($(tail -n 1 rss) / 1024))
}

# expect HITS PATHS: a wrong answer is no result.
expect() {
	grep -qx "# total: $1 hits in $2 paths" out || {
		echo "expected $1 hits in $2 paths, got: $(grep '^# total' out)" >&2
		exit 1
	}
}

# row LABEL BYTES [PEER_WALL PEER_CPU]
row() {
	awk -v label="$1" -v bytes="$2" -v wall="$wall" -v cpu="$cpu" -v rss="$rss" \
		-v peer_wall="${3:-}" -v peer_cpu="${4:-}" 'BEGIN {
		printf "%-48s %7.3f %7.3f %7.0f %6d", label, wall, cpu, bytes / wall / 1e6, rss
		if (peer_wall)
			printf "  %.1fx (%.1fx in CPU time)", peer_wall / wall, peer_cpu / cpu
		print ""
	}'
}

heading() {
	printf '%-48s %7s %7s %7s %6s  %s\n' "" "wall s" "CPU s" MB/s "RSS MB" "speed over the peer"
}
