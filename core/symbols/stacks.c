// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "contents.h"
#include "profile/profile.h"
#include "symbols.h"
#include "unwind/unwind.h"
#include "util.h"

#define RECENT_SIZE 16384

/* Nearly every address was seen before, in the same version of an address space. */
struct recent {
	uint64_t version, address;
	uint32_t id;
	bool returns;
};

struct stack {
	struct sbmon_stack public;
	UT_hash_handle hh;
	uint32_t ids[];
};

/* What a process has that no record tells of. No other has this version. */
static const struct address_space nowhere = { .version = UINT64_MAX };

/* A hash starts from an address, so that a file cannot aim its samples at one bucket. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
	return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15ULL;
}

static unsigned int hash_place(const struct stacks *stacks, const struct place *place)
{
	return mix(mix((uintptr_t)stacks, place->offset), (uintptr_t)place->binary) >> 32;
}

static int intern_frame(struct stacks *stacks, const struct place *place, uint32_t *id)
{
	unsigned int hash = hash_place(stacks, place);
	struct frame *frame;

	HASH_FIND_BYHASHVALUE(hh, stacks->by_place, place, sizeof(*place), hash, frame);
	if (frame) {
		*id = frame->id;
		return 0;
	}
	if (array_reserve(&stacks->frames, &stacks->frames_capacity, stacks->nr_frames + 1,
			  sizeof(struct frame *)))
		return -ENOMEM;
	frame = malloc(sizeof(*frame));
	if (!frame)
		return fail_no_memory();
	*frame = (struct frame){ .place = *place, .id = stacks->nr_frames };
	HASH_ADD_BYHASHVALUE(hh, stacks->by_place, place, sizeof(*place), hash, frame);
	if (!hash_added(frame)) {
		free(frame);
		return fail_no_memory();
	}
	stacks->frames[stacks->nr_frames++] = frame;
	*id = frame->id;
	return 0;
}

static int look_up(struct symbols *symbols, const struct address_space *where, uint64_t address,
		   bool returns, uint32_t *id)
{
	const struct mapping *mapping = space_find(where->space, address - returns);
	struct place place = { .offset = address,
			       .kernel = where == &symbols->ksymbols,
			       .returns = returns };

	if (frame_mark(address)) {
		place = (struct place){ .offset = address };
	} else if (mapping) {
		place.binary = mapping->binary;
		place.offset = address - mapping->start + mapping->offset;
		if (!place.kernel)
			place.binary->owner =
				(struct mapping_owner){ where->pid, mapping->start, mapping->end };
	} else if (place.kernel) {
		place.binary = binaries_kernel(&symbols->binaries);
		if (!place.binary)
			return fail_no_memory();
	}
	return intern_frame(&symbols->stacks, &place, id);
}

static inline int push(struct symbols *symbols, const struct address_space *where, uint64_t address,
		       bool returns)
{
	struct stacks *stacks = &symbols->stacks;
	struct recent *recent =
		&stacks->recent[hash_number(address + (where->version << 20)) % RECENT_SIZE];

	if (recent->address != address || recent->version != where->version ||
	    recent->returns != returns) {
		uint32_t id;
		int error = look_up(symbols, where, address, returns, &id);

		if (error)
			return error;
		*recent = (struct recent){ where->version, address, id, returns };
	}
	stacks->ids[stacks->depth++] = recent->id;
	return 0;
}

static int push_chain(struct symbols *symbols, const struct address_space *process,
		      const struct sbmon_sample *sample, bool with_user)
{
	const struct address_space *where = sample->ip >> 63 ? &symbols->ksymbols : process;
	bool returns = false;
	int error = 0;

	for (uint32_t i = 0; !error && i < sample->callchain_size; i++) {
		uint64_t address = sample->callchain[i];

		if (address == PERF_CONTEXT_USER && !with_user)
			break;
		if (address >= PERF_CONTEXT_MAX) {
			where = address == PERF_CONTEXT_USER ? process : &nowhere;
			if (address == PERF_CONTEXT_KERNEL)
				where = &symbols->ksymbols;
			returns = false;
		} else if (address) {
			error = push(symbols, where, address, returns);
			returns = true;
		}
	}
	return error;
}

/* "perf record --call-graph dwarf" leaves this to its readers. */
static int push_unwound(struct symbols *symbols, const struct address_space *process,
			const struct sbmon_sample *sample)
{
	struct unwind_input input = { .space = process->space,
				      .registers = sample->user_regs,
				      .register_mask = sample->source->attr->sample_regs_user,
				      .stack = sample->user_stack,
				      .stack_size = sample->user_stack_size };
	struct unwind_result result;
	const struct mapping *unread;
	int error = 0;

	/* A stack that needs more CFI than may be kept pushes out its own, and is cut. */
	for (size_t depth = 0; (unread = unwind(&input, &result)) && result.count > depth;) {
		depth = result.count;
		if (contents_load(&symbols->binaries, unread->binary, PART_CFI))
			break;
	}
	for (size_t i = 0; !error && i < result.count; i++)
		error = push(symbols, process, result.frames[i], i);
	return error || result.whole ? error : push(symbols, &nowhere, SBMON_FRAME_CUT, false);
}

