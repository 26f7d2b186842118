/* SPDX-License-Identifier: GPL-2.0 */
#ifndef READ_INSTANCES_H
#define READ_INSTANCES_H

#include "model/model.h"

/*
 * Two tracing instances that have one subject have each seen the same calls, so
 * their paths must not add up. For any other subject, forget the instance.
 */
void instances_simplify(struct model *model);

#endif /* READ_INSTANCES_H */
