// SPDX-License-Identifier: GPL-2.0
#define TWIN_CALLER	twin_a_caller
#define TWIN_PADDING	16
#include "twin.h"
