// SPDX-License-Identifier: GPL-2.0-only
/* mmlock FILE: once it has a byte of input, its address space stays locked until FILE can be
 * written.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "waiter.h"

/* FUSE writes a shared mapping back while it is being unmapped. */
static void *unmap(void *address)
{
	exit(munmap(address, 1));
}

int main(int argc, char **argv)
{
	char *address = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);

	*address = 1;
	say(getpid());
	await_byte(STDIN_FILENO);
	spawn(unmap, address);
	/* A writer that waits keeps all later readers out. */
	for (;;) {
		nap(MS);
		munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	}
}
