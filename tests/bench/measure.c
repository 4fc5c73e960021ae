// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: measure FILE COMMAND...
 * Writes the command's wall and CPU milliseconds, and its peak resident
 * megabytes, to FILE. SIGTERM reaches the command as SIGINT.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

static volatile pid_t child;

static void interrupt(int signal)
{
	kill(child, SIGINT);
}

static double milliseconds(struct timeval time)
{
	return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = interrupt, .sa_flags = SA_RESTART };
	uint64_t start = now_ns(), end;
	struct rusage usage;
	FILE *result;
	int status;

	child = argc > 2 ? fork() : -1;
	if (!child) {
		signal(SIGINT, SIG_DFL);
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	if (child < 0 || sigaction(SIGTERM, &action, NULL) || wait4(child, &status, 0, &usage) < 0)
		return 1;
	end = now_ns();

	result = fopen(argv[1], "w");
	if (!result)
		return 1;
	fprintf(result, "%.3f %.3f %.1f\n", (double)(end - start) / 1e6,
		milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime),
		(double)usage.ru_maxrss / 1024);
	/* perf ends by raising the signal that stopped it. */
	return fclose(result) ||
	       (WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status) != SIGINT);
}
