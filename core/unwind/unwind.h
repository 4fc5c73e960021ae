/* SPDX-License-Identifier: GPL-2.0-only */
/* From a thread's registers and a copy of its stack to the addresses of its callers. */
#ifndef CORE_UNWIND_UNWIND_H
#define CORE_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rule.h"

#define UNWIND_MAX_FRAMES 2048

struct mapping;
struct space;

struct unwind_input {
	const struct space *space; /* may be NULL */
	const uint64_t *registers; /* as in a perf sample: one for each bit of the mask */
	uint64_t register_mask;
	const void *stack; /* from the stack pointer up */
	size_t stack_size;
};

struct unwind_result {
	uint64_t frames[UNWIND_MAX_FRAMES]; /* the program counter, then return addresses */
	size_t count;
	bool whole; /* the last frame has no caller */
};

/*
 * Works from memory alone, and whatever goes wrong cuts the stack. If it was cut
 * at a mapping whose binary has yet to have its CFI read, returns that; else NULL.
 */
const struct mapping *unwind(const struct unwind_input *input, struct unwind_result *result);

/* The rule for a frame's @address, which for a caller is that of its call. @mapping may be NULL. */
struct rule unwind_rule(const struct mapping *mapping, uint64_t address, bool is_caller);

#endif
