/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a perf.data file or stream into records, in the order in which they lie. */
#ifndef CORE_PERFDATA_READER_H
#define CORE_PERFDATA_READER_H

#include <sbmon/sbmon.h>

#include "describe.h"

/* Bytes that have come and are not yet used. */
struct backlog {
	char *bytes;
	size_t start, end, capacity;
};

struct reader {
	/* The caller sets these, and the rest starts as zeros. */
	int fd;
	struct description description;
	struct sbmon_stats *stats;
	/* Gets each record but the compressed ones, aligned. NULL only counts them. */
	int (*visit)(const struct perf_event_header *header, void *context);
	void *context;

	bool in_data;
	struct backlog outer, inner; /* as read, and as decompressed */
	uint64_t offset;	     /* in the file, of the first unused byte */
	uint64_t data_end;	     /* UINT64_MAX in a stream */
	bool unfinished;	     /* its writer never stated the size */
	uint64_t to_skip;
	struct ZSTD_DCtx_s *zstd;
	uint64_t decompressed;
	uint64_t aligned[RECORD_MAX_SIZE / 8 + 1];
};

/* Reads once, and visits what that completes. Returns 1 if more may come, and 0 at the end. */
int reader_step(struct reader *reader);
void reader_release(struct reader *reader);

#endif
