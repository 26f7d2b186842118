/* SPDX-License-Identifier: GPL-2.0 */
/* The file that --vmlinux names. */
#ifndef HOST_VMLINUX_H
#define HOST_VMLINUX_H

/* Where the running kernel shows its build id. */
#define KERNEL_NOTES	"/sys/kernel/notes"

/*
 * Open @path, which must be an ELF file whose build id is in the file @notes, unless
 * that is NULL. Returns the descriptor, or prints why not and returns -EINVAL.
 */
int vmlinux_open(const char *path, const char *notes);
/* Print that @path cannot be used because of @problem. Returns -EINVAL. */
int vmlinux_refuse(const char *path, const char *problem);

#endif /* HOST_VMLINUX_H */
