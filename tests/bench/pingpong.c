// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: pingpong [CGROUP_FOLDER CGROUP_FOLDER]
 * Two processes on one CPU, 16 calls deep, pass a byte to and fro. Prints the
 * nanoseconds for a switch, as the 2nd percentile of the batches.
 */
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define DEPTH 16
#define BATCHES 200
#define TRIPS 400

static uint64_t times[BATCHES];

static bool enter(const char *cgroup)
{
	char path[PATH_MAX];
	FILE *members;

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	members = fopen(path, "w");
	return members && fputs("0", members) + !fclose(members) > 1;
}

static int play(int from, int to)
{
	char ball;

	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start = now_ns();

		for (int trip = 0; trip < TRIPS; trip++)
			if (read(from, &ball, 1) != 1 || write(to, &ball, 1) != 1)
				return 1;
		times[batch] = now_ns() - start;
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the frames are the point */
static int __attribute__((noinline)) descend(int depth, int from, int to)
{
	volatile int result = depth ? descend(depth - 1, from, to) : play(from, to);

	return result;
}

int main(int argc, char **argv)
{
	int there[2], back[2], status;
	cpu_set_t cpus;
	pid_t child;

	CPU_ZERO(&cpus);
	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(there) || pipe(back) ||
	    write(there[1], "", 1) != 1)
		return 1;
	child = fork();
	if (child < 0)
		return 1;
	if (argc > 2 && !enter(argv[child ? 1 : 2])) {
		perror("cgroup");
		return 1;
	}
	if (!child)
		return descend(DEPTH, there[0], back[1]);
	if (descend(DEPTH, back[0], there[1]) || wait(&status) < 0 || status)
		return 1;
	printf("%.0f\n", percentile(times, BATCHES, 2) / (2 * TRIPS));
	return 0;
}
