// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "trends.h"

struct trend {
	uint64_t key;
	float values[TREND_LENGTH];
	int zeros; /* at the end of the values */
	bool kept;
	UT_hash_handle hh;
};

static struct trend *start(struct trends *trends, uint64_t key)
{
	struct trend *trend = calloc(1, sizeof(*trend));

	if (!trend)
		return NULL;
	trend->key = key;
	HASH_ADD(hh, trends->by_key, key, sizeof(key), trend);
	if (trend->hh.tbl)
		return trend;
	free(trend);
	return NULL;
}

const float *trends_add(struct trends *trends, struct frame *frame, uint64_t key, double value)
{
	struct trend *trend;

	HASH_FIND(hh, trends->by_key, &key, sizeof(key), trend);
	if (!trend && value > 0)
		trend = start(trends, key);
	if (!trend)
		return NULL;

	memmove(trend->values, trend->values + 1, sizeof(trend->values) - sizeof(float));
	trend->values[TREND_LENGTH - 1] = value > 0 ? (float)value : 0;
	trend->zeros = value > 0 ? 0 : trend->zeros + 1;
	trend->kept = trend->zeros < TREND_LENGTH;
	return obstack_copy(&frame->memory, trend->values, sizeof(trend->values));
}

void trends_sweep(struct trends *trends)
{
	struct trend *trend, *next;

	HASH_ITER(hh, trends->by_key, trend, next) {
		if (trend->kept) {
			trend->kept = false;
			continue;
		}
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow uthash's head. */
		HASH_DELETE(hh, trends->by_key, trend);
		free(trend);
	}
}

void trends_release(struct trends *trends)
{
	for (struct trend *trend = trends->by_key; trend; trend = trend->hh.next)
		trend->kept = false;
	trends_sweep(trends);
}
