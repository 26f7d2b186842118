/* SPDX-License-Identifier: GPL-2.0 */
/* A socket address as text. */
#ifndef EVENTS_SOCKADDR_H
#define EVENTS_SOCKADDR_H

#include "base/span.h"
#include "events/name.h"

/* "10.0.0.1:80", "[::1]:53", "/run/socket", "@abstract" or "{family: NETLINK}". May be NULL. */
struct name *sockaddr_name(struct span bytes);

#endif /* EVENTS_SOCKADDR_H */
