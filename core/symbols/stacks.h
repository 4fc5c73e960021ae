/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the addresses of samples into frames and stacks, each of which exists once. */
#ifndef CORE_SYMBOLS_STACKS_H
#define CORE_SYMBOLS_STACKS_H

#include <sbmon/symbols.h>

#include "hash.h"

struct symbols;
struct stack;
struct recent;

struct place {
	struct binary *binary; /* NULL if nothing was mapped */
	uint64_t offset;
	uint32_t kernel;
	uint32_t returns; /* it follows a call, and was not itself interrupted */
};

/* naming.c fills in the two views on demand. */
struct frame {
	struct place place;
	uint32_t id;
	struct sbmon_frame *named, *with_lines;
	UT_hash_handle hh;
};

struct stacks {
	struct frame **frames, *by_place;
	size_t nr_frames, frames_capacity;
	struct stack *by_frames;
	struct recent *recent;
	/* The frames of the sample in hand. */
	uint32_t *ids;
	size_t depth, ids_capacity;
};

/* Sets ids and depth from an SBMON_SAMPLE event. New frames are appended to the others. */
int stacks_resolve(struct symbols *symbols, const struct sbmon_event *event);

/* The stack of those frames. */
int stacks_intern(struct stacks *stacks, const struct sbmon_stack **stack);

void stacks_release(struct stacks *stacks);

#endif
