/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the records of forks, execs and exits into changes to the table, and events. */
#ifndef CORE_TABLES_LIFECYCLE_H
#define CORE_TABLES_LIFECYCLE_H

#include "state.h"

int lifecycle_fork(struct state *state, const struct record *record);
int lifecycle_exit(struct state *state, const struct record *record);
int lifecycle_status(struct state *state, const struct record *record);

int exec_comm(struct state *state, const struct record *record);
int exec_args(struct state *state, const struct record *record);
int exec_done(struct state *state, const struct record *record);
int exec_mmap(struct state *state, const struct record *record);

int task_cgroup_move(struct state *state, const struct record *record);
int task_cgroup_set(struct state *state, const struct record *record);

/* A scan ends: the first ends the tasks that it missed, the second announces those it found. */
void lifecycle_sweep(struct state *state);
void lifecycle_announce(struct state *state);

/* These add a task whose FORK was not seen. They may find a leader that has exited. */
struct task *lifecycle_get(struct state *state, int32_t pid, int32_t tid);
struct task *lifecycle_get_leader(struct state *state, int32_t pid);

void lifecycle_emit(struct state *state, struct sbmon_event *event, const struct task *task,
		    bool concerns_member);
/* Emits the task's SBMON_FORK. */
void lifecycle_emit_fork(struct state *state, struct task *task, uint32_t flags);
/* For a thread that is known to be gone, though its records have not said so. */
void lifecycle_end_lost(struct state *state, struct task *task);

#endif
