// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel_names.h"

bool kernel_has_names(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool found = false;
	char line[1024];

	if (!symbols)
		return false;
	/* The first symbols are per-CPU offsets, which may well be 0. */
	while (!found && fgets(line, sizeof(line), symbols))
		found = strstr(line, " T ");
	fclose(symbols);
	return found && strtoull(line, NULL, 16);
}
