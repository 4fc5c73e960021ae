// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loading BPF programs reads the kernel's types twice, into 12 MB each time, and
 * the page faults would be a quarter of a start. Only a program may tune its
 * heap, so the library cannot do this.
 */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "heap.h"

#define KEPT (32 << 20)
#define LARGE_BLOCK (1 << 20)
/* The stretch of the heap that the types will fill, so that no huge page adds to the peak. */
#define HUGE_FROM (2 << 20)
#define HUGE_SIZE (10 << 20)
#define PAGE 4096

int start_on_warm_heap(struct sbmon *mon)
{
	char *volatile block;
	int error;

	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, KEPT);
	mallopt(M_TRIM_THRESHOLD, KEPT);
	block = aligned_alloc(PAGE, HUGE_FROM + HUGE_SIZE);
	if (!block)
		return sbmon_start(mon);
	madvise(block + HUGE_FROM, HUGE_SIZE, MADV_HUGEPAGE);
	free(block);

	error = sbmon_start(mon);

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): only the address is used. */
	madvise(block + HUGE_FROM, HUGE_SIZE, MADV_NOHUGEPAGE);
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
	mallopt(M_TRIM_THRESHOLD, LARGE_BLOCK);
	malloc_trim(0);
	return error;
}
