/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the JSON report that the HTML page embeds too. */
#ifndef WRITE_JSON_H
#define WRITE_JSON_H

#include "write/writer.h"

/* The members "ranked_by" to "losses", with @indent before each and no comma after the last. */
void json_write_summary(const struct ranking *ranking, const char *indent, FILE *file);

#endif /* WRITE_JSON_H */
