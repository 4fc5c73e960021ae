// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "mailbox.h"
#include "util.h"

struct call {
	struct call *next;
	int (*function)(struct sbmon *mon, void *argument);
	struct sbmon *mon;
	void *argument;
	bool answered;
	int result;
	struct error error;
};

int mailbox_init(struct mailbox *mailbox)
{
	*mailbox = (struct mailbox){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .answered = PTHREAD_COND_INITIALIZER,
				     .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return mailbox->fd < 0 ? fail(-errno, "cannot make an eventfd: %m") : 0;
}

void mailbox_release(struct mailbox *mailbox)
{
	close_fd(&mailbox->fd);
	pthread_cond_destroy(&mailbox->answered);
	pthread_mutex_destroy(&mailbox->lock);
}

static void run(struct call *call)
{
	call->result = call->function(call->mon, call->argument);
	error_keep(&call->error, call->result);
}

int mailbox_call(struct mailbox *mailbox, int (*function)(struct sbmon *mon, void *argument),
		 struct sbmon *mon, void *argument)
{
	struct call call = { .function = function, .mon = mon, .argument = argument };

	pthread_mutex_lock(&mailbox->lock);
	if (mailbox->attended) {
		LL_APPEND(mailbox->calls, &call);
		eventfd_write(mailbox->fd, 1);
		while (!call.answered)
			pthread_cond_wait(&mailbox->answered, &mailbox->lock);
	} else {
		run(&call);
	}
	pthread_mutex_unlock(&mailbox->lock);
	return error_raise(&call.error) ?: call.result;
}

void mailbox_attend(struct mailbox *mailbox)
{
	pthread_mutex_lock(&mailbox->lock);
	mailbox->attended = true;
	pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_answer(struct mailbox *mailbox, bool leave)
{
	struct call *calls, *call, *next;
	eventfd_t count;

	eventfd_read(mailbox->fd, &count);
	pthread_mutex_lock(&mailbox->lock);
	calls = mailbox->calls;
	mailbox->calls = NULL;
	mailbox->attended = !leave;

	LL_FOREACH_SAFE(calls, call, next) {
		/* A call may run callbacks, but not once the run is over. */
		if (!leave)
			pthread_mutex_unlock(&mailbox->lock);
		run(call);
		if (!leave)
			pthread_mutex_lock(&mailbox->lock);
		call->answered = true;
		pthread_cond_broadcast(&mailbox->answered);
	}
	pthread_mutex_unlock(&mailbox->lock);
}
