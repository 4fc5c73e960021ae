// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "command.h"
#include "recording.h"

/* perf gives its off-CPU samples times from here on, to have them sorted last. */
#define MADE_UP_TIME 0xffffffff00000000ULL

/* A thread id, and the thread that has it now. */
struct tid_entry {
	struct thread *thread;
	uint32_t generation;
	int32_t key;
};

static struct thread *get_thread(struct recording *recording, int32_t pid, int32_t tid)
{
	struct tid_entry *entry = set_item(&recording->tids, struct tid_entry, &tid);
	__typeof__(entry->thread->key) key = { pid, tid, entry->generation };

	if (entry->thread && entry->thread->key.pid == pid)
		return entry->thread;
	entry->thread = set_item(&recording->threads, struct thread, &key);
	if (!*entry->thread->comm)
		snprintf(entry->thread->comm, SBMON_COMM_SIZE, tid ? ":%d" : "swapper", tid);
	return entry->thread;
}

static void rename_thread(struct thread *thread, const char comm[SBMON_COMM_SIZE])
{
	if (*comm)
		memcpy(thread->comm, comm, SBMON_COMM_SIZE - 1);
}

static void see_time(struct recording *recording, uint64_t ns)
{
	if (!ns || ns >= MADE_UP_TIME)
		return;
	recording->first_ns = MIN(recording->first_ns ?: ns, ns);
	recording->last_ns = MAX(recording->last_ns, ns);
}

static const struct sbmon_waker *get_waker(struct recording *recording,
					   const struct sbmon_waker *waker)
{
	return waker ? set_get(&recording->wakers, waker, sizeof(*waker), 0) : NULL;
}

static int add_sample(struct recording *recording, const struct sbmon_event *event)
{
	const struct sbmon_sample *sample = event->sample;
	struct thread *thread = get_thread(recording, event->task->pid, event->task->tid);
	struct tally *tally;
	__typeof__(tally->key) key = {
		.thread = thread,
		.event = set_item(&recording->events, struct event, &sample->source),
		.state = sample->state,
	};
	uint64_t period = sample->period ?: key.state == SBMON_RUNNING;
	int error;

	recording->samples++;
	key.event->samples++;
	key.event->periods += period;
	see_time(recording, event->time_ns);
	if (!filter_has_thread(recording->filter, thread->key.pid, thread->key.tid))
		return 0;
	error = sbmon_sample_stack(recording->mon, event, &key.stack);
	if (error)
		return error;

	rename_thread(thread, event->task->comm);
	memcpy(key.comm, thread->comm, sizeof(key.comm));
	key.waker = key.state == SBMON_RUNNING ? NULL : get_waker(recording, sample->waker);
	tally = set_item(&recording->tallies, struct tally, &key);
	tally->samples++;
	tally->weight += period;
	return 0;
}

static void add_times(struct recording *recording, const struct sbmon_times *times)
{
	struct thread *thread = get_thread(recording, times->pid, times->tid);

	rename_thread(thread, times->comm);
	thread->exact = true;
	thread->ns[SBMON_RUNNING] += times->running_ns;
	thread->ns[SBMON_RUNNABLE] += times->runnable_ns;
	thread->ns[SBMON_INTERRUPTIBLE] += times->interruptible_ns;
	thread->ns[SBMON_UNINTERRUPTIBLE] += times->uninterruptible_ns;
	see_time(recording, times->start_ns);
	see_time(recording, times->end_ns);
}

static void forget_tid(struct recording *recording, int32_t tid)
{
	struct tid_entry *entry = set_find(&recording->tids, &tid, sizeof(tid));

	if (!entry)
		return;
	entry->thread = NULL;
	entry->generation++;
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct recording *recording = context;
	const struct sbmon_task *task = event->task;

	switch (event->kind) {
	case SBMON_SAMPLE:
		return add_sample(recording, event);
	case SBMON_BEGIN:
		for (uint32_t i = 0; i < event->begin->nr_events; i++)
			set_item(&recording->events, struct event, &event->begin->events[i]);
		break;
	case SBMON_TIMES:
		add_times(recording, event->times);
		break;
	case SBMON_FORK:
		forget_tid(recording, task->tid);
		break;
	case SBMON_EXIT: /* samples may follow it, and then have no name */
		rename_thread(get_thread(recording, task->pid, task->tid), task->comm);
		break;
	default:
		recording->lost += event->lost->count;
	}
	return 0;
}

static void warn_of_gaps(struct recording *recording)
{
	struct sbmon_stats stats = { .size = sizeof(stats) };

	if (!sbmon_get_stats(recording->mon, &stats) && stats.cut_at)
		complain("%s is cut short at byte %" PRIu64 ": the report shows what came before",
			 recording->path, stats.cut_at);
	losses_warn(&recording->losses);
}

int recording_read(struct recording *recording, const char *const *debug_dirs)
{
	const uint32_t mask = SBMON_BEGIN | SBMON_SAMPLE | SBMON_TIMES | SBMON_FORK | SBMON_EXIT |
			      SBMON_LOST | SBMON_UNTARGETED;
	struct sbmon_opts opts = { .size = sizeof(opts), .input = recording->path };
	struct sbmon_symbols_opts symbols = { .size = sizeof(symbols), .debug_dirs = debug_dirs };
	int result = sbmon_new(&recording->mon, &opts);

	result = result ?: sbmon_track_symbols(recording->mon, &symbols);
	result = result ?: sbmon_subscribe(recording->mon, mask, on_event, recording);
	if (result >= 0)
		result = losses_subscribe(&recording->losses, recording->mon);
	if (result >= 0)
		result = sbmon_start(recording->mon) ?: sbmon_wait(recording->mon);
	if (result) {
		complain_sbmon(result);
		return EXIT_FAILURE;
	}
	warn_of_gaps(recording);
	return 0;
}

void recording_release(struct recording *recording)
{
	sbmon_free(recording->mon);
	set_release(&recording->threads);
	set_release(&recording->events);
	set_release(&recording->tallies);
	set_release(&recording->wakers);
	set_release(&recording->tids);
}
