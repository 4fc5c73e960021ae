/* SPDX-License-Identifier: GPL-2.0-only */
/* The workload: forked early, held until all is ready, and then executed. */
#ifndef SIDEBAND_LIVE_COMMAND_H
#define SIDEBAND_LIVE_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

struct command {
	char **argv; /* NULL if there is no command */
	pid_t pid;   /* 0 until it is forked */
	int socket;  /* the child waits at the other end, and gives up if this closes */
	int pidfd;
	bool without_stdout; /* a dump streams there, so the command gets standard error */
	bool reaped;
	int status;
};

#define COMMAND_NONE ((struct command){ .socket = -1, .pidfd = -1 })

int command_set(struct command *command, char *const *argv);
int command_fork(struct command *command);
/* Lets it go on. The socket is readable once its exec has succeeded, or failed with -ECHILD. */
void command_execute(struct command *command);
bool command_has_executed(const struct command *command);
int command_result(struct command *command);
int command_wait(struct command *command, int signal);
void command_release(struct command *command);

#endif
