/* SPDX-License-Identifier: GPL-2.0 */
/* An output format. Each is one file, which registers its row with WRITER(). */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "base/output.h"
#include "model/ranking.h"

struct diff;

struct writer {
	const char *name;
	u64 default_top;	/* paths shown where --top is not given; 0 for all */
	unsigned int by;	/* what it needs kept apart, as enum model_by */
	bool names_only;	/* it prints only ranking_name() of a frame */
	bool binary;		/* not for a terminal */
	bool signed_counts;	/* its counts have only 63 bits */
	const char *missing;	/* the library whose absence keeps this build from writing it */
	/* Print ranks[0] to ranks[nr_shown - 1]. The caller looks for write errors. */
	void (*write)(const struct ranking *ranking, const struct output *out);
	/* Optional. */
	void (*write_diff)(const struct diff *diff, const struct output *out);
};

#define WRITER(row)	TABLE_ROW(writers, row)

extern const struct writer *const __start_writers[], *const __stop_writers[];

/* NULL if there is none of that name. */
const struct writer *writer_find(const char *name);
/* The format that the suffix of @path stands for, or NULL. */
const struct writer *writer_for_file(const char *path);

#endif /* WRITE_WRITER_H */
