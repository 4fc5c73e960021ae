// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "mailbox.h"
#include "util.h"

struct letter {
	struct letter *next;
	int (*function)(struct sbmon *mon, void *argument);
	struct sbmon *mon;
	void *argument;
	bool answered;
	int result;
	char error[ERROR_SIZE];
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

static void run(struct letter *letter)
{
	letter->result = letter->function(letter->mon, letter->argument);
	if (letter->result < 0)
		snprintf(letter->error, sizeof(letter->error), "%s", sbmon_error());
}

int mailbox_call(struct mailbox *mailbox, int (*function)(struct sbmon *mon, void *argument),
		 struct sbmon *mon, void *argument)
{
	struct letter letter = { .function = function, .mon = mon, .argument = argument };

	pthread_mutex_lock(&mailbox->lock);
	if (mailbox->attended) {
		LL_APPEND(mailbox->letters, &letter);
		eventfd_write(mailbox->fd, 1);
		while (!letter.answered)
			pthread_cond_wait(&mailbox->answered, &mailbox->lock);
	} else {
		run(&letter);
	}
	pthread_mutex_unlock(&mailbox->lock);
	return letter.result < 0 ? fail(letter.result, "%s", letter.error) : letter.result;
}

void mailbox_attend(struct mailbox *mailbox)
{
	pthread_mutex_lock(&mailbox->lock);
	mailbox->attended = true;
	pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_answer(struct mailbox *mailbox, bool leave)
{
	struct letter *letters, *letter, *next;
	eventfd_t count;

	eventfd_read(mailbox->fd, &count);
	pthread_mutex_lock(&mailbox->lock);
	letters = mailbox->letters;
	mailbox->letters = NULL;
	mailbox->attended = !leave;

	LL_FOREACH_SAFE(letters, letter, next) {
		/* A letter may run callbacks, but not once the run is over. */
		if (!leave)
			pthread_mutex_unlock(&mailbox->lock);
		run(letter);
		if (!leave)
			pthread_mutex_lock(&mailbox->lock);
		letter->answered = true;
		pthread_cond_broadcast(&mailbox->answered);
	}
	pthread_mutex_unlock(&mailbox->lock);
}
