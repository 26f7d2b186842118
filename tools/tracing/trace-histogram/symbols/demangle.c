// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "symbols/demangle.h"

static bool missed;

#ifdef HAVE_LIBIBERTY
/* Without this, libiberty.h declares a basename() that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

static char *demangled_copy(const char *name)
{
	/* Try Rust first: its older names also demangle as C++, but then keep their hash. */
	return rust_demangle(name, 0) ?: cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
}
#else
static char *demangled_copy(const char *name)
{
	missed = true;
	return NULL;
}
#endif

const char *demangle(const char *name)
{
	char *plain = is_mangled(name) ? demangled_copy(name) : NULL;

	name = intern(plain ?: name);
	free(plain);
	return name;
}

bool demangle_was_missed(void)
{
	return missed;
}
