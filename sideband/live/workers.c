// SPDX-License-Identifier: GPL-2.0-only
/*
 * Few jobs run at once. As in the kernel's workqueues, one that blocks stops
 * counting, so another worker takes the next. A watchdog tells a job that is
 * blocked from one that only gets little CPU on a busy machine.
 */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

#include "clock.h"
#include "loop.h"
#include "proc.h"
#include "util.h"
#include "workers.h"

#define MAX_WORKERS 64
#define WATCHDOG_US 100000
/* A job is stalled once the watchdog has found it blocked this often. */
#define STALL_SAMPLES 10
/* The end of a run meets its stalled jobs one after another, and must not wait a second for each.
 */
#define HURRY_AFTER_NS NSEC_PER_SEC
#define HURRIED_WATCHDOG_US 10000

static const unsigned int max_active[JOB_KINDS] = {
	[JOB_ORDERED] = 1,
	[JOB_URGENT] = 4,
	[JOB_BACKGROUND] = 1,
};

struct worker {
	struct workers *pool;
	pthread_t thread;
	pid_t tid;
	struct job *job;      /* NULL while it is idle */
	bool has_blocked;     /* in this job, which therefore no longer counts as active */
	unsigned int blocked; /* how often it was found so, since the job last made progress */
	unsigned int progress;
	bool detached;
};

struct workers {
	/* For the sideband thread. */
	struct event *finished, *watchdog;
	bool (*notify)(void *context);
	void *context;
	size_t pending;
	uint64_t ordered_submitted, ordered_done;
	int64_t hurry_at; /* 0 until the run is ending */
	int normal_nice;
	bool cancelled;
	int proc_fd, finished_fd;
	/* pthread_cond_signal() can wait for a worker that it woke earlier to get a CPU. */
	sem_t work;

	/* Under the lock. */
	pthread_mutex_t lock;
	struct job *queued[JOB_KINDS], *done;
	unsigned int active[JOB_KINDS];
	struct worker all[MAX_WORKERS];
	size_t count, idle, detached;
	int nice; /* of all workers */
	bool stopping;
	void (*release)(void *context);
};

static struct job *next_job(const struct workers *pool)
{
	for (int kind = 0; kind < JOB_KINDS; kind++)
		if (pool->queued[kind] && pool->active[kind] < max_active[kind])
			return pool->queued[kind];
	return NULL;
}

static void *work(void *context);

static int add_worker(struct workers *pool)
{
	struct worker *worker = &pool->all[pool->count];
	int error;

	if (pool->count == MAX_WORKERS)
		return -EAGAIN;
	worker->pool = pool;
	error = -pthread_create(&worker->thread, NULL, work, worker);
	pool->count += !error;
	pool->idle += !error;
	return error;
}

/* Returns false if a job could start, but no worker can be had for it. */
static bool wake_worker(struct workers *pool)
{
	if (!next_job(pool))
		return true;
	return pool->idle ? !sem_post(&pool->work) : !add_worker(pool);
}

static void run_job(struct worker *worker, struct job *job)
{
	struct workers *pool = worker->pool;

	DL_DELETE(pool->queued[job->kind], job);
	pool->active[job->kind]++;
	pool->idle--;
	worker->job = job;
	wake_worker(pool);

	pthread_mutex_unlock(&pool->lock);
	job->run(job);
	pthread_mutex_lock(&pool->lock);

	pool->active[job->kind] -= !worker->has_blocked;
	pool->idle++;
	worker->job = NULL;
	worker->has_blocked = false;
	worker->blocked = 0;
	DL_APPEND(pool->done, job);
	if (pool->done != job)
		return;
	/* The loop preempts us, and would then wait for the lock until we had a CPU again. */
	pthread_mutex_unlock(&pool->lock);
	eventfd_write(pool->finished_fd, 1);
	pthread_mutex_lock(&pool->lock);
}

