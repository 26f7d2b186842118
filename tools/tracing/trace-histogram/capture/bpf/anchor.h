/* SPDX-License-Identifier: GPL-2.0 */
/* Where a walk begins on arm64, whose JIT compiler saves registers below the frame record. */
#ifndef CAPTURE_BPF_ANCHOR_H
#define CAPTURE_BPF_ANCHOR_H

#include "base/util.h"

/*
 * The bytes from the top of @program's BPF stack up to its frame record. If the result
 * is wrong, no walk agrees with the stock unwinder, which then takes every hit.
 */
u16 anchor_distance(int program);

#endif /* CAPTURE_BPF_ANCHOR_H */
