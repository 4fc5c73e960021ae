/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes fields from untrusted bytes. After an overrun it gives zeros, so one check at the end does.
 */
#ifndef CORE_CURSOR_H
#define CORE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const char *at;
	size_t left;
	bool overrun;
};

static inline const void *take(struct cursor *cursor, uint64_t count, size_t size)
{
	const void *taken = cursor->at;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	cursor->at += bytes;
	cursor->left -= bytes;
	return taken;
}

static inline void take_into(struct cursor *cursor, void *to, size_t size)
{
	const void *from = take(cursor, 1, size);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
}

static inline uint32_t take_u32(struct cursor *cursor)
{
	uint32_t value;

	take_into(cursor, &value, sizeof(value));
	return value;
}

static inline uint64_t take_u64(struct cursor *cursor)
{
	uint64_t value;

	take_into(cursor, &value, sizeof(value));
	return value;
}

#endif
