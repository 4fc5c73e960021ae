/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes are sbmon's own records, written by its BPF programs and its scans.
 * This is the dump format: never renumber a kind or move a field. A body may
 * grow at its end, unless that holds an array or a string.
 */
#ifndef CORE_NOTE_H
#define CORE_NOTE_H

#include <linux/types.h>

#define NOTE_FORMAT_VERSION 1

/* The kinds of a family belong to one built-in, and have their own header. */
enum note_family {
	NOTE_FAMILY_CORE,
	NOTE_FAMILY_COUNT,
	NOTE_FAMILY_PROFILE,
	NOTE_FAMILY_USAGE,
	NOTE_FAMILY_SYMBOLS,
	NOTE_FAMILIES
};

#define NOTE_KIND(family, number) ((family) << 8 | (number))
#define NOTE_FAMILY(kind) ((kind) >> 8 & 0xff)
/* Set in the kind of a note that a feature sends to itself, and that no dump has. */
#define NOTE_PRIVATE 0x10000

enum note_kind {
	NOTE_BEGIN = 1,
	NOTE_END = 2, /* no body */
	NOTE_MODE = 3,
	NOTE_CLOCK = 4,
	NOTE_TARGET = 5,
	NOTE_TICK = 6,	     /* no body */
	NOTE_SCAN_BEGIN = 7, /* no body */
	NOTE_SCAN_END = 8,
	NOTE_LOSS = 9,
	NOTE_MEMBER = 10,
	NOTE_ARGS = 11,
	NOTE_EXEC = 12,
	NOTE_STATUS = 13,
	NOTE_PLACEMENT = 14,
	NOTE_CGROUP_MOVE = 15,
	NOTE_CGROUP_REMOVE = 16,
	NOTE_CGROUP_RENAME = 17, /* never in a dump: it causes a scan */
	NOTE_PROG = 18,
	NOTE_FEATURE = 19,
	NOTE_CGROUP_CREATE = 20, /* never in a dump: it becomes the record whose body it has */
	NOTE_CGROUP_CHILD = 21,
	NOTE_BORN_AS = 22, /* never in a dump: it becomes the COMM record whose body it has */
};

/* What a BPF program puts before a body. */
struct note_prefix {
	__u32 kind;
	__u32 size; /* of the body */
};

struct note_begin {
	__u32 version;
	__u32 kinds;
	__u32 view;
	/* A string follows: why the run has no BPF programs, or empty. */
};

#define NOTE_MODE_LIFECYCLE 1 /* from now on, execs and process ends have notes */

struct note_mode {
	__u64 flags;
};

struct note_clock {
	__s64 wall_offset_ns;
	__s32 utc_offset;
	__u32 reserved;
};

struct note_target {
	__u32 flags; /* enum sbmon_target_flag */
	__s32 command_pid;
	char lists[]; /* five strings: pids, tids, cgroups, comm, cpus */
};

#define NOTE_SCAN_NO_PROGS 1 /* programs may not be listed, so none has been missed */

struct note_scan_end {
	__u64 flags;
};

/* Full rings have PERF_RECORD_LOST instead. */
struct note_loss {
	__u64 count;
	__u32 cause; /* enum sbmon_loss */
	__u32 reserved;
};

/* A scan found this task in the kernel's filter. */
struct note_member {
	__s32 tid;
	__s32 root;
};

#define NOTE_ARGS_MAX 16384
#define NOTE_PATH_MAX 4096
#define NOTE_CGROUP_PATH_MAX 1024 /* where the tracepoints cut it */

struct note_args {
	__u32 cut;
	char args[];
};

struct note_exec {
	char path[1];
};

/* The last thread of the process is exiting. */
struct note_status {
	__s32 status;
};

/* /proc shows the note's task in this cgroup; empty if it could not tell. */
struct note_placement {
	char path[1];
};

/* A new task that does not bear its parent's name. */
struct note_born_as {
	__s32 pid, tid;
	char comm[16];
};

#define NOTE_MOVE_PROCESS 1 /* with all its threads */
#define NOTE_MOVE_BIRTH 2   /* it was created there, outside its parent's cgroup */

struct note_cgroup_move {
	__u64 id;
	__s32 pid, tid;
	__u32 flags;
	__u32 reserved;
};

/* A creation whose path is too long for the tracepoint, or not of our cgroup namespace. */
struct note_cgroup_child {
	__u64 id, parent;
	char name[];
};

struct note_cgroup_remove {
	__u64 id;
};

#define NOTE_PROG_DETAILS 1 /* the fields after the flags are set */
#define NOTE_PROG_OWN 2	    /* the monitor loaded it */

/* Comes just before the PERF_RECORD_BPF_EVENT of the load. */
struct note_prog {
	__u32 id;
	__u32 flags;
	__s64 load_ns;
	__u32 xlated_size, jited_size;
	char name[16];
	char type[32];
	__u32 reserved;
	__u32 nr_maps;
	__u32 map_ids[];
};

/* A piece of one entry of a perf.data feature section, where a dump stores it. */
struct note_feature {
	__u32 feature;
	__u32 offset, total; /* of the piece within the entry, and the entry's size */
	__u8 bytes[];
};

#endif
