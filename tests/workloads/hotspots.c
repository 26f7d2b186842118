// SPDX-License-Identifier: GPL-2.0
// build: -fPIE -pie -fomit-frame-pointer -fno-optimize-sibling-calls -Wno-unused-parameter -pthread
#include "hotspots.h"
