/* SPDX-License-Identifier: GPL-2.0-only */
/* uthash, set up so that a failed insertion is seen and is not fatal. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include <assert.h>
#include <stdint.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Ask this after each insertion. */
#define hash_added(entry) ((entry)->hh.tbl != NULL)

/* Far cheaper than uthash's own, which is made for strings. */
static inline unsigned int hash_number(uint64_t key)
{
	return (unsigned int)((key * 0x9e3779b97f4a7c15ULL) >> 32);
}

/* For keys that are integers. @key is a variable of the field's type. */
#define hash_find(head, key, found) \
	HASH_FIND_BYHASHVALUE(hh, head, &(key), sizeof(key), hash_number(key), found)
#define hash_add(head, field, entry)                                                   \
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, head, &(entry)->field, sizeof((entry)->field), \
				    hash_number((entry)->field), entry)

/* The assertion tells a static analyser that a table with an entry is not empty. */
#define hash_remove(head, entry)              \
	do {                                  \
		assert(head);                 \
		HASH_DELETE(hh, head, entry); \
	} while (0)

/* Empties a table, and hands each entry to @release. */
#define hash_destroy(head, release)                      \
	do {                                             \
		__typeof__(head) entry_ = (head), next_; \
		HASH_CLEAR(hh, head);                    \
		for (; entry_; entry_ = next_) {         \
			next_ = entry_->hh.next;         \
			release(entry_);                 \
		}                                        \
	} while (0)

#endif
