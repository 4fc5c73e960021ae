// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "output/out.h"
#include "run.h"

#define PROGRESS_MS 500
#define PATIENCE_MS 1000

static _Atomic(struct sbmon *) running;
/* When the first signal came, and when the first that ended the run did. */
static _Atomic int64_t interrupted_ms, stopped_ms;
static pid_t own_pid;
static bool has_command;
static const char *replayed;

/* The command's callbacks are its whole purpose, so the first failure ends the run. */
static int on_failure(const struct sbmon_event *event, void *mon)
{
	sbmon_request_stop(mon);
	return 0;
}

static int configure(struct sbmon *mon, const struct run_options *options)
{
	struct sbmon_target target = options->target;
	struct sbmon_save_opts save = options->save;
	int result = sbmon_subscribe(mon, SBMON_FAILURE, on_failure, mon);

	target.size = sizeof(target);
	save.size = sizeof(save);
	save.reader_uid = sudo_user();
	if (result >= 0 && !options->opts.input)
		result = sbmon_watch(mon, &target);
	if (result >= 0 && save.path)
		result = sbmon_save(mon, &save);
	return result < 0 ? result : 0;
}

/* The file, or else the folder that it would be in, with the name that it would have there. */
static const char *locate(const char *path, struct stat *info)
{
	const char *name = basename(path);
	char folder[PATH_MAX];

	if (!stat(path, info))
		return S_ISREG(info->st_mode) ? "" : NULL;
	snprintf(folder, sizeof(folder), "%.*s.", (int)(name - path), path);
	return stat(folder, info) ? NULL : name;
}

bool run_spares_input(const char *input, const char *output)
{
	struct stat dump, text;
	const char *dump_name = input && strcmp(input, "-") ? locate(input, &dump) : NULL;
	const char *text_name = output ? locate(output, &text) : NULL;

	if (!dump_name || !text_name || strcmp(dump_name, text_name) ||
	    dump.st_dev != text.st_dev || dump.st_ino != text.st_ino)
		return true;
	complain("%s is both the dump and the output: choose another name", output);
	return false;
}

int run_new(struct sbmon **mon, const struct run_options *options)
{
	struct sbmon_opts opts = options->opts;
	int error, status;

	opts.size = sizeof(opts);
	replayed = opts.input;
	has_command = options->target.command;
	*mon = NULL;
	if (options->save.path && !folder_is_safe(options->save.path))
		return EXIT_FAILURE;
	error = sbmon_new(mon, &opts) ?: configure(*mon, options);
	if (!error)
		return EXIT_SUCCESS;
	status = complain_sbmon(error);
	sbmon_free(*mon);
	*mon = NULL;
	return status;
}

