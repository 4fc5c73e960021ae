/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the records of a task's life into changes to the table, and events. */
#ifndef CORE_TABLES_LIFE_H
#define CORE_TABLES_LIFE_H

#include "state.h"

int life_fork(struct state *state, const struct record *record);
int life_exit(struct state *state, const struct record *record);
int life_status(struct state *state, const struct record *record);

int image_comm(struct state *state, const struct record *record);
int image_args(struct state *state, const struct record *record);
int image_exec(struct state *state, const struct record *record);
int image_mmap(struct state *state, const struct record *record);

int place_move(struct state *state, const struct record *record);
int place_found(struct state *state, const struct record *record);

/* A scan ends: the first ends the tasks that it missed, the second announces those it found. */
void life_sweep(struct state *state);
void life_announce(struct state *state);

/* These add a task whose birth went unseen. They may find a leader that has exited. */
struct task *life_get(struct state *state, int32_t pid, int32_t tid);
struct task *life_get_leader(struct state *state, int32_t pid);

void life_emit(struct state *state, struct sbmon_event *event, const struct task *task,
	       bool concerns_member);
/* Emits the task's SBMON_FORK. */
void life_introduce(struct state *state, struct task *task, uint32_t flags);
/* For a thread that is known to be gone, though its records have not said so. */
void life_end_unseen(struct state *state, struct task *task);

#endif
