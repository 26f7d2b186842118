// SPDX-License-Identifier: GPL-2.0
// build: -m32 -static -nostdlib -ffreestanding -Wl,-e,begin
/* A 32-bit program that exits at once, by the call that has write()'s number on x86-64. */

void begin(void)
{
	asm("int $0x80" : : "a"(1), "b"(0));
}
