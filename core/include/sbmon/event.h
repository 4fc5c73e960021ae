/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What callbacks receive. All of it is borrowed until the callback returns.
 * The library allocates these structs. Later releases may append to them, and
 * may add values to enums, so expect a cause or a state that you do not know.
 * Names are arbitrary bytes, ended by a NUL. Process ids are those of the
 * pid namespace that the run was made in.
 */
#ifndef SBMON_EVENT_H
#define SBMON_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;
struct perf_event_header;

/* Kinds of event. Each is one bit, so that a subscription can combine them. */
enum sbmon_kind {
	SBMON_BEGIN = 1 << 0, /* the first event of a run */
	SBMON_READY = 1 << 1, /* the tables were seeded, or rebuilt */
	SBMON_TICK = 1 << 2,  /* an interval ended */
	SBMON_IDLE = 1 << 3,  /* a batch ended: write out what you buffer */
	SBMON_END = 1 << 4,   /* the last event of a run */
	SBMON_LOST = 1 << 5,
	SBMON_FAILURE = 1 << 6, /* another callback failed, and is disabled */
	SBMON_RECORD = 1 << 7,	/* each record, before the events it causes */

	SBMON_BPF_LOAD = 1 << 8,
	SBMON_BPF_UNLOAD = 1 << 9,
	SBMON_FORK = 1 << 10,
	SBMON_EXEC = 1 << 11,
	SBMON_COMM = 1 << 12,
	SBMON_EXIT = 1 << 13,
	SBMON_CGROUP_CREATE = 1 << 14,
	SBMON_CGROUP_REMOVE = 1 << 15,
	SBMON_CGROUP_MOVE = 1 << 16,
	SBMON_ADOPT = 1 << 17, /* a task or a cgroup joined the target */
	SBMON_MMAP = 1 << 18,
	SBMON_SAMPLE = 1 << 19,

	SBMON_COUNTS = 1 << 20,	   /* see count.h */
	SBMON_TIMES = 1 << 21,	   /* see profile.h */
	SBMON_BPF_USAGE = 1 << 22, /* see usage.h */

	SBMON_BPF_EVENTS = SBMON_BPF_LOAD | SBMON_BPF_UNLOAD,
	SBMON_TASK_EVENTS = SBMON_FORK | SBMON_EXEC | SBMON_COMM | SBMON_EXIT,
	SBMON_CGROUP_EVENTS = SBMON_CGROUP_CREATE | SBMON_CGROUP_REMOVE | SBMON_CGROUP_MOVE,
};

/* An event with one of these flags reaches only subscriptions that include it. */
enum sbmon_flag {
	/*
	 * Not seen to happen, but found by a scan: a load, fork or creation of
	 * something that already existed, or an end that a loss had hidden.
	 */
	SBMON_SCANNED = 1 << 29,
	/* Outside the target. */
	SBMON_UNTARGETED = 1 << 30,
};

#define SBMON_COMM_SIZE 16
#define SBMON_TAG_SIZE 8

struct sbmon_cgroup {
	uint64_t id;
	const char *path;		   /* from the hierarchy's root, which is "/" */
	const struct sbmon_cgroup *parent; /* NULL for the root, or if unknown */
	bool targeted;
};

/* One thread. The ids are 0, and the name is empty, where unknown. */
struct sbmon_task {
	int32_t pid, tid;
	int32_t ppid, ptid; /* who created it; the present parent if it was scanned */
	char comm[SBMON_COMM_SIZE];
	uint64_t start_ns;		   /* 0 if it was scanned */
	const struct sbmon_cgroup *cgroup; /* NULL if unknown */
	/* The id of the process or thread that brought it into the target, or 0. */
	int32_t root;
};

/* The compiled code of one function of a BPF program. It never grows, so it can be indexed. */
struct sbmon_jit_range {
	uint64_t address; /* 0 if the kernel hides it */
	uint32_t size;
};

struct sbmon_prog {
	uint32_t id;
	uint8_t tag[SBMON_TAG_SIZE];
	const char *name; /* empty if it has none */
	/* 0 if unknown; negative if it was loaded before a suspend that the clock skips. */
	int64_t load_ns;
	const struct sbmon_jit_range *ranges; /* the main function is first */
	uint32_t nr_ranges;

	/* The loader as it was at the load; 0, empty and NULL where unknown. */
	int32_t pid, tid;
	char comm[SBMON_COMM_SIZE];
	const char *cgroup;

	/* The kernel forgets the rest at the unload, which may come first. */
	const char *type; /* such as "socket_filter"; NULL if it came first */
	uint32_t xlated_size;
	const uint32_t *map_ids;
	uint32_t nr_maps;
};

