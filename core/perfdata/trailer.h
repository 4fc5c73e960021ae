/* SPDX-License-Identifier: GPL-2.0-only */
/* The features that follow a file's data. They serve other tools; a replay needs none. */
#ifndef CORE_PERFDATA_TRAILER_H
#define CORE_PERFDATA_TRAILER_H

#include <stdio.h>

#include "evsels.h"
#include "format.h"

/* The most that is compressed at once, which perf must be told. */
#define DUMP_BUFFER_SIZE (256 << 10)
/* perf 6.1 refuses a larger attr. */
#define DUMP_ATTR_SIZE 128

/* Entries of one feature. They wait on disk, as there is no end to the programs that come and go.
 */
struct spool {
	bool is_open;
	int fd;
	uint32_t entries;
	uint64_t size;	 /* of the whole entries */
	uint32_t filled; /* of the entry after them */
};

struct trailer {
	const struct evsels *evsels;
	bool compressed;
	struct feature_clock clock;
	struct spool spools[FEATURE_BITS_USED];
};

/* These return a negative errno, and set no error line. */
int trailer_add_piece(struct trailer *trailer, const char *path,
		      const struct record_header *record);
/* Appends the features to the file, and sets their bits in @header. */
int trailer_write(const struct trailer *trailer, int fd, struct file_header *header);
void trailer_release(struct trailer *trailer);

/* Writes what a feature holds without its spool. Returns false if we have no such feature. */
bool trailer_describe(const struct trailer *trailer, enum feature_bit bit, FILE *to);
void put_attr(FILE *to, const struct evsel *evsel);

#define PUT(to, type, ...) fwrite(&(type){ __VA_ARGS__ }, sizeof(type), 1, to)

#endif
