// SPDX-License-Identifier: GPL-2.0-only
/* The sideband thread, and the calls that start it, ask things of it and end it. */
#include <errno.h>
#include <event2/event.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "handle.h"

static int submit(struct sbmon *mon, void *argument)
{
	struct request *request = argument;

	if (mon->running && mon->source->ops->submit)
		mon->source->ops->submit(mon->source, request);
	else
		request->done(request, 0);
	return 0;
}

static void wake_caller(struct request *request, int error)
{
	struct awaited_request *awaited = container_of(request, struct awaited_request, request);

	error_keep(&awaited->error, error);
	sem_post(&awaited->done);
}

static void init_awaited(struct awaited_request *awaited, enum request_kind kind,
			 void (*done)(struct request *request, int error))
{
	awaited->request = (struct request){ .kind = kind, .done = done };
	awaited->error.code = 0;
	sem_init(&awaited->done, 0, 0);
}

static int await(struct awaited_request *awaited)
{
	while (sem_wait(&awaited->done))
		continue;
	sem_destroy(&awaited->done);
	return error_raise(&awaited->error);
}

static void end_loop(struct sbmon *mon, int error)
{
	handle_fail(mon, error);
	mon->running = false;
	event_base_loopbreak(mon->base);
}

static void on_started(struct request *request, int error)
{
	if (error)
		end_loop(container_of(request, struct sbmon, start.request), error);
	wake_caller(request, error);
}

static void on_stopped(struct request *request, int error)
{
	end_loop(container_of(request, struct sbmon, stop), error);
}

static void on_mail(evutil_socket_t fd, short what, void *context)
{
	struct sbmon *mon = context;

	mailbox_answer(&mon->mailbox, false);
}

static void on_stop(evutil_socket_t fd, short what, void *context)
{
	struct sbmon *mon = context;

	if (!mon->stop_requested || mon->stop.done)
		return;
	mon->stop = (struct request){ .kind = REQUEST_STOP, .done = on_stopped };
	submit(mon, &mon->stop);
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

	handle_enter(mon);
	pthread_setname_np(pthread_self(), "sbmon-sideband");
	error = open_source(mon, mail, stop);
	mon->running = !error;
	if (error)
		on_started(&mon->start.request, error);
	else
		submit(mon, &mon->start.request);

	if (mon->running && event_base_dispatch(mon->base) < 0)
		end_loop(mon, fail(-EIO, "the event loop failed"));
	if (mon->state.begun)
		state_end(&mon->state);
	mon->source->ops->close(mon->source);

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
	init_awaited(&mon->start, REQUEST_START, on_started);
	error = mon->source->ops->prepare(mon->source) ?: create_thread(mon);
	if (error) {
		handle_fail(mon, error);
		eventfd_write(mon->done_fd, 1);
		return error;
	}
	return await(&mon->start) ? sbmon_wait(mon) : 0;
}

static int check_may_block(const struct sbmon *mon, const char *call)
{
	if (handle_is_entered(mon))
		return fail(-EDEADLK, "a callback cannot call %s(), which would wait for it", call);
	if (!mon->started)
		return fail(-EINVAL, "%s() must come after sbmon_start()", call);
	return 0;
}

static int request_and_wait(struct sbmon *mon, enum request_kind kind)
{
	struct awaited_request awaited;

	init_awaited(&awaited, kind, wake_caller);
	handle_call(mon, submit, &awaited.request);
	return await(&awaited);
}

int sbmon_flush(struct sbmon *mon)
{
	return check_may_block(mon, __func__) ?: request_and_wait(mon, REQUEST_FLUSH);
}

int sbmon_tick(struct sbmon *mon)
{
	return check_may_block(mon, __func__) ?: request_and_wait(mon, REQUEST_TICK);
}

static int result(struct sbmon *mon, void *unused)
{
	return handle_result(mon);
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

void sbmon_free(struct sbmon *mon)
{
	if (!mon)
		return;
	if (mon->joinable) {
		sbmon_request_stop(mon);
		pthread_join(mon->thread, NULL);
	}
	if (mon->source)
		mon->source->ops->free(mon->source);
	else
		handle_free(mon);
}
