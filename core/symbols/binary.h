/* SPDX-License-Identifier: GPL-2.0-only */
/* What can be mapped and named: one object for each version of each file, kept to the end. */
#ifndef CORE_SYMBOLS_BINARY_H
#define CORE_SYMBOLS_BINARY_H

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "elf_file.h"
#include "hash.h"
#include "records.h"
#include "space.h"
#include "table.h"

#define JIT_MAP_FORMAT "/tmp/perf-%d.map"

struct contents;

/* The kernel of a dump, and where it was loaded. */
struct kernel_image {
	struct build_id build_id;
	char anchor[32]; /* a symbol */
	uint64_t anchor_address;
};

/* Where files are looked for. In a live run, workers read its first four fields. */
struct search {
	char **debug_dirs;
	size_t nr_debug_dirs, debug_dirs_capacity;
	int proc_fd;  /* -1 unless the run is live */
	bool foreign; /* the file is perf's */
	struct kernel_image kernel;
};

/* Where a process has the binary mapped, which is a way to its file. */
struct mapping_owner {
	int32_t pid;
	uint64_t start, end;
};

struct binary {
	const struct search *search;
	const char *path;
	struct build_id build_id;
	char build_id_hex[BUILD_ID_HEX_SIZE];
	/*
	 * Since the epoch; 0 if unknown. Without a build id, a file that changed
	 * later is another one. A JIT's map that last changed earlier is stale.
	 */
	int64_t seen_ns;
	atomic_int pinned_fd; /* -1, or a way to a file that its path does not lead to */

	/* The rest is for the sideband thread. */
	struct mapping_owner owner; /* of a recent frame */
	bool has_mapping;
	struct table saved;
	bool has_saved;
	struct contents *contents; /* NULL until something has been read */
	UT_hash_handle hh;
	struct record_binary key; /* the path follows */
};

struct binaries {
	struct binary *by_key;
	struct contents *by_file;
	pthread_mutex_t files_lock;    /* workers look up which parts of a file have been read */
	size_t cfi_size, symbols_size; /* of all contents */
	size_t refused;		       /* files whose symbols or CFI are beyond a limit */
	struct binary *kernel;
	struct search search;
};

/* Finds or adds it. NULL if out of memory. */
struct binary *binaries_get(struct binaries *binaries, const struct record_binary *key,
			    const char *path);
struct binary *binaries_kernel(struct binaries *binaries);

int binaries_add_debug_dir(struct binaries *binaries, const char *directory);
void binaries_release(struct binaries *binaries);

/*
 * These are safe in any thread. They give the very file that was mapped, or
 * fail without setting sbmon_error(). The caller closes @file.
 */
int binary_open(const struct binary *binary, const struct mapping_owner *owner,
		struct elf_file *file);
int binary_open_by_path(const struct binary *binary, struct elf_file *file);

#endif
