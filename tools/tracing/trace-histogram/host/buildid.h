/* SPDX-License-Identifier: GPL-2.0 */
/* Build ids, as interned hexadecimal text. NULL is an id that is not known. */
#ifndef HOST_BUILDID_H
#define HOST_BUILDID_H

#include "base/util.h"

/* perf keeps no more of an id than this. */
#define MAX_BUILD_ID_SIZE	20

/* NULL if it is empty, or all zeros. */
const char *build_id_text(const void *bytes, size_t size);
/* False if either is NULL. */
bool build_id_equal(const char *a, const char *b);
/* The id in a file of ELF notes, such as /sys/kernel/notes. */
const char *build_id_in_notes(const char *path);

#endif /* HOST_BUILDID_H */
