// SPDX-License-Identifier: GPL-2.0-only
/* Turns the programs' messages into the records of a profile, which hold only addresses. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "profile/profile.h"
#include "profiler.h"
#include "symbols/symbols.h"
#include "util.h"

/* Three contexts and a mark, beside the frames. */
#define CHAIN_MAX (KERNEL_STACK_MAX / 8 + UNWIND_MAX_FRAMES + 4)

struct chain {
	size_t size;
	uint64_t entries[CHAIN_MAX];
};

struct errand {
	struct profiler *profiler;
	struct unwind_input input;
};

static void *run_errand(void *context)
{
	struct errand *errand = context;

	unwind(&errand->profiler->unwinder, &errand->input, &errand->profiler->unwound);
	return NULL;
}

static bool has_ended(pthread_t thread)
{
	struct timespec limit;

	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_nsec += COLLECT_PERIOD_NS;
	limit.tv_sec += limit.tv_nsec / (long)NSEC_PER_SEC;
	limit.tv_nsec %= (long)NSEC_PER_SEC;
	return !pthread_timedjoin_np(thread, NULL, &limit);
}

/*
 * Reading a binary may take seconds, so another thread does it while this one
 * keeps the rings empty. No record is applied meanwhile, so nothing needs a lock.
 */
static int unwind_aside(struct errand *errand)
{
	pthread_t thread;
	int error = 0;

	if (pthread_create(&thread, NULL, run_errand, errand)) {
		run_errand(errand);
		return 0;
	}
	while (!has_ended(thread))
		error = error ?: live_collect(errand->profiler->mon);
	return error;
}

static int unwind_message(struct profiler *profiler, const struct stack_message *message)
{
	static const uint8_t saved_at[] = ARCH_PERF_TO_SAVED;
	struct symbols *symbols = symbols_enable(handle_state(profiler->mon));
	uint64_t registers[ARRAY_SIZE(saved_at)];
	struct errand errand = {
		profiler,
		{ .space = symbols ? symbols_space(symbols, message->head.pid) : NULL,
		  .pid = message->head.pid,
		  .registers = registers,
		  .register_mask = ARCH_SAVED_MASK,
		  .stack = (const char *)(message + 1) + message->kernel_size,
		  .stack_size = message->user_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(saved_at); i++)
		registers[i] = message->registers[saved_at[i]];
	if (unwind_quickly(&profiler->unwinder, &errand.input, &profiler->unwound))
		return 0;
	return unwind_aside(&errand);
}

static void add_frames(struct chain *chain, uint64_t context, const void *frames, size_t count)
{
	if (!count)
		return;
	chain->entries[chain->size++] = context;
	memcpy(chain->entries + chain->size, frames, count * sizeof(uint64_t));
	chain->size += count;
}

/* At a perf event, some kernels leave their own mark of the context in. */
static void add_kernel_frames(struct chain *chain, const struct stack_message *message)
{
	const uint64_t *frames = (const void *)(message + 1);
	size_t count = message->kernel_size / sizeof(*frames);
	size_t marks = count && frames[0] >= PERF_CONTEXT_MAX;

	add_frames(chain, PERF_CONTEXT_KERNEL, frames + marks, count - marks);
}

/* perf names a mark as it names a function that the kernel has made. */
static void add_mark(struct chain *chain, uint64_t mark)
{
	add_frames(chain, PERF_CONTEXT_KERNEL, &mark, 1);
}

void samples_name_marks(struct sbmon *mon)
{
	struct body_ksymbol symbol = { SBMON_FRAME_CUT, FRAME_MARK_SIZE,
				       PERF_RECORD_KSYMBOL_TYPE_OOL, 0 };
	struct sample_id sample_id = { .time = live_now(mon), .cpu = CPU_SCANNED };

	for (; frame_mark(symbol.address); symbol.address += FRAME_MARK_SIZE)
		live_emit(mon, &sample_id, PERF_RECORD_KSYMBOL, 0, &symbol, sizeof(symbol),
			  frame_mark(symbol.address));
}

static int apply_sample(struct sbmon *mon, const struct evsel *evsel, const struct message *head,
			const struct chain *chain, enum sbmon_state state, uint64_t period)
{
	struct {
		struct perf_event_header header;
		uint64_t words[8 + CHAIN_MAX];
	} record;
	uint64_t *word = record.words;

	*word++ = evsel_own_id(evsel);
	*word++ = chain->entries[1];
	word = mempcpy(word, (int32_t[]){ head->pid, head->tid }, sizeof(*word));
	*word++ = head->time;
	if (evsel->attr.sample_type & PERF_SAMPLE_ADDR)
		*word++ = state;
	word = mempcpy(word, (int32_t[]){ head->cpu, 0 }, sizeof(*word));
	*word++ = period;
	*word++ = chain->size;
	word = mempcpy(word, chain->entries, chain->size * sizeof(*word));

	record.header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = chain->entries[0] == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER :
								 PERF_RECORD_MISC_KERNEL,
		.size = (char *)word - (char *)&record,
	};
	return live_apply(mon, &record.header);
}

