/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads symbol tables in a thread of its own, while the sideband thread keeps the rings empty. */
#ifndef SIDEBAND_SYMBOLS_LOADER_H
#define SIDEBAND_SYMBOLS_LOADER_H

#include <pthread.h>

#include "symbols/binary.h"

struct load {
	const struct binary *binary;
	struct mapping_owner owner;
	/* These are the loader's until it is done. */
	struct table table;
	int error;
	atomic_bool done;
	struct load *prev, *next;
};

struct loader {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct load *queue;
	bool running, closing;
};

int loader_start(struct loader *loader);
void loader_add(struct loader *loader, struct load *load);

/* Returns once all loads are done. A loader that is all zeros, or has stopped, is left alone. */
void loader_stop(struct loader *loader);

#endif
