/* SPDX-License-Identifier: GPL-2.0-only */
/* What has been read of a file. All binaries that lead to one file share it. */
#ifndef CORE_SYMBOLS_CONTENTS_H
#define CORE_SYMBOLS_CONTENTS_H

#include "binary.h"

enum contents_part {
	PART_SYMBOLS = 1 << 0,
	PART_CFI = 1 << 1,
	PART_LINES = 1 << 2,
};

struct contents {
	struct {
		uint64_t device, inode, changed_ns;
		const struct binary *fileless; /* in their place */
	} key;
	uint32_t parts; /* that have been read, or found to be missing */
	struct table table;
	bool unavailable; /* the symbols could not be read */
	bool refused;
	bool is_mapped, was_idle; /* for a live run's evictions */
	struct cfi *cfi;	  /* NULL if there is none to use */
	struct lines *lines;	  /* likewise */
	UT_hash_handle hh;
};

static inline bool binary_has(const struct binary *binary, enum contents_part part)
{
	return binary->contents && binary->contents->parts & part;
}

/*
 * Reads @parts into @fresh, in any thread. @file is the binary's, or NULL if it
 * has none that can be opened. A part is left out if memory cannot hold it, or
 * if it has been read under another name of the file.
 */
void contents_read(struct binaries *binaries, struct contents *fresh, const struct binary *binary,
		   const struct mapping_owner *owner, const struct elf_file *file, uint32_t parts);

/* Gives the binary what it lacks of @fresh, and empties that. */
int contents_merge(struct binaries *binaries, struct binary *binary, struct contents *fresh);

/* Both in one, unless the binary has the part. It may be slow. Only -ENOMEM is a failure. */
int contents_load(struct binaries *binaries, struct binary *binary, enum contents_part part);

/* Frees the symbols, the CFI or both. They can be read again. */
void contents_evict(struct binaries *binaries, struct contents *contents, uint32_t parts);

void contents_clear(struct contents *contents);
void contents_release_all(struct binaries *binaries);

#endif
