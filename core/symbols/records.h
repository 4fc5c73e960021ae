/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that carry names from a recording to its readers. This is the dump format. */
#ifndef CORE_SYMBOLS_RECORDS_H
#define CORE_SYMBOLS_RECORDS_H

#include "sbmon_records.h"

/* Its body is a struct record_binary, a path, and then any number of struct record_symbol. */
#define RECORD_SYMBOLS RECORD_KIND(RECORD_FAMILY_SYMBOLS, 1)
#define RECORD_CHANGED RECORD_KIND(RECORD_FAMILY_SYMBOLS, 2)
#define RECORD_JIT RECORD_KIND(RECORD_FAMILY_SYMBOLS, 3)

enum binary_kind {
	BINARY_FILE,
	BINARY_VDSO,
	BINARY_JIT,	/* a process's anonymous code; its offsets are addresses */
	BINARY_KERNEL,	/* with its modules; its offsets are addresses */
	BINARY_KSYMBOL, /* one function that the kernel made; the path is its name */
};

/* With a path, it tells one binary from all others. */
struct record_binary {
	__u32 kind;
	__u32 build_id_size;
	__u8 build_id[20];
	__u32 major, minor;
	__s32 pid; /* of JIT code */
	__u64 inode;
	__u64 version;	  /* the inode's generation, or when the JIT's address space began */
	__s64 changed_ns; /* from the record below; 0 without one */
};

/*
 * Comes just before the mapping of a file that has no build id, at least if it was
 * written during the run. Writing over a file changes nothing that the mapping tells.
 */
struct record_changed {
	__u64 inode;
	__s64 changed_ns; /* since the epoch; 0 if it was not written */
};

/* Comes just before a deferred mapping of anonymous code, which may be a parent's. */
struct record_jit {
	__s32 pid;
	__u32 reserved;
	__u64 version;
};

/* Like the path, a name ends with a NUL and is filled up to a multiple of 8 bytes. */
struct record_symbol {
	__u64 start;
	__u32 size;
	__u32 rank;
};

#endif
