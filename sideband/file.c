// SPDX-License-Identifier: GPL-2.0-only
/* The file source. It reads a piece in each turn of the loop, so that calls get through. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "handle.h"
#include "loop.h"
#include "perfdata/replay.h"
#include "plan.h"

struct file {
	struct source source;
	char *path;
	int fd;
	bool can_wait; /* epoll refuses files and most devices, which are always ready */
	struct event *ready;
	struct replay replay;
};

static struct file *file_of(struct source *source)
{
	return container_of(source, struct file, source);
}

static bool is_standard_input(const struct file *file)
{
	return !strcmp(file->path, "-");
}

static int file_prepare(struct source *source)
{
	struct file *file = file_of(source);
	struct stat info;

	/* A FIFO would keep us here until its writer comes. */
	file->fd = is_standard_input(file) ?
			   fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			   open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &info))
		return fail(-errno, "cannot open %s: %m%s", file->path,
			    errno == EACCES ? ": a dump is readable only by its owner" : "");
	if (S_ISDIR(info.st_mode))
		return fail(
			-EISDIR,
			"%s is a folder: name a file; perf inject joins a recording with --threads",
			file->path);
	if (isatty(file->fd))
		return fail(-EINVAL, "%s is a terminal: name a dump, or pipe one in", file->path);
	file->can_wait = S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode);
	return 0;
}

static int await_more(struct file *file)
{
	const struct timeval at_once = {};

	return event_add(file->ready, file->can_wait ? NULL : &at_once) ? fail_no_memory() : 0;
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
	struct file *file = context;
	struct sbmon *mon = file->source.mon;
	struct state *state = &mon->state;
	int result = replay_step(&file->replay);

	if (result < 0)
		handle_fail(mon, fail(result, "%s: %s",
				      is_standard_input(file) ? "standard input" : file->path,
				      sbmon_error()));
	if (state->begun && !state->ended)
		state_emit_kind(state, SBMON_IDLE);
	if (!result)
		state_end(state);
	if (result <= 0)
		sbmon_request_stop(mon);
	else
		handle_fail(mon, await_more(file));
}

static int file_open(struct source *source)
{
	struct file *file = file_of(source);

	replay_init(&file->replay, file->fd, &source->mon->state, &source->stats,
		    !(needs_of(source->mon->state.dispatch.subscribed) & NEED_RECORDS));
	file->ready = event_new(source->mon->base, file->can_wait ? file->fd : -1,
				file->can_wait ? EV_READ : 0, on_ready, file);
	return file->ready ? await_more(file) : fail_no_memory();
}

static int file_extend(struct source *source, uint32_t mask)
{
	if (file_of(source)->replay.reader.visit || !(needs_of(mask) & NEED_RECORDS))
		return 0;
	return fail(-EBUSY,
		    "this replay only counts, as it had no subscriber: subscribe before the start");
}

static void file_close(struct source *source)
{
	struct file *file = file_of(source);

	free_event(&file->ready);
	close_fd(&file->fd);
}

static void file_free(struct source *source)
{
	struct file *file = file_of(source);

	replay_release(&file->replay);
	close_fd(&file->fd);
	handle_free(source->mon);
	free(file->path);
	free(file);
}

static const struct source_ops file_ops = {
	.prepare = file_prepare,
	.open = file_open,
	.extend = file_extend,
	.close = file_close,
	.free = file_free,
};

int file_source_new(struct sbmon *mon)
{
	struct file *file = calloc(1, sizeof(*file));

	if (!file)
		return fail_no_memory();
	file->source.ops = &file_ops;
	file->source.mon = mon;
	file->fd = -1;
	file->path = strdup(mon->opts.input);
	mon->source = &file->source;
	return file->path ? 0 : fail_no_memory();
}
