/* SPDX-License-Identifier: GPL-2.0-only */
/* Plays records to a state, as the kernel would write them, and keeps its events as text. */
#ifndef TESTS_SUPPORT_SCRIPT_H
#define TESTS_SUPPORT_SCRIPT_H

#include <stdio.h>

#include "state.h"
#include "test.h"

struct script {
	struct state state;
	struct sample_id sample_id; /* of the next record; set .cpu to CPU_SCANNED for a scan's */
	FILE *events;
	char *text;
	size_t size;
};

/* With @lifecycle, the sbmon records of the BPF programs are to be played too. */
struct script *script_new(bool lifecycle, const struct sbmon_target *target);

/* The events since the last call, such as "fork 2/2, exit 2/2 last 0". */
char *script_events(struct script *script);

void play_record(struct script *script, uint32_t type, uint16_t misc, const void *body, size_t size,
		 const char *name);
void play_sbmon_record(struct script *script, uint32_t kind, const void *body, size_t size);

void play_fork(struct script *script, int32_t ppid, int32_t pid, int32_t tid);
void play_comm(struct script *script, int32_t pid, int32_t tid, const char *comm, bool exec);
void play_exit(struct script *script, int32_t pid, int32_t tid);
void play_exec_record(struct script *script, int32_t pid, const char *path);
void play_status(struct script *script, int32_t pid, int status);
void play_cgroup(struct script *script, uint64_t id, const char *path);
void play_move(struct script *script, int32_t pid, uint64_t id);
/* Its KSYMBOL, unless @name is NULL, and its BPF_EVENT. All have the same tag. */
void play_prog(struct script *script, uint32_t id, const char *name, bool load);

/* Between these two, records are what the scan found, until play_scan_passed(). */
void play_scan_begin(struct script *script);
void play_scan_passed(struct script *script);
void play_scan_end(struct script *script);
void play_found_task(struct script *script, int32_t ppid, int32_t pid, int32_t tid,
		     const char *comm);

#endif
