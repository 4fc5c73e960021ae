// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "order.h"
#include "support/test.h"

struct item {
	struct perf_event_header header;
	uint64_t time, serial;
};

struct run {
	struct order order;
	uint64_t pushed, delivered, horizon;
	struct item last;
	bool answer;
};

static void push(struct run *run, uint64_t time)
{
	size_t size = sizeof(struct item) + random() % 50;
	struct item *item = order_push(&run->order, time, size);

	assert_non_null(item);
	*item = (struct item){ .header.size = size, .time = time, .serial = ++run->pushed };
}

static int check(const struct perf_event_header *header, void *context)
{
	const struct item *item = (const void *)header;
	struct run *run = context;

	if (run->answer && random() % 8 == 0)
		return ORDER_HOLD;
	if (run->answer && random() % 4 == 0)
		push(run, run->horizon + 1);
	assert_true(item->time <= run->horizon);
	assert_true(item->time > run->last.time ||
		    (item->time == run->last.time && item->serial > run->last.serial));
	run->last = *item;
	run->delivered++;
	return 0;
}

static void all_leave_by_time_and_ties_by_arrival(void **state)
{
	struct run run = { .answer = true };

	srandom(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose */
	for (int round = 0; round < 2000; round++) {
		for (long cpus = random() % 9; cpus; cpus--) {
			uint64_t time = run.horizon + 1;

			for (long records = random() % 20; records; records--)
				push(&run, (time += random() % 4) + (random() % 16 == 0));
		}
		run.horizon += random() % 40;
		while (assert_ok(order_release(&run.order, run.horizon, check, &run)) == ORDER_HOLD)
			assert_false(order_is_empty(&run.order));
		assert_int_equal(run.order.passed, run.horizon);
		for (size_t i = 0; i < run.order.filling.count; i++)
			assert_true(run.order.filling.entries[i].time > run.horizon);
	}
	run.answer = false;
	run.horizon = UINT64_MAX;
	assert_ok(order_release(&run.order, run.horizon, check, &run));
	assert_int_equal(run.delivered, run.pushed);
	assert_true(order_is_empty(&run.order));
	order_free(&run.order);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { TEST(all_leave_by_time_and_ties_by_arrival) };

	return RUN_TESTS(tests, argc, argv);
}
