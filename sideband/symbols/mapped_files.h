/* SPDX-License-Identifier: GPL-2.0-only */
/* Has workers read the binaries that a live run needs. No file stays open once it is read. */
#ifndef SIDEBAND_SYMBOLS_MAPPED_FILES_H
#define SIDEBAND_SYMBOLS_MAPPED_FILES_H

#include "jit_map.h"
#include "live/producer.h"
#include "saver.h"
#include "symbols/contents.h"
#include "symbols/symbols.h"

/* A stack waits no longer than this for CFI, even if the worker is making progress. */
#define CFI_DEADLINE_NS (10 * NSEC_PER_SEC)
#define MAX_ANCESTORS 3

struct read_job {
	struct job job;
	struct mapped_file *file;
	uint32_t parts;
	enum {
		READ_NEEDED,
		READ_AHEAD,
		READ_AHEAD_OLD, /* for a mapping from before the run */
	} reason;
	unsigned int
		misses; /* jobs in a row after which the binary lacked the part that was needed */
	struct mapping_owner owner;
	int32_t ancestors[MAX_ANCESTORS];
	uint64_t submitted;
	struct contents fresh;
	int pin; /* a descriptor if the job was asked for one, and found need of it; else -1 */
	bool may_pin;
	bool failed; /* to open the file */
};

struct mapped_file {
	struct binary *binary;
	struct mapped_files *files;
	struct read_job urgent; /* the prefetch, and then the CFI */
	struct read_job symbols;
	bool prefetched, wants_symbols, tried_pin;
	struct jit_map *jit; /* of a BINARY_JIT, in place of those jobs */
	struct unsaved unsaved;
	UT_hash_handle hh;
};

struct mapped_files {
	struct sbmon *mon;
	struct symbols *symbols;
	struct mapped_file *all;
	size_t pins_left;	      /* descriptors that may still be held */
	atomic_size_t read_ahead_old; /* bytes */
	size_t kept;		      /* by the last eviction */
};

/* Finds or adds it. NULL if out of memory. */
struct mapped_file *mapped_files_get(struct mapped_files *files, struct binary *binary);

/*
 * A file that is not at its path can be reached only through a living process,
 * and one that is may be deleted, so it is read now. @old says that the mapping is from before the
 * run.
 */
void mapped_files_prefetch(struct mapped_files *files, const struct mapping *mapping, int32_t pid,
			   bool old);

/* Has the CFI read. Returns whether it is worth waiting for. */
bool mapped_files_await_cfi(struct mapped_files *files, const struct mapping *mapping, int32_t pid);

void mapped_file_want_symbols(struct mapped_file *file);
bool mapped_file_is_awaited(const struct mapped_file *file);
void mapped_files_release(struct mapped_files *files);

/* saver.c: emits the symbols of its new frames, if they have been read. */
void mapped_file_save(struct mapped_file *file);

/* eviction.c: does nothing until the binaries have outgrown their budget. */
void mapped_files_evict(struct mapped_files *files);

#endif