static int apply_note(struct sbmon *mon, const struct message *head, uint32_t kind,
		      const void *body, size_t size)
{
	struct {
		struct record_header note;
		struct record_times largest;
	} record = { .note = { .header = { PERF_RECORD_SBMON, 0, sizeof(struct record_header) + size },
			       .magic = RECORD_MAGIC,
			       .kind = kind,
			       .pid = head->pid,
			       .tid = head->tid,
			       .time = head->time,
			       .cpu = head->cpu,
			       .size = size } };

	memcpy(&record.largest, body, size);
	return live_apply(mon, &record.note.header);
}

static int apply_wait(struct profiler *profiler, const struct stack_message *message,
		      const struct chain *chain)
{
	int error = 0;

	/* Blocked comes before runnable, and only that has a waker. */
	if (message->flags & STACK_HAS_WAKER)
		error = apply_note(profiler->mon, &message->head, RECORD_WAKER, &message->waker,
				   sizeof(message->waker));
	for (int state = SBMON_UNINTERRUPTIBLE; !error && state != SBMON_RUNNING; state--)
		if (message->periods[state])
			error = apply_sample(profiler->mon, profiler->waits.evsel, &message->head,
					     chain, state, message->periods[state]);
	return error;
}

int samples_from_stack(struct profiler *profiler, const struct stack_message *message)
{
	const struct unwind_result *unwound = &profiler->unwound;
	struct chain chain;

	chain.size = 0;
	add_kernel_frames(&chain, message);
	if (message->flags & STACK_HAS_USER) {
		int error = unwind_message(profiler, message);

		if (error)
			return error;
		add_frames(&chain, PERF_CONTEXT_USER, unwound->frames, unwound->count);
		if (!unwound->whole)
			add_mark(&chain, SBMON_FRAME_CUT);
	}
	if (message->flags & STACK_USER_LOST || !chain.size)
		add_mark(&chain, SBMON_FRAME_LOST);

	if (message->head.kind == MESSAGE_WAIT)
		return apply_wait(profiler, message, &chain);
	return apply_sample(profiler->mon, handle_state(profiler->mon)->evsels.all[message->event],
			    &message->head, &chain, SBMON_RUNNING, message->periods[SBMON_RUNNING]);
}

int samples_from_bare(struct profiler *profiler, const struct bare_message *bare)
{
	struct stack_message message = { .head = bare->head,
					 .periods[SBMON_RUNNING] = bare->period,
					 .event = bare->event };

	return samples_from_stack(profiler, &message);
}

/* Some kernels write a thread's EXIT before we learn its times, and readers then forget its name.
 */
static int restore_name(struct profiler *profiler, const struct times_message *message)
{
	const struct message *head = &message->head;
	const struct task *task = tasks_find(&handle_state(profiler->mon)->tasks, head->tid);
	struct {
		struct perf_event_header header;
		int32_t pid, tid;
		char comm[SBMON_COMM_SIZE];
		struct sample_id sample_id;
	} record = { { PERF_RECORD_COMM, 0, sizeof(record) },
		     head->pid,
		     head->tid,
		     "",
		     { head->pid, head->tid, head->time, head->cpu, 0,
		       evsel_own_id(profiler->waits.evsel) } };

	if (task && !task_has_exited(task) && !task->leader->process.ending)
		return 0;
	copy_comm(record.comm, message->times.comm, sizeof(message->times.comm));
	return live_apply(profiler->mon, &record.header);
}

static int apply_stackless(struct profiler *profiler, const struct message *head,
			   const __u64 periods[THREAD_STATES], uint64_t mark)
{
	struct chain chain;
	int error = 0;

	chain.size = 0;
	add_mark(&chain, mark);
	for (int state = SBMON_RUNNABLE; !error && state < THREAD_STATES; state++)
		if (periods[state])
			error = apply_sample(profiler->mon, profiler->waits.evsel, head, &chain,
					     state, periods[state]);
	return error;
}

int samples_from_times(struct profiler *profiler, const struct times_message *message)
{
	const struct message *head = &message->head;
	int error = restore_name(profiler, message);

	error = error ?: apply_stackless(profiler, head, message->lost, SBMON_FRAME_LOST);
	error = error ?: apply_stackless(profiler, head, message->unsampled, SBMON_FRAME_SHORT);
	return error ?:
		       apply_note(profiler->mon, head, RECORD_TIMES, &message->times,
				  sizeof(message->times));
}
