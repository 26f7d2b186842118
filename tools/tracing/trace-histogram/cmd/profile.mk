# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += cmd/profile.c
