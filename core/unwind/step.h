/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A step leads from a frame at one address to its caller's. libdw takes
 * microseconds to work one out, so we keep the result as a short program.
 */
#ifndef CORE_UNWIND_STEP_H
#define CORE_UNWIND_STEP_H

#include <elfutils/libdw.h>
#include <string.h>

#include "arch.h"
#include "hash.h"
#include "rule.h"

struct call_frame {
	uint64_t registers[ARCH_REGISTERS];
};

/* The copy of a stack. */
struct memory {
	const char *bytes;
	uint64_t start;
	size_t size;
};

static inline bool memory_read(const struct memory *memory, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - memory->start;

	if (offset >= memory->size || memory->size - offset < sizeof(*word))
		return false;
	memcpy(word, memory->bytes + offset, sizeof(*word));
	return true;
}

enum step_kind {
	STEP_UNKNOWN, /* nothing describes this address */
	STEP_CALL,
	STEP_SIGNAL, /* the caller was interrupted, and made no call */
	STEP_NONE,   /* this is the outermost frame */
};

struct operation {
	uint8_t code;
	uint8_t reg;
	int32_t number;
};

struct step {
	uint64_t offset; /* in the binary */
	UT_hash_handle hh;
	enum step_kind kind;
	struct rule rule; /* the same in short, if there is one */
	uint32_t count;
	struct operation operations[];
};

/* @rules may be NULL. The caller frees the result, which is NULL if out of memory. */
struct step *step_compile(Dwarf_Frame *rules);

/* Turns @frame into its caller's. Returns false if the stack's copy lacks what that takes. */
bool step_take(const struct step *step, const struct memory *memory, struct call_frame *frame);

#endif
