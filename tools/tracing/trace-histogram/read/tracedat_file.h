/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The container around a trace.dat's events, as trace-cmd.dat.v6(5) and
 * trace-cmd.dat.v7(5) describe it, for what libtracecmd has no call for.
 * This runs in the child, which frees nothing.
 */
#ifndef READ_TRACEDAT_FILE_H
#define READ_TRACEDAT_FILE_H

#include "base/span.h"

#define DAT_MAGIC_LENGTH	10
#define DAT_COMPRESSED		1	/* a section's flag */

/*
 * An option has the id of the section that it points to.
 * The headers come in the order that version 6 needs.
 */
enum dat_section {
	SECTION_DONE		= 0,
	SECTION_STATS		= 2,
	SECTION_BUFFER		= 3,
	SECTION_FIRST_HEADER	= 16,
	SECTION_LAST_HEADER	= 21,
};

struct dat_file {
	struct span all;
	struct span machine;	/* byte order, size of a long and page size */
	struct span rest;	/* behind the initial format */
	bool version_7;
	bool big_endian;
	bool zstd;
	u64 page_size;
	u64 options;		/* version 7: where the first section of options is */
};

bool dat_map(struct dat_file *file, int fd);

/* These take what is left if @from is too short, and a number is then 0. */
struct span dat_bytes(struct span *from, u64 size);
struct span dat_string(struct span *from);
u64 dat_number(const struct dat_file *file, struct span *from, size_t size);
/* One compressed block, valid until the next call. Empty if it is cut or damaged. */
struct span dat_block(const struct dat_file *file, struct span *from);

/* A readable copy of what is left of a cut file, or -1. */
int tracedat_salvage(int fd, bool *cpus_lost);
/* Are all its pages there? Also adds up the events that the kernel's buffers refused. */
bool tracedat_check(int fd, u64 *refused);

#endif /* READ_TRACEDAT_FILE_H */
