// SPDX-License-Identifier: GPL-2.0
// build: -O0 -fno-pie -no-pie -fno-omit-frame-pointer -Wno-unused-parameter -pthread
#include "hotspots.h"
