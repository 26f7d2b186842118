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
	int device;		/* the descriptor of a device or FIFO that was opened, or -1 */
	char *target;
	char *temp;
};

/* The descriptor that @path stands for, as NULL, "-" and "/dev/fd/3" do; or -1. */
int output_descriptor(const char *path);
/* @path may be NULL or "-" for stdout. These print their errors, and return 0 or -errno. */
int output_open(struct output *out, const char *path);
/* With @keep false a file is left as it was. A closed pipe is no error. */
int output_close(struct output *out, bool keep);
/* Is @path the same regular file as @input, which may be "-"? */
bool output_is_input(const char *path, const char *input);
/* Check, before a long run, that @path can be written. This changes nothing. */
int output_check(const char *path);

#endif /* BASE_OUTPUT_H */
