/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where results go: stdout, or a file that is replaced only once the new one
 * is whole. Devices, pipes and open descriptors are written in place.
 */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>

#include "base/util.h"

struct output {
	FILE *file;
	bool colour;		/* a terminal, and NO_COLOR is not set */
	bool reader_gone;	/* set by output_close(): the pipe was closed */
	const char *name;
	int fd;			/* if it is written in place; otherwise -1 */
	bool owns_fd;		/* it was opened by name */
	char *target;
	char *temp;
};

/* @path may be NULL or "-" for stdout. These print their errors, and return 0 or -errno. */
int output_open(struct output *out, const char *path);
/* The same for lines that are read as they come: a file is opened in place, and not emptied. */
int output_open_live(struct output *out, const char *path);
/* Print that the errno @err kept @name from being written. Returns -@err. */
int output_failed(const char *name, int err);
/* With @keep false a file is left as it was. A closed pipe is no error. */
int output_close(struct output *out, bool keep);
/* Is @path the same regular file as @input, which may be "-"? */
bool output_is_input(const char *path, const char *input);
/* Check, before a long run, that @path can be written. This changes nothing. */
int output_check(const char *path);

#endif /* BASE_OUTPUT_H */
