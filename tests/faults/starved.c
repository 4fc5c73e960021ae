// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes sbmon-starved of the command. Allocation number $FAIL_AT fails, and if
 * the run had fewer, it leaves a file named "fed".
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "allocations.h"

static void __attribute__((constructor)) begin(void)
{
	countdown = strtol(getenv("FAIL_AT") ?: "0", NULL, 10);
}

static void __attribute__((destructor)) end(void)
{
	if (!failures)
		close(creat("fed", 0600));
}
