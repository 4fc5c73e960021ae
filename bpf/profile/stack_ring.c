// SPDX-License-Identifier: GPL-2.0-only
/*
 * Empties the stack ring. A stack must be unwound with the mappings of its
 * moment, so it is put aside, and a private record takes its place in the queue.
 */
#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "profiler.h"
#include "util.h"

#define RECORD_LETTER (RECORD_KIND(RECORD_FAMILY_PROFILE, 1) | RECORD_PRIVATE)
#define GATHER_PERIOD_US 100000
/* While unwinding is this far behind, user stacks are dropped. */
#define MAX_HELD (128UL << 20)

static size_t size_to_keep(const struct inbox *inbox, const struct stack_message *message,
			   size_t size)
{
	if (inbox->held < MAX_HELD ||
	    (message->head.kind != MESSAGE_SAMPLE && message->head.kind != MESSAGE_WAIT))
		return size;
	return sizeof(*message) + message->kernel_size;
}

static int on_message(void *context, void *message, size_t size)
{
	struct profiler *profiler = context;
	struct inbox *inbox = &profiler->inbox;
	size_t kept = size_to_keep(inbox, message, size);
	struct letter *letter = malloc(sizeof(*letter) + kept);
	struct sample_id sample_id = { .time = ((struct message *)message)->time, .cpu = -1 };

	if (!letter) {
		live_note_loss(profiler->mon, SBMON_LOSS_MEMORY, 1);
		return 0;
	}
	memcpy((char *)letter + offsetof(struct letter, head), message, kept);
	if (kept < size) {
		letter->stack.flags = (letter->stack.flags & ~STACK_HAS_USER) | STACK_USER_LOST;
		inbox->lost_stacks++;
	}
	letter->size = kept;
	inbox->held += kept;
	DL_APPEND(inbox->letters, letter);
	live_note(profiler->mon, &sample_id, RECORD_LETTER, &letter, sizeof(void *));

	/* libbpf would go on for as long as the programs keep up with it. */
	if (size >= inbox->budget)
		return -EAGAIN;
	inbox->budget -= size;
	return 0;
}

int inbox_gather(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;
	struct inbox *inbox = &profiler->inbox;

	if (!inbox->ring)
		return 0;
	inbox->budget = bpf_map__max_entries(profiler->skeleton->maps.sbmon_stack_ring);
	ring_buffer__consume(inbox->ring);
	live_note_loss(mon, SBMON_LOSS_STACKS, inbox->lost_stacks);
	inbox->lost_stacks = 0;
	inbox->gathered = live_now(mon);
	return 0;
}

static void discard(struct inbox *inbox, struct letter *letter)
{
	DL_DELETE(inbox->letters, letter);
	inbox->held -= letter->size;
	free(letter);
}

static int open_letter(struct profiler *profiler, const struct letter *letter)
{
	switch (letter->head.kind) {
	case MESSAGE_TIMES:
		return samples_from_times(profiler, &letter->times);
	case MESSAGE_BARE_SAMPLE:
		return samples_from_bare(profiler, &letter->bare);
	default:
		return samples_from_stack(profiler, &letter->stack);
	}
}

int inbox_deliver(struct sbmon *mon, void *self, const struct record *record)
{
	struct profiler *profiler = self;
	struct letter *letter;
	int error;

	if (record->kind != RECORD_LETTER)
		return 0;
	letter = *(struct letter *const *)record->body;
	/* One that was timestamped before a drain, and written after it, must not turn time back. */
	if (letter->head.time < handle_state(mon)->now)
		letter->head.time = handle_state(mon)->now;
	error = open_letter(profiler, letter);
	discard(&profiler->inbox, letter);

	if (!error && live_now(mon) - profiler->inbox.gathered > COLLECT_PERIOD_NS)
		error = live_collect(mon);
	return error;
}

static void on_readable(evutil_socket_t fd, short what, void *mon)
{
	live_wake(mon);
}

int inbox_open(struct profiler *profiler)
{
	int fd = bpf_map__fd(profiler->skeleton->maps.sbmon_stack_ring);
	struct timeval period = { .tv_usec = GATHER_PERIOD_US };
	struct inbox *inbox = &profiler->inbox;

	mute_libbpf();
	inbox->ring = ring_buffer__new(fd, on_message, profiler, NULL);
	if (!inbox->ring)
		set_error(-errno, "cannot map the ring for stacks: %m: ask for fewer pages");
	unmute_libbpf();
	if (!inbox->ring)
		return -ENOMEM;

	/* The ring is nearly always readable, so only the programs' wake-ups may count. */
	inbox->readable = event_new(handle_base(profiler->mon), fd, EV_READ | EV_ET | EV_PERSIST,
				    on_readable, profiler->mon);
	return !inbox->readable || event_add(inbox->readable, &period) ? fail_no_memory() : 0;
}

void inbox_close(struct inbox *inbox)
{
	struct letter *letter, *next;

	DL_FOREACH_SAFE(inbox->letters, letter, next)
		free(letter);
	if (inbox->readable)
		event_free(inbox->readable);
	ring_buffer__free(inbox->ring);
}
