// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <event2/buffer.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "spool.h"

#define MAX_UNWRITTEN (256UL << 20)
/* So that a prompt reader sees the output in order with the warnings. */
#define BRIEF_WAIT_NS 10000000
#define SECOND_NS 1000000000

struct spool {
	int fd;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct evbuffer *unwritten;
	bool writing, closing;
	int error;
};

int write_fully(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, size - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno == EAGAIN) /* another holder has made it non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

static void *drain(void *context)
{
	struct spool *spool = context;
	char piece[65536];

	pthread_mutex_lock(&spool->lock);
	while (!spool->error) {
		int size = evbuffer_remove(spool->unwritten, piece, sizeof(piece)), error;

		spool->writing = size > 0;
		pthread_cond_broadcast(&spool->changed);
		if (size <= 0 && spool->closing)
			break;
		if (size <= 0) {
			pthread_cond_wait(&spool->changed, &spool->lock);
			continue;
		}
		pthread_mutex_unlock(&spool->lock);
		error = write_fully(spool->fd, piece, size);
		pthread_mutex_lock(&spool->lock);
		spool->error = error;
	}
	spool->writing = false;
	pthread_cond_broadcast(&spool->changed);
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

struct spool *spool_new(int fd)
{
	struct spool *spool = malloc(sizeof(*spool));
	int error;

	if (!spool)
		return NULL;
	*spool = (struct spool){ .fd = fd,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER,
				 .unwritten = evbuffer_new() };
	error = spool->unwritten ? pthread_create(&spool->thread, NULL, drain, spool) : ENOMEM;
	if (!error)
		return spool;
	if (spool->unwritten)
		evbuffer_free(spool->unwritten);
	free(spool);
	errno = error;
	return NULL;
}

static void wait_briefly(struct spool *spool)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec += (until.tv_nsec + BRIEF_WAIT_NS) / SECOND_NS;
	until.tv_nsec = (until.tv_nsec + BRIEF_WAIT_NS) % SECOND_NS;
	while (spool->writing &&
	       !pthread_cond_clockwait(&spool->changed, &spool->lock, CLOCK_MONOTONIC, &until))
		continue;
}

int spool_add(struct spool *spool, const void *bytes, size_t size)
{
	int error;

	pthread_mutex_lock(&spool->lock);
	while (!spool->error && evbuffer_get_length(spool->unwritten) > MAX_UNWRITTEN)
		pthread_cond_wait(&spool->changed, &spool->lock);
	error = spool->error ?: evbuffer_add(spool->unwritten, bytes, size) ? -ENOMEM : 0;
	if (!error && !spool->writing) {
		spool->writing = true;
		pthread_cond_broadcast(&spool->changed);
		wait_briefly(spool);
		error = spool->error;
	}
	pthread_mutex_unlock(&spool->lock);
	return error;
}

int spool_free(struct spool *spool)
{
	int error;

	pthread_mutex_lock(&spool->lock);
	spool->closing = true;
	pthread_cond_broadcast(&spool->changed);
	pthread_mutex_unlock(&spool->lock);
	pthread_join(spool->thread, NULL);

	error = spool->error;
	evbuffer_free(spool->unwritten);
	free(spool);
	return error;
}
