// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "util.h"

/* As in the shell. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

int command_set(struct command *command, char *const *argv)
{
	size_t count = 0;

	while (argv[count])
		count++;
	if (!count)
		return fail(-EINVAL, "the command is empty");
	command->argv = calloc(count + 1, sizeof(char *));
	if (!command->argv)
		return fail_no_memory();
	for (size_t i = 0; i < count; i++) {
		command->argv[i] = strdup(argv[i]);
		if (!command->argv[i]) {
			command_release(command);
			return fail_no_memory();
		}
	}
	return 0;
}

/* The parent may have other threads, so nothing here allocates or locks. */
static void __attribute__((noreturn)) run_child(const struct command *command, int fd)
{
	char go;
	int error;

	if (TEMP_FAILURE_RETRY(read(fd, &go, 1)) != 1)
		_exit(EXIT_FAILURE);
	if (command->without_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command->argv[0], command->argv);
	error = errno;
	send(fd, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

int command_fork(struct command *command)
{
	int ends[2], error = 0;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(-errno, "cannot make a socket pair: %m");
	command->socket = ends[0];
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_child(command, ends[1]);
	}
	if (pid > 0) {
		command->pid = pid;
		command->pidfd = pidfd_open(pid, 0);
	}
	if (command->pidfd < 0)
		error = fail(-errno, "cannot fork the command: %m");
	close(ends[1]);
	return error;
}

void command_execute(struct command *command)
{
	send(command->socket, "", 1, MSG_NOSIGNAL);
}

bool command_has_executed(const struct command *command)
{
	return poll(&(struct pollfd){ .fd = command->socket, .events = POLLIN }, 1, 0) > 0;
}

int command_result(struct command *command)
{
	int error = 0;

	if (recv(command->socket, &error, sizeof(error), MSG_WAITALL) != sizeof(error))
		error = 0;
	close_fd(&command->socket);
	if (error)
		set_error(-error, "cannot run '%s': %m: check %s", command->argv[0],
			  error == ENOENT ? "its name and PATH" : "that it is an executable file");
	return error ? -ECHILD : 0;
}

int command_wait(struct command *command, int signal)
{
	if (!command->pid)
		return fail(-ECHILD, "no command has been started");
	if (command->reaped)
		return command->status;

	close_fd(&command->socket);
	if (signal) {
		pidfd_send_signal(command->pidfd, signal, NULL, 0);
		/* A stopped command would keep the signal pending, and us waiting. */
		pidfd_send_signal(command->pidfd, SIGCONT, NULL, 0);
	}
	if (TEMP_FAILURE_RETRY(waitpid(command->pid, &command->status, 0)) < 0)
		return fail(-errno, "cannot wait for the command: %m: is SIGCHLD ignored?");
	command->reaped = true;
	return command->status;
}

void command_release(struct command *command)
{
	if (command->pid && !command->reaped) {
		close_fd(&command->socket);
		pidfd_send_signal(command->pidfd, SIGKILL, NULL, 0);
		TEMP_FAILURE_RETRY(waitpid(command->pid, NULL, 0));
	}
	for (char **argument = command->argv; argument && *argument; argument++)
		free(*argument);
	free(command->argv);
	close_fd(&command->socket);
	close_fd(&command->pidfd);
	*command = COMMAND_NONE;
}
