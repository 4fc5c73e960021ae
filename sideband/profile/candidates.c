// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "candidates.h"
#include "hash.h"

struct candidate {
	uint64_t key;
	uint64_t code; /* a hash of what was mapped at its frames */
	bool has_waker, is_loss;
	struct record_waker waker;
	UT_hash_handle hh;
	size_t size;
	uint64_t entries[];
};

static uint64_t key_of(int32_t tid, enum sbmon_state state)
{
	return (uint64_t)tid * THREAD_STATES + state;
}

static struct candidate *find(struct candidate *all, uint64_t key)
{
	struct candidate *candidate;

	HASH_FIND(hh, all, &key, sizeof(key), candidate);
	return candidate;
}

static void drop(struct candidate **all, uint64_t key)
{
	struct candidate *candidate = find(*all, key);

	if (candidate)
		HASH_DEL(*all, candidate);
	free(candidate);
}

static uint64_t hash_code(const struct space *space, const struct candidate *candidate)
{
	const struct mapping *mapping = NULL;
	uint64_t code = 0;

	for (size_t i = 0; i < candidate->size; i++) {
		uint64_t address = candidate->entries[i];

		if (!mapping || address < mapping->start || address >= mapping->end)
			mapping = space_find(space, address);
		if (mapping)
			code = code * 31 + (uintptr_t)mapping->binary + mapping->start -
			       mapping->offset;
	}
	return code;
}

int candidates_put(struct candidate **all, int32_t tid, enum sbmon_state state,
		   const struct space *space, const struct chain *chain,
		   const struct record_waker *waker)
{
	size_t bytes = chain->size * sizeof(*chain->entries);
	struct candidate *candidate = malloc(sizeof(*candidate) + bytes);

	if (!candidate)
		return -ENOMEM;
	*candidate = (struct candidate){ .key = key_of(tid, state),
					 .has_waker = waker,
					 .is_loss = chain->is_loss,
					 .size = chain->size };
	if (waker)
		candidate->waker = *waker;
	memcpy(candidate->entries, chain->entries, bytes);
	candidate->code = hash_code(space, candidate);

	drop(all, candidate->key);
	HASH_ADD(hh, *all, key, sizeof(candidate->key), candidate);
	if (hash_added(candidate))
		return 0;
	free(candidate);
	return -ENOMEM;
}

bool candidates_get(struct candidate *all, int32_t tid, enum sbmon_state state,
		    const struct space *space, struct chain *chain,
		    const struct record_waker **waker)
{
	const struct candidate *candidate = find(all, key_of(tid, state));

	if (!candidate || candidate->code != hash_code(space, candidate))
		return false;
	chain->is_loss = candidate->is_loss;
	chain->size = candidate->size;
	memcpy(chain->entries, candidate->entries, chain->size * sizeof(*chain->entries));
	*waker = candidate->has_waker ? &candidate->waker : NULL;
	return true;
}

void candidates_forget(struct candidate **all, int32_t tid)
{
	for_each_wait_state(state)
		drop(all, key_of(tid, state));
}

void candidates_free(struct candidate **all)
{
	hash_destroy(*all, free);
}
