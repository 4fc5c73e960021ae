/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets any thread have a function run by the sideband thread, so that nothing else needs a lock. */
#ifndef SIDEBAND_MAILBOX_H
#define SIDEBAND_MAILBOX_H

#include <pthread.h>
#include <sbmon/sbmon.h>

struct call;

struct mailbox {
	pthread_mutex_t lock;
	pthread_cond_t answered;
	struct call *calls;
	bool attended;
	int fd; /* readable while calls wait */
};

int mailbox_init(struct mailbox *mailbox);
void mailbox_release(struct mailbox *mailbox);

/* Returns the function's result and error line. If nobody attends, the caller runs it. */
int mailbox_call(struct mailbox *mailbox, int (*function)(struct sbmon *mon, void *argument),
		 struct sbmon *mon, void *argument);

void mailbox_attend(struct mailbox *mailbox);
/* Answers the calls that wait now. With @leave, it answers all and attends no more. */
void mailbox_answer(struct mailbox *mailbox, bool leave);

#endif