int stacks_resolve(struct symbols *symbols, const struct sbmon_event *event)
{
	const struct address_space *process =
		symbols_address_space(symbols, event->task->pid) ?: &nowhere;
	const struct sbmon_sample *sample = event->sample;
	bool unwinds = symbols->binaries.search.foreign && sample->user_regs && sample->user_stack;
	struct stacks *stacks = &symbols->stacks;
	int error;

	stacks->recent = stacks->recent ?: calloc(RECENT_SIZE, sizeof(*stacks->recent));
	if (!stacks->recent ||
	    array_reserve(&stacks->ids, &stacks->ids_capacity,
			  sample->callchain_size + UNWIND_MAX_FRAMES + 1, sizeof(*stacks->ids)))
		return fail_no_memory();
	stacks->depth = 0;

	error = push_chain(symbols, process, sample, !unwinds);
	if (!error && unwinds)
		error = push_unwound(symbols, process, sample);
	if (error || stacks->depth || !sample->ip || sample->ip >= PERF_CONTEXT_MAX)
		return error;
	return push(symbols, sample->ip >> 63 ? &symbols->ksymbols : process, sample->ip, false);
}

static unsigned int hash_ids(const struct stacks *stacks)
{
	uint64_t hash = (uintptr_t)stacks;

	for (size_t i = 0; i < stacks->depth; i++)
		hash = mix(hash, stacks->ids[i]);
	return hash >> 32;
}

int stacks_intern(struct stacks *stacks, const struct sbmon_stack **stack)
{
	size_t size = stacks->depth * sizeof(*stacks->ids);
	unsigned int hash = hash_ids(stacks);
	struct stack *entry;

	HASH_FIND_BYHASHVALUE(hh, stacks->by_frames, stacks->ids, size, hash, entry);
	if (entry) {
		*stack = &entry->public;
		return 0;
	}
	entry = malloc(sizeof(*entry) + size);
	if (!entry)
		return fail_no_memory();
	entry->public =
		(struct sbmon_stack){ HASH_COUNT(stacks->by_frames), stacks->depth, entry->ids };
	memcpy(entry->ids, stacks->ids, size);
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, stacks->by_frames, entry->ids, size, hash, entry);
	if (!hash_added(entry)) {
		free(entry);
		return fail_no_memory();
	}
	*stack = &entry->public;
	return 0;
}

void stacks_release(struct stacks *stacks)
{
	hash_destroy(stacks->by_place, free);
	hash_destroy(stacks->by_frames, free);
	free(stacks->frames);
	free(stacks->recent);
	free(stacks->ids);
}
