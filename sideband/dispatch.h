/* SPDX-License-Identifier: GPL-2.0-only */
/* The subscriptions of a handle, and the delivery of one event to them. */
#ifndef SIDEBAND_DISPATCH_H
#define SIDEBAND_DISPATCH_H

#include <sbmon/sbmon.h>

struct subscription {
	uint32_t mask; /* 0 once it has ended */
	sbmon_callback callback;
	void *context;
	const struct sbmon_perf_event *only; /* if set, samples of other events pass it by */
	/* Set for a callback that the library supplies, which also explains its own failure. */
	void (*release)(void *context);
	bool internal; /* see handle_subscribe() */
	int id;
	int error; /* a failure that the others have yet to hear of */
};

/* It starts as zeros. */
struct dispatch {
	struct subscription *all;
	size_t count, capacity;
	int last_id;
	unsigned int depth; /* of deliveries under way, during which entries must not move */
};

/* Returns the id. */
int dispatch_add(struct dispatch *dispatch, const struct subscription *subscription);
int dispatch_remove(struct dispatch *dispatch, int id);
uint32_t dispatch_mask(const struct dispatch *dispatch, bool with_internal);
void dispatch_release(struct dispatch *dispatch);

void dispatch_event(struct sbmon *mon, struct dispatch *dispatch, const struct sbmon_event *event);

/* These two are the handle's. The first returns the id; it releases the context on failure. */
int handle_add_subscription(struct sbmon *mon, const struct subscription *subscription);
void handle_note_failure(struct sbmon *mon, const struct subscription *failed);

#endif
