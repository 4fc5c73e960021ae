/* SPDX-License-Identifier: GPL-2.0-only */
/* The waiter workload's ways to sleep, to measure and to talk. */
#ifndef TESTS_WORKLOADS_WAITER_H
#define TESTS_WORKLOADS_WAITER_H

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define MS 1000000ULL

static inline __attribute__((always_inline)) uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static inline __attribute__((always_inline)) uint64_t now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

/* Returns the time off the CPU. */
static inline __attribute__((always_inline)) uint64_t nap(uint64_t ns)
{
	uint64_t began = now(), ran = read_clock(CLOCK_THREAD_CPUTIME_ID);

	nanosleep(&(struct timespec){ (time_t)(ns / (1000 * MS)), (long)(ns % (1000 * MS)) }, NULL);
	ran = read_clock(CLOCK_THREAD_CPUTIME_ID) - ran;
	return now() - began - ran;
}

static FRAME __attribute__((unused)) long sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* If a virtual CPU stalls, the timer may expire before the thread is asleep. */
#define FOR_SURE(sleep)                                                   \
	for (long before = sleeps(); (sleep) < MS || sleeps() == before;) \
	before = sleeps()

static void say(uint64_t value)
{
	printf("%" PRIu64 "\n", value);
	fflush(stdout);
}

static __attribute__((unused)) void await_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		exit(0);
}

static __attribute__((unused)) pthread_t spawn(void *(*function)(void *), void *value)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 512 << 10);
	if (pthread_create(&thread, &attr, function, value))
		abort();
	return thread;
}

static __attribute__((unused)) void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
}

#endif
