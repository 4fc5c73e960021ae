// SPDX-License-Identifier: GPL-2.0-only
/* The events that the PMUs name in sysfs. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lookup.h"

void sysfs_list(const char *devices, name_visitor visit, void *context)
{
	char pattern[PATH_MAX], name[2 * EVENT_NAME_MAX + 2];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/*/events/*", devices);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *pmu = found.gl_pathv[i] + strlen(devices) + 1;
		const char *event = strrchr(pmu, '/') + 1;

		snprintf(name, sizeof(name), "%.*s/%s/", (int)strcspn(pmu, "/"), pmu, event);
		if (!strchr(event, '.'))
			visit(name, context);
	}
	globfree(&found);
}
