// SPDX-License-Identifier: GPL-2.0-only
/* Empties the stack ring into the queue, where each message waits for its turn to be unwound. */
#include <errno.h>
#include <string.h>

#include "loop.h"
#include "profiler.h"

#define DRAIN_PERIOD_US 100000

static bool drops_user_stack(const struct queue *queue, const struct stack_message *message)
{
	return queue_is_full(queue) &&
	       (message->head.kind == MESSAGE_SAMPLE || message->head.kind == MESSAGE_WAIT) &&
	       (message->flags & (STACK_HAS_USER | STACK_WALKED)) == STACK_HAS_USER;
}

static int on_message(void *context, void *bytes, size_t size)
{
	const struct stack_message *message = bytes;
	struct stack_ring *ring = context;
	bool drops = drops_user_stack(ring->queue, message);
	size_t kept = drops ? sizeof(*message) + message->kernel_size : size;
	struct perf_event_header *entry =
		queue_push(ring->queue, message->head.time, sizeof(*entry) + kept);

	if (entry) {
		struct stack_message *copy = memcpy(entry + 1, message, kept);

		*entry = (struct perf_event_header){ .type = ENTRY_MESSAGE };
		if (drops) {
			copy->flags ^= STACK_HAS_USER | STACK_USER_LOST;
			queue_count_loss(ring->queue, SBMON_LOSS_STACKS, 1);
		}
	}
	/* libbpf would go on for as long as the programs keep up with it. */
	if (size >= ring->budget)
		return -EAGAIN;
	ring->budget -= size;
	return 0;
}

size_t stack_ring_drain(struct stack_ring *ring)
{
	ring->budget = ring->size;
	ring_buffer__consume(ring->buffer);
	return ring->size - ring->budget;
}

static void on_readable(evutil_socket_t fd, short what, void *queue)
{
	queue_wake(queue);
}

int stack_ring_open(struct stack_ring *ring, struct sbmon *mon, const struct bpf_map *map)
{
	struct timeval period = timeval_of_us(DRAIN_PERIOD_US);

	ring->queue = live_queue(mon);
	ring->size = bpf_map__max_entries(map);
	mute_libbpf();
	ring->buffer = ring_buffer__new(bpf_map__fd(map), on_message, ring, NULL);
	if (!ring->buffer)
		set_error(-errno, "cannot map the ring for stacks: %m: ask for fewer pages");
	unmute_libbpf();
	if (!ring->buffer)
		return -ENOMEM;

	/* The ring is nearly always readable, so only the programs' wake-ups may count. */
	ring->readable = event_new(mon->base, bpf_map__fd(map), EV_READ | EV_ET | EV_PERSIST,
				   on_readable, ring->queue);
	return !ring->readable || event_add(ring->readable, &period) ? fail_no_memory() : 0;
}

void stack_ring_close(struct stack_ring *ring)
{
	free_event(&ring->readable);
	ring_buffer__free(ring->buffer);
}
