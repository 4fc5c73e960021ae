/* SPDX-License-Identifier: GPL-2.0-only */
/* What a file says about itself, in its header and features or in records that stand for them. */
#ifndef CORE_PERFDATA_DESCRIBE_H
#define CORE_PERFDATA_DESCRIBE_H

#include "evsels.h"
#include "format.h"

struct description {
	struct evsels *evsels;
	struct record_clock *clock;
	size_t nr_ids;
	char *build_ids; /* that feature, as it is */
	size_t build_ids_size;
	bool cut; /* the file ends before its features do */
};

/* A file that can be read anywhere, or else the start of a pipe. */
struct window {
	int fd;
	const char *bytes; /* NULL for a file */
	uint64_t size;
};

int describe_file(struct description *description, const struct file_header *header,
		  const struct window *window);

/* Takes record of a record of perf's own, if it is of a kind that describes. */
int describe_record(struct description *description, const struct perf_event_header *header);

/* Hands out the table of build ids, as the records that a stream would have. */
int describe_build_ids(const struct description *description,
		       int (*visit)(const struct perf_event_header *header, void *context),
		       void *context);

void description_release(struct description *description);

#endif
