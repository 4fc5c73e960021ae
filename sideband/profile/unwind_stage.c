// SPDX-License-Identifier: GPL-2.0-only
/* A stack is unwound at its turn, with the mappings of its moment. Only addresses leave here. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "candidates.h"
#include "encode.h"
#include "live/live.h"
#include "profile/profile.h"
#include "symbols/producer.h"
#include "unwind/unwind.h"
#include "unwind_stage.h"

struct unwind_stage {
	struct live *live;
	struct mapped_files *files;
	const struct evsel *offcpu;
	rule_teacher teach;
	void *context;
	uint64_t held_since; /* 0 unless the message in hand has been held */
	struct unwind_result unwound;
	bool unwound_is_loss;
	struct chain chain;
	struct candidate *candidates;
};

/* Room for any record but a sample that the stage makes. */
union small_record {
	struct perf_event_header header;
	uint64_t words[(sizeof(struct record_header) + sizeof(struct record_times)) / 8];
};

static struct sample_id sample_id_of(const struct message *head)
{
	return (struct sample_id){ head->pid, head->tid, head->time, head->cpu, 0, 0 };
}

static bool should_wait(struct unwind_stage *stage, const struct mapping *unread, int32_t pid)
{
	uint64_t now = clocks_now(&stage->live->clocks);

	stage->held_since = stage->held_since ?: now;
	return mapped_files_await_cfi(stage->files, unread, pid) &&
	       now - stage->held_since < CFI_DEADLINE_NS && !queue_is_full(&stage->live->queue);
}

static const void *user_part(const struct stack_message *message)
{
	return (const char *)(message + 1) + message->kernel_size;
}

static void teach_rules(struct unwind_stage *stage, const struct stack_message *message,
			const struct space *space)
{
	for (size_t i = message->known_frames; i < stage->unwound.count; i++) {
		struct rule_key key = { message->space, stage->unwound.frames[i] - (i != 0) };
		struct rule rule = unwind_rule(space_find(space, key.address), key.address, i);

		stage->teach(stage->context, &key, rule);
		if (rule.kind == RULE_NONE)
			break;
	}
}

/*
 * The frames are right as far as the rules still were: other code may have been
 * mapped since. Returns a mapping whose CFI has to be read first, as unwind() does.
 */
static const struct mapping *check_walk(struct unwind_stage *stage,
					const struct stack_message *message,
					const struct space *space)
{
	const struct walked_frame *frames = user_part(message);
	struct unwind_result *result = &stage->unwound;

	result->count = 0;
	result->whole = false;
	for (size_t i = 0; i < message->known_frames; i++) {
		struct rule_key key = { message->space, frames[i].pc - (i != 0) };
		const struct mapping *mapping = space_find(space, key.address);
		struct rule rule = unwind_rule(mapping, key.address, i);

		result->frames[result->count++] = frames[i].pc;
		if (mapping && !binary_has(mapping->binary, PART_CFI))
			return mapping;
		if (memcmp(&rule, &frames[i].rule, sizeof(rule)) != 0) {
			stage->teach(stage->context, &key, (struct rule){});
			return NULL;
		}
	}
	result->whole = true;
	return NULL;
}

static const struct mapping *unwind_copy(struct unwind_stage *stage,
					 const struct stack_message *message,
					 const struct space *space)
{
	static const uint8_t saved_at[] = ARCH_PERF_TO_SAVED;
	uint64_t registers[ARRAY_SIZE(saved_at)];
	struct unwind_input input = {
		.space = space,
		.registers = registers,
		.register_mask = ARCH_SAVED_MASK,
		.stack = user_part(message),
		.stack_size = message->user_size,
	};

	for (size_t i = 0; i < ARRAY_SIZE(saved_at); i++)
		registers[i] = message->registers[saved_at[i]];
	return unwind(&input, &stage->unwound);
}