/* One perf event of the evlist or of the dump. */
struct sbmon_perf_event {
	const char *name;
	const struct perf_event_attr *attr;
	bool off_cpu; /* its samples are waits, and their periods nanoseconds */
};

struct sbmon_begin {
	bool foreign;  /* a file that sbmon did not write */
	uint32_t view; /* sbmon_opts.view of the live run */
	const struct sbmon_perf_event *const *events;
	uint32_t nr_events;
	const char *without_bpf; /* why SBMON_OPT_BPF_OPTIONAL took effect; else NULL */
};

struct sbmon_ready {
	bool first;
	bool has_progs; /* listing those that exist takes CAP_SYS_ADMIN */
};

struct sbmon_exec {
	const char *path; /* as given to execve(); NULL if unknown */
	const char *args; /* with SBMON_OPT_ARGS, strings laid end to end; else NULL */
	uint32_t args_size;
	bool args_cut;
	int32_t old_tid; /* the caller's id before it took the leader's */
};

struct sbmon_exit {
	bool last;  /* the process ended with this thread */
	int status; /* then as from wait(2); otherwise, or if unknown, -1 */
};

enum sbmon_loss {
	SBMON_LOSS_RECORDS, /* a ring was full, or the kernel skipped a program */
	SBMON_LOSS_MEMORY,  /* records dropped for want of memory */
	SBMON_LOSS_TASKS,   /* tasks that the kernel could not track */
	SBMON_LOSS_CGROUPS, /* cgroups that did not fit a map */
	SBMON_LOSS_STACKS,  /* samples whose time is kept, but not their whole stack */
	SBMON_LOSS_CPUS,    /* CPUs that were online and unwatched for a while */
};

struct sbmon_lost {
	uint64_t count;
	enum sbmon_loss cause;
};

struct sbmon_failure {
	int subscription;
	int error;
};

struct sbmon_mmap {
	int32_t pid; /* -1 for the kernel and its modules */
	uint64_t address, size, offset;
	const char *path;
	bool executable;
	uint32_t major, minor; /* 0, like the inode, if there is a build id */
	uint64_t inode;
	const uint8_t *build_id;
	uint32_t build_id_size;
};

enum sbmon_state {
	SBMON_RUNNING,
	SBMON_RUNNABLE, /* waiting for a CPU */
	SBMON_INTERRUPTIBLE,
	SBMON_UNINTERRUPTIBLE,
	SBMON_BLOCKED, /* in one of the last three: perf's own samples do not say which */
};

/* Fields that the event's sample_type leaves out are 0. */
struct sbmon_sample {
	const struct sbmon_perf_event *source;
	uint64_t ip, address, period, cgroup_id;
	const uint64_t *callchain; /* innermost first, with PERF_CONTEXT_* marks */
	uint32_t callchain_size;
	const void *raw;
	uint32_t raw_size;
	const uint64_t *user_regs; /* one for each bit of sample_regs_user */
	const void *user_stack;
	uint32_t user_stack_size;
	enum sbmon_state state;		 /* SBMON_RUNNING unless its event is off_cpu */
	const struct sbmon_waker *waker; /* who ended the wait; NULL if unknown. See profile.h */
};

struct sbmon_event {
	enum sbmon_kind kind;
	uint32_t flags;	    /* enum sbmon_flag */
	uint64_t time_ns;   /* CLOCK_MONOTONIC; never less than the last event's */
	int64_t wall_ns;    /* the same instant since the epoch; 0 if unknown */
	int32_t utc_offset; /* of the watched machine's time zone, in seconds */
	int32_t cpu;	    /* -1 if none */

	const struct sbmon_task *task;	   /* task events, moves, mappings and samples */
	const struct sbmon_prog *prog;	   /* BPF events */
	const struct sbmon_cgroup *cgroup; /* cgroup events; a move's destination */

	/* The member that is named after the kind. */
	union {
		const struct sbmon_begin *begin;
		const struct sbmon_ready *ready;
		const struct sbmon_lost *lost;
		const struct sbmon_failure *failure;
		const struct perf_event_header *record;
		const struct sbmon_exec *exec;
		const char *old_comm; /* SBMON_COMM */
		const struct sbmon_exit *exit;
		const struct sbmon_cgroup *old_cgroup; /* SBMON_CGROUP_MOVE; may be NULL */
		const struct sbmon_mmap *mmap;
		const struct sbmon_sample *sample;
		const struct sbmon_counts *counts;
		const struct sbmon_times *times;
		const struct sbmon_bpf_usage *bpf_usage;
	};
};

#ifdef __cplusplus
}
#endif

#endif
