/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * sbmon's own records, written by its BPF programs and its scans.
 * This is the dump format: never renumber a kind or move a field. A body may
 * grow at its end, unless that holds an array or a string.
 */
#ifndef CORE_SBMON_RECORDS_H
#define CORE_SBMON_RECORDS_H

#include <linux/types.h>

#define DUMP_FORMAT_VERSION 1

/* The kinds of a family belong to one consumer, and have their own header. */
enum record_family {
	RECORD_FAMILY_CORE,
	RECORD_FAMILY_COUNT,
	RECORD_FAMILY_PROFILE,
	RECORD_FAMILY_USAGE,
	RECORD_FAMILY_SYMBOLS,
};

#define RECORD_KIND(family, number) ((family) << 8 | (number))
#define RECORD_FAMILY(kind) ((kind) >> 8 & 0xff)

enum record_kind {
	RECORD_BEGIN = 1,
	RECORD_END = 2, /* no body */
	RECORD_MODE = 3,
	RECORD_CLOCK = 4,
	RECORD_TARGET = 5,
	RECORD_TICK = 6,       /* no body */
	RECORD_SCAN_BEGIN = 7, /* no body */
	RECORD_SCAN_END = 8,
	RECORD_LOSS = 9,
	RECORD_MEMBER = 10,
	RECORD_ARGS = 11,
	RECORD_EXEC = 12,
	RECORD_STATUS = 13,
	RECORD_TASK_CGROUP = 14,
	RECORD_CGROUP_MOVE = 15,
	RECORD_CGROUP_REMOVE = 16,
	RECORD_CGROUP_RENAME = 17, /* never in a dump: it causes a scan */
	RECORD_PROG = 18,
	RECORD_FEATURE = 19,
	RECORD_CGROUP_CREATE = 20, /* never in a dump: it becomes the record whose body it has */
	RECORD_CGROUP_CHILD = 21,
	RECORD_FORK_COMM = 22, /* never in a dump: it becomes the COMM record whose body it has */
	RECORD_WAKEUP = 23,    /* never in a dump: it only wakes the sideband thread */
};

/* What a BPF program puts before a body. */
struct record_prefix {
	__u32 kind;
	__u32 size; /* of the body */
};

struct record_begin {
	__u32 version;
	__u32 kinds;
	__u32 view;
	/* A string follows: why the run has no BPF programs, or empty. */
};

#define MODE_LIFECYCLE 1 /* from now on, execs and process ends have sbmon records */

struct record_mode {
	__u64 flags;
};

struct record_clock {
	__s64 wall_offset_ns;
	__s32 utc_offset;
	__u32 reserved;
};

struct record_target {
	__u32 flags; /* enum sbmon_target_flag */
	__s32 command_pid;
	char lists[]; /* five strings: pids, tids, cgroups, comm, cpus */
};

#define SCAN_NO_PROGS 1 /* programs may not be listed, so none has been missed */

struct record_scan_end {
	__u64 flags;
};

/* Full rings have PERF_RECORD_LOST instead. */
struct record_loss {
	__u64 count;
	__u32 cause; /* enum sbmon_loss */
	__u32 reserved;
};

/* A scan found this task in the kernel's filter. */
struct record_member {
	__s32 tid;
	__s32 root;
};

#define EXEC_ARGS_MAX 16384
#define EXEC_PATH_MAX 4096
#define CGROUP_PATH_MAX 1024 /* where the tracepoints cut it */

struct record_args {
	__u32 cut;
	char args[];
};

struct record_exec {
	char path[1];
};

/* The last thread of the process is exiting. */
struct record_status {
	__s32 status;
};

/* /proc shows the record's task in this cgroup; empty if it could not tell. */
struct record_task_cgroup {
	char path[1];
};

/* A new task that does not bear its parent's name. */
struct record_fork_comm {
	__s32 pid, tid;
	char comm[16];
};

#define MOVE_PROCESS 1 /* with all its threads */
#define MOVE_BIRTH 2   /* it was created there, outside its parent's cgroup */

struct record_cgroup_move {
	__u64 id;
	__s32 pid, tid;
	__u32 flags;
	__u32 reserved;
};

/* A creation whose path is too long for the tracepoint, or not of our cgroup namespace. */
struct record_cgroup_child {
	__u64 id, parent;
	char name[];
};

struct record_cgroup_remove {
	__u64 id;
};

#define PROG_DETAILS 1 /* the fields after the flags are set */
#define PROG_OWN 2     /* the monitor loaded it */

/* Comes just before the PERF_RECORD_BPF_EVENT of the load. */
struct record_prog {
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
struct record_feature {
	__u32 feature;
	__u32 offset, total; /* of the piece within the entry, and the entry's size */
	__u8 bytes[];
};

#endif
