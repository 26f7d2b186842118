// SPDX-License-Identifier: GPL-2.0
/*
 * Calls of kmalloc() that compile to each of its entry points.
 */
#include <linux/slab.h>

#include "knownpaths.h"

static __always_inline void count_and_free(void *mem)
{
	/* The compiler may drop an allocation that nothing uses. */
	barrier_data(mem);
	atomic_inc(&kp_calls);
	kfree(mem);
}

/* Every other call names a node. */
static __always_inline void alloc_each(unsigned int calls, size_t size)
{
	while (calls--) {
		if (calls % 2)
			count_and_free(kmalloc(size, GFP_KERNEL));
		else
			count_and_free(kmalloc_node(size, GFP_KERNEL, numa_node_id()));
	}
}

int kp_constant(unsigned int calls, unsigned int size)
{
	switch (size) {
	case 0:
		alloc_each(calls, 0);
		return 0;
	case 64:
		alloc_each(calls, 64);
		return 0;
	case 16384:
		alloc_each(calls, 16384);
		return 0;
	}
	return -EINVAL;
}

int kp_variable(unsigned int calls, unsigned int size)
{
	alloc_each(calls, size);
	return 0;
}

int kp_dup(unsigned int calls, unsigned int size)
{
	while (calls--)
		count_and_free(kmalloc_track_caller(size, GFP_KERNEL));
	return 0;
}
