/* SPDX-License-Identifier: GPL-2.0-only */
/* The dumps that were captured in the guests. Tests run from the top of the source tree. */
#ifndef TESTS_SUPPORT_DUMPS_H
#define TESTS_SUPPORT_DUMPS_H

#include <glob.h>

#include "test.h"

#define CAPTURED(scenario) "tests/replay/data/" scenario "-*.data"

/* The paths that match, with NULL after them. It fails if there are none. */
static inline char **paths_of(const char *pattern)
{
	glob_t *found = allocate(sizeof(*found));

	if (glob(pattern, 0, NULL, found))
		fail_msg("nothing matches %s", pattern);
	defer((void (*)(void *))globfree, found);
	return found->gl_pathv;
}

#endif
