// SPDX-License-Identifier: GPL-2.0-only
/*
 * plugs LIBRARY...: for each digit of its input, it sleeps 700 times on a large stack
 * in that library, and prints the address. This file is also the source of the libraries.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <string.h>

#include "waiter.h"

#define NAPS 700

void plug_nap(void);

FRAME void plug_nap(void)
{
#ifdef OUTERMOST
	__asm__ volatile(".cfi_undefined rip");
#else
	__asm__ volatile("");
#endif
	for (long before = sleeps(); sleeps() == before;)
		nap(MS / 20);
}

static FRAME void on_large_stack(void (*function)(void))
{
	char *buffer = memset(alloca(100 << 10), 1, 100 << 10);

	for (int i = 0; i < NAPS; i++)
		function();
	__asm__ volatile("" : : "r"(buffer) : "memory");
}

int main(int argc, char **argv)
{
	void *library = NULL;

	for (int digit; (digit = getchar()) != EOF;) {
		void *function;

		if (library)
			dlclose(library);
		library = dlopen(argv[digit - '0'], RTLD_NOW);
		function = dlsym(library, "plug_nap");
		on_large_stack(function);
		say((uintptr_t)function);
	}
	return 0;
}
