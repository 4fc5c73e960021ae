// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: filters NAME COUNT [steady]
 *
 * Holds COUNT socket filters, and prints the id of the first, which is on a
 * socket. At each SIGUSR1 that one runs 1,000 times, and "ran" is printed. With
 * "steady" it also runs about once a millisecond.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "support/prog.h"

#define RUNS 1000

static int load(const char *name)
{
	int fd = prog_load(name);

	if (fd < 0)
		err(1, "cannot load a program");
	return fd;
}

/* The filter drops each datagram, so none has to be read. */
static void run(int socket, int times)
{
	while (times--)
		if (send(socket, "x", 1, 0) != 1)
			err(1, "send");
}

int main(int argc, char **argv)
{
	const struct timespec pause = { .tv_nsec = 1000000 };
	struct rlimit files;
	int pair[2], first;
	sigset_t signals;

	if (argc < 3)
		errx(2, "usage: filters NAME COUNT [steady]");
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	first = load(argv[1]);
	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) ||
	    setsockopt(pair[1], SOL_SOCKET, SO_ATTACH_BPF, &first, sizeof(first)))
		err(1, "cannot attach the filter");
	for (long i = strtol(argv[2], NULL, 10); i > 1; i--)
		load(argv[1]);
	setlinebuf(stdout);
	printf("%u\n", prog_info(first).id);

	for (;;) {
		if (sigtimedwait(&signals, NULL, argc > 3 ? &pause : NULL) == SIGUSR1) {
			run(pair[0], RUNS);
			puts("ran");
		} else if (argc > 3) {
			run(pair[0], 1);
		}
	}
}
