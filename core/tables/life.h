/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the records of a task's life into changes to the table, and events. */
#ifndef CORE_TABLES_LIFE_H
#define CORE_TABLES_LIFE_H

#include "state.h"

int life_fork(struct state *state, const struct record *record);
int life_comm(struct state *state, const struct record *record);
int life_args(struct state *state, const struct record *record);
int life_exec(struct state *state, const struct record *record);
int life_mmap(struct state *state, const struct record *record);
int life_exit(struct state *state, const struct record *record);
int life_status(struct state *state, const struct record *record);
int life_move(struct state *state, const struct record *record);
int life_placement(struct state *state, const struct record *record);

/* A scan ends: the first ends the tasks that it missed, the second announces those it found. */
void life_sweep(struct state *state);
void life_announce(struct state *state);

#endif
