// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: load threads N    creates and joins N threads, one after the other
 *        load loads N      loads and closes N BPF programs
 *        load churn N      does that for ever, every N microseconds
 *        load sleepers N   these two print a line when they are ready, and then
 *        load programs N   hold that many threads or programs until killed
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "support/prog.h"

static void *live(void *for_ever)
{
	if (for_ever)
		pause();
	return NULL;
}

static int make_thread(bool for_ever)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 65536);
	return pthread_create(&thread, &attributes, live, for_ever ? &thread : NULL) ||
	       (!for_ever && pthread_join(thread, NULL));
}

static int make_one(const char *what, long number)
{
	char name[16];

	snprintf(name, sizeof(name), "held_%u", (unsigned int)number);
	if (!strcmp(what, "programs"))
		return prog_load(name) < 0;
	if (!strcmp(what, "loads"))
		return close(prog_load(name));
	return make_thread(!strcmp(what, "sleepers"));
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	struct rlimit files;

	if (!count || getrlimit(RLIMIT_NOFILE, &files))
		return 2;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	while (!strcmp(argv[1], "churn"))
		if (close(prog_load("churn")) || usleep(count))
			return 1;
	for (long i = 0; i < count; i++)
		if (make_one(argv[1], i)) {
			perror(argv[1]);
			return 1;
		}
	if (!strcmp(argv[1], "threads") || !strcmp(argv[1], "loads"))
		return 0;
	puts("ready");
	fflush(stdout);
	return pause();
}