static int unwind_user_stack(struct unwind_stage *stage, const struct stack_message *message)
{
	const struct space *space = symbols_space(stage->files->symbols, message->head.pid);
	const struct mapping *unread = message->flags & STACK_WALKED ?
					       check_walk(stage, message, space) :
					       unwind_copy(stage, message, space);

	if (unread && should_wait(stage, unread, message->head.pid))
		return ORDER_HOLD;
	stage->held_since = 0;
	stage->unwound_is_loss = unread || (message->flags & STACK_WALKED && !stage->unwound.whole);
	if (!unread && message->flags & STACK_WANTS_RULES)
		teach_rules(stage, message, space);
	return 0;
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

static void add_mark(struct chain *chain, uint64_t mark)
{
	add_frames(chain, PERF_CONTEXT_KERNEL, &mark, 1);
}

static void set_mark(struct chain *chain, uint64_t mark)
{
	chain->is_loss = false;
	chain->size = 0;
	add_mark(chain, mark);
}

static const struct record_waker *waker_of(const struct stack_message *message,
					   enum sbmon_state state)
{
	return message->flags & STACK_HAS_WAKER && state != SBMON_RUNNABLE ? &message->waker : NULL;
}

/* With the stage's chain. @waker may be NULL. */
static int pass_sample(struct unwind_stage *stage, const struct evsel *evsel,
		       const struct message *head, enum sbmon_state state, uint64_t period,
		       const struct record_waker *waker)
{
	struct sample_id sample_id = sample_id_of(head);
	const struct chain *chain = &stage->chain;
	const struct record_header *woken = NULL;
	union small_record room;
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
	queue_count_loss(&stage->live->queue, SBMON_LOSS_STACKS, chain->is_loss);
	if (waker)
		woken = encode_sbmon_record(&room, &sample_id, RECORD_WAKER, waker, sizeof(*waker));
	return live_apply(stage->live, &record.header, woken);
}

/* A sample for each state that has time. Blocked comes before runnable. */
static int pass_waits(struct unwind_stage *stage, const struct message *head,
		      const __u64 periods[THREAD_STATES], const struct stack_message *woken)
{
	int error = 0;

	for (int state = SBMON_UNINTERRUPTIBLE; !error && state != SBMON_RUNNING; state--)
		if (periods[state])
			error = pass_sample(stage, stage->offcpu, head, state, periods[state],
					    woken ? waker_of(woken, state) : NULL);
	return error;
}

/* A sample for each held candidate whose stride is closed. */
static int pass_closed(struct unwind_stage *stage, const struct message *head,
		       const __u64 closed[THREAD_STATES])
{
	const struct space *space = symbols_space(stage->files->symbols, head->pid);
	int error = 0;

	for_each_wait_state(state) {
		const struct record_waker *waker = NULL;

		if (error || !closed[state])
			continue;
		if (!candidates_get(stage->candidates, head->tid, state, space, &stage->chain,
				    &waker))
			set_mark(&stage->chain, SBMON_FRAME_SHORT);
		error = pass_sample(stage, stage->offcpu, head, state, closed[state], waker);
	}
	return error;
}

static int hold_candidates(struct unwind_stage *stage, const struct stack_message *message)
{
	const struct space *space = symbols_space(stage->files->symbols, message->head.pid);

	for_each_wait_state(state)
		if (message->flags & STACK_CANDIDATE(state) &&
		    candidates_put(&stage->candidates, message->head.tid, state, space,
				   &stage->chain, waker_of(message, state)))
			return fail_no_memory();
	return 0;
}

static int pass_stack(struct unwind_stage *stage, const struct stack_message *message)
{
	struct chain *chain = &stage->chain;
	int error = 0;

	if (message->flags & STACK_HAS_USER && unwind_user_stack(stage, message))
		return ORDER_HOLD;
	if (message->head.kind == MESSAGE_WAIT)
		error = pass_closed(stage, &message->head, message->closed);
	chain->is_loss = message->flags & STACK_HAS_USER && stage->unwound_is_loss;
	chain->size = 0;
	add_kernel_frames(chain, message);
	if (message->flags & STACK_HAS_USER) {
		add_frames(chain, PERF_CONTEXT_USER, stage->unwound.frames, stage->unwound.count);
		if (!stage->unwound.whole)
			add_mark(chain, SBMON_FRAME_CUT);
	}
	if (message->flags & STACK_USER_LOST || !chain->size)
		add_mark(chain, SBMON_FRAME_LOST);

	if (message->head.kind != MESSAGE_WAIT)
		return pass_sample(stage, stage->live->state->evsels.all[message->event],
				   &message->head, SBMON_RUNNING, message->periods[SBMON_RUNNING],
				   NULL);
	error = error ?: hold_candidates(stage, message);
	return error ?: pass_waits(stage, &message->head, message->periods, message);
}

static int pass_bare(struct unwind_stage *stage, const struct bare_message *bare)
{
	struct stack_message message = { .head = bare->head,
					 .periods[SBMON_RUNNING] = bare->period,
					 .event = bare->event };

	return pass_stack(stage, &message);
}

/* Some kernels write a thread's EXIT before we learn its times, and readers then forget its name.
 */
static int restore_name(struct unwind_stage *stage, const struct times_message *message)
{
	struct sample_id sample_id = sample_id_of(&message->head);
	const struct task *task = tasks_find(&stage->live->state->tasks, sample_id.tid);
	struct body_comm body = { .pid = sample_id.pid, .tid = sample_id.tid };
	char comm[SBMON_COMM_SIZE];
	union small_record room;

	if (task && !task_has_exited(task) && !task->leader->process.ending)
		return 0;
	sample_id.id = evsel_own_id(stage->offcpu);
	copy_comm(comm, message->times.comm, sizeof(message->times.comm));
	encode_kernel_record(&room, &sample_id, PERF_RECORD_COMM, 0, &body, sizeof(body), comm);
	return live_apply(stage->live, &room.header, NULL);
}

static int pass_stackless(struct unwind_stage *stage, const struct message *head,
			  const __u64 periods[THREAD_STATES], uint64_t mark)
{
	set_mark(&stage->chain, mark);
	return pass_waits(stage, head, periods, NULL);
}

static int pass_times(struct unwind_stage *stage, const struct times_message *message)
{
	const struct message *head = &message->head;
	struct sample_id sample_id = sample_id_of(head);
	int error = restore_name(stage, message);
	union small_record room;

	candidates_forget(&stage->candidates, head->tid);
	error = error ?: pass_stackless(stage, head, message->lost, SBMON_FRAME_LOST);
	error = error ?: pass_stackless(stage, head, message->unsampled, SBMON_FRAME_SHORT);
	encode_sbmon_record(&room, &sample_id, RECORD_TIMES, &message->times,
			    sizeof(message->times));
	return error ?: live_apply(stage->live, &room.header, NULL);
}

int unwind_stage_deliver(struct unwind_stage *stage, struct message *message)
{
	/* One that was timed before a drain, and written after it, must not turn time back. */
	if (message->time < stage->live->state->now)
		message->time = stage->live->state->now;

	switch (message->kind) {
	case MESSAGE_TIMES:
		return pass_times(stage, (const void *)message);
	case MESSAGE_CLOSE:
		return pass_closed(stage, message, ((const struct close_message *)message)->closed);
	case MESSAGE_BARE_SAMPLE:
		return pass_bare(stage, (const void *)message);
	default:
		return pass_stack(stage, (const void *)message);
	}
}

int unwind_stage_add(struct sbmon *mon, const struct evsel *offcpu, rule_teacher teach,
		     void *context)
{
	struct unwind_stage *stage = live_of(mon)->unwind_stage = calloc(1, sizeof(*stage));

	if (!stage)
		return fail_no_memory();
	stage->live = live_of(mon);
	stage->files = symbols_mapped_files(mon);
	stage->offcpu = offcpu;
	stage->teach = teach;
	stage->context = context;
	return 0;
}

void unwind_stage_free(struct unwind_stage *stage)
{
	if (stage)
		candidates_free(&stage->candidates);
	free(stage);
}
