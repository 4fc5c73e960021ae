// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: load threads N    creates and joins N threads, one after the other
 *        load churn N      loads and closes a BPF program every N microseconds
 *        load sleepers N   these three print a line when they are ready, and
 *        load programs N   then hold that many threads, that many programs, or
 *        load empty 1      an empty program on sched_switch, until killed
 */
#include <bpf/bpf.h>
#include <pthread.h>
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

static int attach_empty(void)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "empty", "GPL", code, 2, NULL);

	return fd < 0 || bpf_raw_tracepoint_open("sched_switch", fd) < 0;
}

static int make_one(const char *what, long number)
{
	char name[16];

	snprintf(name, sizeof(name), "held_%u", (unsigned int)number);
	if (!strcmp(what, "programs"))
		return prog_load(name) < 0;
	return strcmp(what, "empty") ? make_thread(!strcmp(what, "sleepers")) : attach_empty();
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
	if (!strcmp(argv[1], "threads"))
		return 0;
	puts("ready");
	fflush(stdout);
	return pause();
}
