// SPDX-License-Identifier: GPL-2.0-only
#include <utlist.h>

#include "loader.h"
#include "symbols/load.h"
#include "util.h"

/* NULL once there is no more to come. */
static struct load *take(struct loader *loader)
{
	struct load *load;

	pthread_mutex_lock(&loader->lock);
	while (!loader->queue && !loader->closing)
		pthread_cond_wait(&loader->changed, &loader->lock);
	load = loader->queue;
	if (load)
		DL_DELETE(loader->queue, load);
	pthread_mutex_unlock(&loader->lock);
	return load;
}

static void *work(void *loader)
{
	pthread_setname_np(pthread_self(), "sbmon-names");
	for (struct load *load; (load = take(loader));) {
		if (load->binary->key.kind == BINARY_KERNEL)
			load->error = load_kernel_symbols(&load->table, load->binary->search, NULL);
		else
			load->error = load_elf_symbols(&load->table, load->binary, &load->owner);
		table_sort(&load->table);
		load->done = true;
	}
	return NULL;
}

int loader_start(struct loader *loader)
{
	int error;

	*loader = (struct loader){ .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	error = pthread_create(&loader->thread, NULL, work, loader);
	loader->running = !error;
	return error ? fail(-error, "cannot start a thread to read symbols: %m") : 0;
}

void loader_add(struct loader *loader, struct load *load)
{
	pthread_mutex_lock(&loader->lock);
	DL_APPEND(loader->queue, load);
	pthread_cond_signal(&loader->changed);
	pthread_mutex_unlock(&loader->lock);
}

void loader_stop(struct loader *loader)
{
	if (!loader->running)
		return;
	pthread_mutex_lock(&loader->lock);
	loader->closing = true;
	pthread_cond_signal(&loader->changed);
	pthread_mutex_unlock(&loader->lock);
	pthread_join(loader->thread, NULL);
	loader->running = false;
}
