// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#include "allocations.h"

atomic_long countdown, period, failures;

static bool fails(void)
{
	if (!countdown || --countdown)
		return false;
	countdown = period;
	failures++;
	errno = ENOMEM;
	return true;
}

#define WRAP(type, call, parameters, arguments)                  \
	type __real_##call parameters, __wrap_##call parameters; \
	type __wrap_##call parameters                            \
	{                                                        \
		return fails() ? NULL : __real_##call arguments; \
	}

typedef void *memory;
typedef char *string;
WRAP(memory, malloc, (size_t size), (size))
WRAP(memory, calloc, (size_t count, size_t size), (count, size))
WRAP(memory, realloc, (void *old, size_t size), (old, size))
WRAP(memory, reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(string, strdup, (const char *text), (text))
WRAP(string, strndup, (const char *text, size_t size), (text, size))
