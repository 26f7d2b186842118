/* SPDX-License-Identifier: GPL-2.0 */
/* Arguments that a probe has copied from memory, as text. */
#ifndef EVENTS_COPIES_H
#define EVENTS_COPIES_H

#include "base/span.h"
#include "events/name.h"

/* "10.0.0.1:80", "[::1]:53", "/run/socket", "@abstract" or "{family: NETLINK}". May be NULL. */
struct name *sockaddr_name(struct span bytes);
/* ["ls", "-l"], from @argc strings in a row. If @bytes lacks some, it ends in "...]". */
struct name *argv_name(struct span bytes, u32 argc);

#endif /* EVENTS_COPIES_H */
