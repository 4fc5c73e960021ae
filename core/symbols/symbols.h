/* SPDX-License-Identifier: GPL-2.0-only */
/* The consumer that knows what each process, and the kernel, has mapped where. */
#ifndef CORE_SYMBOLS_SYMBOLS_H
#define CORE_SYMBOLS_SYMBOLS_H

#include "binary.h"
#include "stacks.h"
#include "state.h"

struct address_space {
	int32_t pid;
	struct space *space;
	struct space *saved; /* as the reader of a dump with deferred mappings knows it */
	/* Never 0, and the same in two of these only if their mappings are. */
	uint64_t version;
	uint64_t begin_ns;
	int64_t begin_wall_ns;
	struct address_space *prev, *next; /* among the ended; prev is NULL while it lives */
	UT_hash_handle hh;
};

struct listed_id;

struct symbols {
	struct state *state;
	struct binaries binaries;
	struct stacks stacks;

	struct address_space *by_pid, *ended;
	size_t nr_ended;
	uint64_t last_version;

	struct address_space ksymbols; /* the code that the kernel made while running */

	bool tracked;	     /* the caller will name frames, and may need their files for lines */
	uint64_t generation; /* of the inode in the record in hand, which its event leaves out */
	struct record_changed changed; /* the latest */
	struct record_jit jit;	       /* for the next mapping, if its pid is not 0 */
	struct listed_id *listed_ids;  /* a foreign file's, by path */
	int64_t dump_wall_ns;	       /* when the file was last written; 0 if unknown */
};

/* Before the first record; twice is once. NULL if out of memory. */
struct symbols *symbols_register(struct state *state);

/* NULL unless it was registered. */
static inline struct symbols *symbols_of(const struct state *state)
{
	const struct consumer *owner = dispatch_owner(&state->dispatch, RECORD_FAMILY_SYMBOLS);

	return owner ? owner->context : NULL;
}

/* As of the record in hand. That of a process that ended stays for a while. */
struct address_space *symbols_address_space(const struct symbols *symbols, int32_t pid);
struct space *symbols_space(const struct symbols *symbols, int32_t pid);
bool symbols_lives(const struct symbols *symbols, int32_t pid);
void symbols_visit_living(const struct symbols *symbols, mapping_visitor visit, void *context);

#endif
