// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "test.h"

char *workload(const char *name)
{
	return built(format("tests/workloads/%s", name));
}

static void end_child(void *argument)
{
	struct child *child = argument;

	if (child->status < 0) {
		kill(-child->pid, SIGKILL);
		child_wait(child);
	}
	if (child->output)
		fclose(child->output);
}

static struct child *spawn(char *const *argv, int out, int err)
{
	struct child *child = allocate(sizeof(*child));
	int input[2], executed[2];
	char byte;

	assert_sys(pipe2(input, O_CLOEXEC));
	assert_sys(pipe2(executed, O_CLOEXEC));
	child->pid = (pid_t)assert_sys(fork());
	if (!child->pid) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(input[0], STDIN_FILENO);
		dup2(out, STDOUT_FILENO);
		dup2(err, STDERR_FILENO);
		execvp(argv[0], argv);
		write(executed[1], "", 1);
		_exit(127);
	}
	close(input[0]);
	close(executed[1]);
	child->input = input[1];
	child->status = -1;
	defer(end_child, child);

	if (read(executed[0], &byte, 1))
		fail_msg("cannot run %s", argv[0]);
	close(executed[0]);
	return child;
}

struct child *child_start(char *const *argv)
{
	struct child *child;
	int output[2];

	assert_sys(pipe2(output, O_CLOEXEC));
	child = spawn(argv, output[1], STDERR_FILENO);
	close(output[1]);
	child->output = fdopen(output[0], "r");
	return child;
}

void child_go(struct child *child)
{
	assert_sys(write(child->input, "\n", 1));
}

char *child_line(struct child *child)
{
	char line[4096];

	if (!fgets(line, sizeof(line), child->output))
		fail_msg("the output of process %d ended early", child->pid);
	return format("%.*s", (int)strcspn(line, "\n"), line);
}

long child_number(struct child *child)
{
	char *line = child_line(child), *end;
	long number = strtol(line, &end, 10);

	if (end == line)
		fail_msg("\"%s\" is no number", line);
	return number;
}

int child_wait(struct child *child)
{
	int status;

	if (child->status >= 0)
		return child->status;
	close(child->input);
	assert_sys(TEMP_FAILURE_RETRY(wait4(child->pid, &status, 0, &child->usage)));
	child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	return child->status;
}

static int create(const char *path)
{
	return (int)assert_sys(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
}

struct outcome *run_program(char *const *argv)
{
	struct outcome *outcome = allocate(sizeof(*outcome));
	const char *out_path = scratch(".out"), *err_path = scratch(".err");
	int out = create(out_path), err = create(err_path);
	struct child *child = spawn(argv, out, err);

	close(out);
	close(err);
	outcome->status = child_wait(child);
	outcome->usage = child->usage;
	outcome->out = read_file(out_path);
	outcome->err = read_file(err_path);
	return outcome;
}

struct outcome *run_ok(char *const *argv)
{
	struct outcome *outcome = run_program(argv);

	if (outcome->status)
		fail_msg("%s ended with status %d: %s", argv[0], outcome->status, outcome->err);
	return outcome;
}
