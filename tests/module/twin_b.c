// SPDX-License-Identifier: GPL-2.0
#define TWIN_CALLER	twin_b_caller
#define TWIN_PADDING	80
#include "twin.h"
