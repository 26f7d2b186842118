# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For an --icount guest, where a nanosecond is an instruction.

# The clock less the idle time, which /proc/stat gives in centiseconds.
busy_ns() {
	local idle iowait

	read -r _ _ _ _ idle iowait _ </proc/stat
	echo $((${EPOCHREALTIME/./} * 1000 - (idle + iowait) * 10000000))
}