static void destroy(struct workers *pool)
{
	pool->release(pool->context);
	close_fd(&pool->finished_fd);
	sem_destroy(&pool->work);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

static void *work(void *context)
{
	struct worker *worker = context;
	struct workers *pool = worker->pool;
	bool last;

	pthread_setname_np(pthread_self(), "sbmon-worker");
	pthread_mutex_lock(&pool->lock);
	worker->tid = gettid();
	if (getpriority(PRIO_PROCESS, 0) != pool->nice)
		setpriority(PRIO_PROCESS, 0, pool->nice);
	while (!pool->stopping) {
		struct job *job = next_job(pool);

		if (job) {
			run_job(worker, job);
			continue;
		}
		pthread_mutex_unlock(&pool->lock);
		sem_wait(&pool->work);
		pthread_mutex_lock(&pool->lock);
	}
	last = worker->detached && !--pool->detached && pool->release;
	pthread_mutex_unlock(&pool->lock);
	if (last)
		destroy(pool);
	return NULL;
}

/*
 * Among thousands of runnable threads, a few milliseconds of work take seconds. So
 * workers inherit the loop's priority while it has been waiting for them.
 */
static void boost(struct workers *pool, bool on)
{
	int nice = on ? MIN(getpriority(PRIO_PROCESS, 0), pool->normal_nice) : pool->normal_nice;

	if (nice == pool->nice)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->nice = nice;
	for (size_t i = 0; i < pool->count; i++)
		if (pool->all[i].tid)
			setpriority(PRIO_PROCESS, pool->all[i].tid, nice);
	pthread_mutex_unlock(&pool->lock);
}

static void finish(struct workers *pool, struct job *job)
{
	job->pending = job->stalled = false;
	pool->ordered_done += job->kind == JOB_ORDERED;
	if (!--pool->pending)
		event_del(pool->watchdog);
	if (job->done && (!pool->cancelled || job->kind == JOB_ORDERED))
		job->done(job);
}

static void on_finished(evutil_socket_t fd, short what, void *context)
{
	struct workers *pool = context;
	struct job *done, *job, *next;
	eventfd_t count;

	eventfd_read(fd, &count);
	pthread_mutex_lock(&pool->lock);
	done = pool->done;
	pool->done = NULL;
	pthread_mutex_unlock(&pool->lock);

	DL_FOREACH_SAFE(done, job, next)
		finish(pool, job);
	if (!pool->notify(pool->context) || !pool->pending)
		boost(pool, false);
}

/* Returns whether its job is stalled. */
static bool sample(struct workers *pool, struct worker *worker)
{
	struct proc_thread thread;

	if (!worker->job || worker->job->kind == JOB_ORDERED)
		return false;
	if (worker->progress != worker->job->progress) {
		worker->progress = worker->job->progress;
		worker->blocked = 0;
	}
	if (!worker->job->stalled &&
	    !proc_read_thread(pool->proc_fd, getpid(), worker->tid, &thread) && !thread.runnable) {
		pool->active[worker->job->kind] -= !worker->has_blocked;
		worker->has_blocked = true;
		worker->job->stalled = ++worker->blocked >= STALL_SAMPLES;
	}
	return worker->job->stalled;
}

static void arm_watchdog(struct workers *pool)
{
	bool hurried = pool->hurry_at && read_clock(CLOCK_MONOTONIC) >= pool->hurry_at;

	event_add(pool->watchdog,
		  &(struct timeval){ .tv_usec = hurried ? HURRIED_WATCHDOG_US : WATCHDOG_US });
}

static void on_watchdog(evutil_socket_t fd, short what, void *context)
{
	struct workers *pool = context;
	size_t stalled = 0;
	struct job *job;
	bool starved;

	pthread_mutex_lock(&pool->lock);
	for (size_t i = 0; i < pool->count; i++)
		stalled += sample(pool, &pool->all[i]);
	starved =
		!wake_worker(pool) && stalled && stalled + pool->active[JOB_ORDERED] == pool->count;
	for (int kind = JOB_URGENT; starved && kind < JOB_KINDS; kind++)
		DL_FOREACH(pool->queued[kind], job)
			job->stalled = true;
	pthread_mutex_unlock(&pool->lock);
	arm_watchdog(pool);
	boost(pool, pool->notify(pool->context));
}

int workers_new(struct workers **result, struct event_base *base, int proc_fd,
		bool (*notify)(void *context), void *context)
{
	struct workers *pool = *result = malloc(sizeof(*pool));
	int error;

	if (!pool)
		return fail_no_memory();
	*pool = (struct workers){ .notify = notify,
				  .context = context,
				  .normal_nice = getpriority(PRIO_PROCESS, 0),
				  .nice = getpriority(PRIO_PROCESS, 0),
				  .proc_fd = proc_fd,
				  .finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				  .lock = PTHREAD_MUTEX_INITIALIZER };
	sem_init(&pool->work, 0, 0);
	if (pool->finished_fd < 0)
		return fail(-errno, "cannot make an eventfd: %m");
	pool->finished =
		event_new(base, pool->finished_fd, EV_READ | EV_PERSIST, on_finished, pool);
	pool->watchdog = event_new(base, -1, 0, on_watchdog, pool);
	if (!pool->finished || !pool->watchdog || event_add(pool->finished, NULL))
		return fail_no_memory();

	/* With one worker for certain, a submission cannot fail. */
	pthread_mutex_lock(&pool->lock);
	error = add_worker(pool);
	pthread_mutex_unlock(&pool->lock);
	return error ? fail(error, "cannot start a thread: %m") : 0;
}

void workers_submit(struct workers *workers, struct job *job)
{
	job->pending = true;
	workers->ordered_submitted += job->kind == JOB_ORDERED;
	workers->pending++;
	if (!evtimer_pending(workers->watchdog, NULL))
		arm_watchdog(workers);

	pthread_mutex_lock(&workers->lock);
	DL_APPEND(workers->queued[job->kind], job);
	wake_worker(workers);
	pthread_mutex_unlock(&workers->lock);
}

uint64_t workers_ordered_submitted(const struct workers *workers)
{
	return workers->ordered_submitted;
}

uint64_t workers_ordered_done(const struct workers *workers)
{
	return workers->ordered_done;
}

void workers_hurry(struct workers *workers)
{
	workers->hurry_at =
		workers->hurry_at ?: read_clock(CLOCK_MONOTONIC) + (int64_t)HURRY_AFTER_NS;
}

void workers_cancel(struct workers *workers)
{
	workers->cancelled = true;
	pthread_mutex_lock(&workers->lock);
	workers->queued[JOB_URGENT] = workers->queued[JOB_BACKGROUND] = NULL;
	pthread_mutex_unlock(&workers->lock);
}

bool workers_are_busy(struct workers *workers)
{
	bool busy = workers->ordered_done != workers->ordered_submitted;

	pthread_mutex_lock(&workers->lock);
	for (size_t i = 0; i < workers->count; i++)
		busy |= workers->all[i].job && !workers->all[i].job->stalled;
	pthread_mutex_unlock(&workers->lock);
	return busy;
}

void workers_stop(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->stopping = true;
	for (size_t i = 0; i < workers->count; i++) {
		workers->all[i].detached = workers->all[i].job;
		workers->detached += workers->all[i].detached;
		sem_post(&workers->work);
	}
	pthread_mutex_unlock(&workers->lock);

	for (size_t i = 0; i < workers->count; i++)
		if (workers->all[i].detached)
			pthread_detach(workers->all[i].thread);
		else
			pthread_join(workers->all[i].thread, NULL);
	free_event(&workers->finished);
	free_event(&workers->watchdog);
}

void workers_free(struct workers *workers, void (*release)(void *context), void *context)
{
	bool last;

	if (!workers) {
		release(context);
		return;
	}
	pthread_mutex_lock(&workers->lock);
	workers->release = release;
	workers->context = context;
	last = !workers->detached;
	pthread_mutex_unlock(&workers->lock);
	if (last)
		destroy(workers);
}
