/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the files that a recording had mapped, perhaps long ago and on another
 * machine. A file is used only if it is known to be the same, or the user vouches for it.
 */
#ifndef SYMBOLS_RECORDED_H
#define SYMBOLS_RECORDED_H

#include "symbols/image.h"
#include "symbols/places.h"

/* Where a recording comes from. What is not known is NULL or 0. */
struct origin {
	const struct symbol_places *places;
	const char *host;
	const char *release;
	s64 written;		/* by the wall clock */
};

/* Could it have been recorded on this machine, under this release of Linux? */
bool origin_may_be_here(const struct origin *origin);
/* @path under --symfs, if that is given. Interned, as is the next. */
const char *origin_path(const struct origin *origin, const char *path);
/* The folder of perf's cache of files by build id. */
const char *origin_cache(const struct origin *origin);
/* The place of @id, which ends in @suffix, in the .build-id tree of @folder. */
const char *build_id_path(const char *folder, const char *id, const char *suffix);
/* The descriptor of @path if it has the build id @id; or -ENOENT, or -ESTALE for another id. */
int open_with_build_id(const char *path, const char *id);

/* Read the file of @image. NULL comes with image->problem. */
struct object *recorded_object(const struct origin *origin, struct image *image,
			       struct debug_search *search);

#endif /* SYMBOLS_RECORDED_H */