static void die_of(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

/* A terminal sends Ctrl-C to our process group, which a command may have left. */
static bool reached_command(const siginfo_t *cause)
{
	int saved = errno;
	siginfo_t child;
	bool reached = has_command && cause->si_signo == SIGINT && cause->si_code == SI_KERNEL &&
		       !waitid(P_PGID, getpgrp(), &child, WEXITED | WNOHANG | WNOWAIT);

	errno = saved;
	return reached;
}

/* Each step takes a signal of its own, and not at once, as timeout(1) sends each twice. */
static void on_signal(int number, siginfo_t *cause, void *unused)
{
	struct sbmon *mon = running;
	struct timespec time;
	int64_t now_ms;

	if (getpid() != own_pid) { /* the command, before its exec */
		die_of(number);
		return;
	}
	if (number == SIGPIPE || number == SIGXFSZ)
		return;
	clock_gettime(CLOCK_MONOTONIC, &time);
	now_ms = time.tv_sec * 1000 + time.tv_nsec / 1000000;
	if (!interrupted_ms)
		interrupted_ms = now_ms;
	/* It may be cleaning up, and the run ends with it. */
	if (now_ms - interrupted_ms < PATIENCE_MS && reached_command(cause))
		return;

	if (!stopped_ms)
		stopped_ms = now_ms;
	if (mon)
		sbmon_request_stop(mon);
	/* For when the output is stuck. */
	if (now_ms - stopped_ms >= PATIENCE_MS)
		die_of(number);
}

/*
 * Handlers end at the command's exec, where ignoring would go on. What our
 * parent ignores stays so, for nohup's sake, but a script can still send SIGINT.
 */
static void catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_RESTART | SA_SIGINFO };
	struct sigaction before;

	own_pid = getpid();
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
		sigaction(signals[i], NULL, &before);
		if (before.sa_handler != SIG_IGN || signals[i] == SIGINT)
			sigaction(signals[i], &action, NULL);
	}
	/* Or the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
}

static int exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int run_start(struct sbmon *mon)
{
	int error, status;

	running = mon;
	catch_signals();
	if (interrupted_ms) /* between two runs */
		sbmon_request_stop(mon);
	error = sbmon_start(mon);
	if (!error)
		return EXIT_SUCCESS;
	running = NULL;
	if (error == -EPIPE)
		return 128 + SIGPIPE;
	status = complain_sbmon(error);
	return error == -ECHILD ? exit_status(sbmon_wait_command(mon, 0)) : status;
}

/* Not where it would be mixed up with the output. */
static void show_progress(struct sbmon *mon)
{
	struct pollfd done = { .fd = sbmon_done_fd(mon), .events = POLLIN };
	struct sbmon_stats stats = { .size = sizeof(stats) };
	bool shown = false;

	while (poll(&done, 1, PROGRESS_MS) < 1 && !sbmon_get_stats(mon, &stats)) {
		if (!stats.bytes_total || out_is_on_terminal())
			continue;
		fprintf(stderr, "\rsbmon: read %" PRIu64 " of %" PRIu64 " MB (%" PRIu64 "%%)",
			stats.bytes_read / 1000000, stats.bytes_total / 1000000,
			100 * stats.bytes_read / stats.bytes_total);
		shown = true;
	}
	if (shown)
		fputs("\r\033[K", stderr);
}

static void warn_of_gaps(struct sbmon *mon)
{
	struct sbmon_stats stats = { .size = sizeof(stats) };

	sbmon_get_stats(mon, &stats);
	if (stats.cut_at)
		complain("warning: %s is cut short at offset %" PRIu64
			 "; the records before that are whole",
			 strcmp(replayed, "-") ? replayed : "the stream", stats.cut_at);
	if (stats.unknown)
		complain("warning: skipped %" PRIu64 " records of unknown types", stats.unknown);
}

static void warn_of_omissions(struct sbmon *mon)
{
	struct sbmon_stats stats = { .size = sizeof(stats) };

	sbmon_get_stats(mon, &stats);
	if (stats.refused_binaries)
		complain("warning: %" PRIu64
			 " binaries have symbols or unwind tables that are too large to read",
			 stats.refused_binaries);
	if (stats.unmatched)
		complain(
			"warning: nothing matched '%s': it must match a whole name, and .* stands for any text",
			stats.unmatched);
}

int run_wait(struct sbmon *mon)
{
	int error, status = EXIT_SUCCESS, command;

	if (replayed && isatty(STDERR_FILENO))
		show_progress(mon);
	error = sbmon_wait(mon);
	running = NULL;
	if (error && error != -EPIPE)
		status = EXIT_FAILURE;
	if (status && error != -ECANCELED)
		complain_sbmon(error);
	if (replayed && !error)
		warn_of_gaps(mon);
	else if (!error)
		warn_of_omissions(mon);

	if (replayed && run_interrupted())
		status = EXIT_FAILURE;

	command = sbmon_wait_command(mon, SIGTERM);
	if (status || command < 0)
		return status;
	return exit_status(command);
}

bool run_interrupted(void)
{
	return interrupted_ms;
}
