// SPDX-License-Identifier: GPL-2.0-only
/* The sideband thread: it opens the source, runs the loop, and closes the source. */
#include <errno.h>
#include <event2/event.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "private.h"

/* The handle whose sideband thread this is. */
static __thread const struct sbmon *served;

int handle_call(struct sbmon *mon, int (*function)(struct sbmon *mon, void *argument),
		void *argument)
{
	if (served == mon)
		return function(mon, argument);
	return mailbox_call(&mon->mailbox, function, mon, argument);
}

static void on_mail(evutil_socket_t fd, short what, void *context)
{
	struct sbmon *mon = context;

	mailbox_answer(&mon->mailbox, false);
}

static void on_stop(evutil_socket_t fd, short what, void *context)
{
	struct sbmon *mon = context;

	if (mon->stop_requested)
		event_base_loopbreak(mon->base);
}

static int open_source(struct sbmon *mon, struct event *mail, struct event *stop)
{
	if (!mail || !stop || event_add(mail, NULL) || event_add(stop, NULL))
		return fail_no_memory();
	return mon->source->ops->open(mon->source);
}

static void *run(void *context)
{
	struct sbmon *mon = context;
	struct event *mail =
		event_new(mon->base, mon->mailbox.fd, EV_READ | EV_PERSIST, on_mail, mon);
	struct event *stop =
		event_new(mon->base, mon->stop_fd, EV_READ | EV_ET | EV_PERSIST, on_stop, mon);
	int error;

	served = mon;
	pthread_setname_np(pthread_self(), "sbmon-sideband");
	mon->opening = true;
	mon->open_error = open_source(mon, mail, stop);
	mon->opening = false;
	if (mon->open_error)
		handle_fail(mon, mon->open_error);
	mon->running = !mon->open_error;
	sem_post(&mon->opened);

	if (mon->running && event_base_dispatch(mon->base) < 0)
		handle_fail(mon, fail(-EIO, "the event loop failed"));

	mon->running = false;
	error = mon->source->ops->close(mon->source);
	if (error)
		handle_fail(mon, error);
	if (mon->state.begun)
		state_end(&mon->state);

	if (mail)
		event_free(mail);
	if (stop)
		event_free(stop);
	mailbox_answer(&mon->mailbox, true);
	eventfd_write(mon->done_fd, 1);
	return NULL;
}

/* Signals are the host program's business, so the thread takes none. */
static int create_thread(struct sbmon *mon)
{
	sigset_t all, previous;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	mailbox_attend(&mon->mailbox);
	error = -pthread_create(&mon->thread, NULL, run, mon);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (error) {
		mailbox_answer(&mon->mailbox, true);
		return fail(error, "cannot start a thread: %m");
	}
	mon->joinable = true;
	return 0;
}

int sbmon_start(struct sbmon *mon)
{
	int error;

	if (mon->started)
		return fail(-EALREADY, "a handle runs only once: make another");
	mon->started = true;
	error = mon->source->ops->prepare(mon->source) ?: create_thread(mon);
	if (error) {
		handle_fail(mon, error);
		eventfd_write(mon->done_fd, 1);
		return error;
	}
	while (sem_wait(&mon->opened))
		continue;
	return mon->open_error ? sbmon_wait(mon) : 0;
}

static int check_may_block(const struct sbmon *mon, const char *call)
{
	if (served == mon)
		return fail(-EDEADLK, "a callback cannot call %s(), which would wait for it", call);
	if (!mon->started)
		return fail(-EINVAL, "%s() must come after sbmon_start()", call);
	return 0;
}

static int flush(struct sbmon *mon, void *unused)
{
	return mon->running && mon->source->ops->flush ? mon->source->ops->flush(mon->source) : 0;
}

int sbmon_flush(struct sbmon *mon)
{
	return check_may_block(mon, __func__) ?: handle_call(mon, flush, NULL);
}

static int tick(struct sbmon *mon, void *unused)
{
	return mon->running && mon->source->ops->tick ? mon->source->ops->tick(mon->source) : 0;
}

int sbmon_tick(struct sbmon *mon)
{
	return check_may_block(mon, __func__) ?: handle_call(mon, tick, NULL);
}

void sbmon_request_stop(struct sbmon *mon)
{
	int saved = errno;

	mon->stop_requested = true;
	eventfd_write(mon->stop_fd, 1);
	errno = saved;
}

static int result(struct sbmon *mon, void *unused)
{
	return mon->error ? fail(mon->error, "%s", mon->error_text) : 0;
}

int sbmon_wait(struct sbmon *mon)
{
	struct pollfd done = { .fd = mon->done_fd, .events = POLLIN };
	int error = check_may_block(mon, __func__);

	if (error)
		return error;
	while (poll(&done, 1, -1) < 1)
		continue;
	return handle_call(mon, result, NULL);
}

int sbmon_stop(struct sbmon *mon)
{
	int error = check_may_block(mon, __func__);

	if (error)
		return error;
	sbmon_request_stop(mon);
	return sbmon_wait(mon);
}

int sbmon_done_fd(const struct sbmon *mon)
{
	return mon->done_fd;
}
