// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>

#include "iterator.h"
#include "util.h"

int iterator_open(const struct bpf_program *program)
{
	int link = bpf_link_create(bpf_program__fd(program), 0, BPF_TRACE_ITER, NULL);
	int fd = link < 0 ? link : bpf_iter_create(link);

	close_fd(&link);
	return fd < 0 ? fail(fd, "cannot start a BPF iterator: %m") : fd;
}

int iterator_read(int fd, size_t item_size, item_visitor visit, void *context)
{
	uint64_t buffer[4096];
	size_t held = 0;

	for (;;) {
		ssize_t got = read(fd, (char *)buffer + held, sizeof(buffer) - held);
		size_t at = 0;

		/* The kernel returns EAGAIN after a million objects without output. */
		if (got < 0 && errno == EAGAIN)
			continue;
		if (got <= 0)
			return got ? fail(-errno, "cannot run a BPF iterator: %m") : 0;
		for (held += got; held - at >= item_size; at += item_size) {
			int error = visit ? visit((char *)buffer + at, context) : 0;

			if (error)
				return error;
		}
		held -= at;
		memmove(buffer, (char *)buffer + at, held);
	}
}

int iterator_run(const struct bpf_program *program, size_t item_size, item_visitor visit,
		 void *context)
{
	int fd = iterator_open(program);
	int error = fd < 0 ? fd : iterator_read(fd, item_size, visit, context);

	close_fd(&fd);
	return error;
}
