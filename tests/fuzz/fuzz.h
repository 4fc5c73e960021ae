/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A file that holds @start and then @bytes, ready to be read. */
static inline int file_of(const void *start, size_t start_size, const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || pwrite(fd, start, start_size, 0) < 0 ||
	    pwrite(fd, bytes, size, (off_t)start_size) < 0)
		abort();
	return fd;
}

#endif
