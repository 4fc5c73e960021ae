/* SPDX-License-Identifier: GPL-2.0-only */
/* A program's code, lines and types, in the form that lets perf annotate it from a dump. */
#ifndef BPF_PROGS_IMAGE_H
#define BPF_PROGS_IMAGE_H

#include "live/queue.h"

struct images {
	/* Types that were emitted lately, by their id. perf does not mind a repeat. */
	uint32_t btf_ids[1024];
};

void images_emit(struct queue *queue, struct images *images, const struct sample_id *sample_id,
		 int prog_fd);

#endif
