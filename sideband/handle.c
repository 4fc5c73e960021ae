// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "handle.h"

#define LOOP_DESCRIPTORS 4

/* The handle whose sideband thread this is. */
static __thread const struct sbmon *entered;

/* Only one thread at a time uses the loop, and the host program's settings are not ours. */
static struct event_base *new_base(void)
{
	const struct timeval poll_interval = { .tv_usec = 1000 };
	struct event_config *config = event_config_new();
	struct event_base *base;

	if (!config)
		return NULL;
	event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
					      EVENT_BASE_FLAG_PRECISE_TIMER |
					      EVENT_BASE_FLAG_NO_CACHE_TIME);
	/* libevent does not poll while an event is active, as the drain always is in a flood. */
	event_config_set_max_dispatch_interval(config, &poll_interval, -1, 0);
	base = event_base_new_with_config(config);
	event_config_free(config);
	return base;
}

int handle_new(struct sbmon **result, const struct sbmon_opts *opts)
{
	struct sbmon *mon = *result = calloc(1, sizeof(*mon));
	int error;

	if (!mon)
		return fail_no_memory();
	mon->stop_fd = mon->done_fd = -1;
	error = mailbox_init(&mon->mailbox) ?: copy_opts(&mon->opts, sizeof(mon->opts), opts);
	if (error)
		return error;
	if (mon->opts.flags & ~(SBMON_OPT_ARGS | SBMON_OPT_BPF_OPTIONAL) || mon->opts.reserved)
		return fail(-EINVAL, "an option is unknown to libsbmon %s", sbmon_version());

	mon->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	mon->done_fd = eventfd(0, EFD_CLOEXEC);
	if (mon->stop_fd < 0 || mon->done_fd < 0)
		return fail(-errno, "cannot make an eventfd: %m");
	/* libevent prints, and may exit, if it cannot get its descriptors. */
	error = check_descriptors(mon->stop_fd, LOOP_DESCRIPTORS);
	if (error)
		return error;
	mon->base = new_base();
	return mon->base ? 0 : fail(-errno ?: -ENOMEM, "cannot make an event loop: %m");
}

void handle_free(struct sbmon *mon)
{
	state_release(&mon->state);
	if (mon->base)
		event_base_free(mon->base);
	mailbox_release(&mon->mailbox);
	close_fd(&mon->stop_fd);
	close_fd(&mon->done_fd);
	free(mon);
}

int handle_configurable(const struct sbmon *mon, const char *call)
{
	if (mon->opts.input)
		return fail(-ENOTSUP, "%s() is for live runs, and this handle replays a file",
			    call);
	if (mon->started)
		return fail(-EBUSY, "%s() must come before sbmon_start()", call);
	return 0;
}

void handle_enter(const struct sbmon *mon)
{
	entered = mon;
}

bool handle_is_entered(const struct sbmon *mon)
{
	return entered == mon;
}

int handle_call(struct sbmon *mon, int (*function)(struct sbmon *mon, void *argument),
		void *argument)
{
	if (handle_is_entered(mon))
		return function(mon, argument);
	return mailbox_call(&mon->mailbox, function, mon, argument);
}

void sbmon_request_stop(struct sbmon *mon)
{
	int saved = errno;

	mon->stop_requested = true;
	eventfd_write(mon->stop_fd, 1);
	errno = saved;
}

void handle_fail(struct sbmon *mon, int error)
{
	if (!error)
		return;
	if (!mon->state.dispatch.failure.code)
		error_keep(&mon->error, error);
	mon->failed = true;
	sbmon_request_stop(mon);
}

int handle_result(const struct sbmon *mon)
{
	return error_raise(&mon->error) ?: error_raise(&mon->state.dispatch.failure);
}
