// SPDX-License-Identifier: GPL-2.0-only
/* The library, while allocations fail. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "faults/allocations.h"
#include "support/process.h"
#include "support/tables.h"
#include "support/test.h"

#define ALL_EVENTS (SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS)

struct tally {
	pid_t parent;
	uint64_t forks, lost;
};

static int count(const struct sbmon_event *event, void *context)
{
	struct tally *tally = context;

	if (event->kind == SBMON_LOST)
		tally->lost += event->lost->count;
	else if (event->kind == SBMON_FORK)
		tally->forks += event->task->pid == tally->parent;
	return 0;
}

static int run_briefly(const char *input, const char *dump, struct tally *tally)
{
	struct sbmon_save_opts save = { .size = sizeof(save), .path = dump };
	struct sbmon *mon;
	int result = sbmon_new(&mon, OPTS(.input = input));

	if (result >= 0)
		result = sbmon_subscribe(mon, SBMON_BPF_EVENTS | SBMON_LOST, count, tally);
	if (result >= 0 && !input)
		result = sbmon_save(mon, &save);
	if (result >= 0)
		result = sbmon_start(mon) ?: input ? sbmon_wait(mon) : sbmon_stop(mon);
	sbmon_free(mon);
	return result;
}

static void any_failure_ends_in_its_error_or_a_sound_dump(void **state)
{
	char *dump = scratch("dump"), *whole = scratch("whole");
	size_t descriptors = count_entries("/proc/self/fd");

	assert_ok(run_briefly(NULL, whole, &(struct tally){}));
	for (int replay = 0; replay < 2; replay++) {
		/* Each of the first, and then ever fewer, as the rest are the tables' entries. */
		for (long nth = 1; nth < 200; nth += 1 + nth / 64 * (in_guest() ? 8 : 1)) {
			struct tally tally = {};
			int result;

			failures = 0;
			countdown = nth;
			result = run_briefly(replay ? whole : NULL, dump, &tally);
			countdown = 0;
			if (result != -ENOMEM)
				assert_ok(result);
			if (failures && !result && !replay)
				assert_ok(run_briefly(dump, NULL, &tally));
		}
	}
	assert_int_equal(count_entries("/proc/self/fd"), descriptors);
}

static void free_handle(void *mon)
{
	countdown = period = 0;
	sbmon_free(mon);
}

static void tables_recover_from_a_time_without_memory(void **state)
{
	struct child *child = actor_start(
		"wait repeat=300 [ thread [ ] join ] repeat=20 [ thread [ sleep=600000 ] ] tid wait");
	struct tally tally = { .parent = child->pid };
	struct sbmon *mon;

	assert_ok(sbmon_new(&mon, NULL));
	defer(free_handle, mon);
	assert_ok(sbmon_subscribe(mon, ALL_EVENTS | SBMON_LOST, count, &tally));
	assert_ok(sbmon_start(mon));

	countdown = period = 7;
	child_go(child);
	assert_int_not_equal(fgetc(child->output), EOF);
	assert_ok(sbmon_flush(mon));
	countdown = period = 0;
	assert_ok(sbmon_flush(mon));
	assert_ok(sbmon_stop(mon));

	assert_true(tally.forks < 320);
	assert_true(tally.forks + tally.lost >= 320);
	assert_int_equal(threads_in_table(mon, child->pid), 21);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(any_failure_ends_in_its_error_or_a_sound_dump),
		TEST(tables_recover_from_a_time_without_memory),
	};

	return RUN_TESTS(tests, argc, argv);
}
