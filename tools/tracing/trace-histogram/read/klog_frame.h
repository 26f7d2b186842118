/* SPDX-License-Identifier: GPL-2.0 */
/* Frames as a kernel log shows them, on any architecture, before or after decoding. */
#ifndef READ_KLOG_FRAME_H
#define READ_KLOG_FRAME_H

#include "model/frame.h"

/* These intern the strings of the frames. */

/* "[<ADDRESS>] ? name+0x12/0x80 [module]". @reliable is cleared for a "?" and its like. */
bool klog_parse_frame(struct span line, struct frame *frame, bool *reliable);
/* 32-bit Arm: "callee from caller+0x12/0x80", each perhaps as "[<ADDRESS>] (name)". */
bool klog_parse_call(struct span line, struct frame *callee, struct frame *caller);
/* The register that holds where the kernel was: "RIP: 0010:name+0x12/0x80" and its like. */
bool klog_parse_ip(struct span line, struct frame *frame);
/* Any other register, or a dump of code or of the stack. */
bool klog_is_dump(struct span line);

#endif /* READ_KLOG_FRAME_H */
