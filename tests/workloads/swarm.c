// SPDX-License-Identifier: GPL-2.0-only
/*
 * swarm SCENARIO THREADS: more waits than can all have a stack. It prints the
 * time that its threads spent off the CPU in each place, by their own clocks.
 */
#include <alloca.h>
#include <stdatomic.h>
#include <string.h>

#include "waiter.h"

#define ROUNDS 20

enum place {
	BRIEF,
	LONGER,
	AT_LAST,
	TOGETHER,
	PLACES
};

static _Atomic uint64_t times[PLACES];
static atomic_int phase;
static pthread_barrier_t barrier;

static FRAME uint64_t brief(void)
{
	return nap(MS / 2);
}

static FRAME uint64_t longer(void)
{
	return nap(8 * MS);
}

static FRAME uint64_t at_last(void)
{
	return nap(3 * MS);
}

static FRAME uint64_t together(void)
{
	uint64_t began = now(), ran = read_clock(CLOCK_THREAD_CPUTIME_ID);

	pthread_barrier_wait(&barrier);
	return now() - began - (read_clock(CLOCK_THREAD_CPUTIME_ID) - ran);
}

static FRAME uint64_t longest(void)
{
	return nap(1200 * MS);
}

/* The last place would lose its share if the time after a thread's last sample had no stack. */
static FRAME void *sleeper(void *unused)
{
	times[TOGETHER] += together();
	while (phase == 0) {
		times[BRIEF] += brief();
		times[LONGER] += longer();
	}
	while (phase == 1)
		times[AT_LAST] += at_last();
	return NULL;
}

static FRAME void *member(void *unused)
{
	char *buffer = memset(alloca(16 << 10), 1, 16 << 10);

	for (int i = 0; i < ROUNDS; i++)
		times[TOGETHER] += together();
	__asm__ volatile("" : : "r"(buffer) : "memory");
	return NULL;
}

static void lead_sleepers(void)
{
	pthread_barrier_wait(&barrier);
	nap(1000 * MS);
	longest();
	phase++;
	nap(1500 * MS);
	phase++;
}

static void lead_herd(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		nap(150 * MS);
		pthread_barrier_wait(&barrier);
	}
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t *threads;
	int herd;

	if (count <= 0)
		return 2;
	herd = !strcmp(argv[1], "herd");
	threads = alloca(count * sizeof(*threads));
	pthread_barrier_init(&barrier, NULL, count + 1);
	for (long i = 0; i < count; i++)
		threads[i] = spawn(herd ? member : sleeper, NULL);
	(herd ? lead_herd : lead_sleepers)();
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	for (int place = 0; place < PLACES; place++)
		say(times[place]);
	return 0;
}
