/* SPDX-License-Identifier: GPL-2.0-only */
/* From a thread's registers and a copy of its stack to the addresses of its callers. */
#ifndef CORE_UNWIND_UNWIND_H
#define CORE_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNWIND_MAX_FRAMES 2048

struct cfi;
struct space;

/* What has been read of each binary. It starts as zeros, and serves one thread at a time. */
struct unwinder {
	struct cfi *by_binary;
	size_t size; /* about how much memory that takes */
};

struct unwind_input {
	const struct space *space; /* may be NULL */
	int32_t pid;		   /* helps to find the files while the process lives; else 0 */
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

/* Reads files as it needs them, which may be slow. Whatever goes wrong cuts the stack. */
void unwind(struct unwinder *unwinder, const struct unwind_input *input,
	    struct unwind_result *result);

/* The same from memory alone. Returns false if that is not enough. */
bool unwind_quickly(struct unwinder *unwinder, const struct unwind_input *input,
		    struct unwind_result *result);

void unwinder_release(struct unwinder *unwinder);

#endif
